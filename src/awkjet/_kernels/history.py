"""The clustering history, which every strategy writes and every query reads.

The N inputs of an event are its nodes 0 to N - 1, and step s makes node N + s. A step
merges two nodes, or sends one to the beam as a finished jet. Each input takes one step,
except the zero vectors, which keep their numbers but take no part.
"""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Ints,
    Struct,
    aligned_bytes,
    inline,
    xp,
)
from awkjet._kernels.kinematics import Momentum, add, pt_squared

BEAM = -1
PENDING = -1  # the number of steps of an event that is yet to be clustered
HELD = -2  # and of one that is kept back for another finder


class History(Struct):
    """The histories of consecutive events. Event e's steps start at ``offsets[e]``."""

    offsets: Ints
    n_steps: Ints
    first: Indices  # the nodes that a step consumes
    second: Indices  # or BEAM
    distance: Floats
    momenta: Floats  # px, py, pz, E of each node, starting at node 2 * offsets[e]

    @classmethod
    def allocate(cls, offsets: Ints) -> History:
        empty, n_inputs = xp().empty, int(offsets[-1])
        n_steps = empty(len(offsets) - 1, np.int64)
        n_steps.fill(PENDING)
        return cls.unchecked(
            offsets=offsets,
            n_steps=n_steps,
            first=empty(n_inputs, np.int32),
            second=empty(n_inputs, np.int32),
            distance=empty(n_inputs),
            # Aligned, so that no momentum straddles two cache lines.
            momenta=aligned_bytes(64 * n_inputs).view(np.float64),
        )

    def copy(self) -> History:
        """For a groomer to change."""
        copied = {
            name: getattr(self, name).copy() for name in ("first", "second", "momenta")
        }
        return History.unchecked(**vars(self) | copied)

    @inline
    def open(self, event: int, into: EventHistory) -> None:
        start, stop = self.offsets[event], self.offsets[event + 1]
        into.offset, into.n_inputs = start, stop - start
        into.n_steps = self.n_steps[event]
        into.first = self.first[start:stop]
        into.second = self.second[start:stop]
        into.distance = self.distance[start:stop]
        into.momenta = self.momenta[8 * start : 8 * stop]


class EventHistory(Struct):
    """One event's part of a `History`."""

    offset: int  # of its inputs among those of all the events
    n_inputs: int
    n_steps: int
    first: Indices
    second: Indices
    distance: Floats
    momenta: Floats
    base: int  # of its nodes in a scheme's arrays: zero, unlike a lane's in `abreast`

    @inline
    def momentum(self, node: int) -> Momentum:
        row = self.momenta[4 * node : 4 * node + 4]
        return Momentum(row[0], row[1], row[2], row[3])

    @inline
    def set_momentum(self, node: int, p: Momentum) -> None:
        row = self.momenta[4 * node : 4 * node + 4]
        row[0], row[1], row[2], row[3] = p

    @inline
    def total_momentum(self) -> Momentum:
        total = Momentum(0.0, 0.0, 0.0, 0.0)
        for node in range(self.n_inputs):
            total = add(total, self.momentum(node))
        return total

    @inline
    def parents_by_pt(self, step: int) -> tuple[int, int]:
        """The harder parent, or at equal pt the earlier, and then the other or BEAM."""
        if self.second[step] == BEAM:
            return self.first[step], BEAM
        a = min(self.first[step], self.second[step])
        b = max(self.first[step], self.second[step])
        return (
            (b, a)
            if pt_squared(self.momentum(b)) > pt_squared(self.momentum(a))
            else (a, b)
        )

    @inline
    def record(self, first: int, second: int, distance: float) -> int:
        """Add a step, and return the node that it makes."""
        step = self.n_steps
        self.first[step], self.second[step], self.distance[step] = (
            first,
            second,
            distance,
        )
        self.n_steps = step + 1
        return self.n_inputs + step
