"""Keeping the ghosts of each jet, where an area would only count them."""

from __future__ import annotations

import numpy as np

from awkjet._kernels.areas.nodes import NO_HOST
from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    new,
    outline,
)
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.queries import Selection, find_owners


class JetGhosts(Struct):
    """A list of ghosts for each jet. Fill it in place of `NodeAreas`, after `note_owners`."""

    offsets: Ints  # the history's
    owner: Indices  # of each node: the place from 1 of its jet, or 0
    jets: Selection
    room: Ints  # where each event's ghosts may go
    area: Floats  # of one ghost, for each event
    starts: Ints
    stops: Ints
    y: Floats
    phi: Floats

    @classmethod
    def allocate(cls, history: History, jets: Selection, room: Ints) -> JetGhosts:
        starts, stops = np.zeros((2, jets.offsets[-1]), np.int64)
        return cls(
            offsets=history.offsets,
            owner=np.empty(2 * len(history.first), np.int32),
            jets=jets,
            room=room,
            area=np.zeros(len(history.n_steps)),
            starts=starts,
            stops=stops,
            y=np.empty(room[-1]),
            phi=np.empty(room[-1]),
        )

    @inline
    def owners_in(self, number: int) -> Indices:
        return self.owner[2 * self.offsets[number] : 2 * self.offsets[number + 1]]

    @outline
    def add_ghosts(
        self, number: int, ghosts: Particles, first: int, hosts: Indices, area: float
    ) -> None:
        """Sort an event's ghosts, which start at ``first``, into its jets by counting."""
        if not len(hosts):  # it may get its ghosts from another lattice
            return
        owner, before = self.owners_in(number), self.jets.offsets[number] - 1
        self.area[number], end = area, self.room[number]
        for jet in range(before + 1, self.jets.offsets[number + 1]):
            self.stops[jet] = 0
        for k in range(len(hosts)):
            if hosts[k] != NO_HOST and owner[hosts[k]]:
                self.stops[before + owner[hosts[k]]] += 1
        for jet in range(before + 1, self.jets.offsets[number + 1]):
            self.starts[jet], end = end, end + self.stops[jet]
            self.stops[jet] = self.starts[jet]
        for k in range(len(hosts)):
            if hosts[k] != NO_HOST and owner[hosts[k]]:
                jet = before + owner[hosts[k]]
                self.y[self.stops[jet]] = ghosts.y[first + k]
                self.phi[self.stops[jet]] = ghosts.phi[first + k]
                self.stops[jet] += 1


@kernel
def note_owners(scratch: Scratch, history: History, found: JetGhosts) -> None:
    event = new(scratch, EventHistory)
    for number in range(len(history.n_steps)):
        history.open(number, event)
        find_owners(event, found.jets.nodes_of(number), found.owners_in(number))
