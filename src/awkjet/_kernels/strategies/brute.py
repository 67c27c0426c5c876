"""The O(N³) reference: at every step, look at every distance."""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.compiler import Indices, Scratch, inline, new, outline, take
from awkjet._kernels.history import BEAM
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points, new_points
from awkjet._kernels.strategies import Finder, Strategy


class BruteFinder(Finder):
    points: Points
    nodes: Indices
    n_live: int

    @inline
    def input_points(self) -> Points:
        return self.points

    @outline
    def start(self, measure: Measure, n_inputs: int, n_live: int) -> None:
        self.n_live = 0
        for node in range(n_inputs):
            if not self.points.is_empty(node):
                self.insert(measure, node, self.points.get(node))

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
        first = self._remove(first)
        return first, BEAM if second == BEAM else self._remove(second), best

    @inline
    def insert(self, measure: Measure, node: int, point: Point) -> None:
        self.points.put(self.n_live, point)
        self.nodes[self.n_live] = node
        self.n_live += 1

    @inline
    def _remove(self, at: int) -> int:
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
        finder.points = new_points(scratch, capacity, measure.USES_W)
        finder.nodes = take(scratch, capacity, np.int32)
        return finder
