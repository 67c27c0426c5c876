"""Ghost association: the objects that would join each jet if they were infinitely soft."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from awkjet._arrays.alignment import aligned_lists
from awkjet._arrays.extra_fields import Fields, index_lists, is_taken, selected_lists
from awkjet._arrays.particle_lists import ParticleLists
from awkjet._arrays.structure import offsets_of, positions
from awkjet._kernels.areas import association, joint
from awkjet._kernels.areas.nodes import NO_HOST
from awkjet._kernels.compiler import Ints, Scratch
from awkjet._parallel import Columns
from awkjet.clustering.ghosts import Clustered, JointEvents, ghost_scale
from awkjet.definitions import Definition
from awkjet.errors import InvalidMomentumError


class Association:
    """One collection of ghosts. It is clustered without the others, so they cannot sway it."""

    def __init__(
        self, definition: Definition, lists: ParticleLists, name: str, objects: Any
    ) -> None:
        self._scale, self._name = ghost_scale(definition), name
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

    def columns(self, scratch: Scratch, real: Clustered) -> Columns:
        chunk, jets = real.chunk, real.jets
        try:
            offsets, momenta = self._ghosts.read(chunk.start, chunk.stop)
        except InvalidMomentumError as error:
            problem = f"of {self._label} {error.problem}"
            raise InvalidMomentumError(error.location, problem) from None
        events = JointEvents(real, np.diff(offsets))
        joint.copy_lists(
            offsets, momenta, self._scale, events.ghost_starts, events.particles
        )
        _, hosts = events.cluster(scratch)
        jet = hosts[positions(events.ghost_starts, offsets)]
        scratch.run(association.find_jets_of_hosts, real.history, jets, offsets, jet)

        chosen = np.flatnonzero(jet != NO_HOST)
        chosen = chosen[np.argsort(jet[chosen], kind="stable")]
        index = positions(np.zeros_like(events.ghost_starts), offsets)
        position = positions(self._ghosts.starts[chunk.start : chunk.stop], offsets)
        counts = np.bincount(jet[chosen], minlength=jets.offsets[-1])
        return {
            f"{self._label} offsets": offsets_of(counts),
            f"{self._label} index": index[chosen].astype(np.int32),
            f"{self._label} position": position[chosen],
        }

    def fields(self, columns: Columns) -> Fields:
        offsets, index, position = (
            columns[f"{self._label} {part}"]
            for part in ("offsets", "index", "position")
        )
        return {
            self._name: selected_lists(offsets, self._ghosts.content, position),
            f"{self._name}_index": index_lists(offsets, index),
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
