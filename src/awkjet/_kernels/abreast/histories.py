"""The histories of the lists in the lanes."""

from __future__ import annotations

from awkjet._kernels.compiler import Struct, inline
from awkjet._kernels.compiler.simd import (
    IntVec,
    Vec,
    gather_rows,
    largest,
    minimum,
    scatter_rows,
    select,
    splat,
)
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Momentum, add, scaled


class LaneHistories(Struct):
    """As `EventHistory`, with a vector wherever that has a number.

    Every lane records a step in every pass. Where there was none to take, the next overwrites it.
    """

    history: History
    offset: IntVec  # of the list in the history
    n_inputs: IntVec
    n_steps: IntVec
    advance: IntVec  # 1 where the step that is about to be recorded counts, and else 0
    base: IntVec  # of the lane's nodes in a scheme's arrays

    @inline
    def open(self, lists: Vec) -> None:
        self.offset = self.history.offsets[lists]
        self.n_inputs = self.history.offsets[lists + 1] - self.offset
        self.n_steps = splat(0)

    @inline
    def momentum(self, node: Vec) -> Momentum:
        px, py, pz, energy = gather_rows(self.history.momenta, self._row(node))
        return Momentum(px, py, pz, energy)

    @inline
    def set_momentum(self, node: Vec, p: Momentum) -> None:
        scatter_rows(self.history.momenta, self._row(node), p)

    @inline
    def _row(self, node: Vec) -> Vec:
        return (self.offset << 3) + (node << 2)

    @inline
    def total_momentum(self) -> Momentum:
        total = Momentum(splat(0.0), splat(0.0), splat(0.0), splat(0.0))
        for node in range(largest(self.n_inputs)):
            p = self.momentum(minimum(node, self.n_inputs - 1))
            total = add(total, scaled(p, select(node < self.n_inputs, 1.0, 0.0)))
        return total

    @inline
    def record(self, first: Vec, second: Vec, distance: Vec) -> Vec:
        history, step = self.history, self.n_steps
        at = self.offset + step
        history.first[at], history.second[at], history.distance[at] = (
            first,
            second,
            distance,
        )
        self.n_steps = step + self.advance
        return self.n_inputs + step
