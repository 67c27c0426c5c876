"""Ghost association: the objects that would join each jet if they were infinitely soft."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from awkjet._arrays.inward.alignment import aligned_lists
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.layouts import offsets_of, positions
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.behavior import is_taken
from awkjet._arrays.outward.columns import Column
from awkjet._engine.driver import Batch
from awkjet._engine.ghosts import JointEvents, ghost_scale
from awkjet._kernels.areas import association, joint
from awkjet._kernels.areas.nodes import NO_HOST
from awkjet._kernels.compiler import Ints
from awkjet._kernels.queries import Selection
from awkjet.definitions import Definition
from awkjet.errors import InvalidMomentumError


class Association:
    """One collection of ghosts. It is clustered without the others, so they cannot sway it."""

    def __init__(
        self, definition: Definition, lists: ParticleLists, name: str, objects: Any
    ) -> None:
        self._definition, self._name = definition, name
        self._label = f"ghosts[{name!r}]"
        try:
            given = ParticleLists(objects, summed=False)
        except TypeError as error:
            msg = f"{self._label}: {error}"
            raise TypeError(msg) from None
        self.array = given.array
        self._ghosts = aligned_lists(lists, given, self._label)

    def cost(self, counts: Ints) -> Ints:
        return counts + self._ghosts.counts

    def fields(self, batch: Batch, jets: Selection) -> dict[str, Column]:
        """The jets' ghosts, and the indices of those."""
        try:
            offsets, momenta = self._ghosts.read(batch.own.start, batch.own.stop)
        except InvalidMomentumError as error:
            problem = f"of {self._label} {error.problem}"
            raise InvalidMomentumError(error.location, problem) from None
        events = JointEvents(batch, self._definition, np.diff(offsets))
        scale = ghost_scale(self._definition)
        joint.copy_lists(offsets, momenta, scale, events.ghost_starts, events.particles)
        _, hosts = events.cluster()
        jet = hosts[positions(events.ghost_starts, offsets)]
        batch.run(association.find_jets_of_hosts, batch.history, jets, offsets, jet)

        chosen = np.flatnonzero(jet != NO_HOST)
        chosen = chosen[np.argsort(jet[chosen], kind="stable")]
        index = positions(np.zeros_like(events.ghost_starts), offsets)[chosen]
        position = positions(self._ghosts.starts[batch.own], offsets)[chosen]
        by_jet = offsets_of(np.bincount(jet[chosen], minlength=jets.offsets[-1]))
        return {
            self._name: columns.lists(
                by_jet, columns.picks(self._ghosts.content, position)
            ),
            f"{self._name}_index": columns.lists(by_jet, index.astype(np.int32)),
        }


def associations_of(
    definition: Definition, lists: ParticleLists, ghosts: object
) -> list[Association]:
    if ghosts is None:
        return []
    if not isinstance(ghosts, Mapping) or not all(
        isinstance(key, str) for key in ghosts
    ):
        msg = "ghosts must be a dict from names to arrays, as in ghosts={'tracks': tracks}"
        raise TypeError(msg)
    for name in ghosts:
        if is_taken(name) or is_taken(f"{name}_index") or f"{name}_index" in ghosts:
            msg = f"the name {name!r} clashes with another field or method of the jets: choose another"
            raise ValueError(msg)
    return [Association(definition, lists, *item) for item in ghosts.items()]
