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
from awkjet._engine.plan import Plan, as_clustered, plan_for
from awkjet._kernels.areas import association, joint, lone
from awkjet._kernels.areas.nodes import NO_HOST
from awkjet._kernels.compiler import Indices, Ints
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.queries import Selection
from awkjet.definitions import Definition
from awkjet.errors import InvalidMomentumError


class Association:
    """Named collections of ghosts. Each joins the particles as if the others were not there."""

    def __init__(
        self, definition: Definition, lists: ParticleLists, ghosts: object
    ) -> None:
        self._definition, plan = definition, plan_for(definition)
        # Only on the cylinder are the history's distances sure to be those that ordered it.
        replays = isinstance(plan, Plan) and plan.measure.ON_CYLINDER
        self._most_lone = lone.MOST_GHOSTS if replays else 0
        self._collections = [
            _Collection(lists, *item) for item in _checked(ghosts).items()
        ]
        self.arrays = [collection.array for collection in self._collections]

    def cost(self, counts: Ints) -> Ints:
        cost = 0 * counts
        for collection in self._collections:
            n = collection.lists.counts
            cost += n + counts * np.minimum(n, self._most_lone + 1) // (
                self._most_lone + 1
            )
        return cost

    def fields(self, batch: Batch, jets: Selection) -> dict[str, Column]:
        """For each collection the jets' ghosts, and the indices of those."""
        if not self._collections:
            return {}
        # The lists of the first collection, then those of the second, and so on.
        parts = [collection.read(batch) for collection in self._collections]
        counts = np.array([np.diff(offsets) for offsets, _ in parts])
        offsets = offsets_of(counts.ravel())
        starts = offsets[:-1].reshape(counts.shape)
        ghosts = Particles.allocate(int(offsets[-1]), angles=True)
        scale = ghost_scale(self._definition)
        for (origins, momenta), n, start in zip(parts, counts, starts, strict=True):
            joint.copy_lists(momenta, origins, n, scale, ghosts, start)

        jet = np.empty(offsets[-1], np.int32)
        left = counts.copy()
        if self._most_lone:
            self._find_lone_hosts(batch, offsets, ghosts, jet, left.ravel())
        for n, start in zip(left, starts, strict=True):
            if n.any():
                self._find_joint_hosts(batch, ghosts, start, n, jet)
        batch.run(association.find_jets_of_hosts, batch.history, jets, offsets, jet)

        fields: dict[str, Column] = {}
        for collection, (own, _) in zip(self._collections, parts, strict=True):
            fields |= collection.fields(batch, own, jet[: own[-1]], jets)
            jet = jet[own[-1] :]
        return fields

    def _find_lone_hosts(
        self, batch: Batch, offsets: Ints, ghosts: Particles, hosts: Indices, left: Ints
    ) -> None:
        batch.run(
            lone.find_hosts,
            self._definition.measure(),
            as_clustered(self._definition, batch.particles),
            batch.history,
            offsets,
            as_clustered(self._definition, ghosts),
            hosts,
            left,
        )

    def _find_joint_hosts(
        self,
        batch: Batch,
        ghosts: Particles,
        starts: Ints,
        counts: Ints,
        hosts: Indices,
    ) -> None:
        events = JointEvents(batch, self._definition, counts)
        joint.copy_lists(
            ghosts, starts, counts, 1.0, events.particles, events.ghost_starts
        )
        _, found = events.cluster()
        packed = offsets_of(counts)
        hosts[positions(starts, packed)] = found[positions(events.ghost_starts, packed)]


class _Collection:
    def __init__(self, lists: ParticleLists, name: str, objects: Any) -> None:
        self._name, self._label = name, f"ghosts[{name!r}]"
        try:
            given = ParticleLists(objects, summed=False)
        except TypeError as error:
            msg = f"{self._label}: {error}"
            raise TypeError(msg) from None
        self.array = given.array
        self.lists = aligned_lists(lists, given, self._label)

    def read(self, batch: Batch) -> tuple[Ints, Particles]:
        try:
            return self.lists.read(batch.own.start, batch.own.stop)
        except InvalidMomentumError as error:
            problem = f"of {self._label} {error.problem}"
            raise InvalidMomentumError(error.location, problem) from None

    def fields(
        self, batch: Batch, offsets: Ints, jet: Indices, jets: Selection
    ) -> dict[str, Column]:
        chosen = np.flatnonzero(jet != NO_HOST)
        chosen = chosen[np.argsort(jet[chosen], kind="stable")]
        index = positions(np.zeros(len(batch), np.int64), offsets)[chosen]
        position = positions(self.lists.starts[batch.own], offsets)[chosen]
        by_jet = offsets_of(np.bincount(jet[chosen], minlength=jets.offsets[-1]))
        return {
            self._name: columns.lists(
                by_jet, columns.picks(self.lists.content, position)
            ),
            f"{self._name}_index": columns.lists(by_jet, index.astype(np.int32)),
        }


def _checked(ghosts: object) -> Mapping[str, Any]:
    if not isinstance(ghosts, Mapping) or not all(
        isinstance(key, str) for key in ghosts
    ):
        msg = "ghosts must be a dict from names to arrays, as in ghosts={'tracks': tracks}"
        raise TypeError(msg)
    for name in ghosts:
        if is_taken(name) or is_taken(f"{name}_index") or f"{name}_index" in ghosts:
            msg = f"the name {name!r} clashes with another field or method of the jets: choose another"
            raise ValueError(msg)
    return ghosts
