"""The O(N³) reference: at every step, look at every distance."""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.compiler import Indices, Scratch, inline, new, outline, take
from awkjet._kernels.compiler.simd import WIDTH
from awkjet._kernels.history import BEAM, EventHistory
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points, new_points
from awkjet._kernels.strategies import Finder, Strategy


class BruteFinder(Finder):
    """The live particles fill the first places, in no order."""

    scratch: Scratch
    points: Points
    nodes: Indices
    n_live: int

    @outline
    def reserve(self, scratch: Scratch, measure: Measure, capacity: int) -> None:
        self.scratch = scratch
        self.points = new_points(scratch, capacity, measure.USES_W)
        self.nodes = take(scratch, capacity + WIDTH, np.int32)

    @inline
    def input_points(self) -> Points:
        return self.points

    @inline
    def start(self, measure: Measure, event: EventHistory, n_live: int) -> bool:
        self.close_up(event.n_inputs)
        return True

    @outline
    def pop(self, measure: Measure) -> tuple[int, int, float]:
        first, second, best = 0, BEAM, math.inf
        # The beam goes first and so wins ties: a pair at exactly ΔR = R does not merge.
        for i in range(self.n_live):
            distance = measure.beam_distance(self.points.get(i))
            if distance < best:
                first, best = i, distance
        for i in range(self.n_live):
            for j in range(i):
                distance = measure.distance(self.points.get(i), self.points.get(j))
                if distance < best:
                    first, second, best = i, j, distance
        first = self.remove(first)
        return first, BEAM if second == BEAM else self.remove(second), best

    @inline
    def insert(self, measure: Measure, node: int, point: Point) -> None:
        self.append(node, point)

    @inline
    def close_up(self, n_inputs: int) -> None:
        self.n_live = 0
        for node in range(n_inputs):
            if not self.points.is_empty(node):
                self.append(node, self.points.get(node))

    @inline
    def append(self, node: int, point: Point) -> None:
        self.points.put(self.n_live, point)
        self.nodes[self.n_live] = node
        self.n_live += 1

    @inline
    def remove(self, at: int) -> int:
        node = self.nodes[at]
        self.n_live -= 1
        self.points.put(at, self.points.get(self.n_live))
        self.nodes[at] = self.nodes[self.n_live]
        return node


class Brute(Strategy):
    @outline
    def new_finder(
        self, scratch: Scratch, measure: Measure, capacity: int
    ) -> BruteFinder:
        finder = new(scratch, BruteFinder)
        finder.reserve(scratch, measure, capacity)
        return finder
