"""The O(N²) strategy: every particle always knows its geometrical nearest neighbour.

Keys are as in `planar`. A particle is the nearest neighbour of at most a few others, so each
step takes a few scans over all particles.
"""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Scratch,
    inline,
    new,
    outline,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    bitmask,
    count_from,
    load,
    lowest_bit,
    select,
    splat,
    store,
)
from awkjet._kernels.history import BEAM, EventHistory
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point
from awkjet._kernels.strategies import Strategy
from awkjet._kernels.strategies.brute import BruteFinder
from awkjet._kernels.strategies.nearest import Nearest, best_of, improved


class PlainFinder(BruteFinder):
    key: Floats
    partner: Indices  # a node, or BEAM

    @outline
    def start(self, measure: Measure, event: EventHistory, n_live: int) -> bool:
        self.close_up(event.n_inputs)
        for at in range(n_live):
            self.scratch.check_stop()
            self._search(measure, at)
        return True

    @outline
    def pop(self, measure: Measure) -> tuple[int, int, float]:
        least = Nearest(splat(math.inf), splat(0))
        for at in range(0, self.n_live, WIDTH):
            live = count_from(at) < self.n_live
            least = improved(
                least, select(live, load(self.key, at), math.inf), count_from(at)
            )
        key, at = best_of(least)
        second = int(self.partner[at])
        first = self._drop(at)
        if second != BEAM:
            self._drop(self._next_with(self.nodes, 0, second, second))
        # The reverse query: who had either of them as a neighbour?
        other = first if second == BEAM else second
        at = self._next_with(self.partner, 0, first, other)
        while at < self.n_live:
            self._search(measure, at)
            at = self._next_with(self.partner, at + 1, first, other)
        return first, second, key

    @outline
    def insert(self, measure: Measure, node: int, point: Point) -> None:
        for at in range(0, self.n_live, WIDTH):
            known = Nearest(load(self.key, at), load(self.partner, at))
            key, partner = improved(
                known, measure.own_distance(self.points.load_from(at), point), node
            )
            store(self.key, at, key)
            store(self.partner, at, partner)
        self.append(node, point)
        self._search(measure, self.n_live - 1)

    @outline
    def _search(self, measure: Measure, own: int) -> None:
        point = self.points.get(own)
        nearest = Nearest(splat(measure.beam_distance(point)), splat(BEAM))
        for at in range(0, self.n_live, WIDTH):
            other = (count_from(at) < self.n_live) & (count_from(at) != own)
            key = select(
                other, measure.own_distance(point, self.points.load_from(at)), math.inf
            )
            nearest = improved(nearest, key, load(self.nodes, at))
        self.key[own], self.partner[own] = best_of(nearest)

    @inline
    def _next_with(self, column: Indices, start: int, one: int, other: int) -> int:
        """The next place that holds either value; past the live particles if there is none."""
        for at in range(start, self.n_live, WIDTH):
            found = bitmask((load(column, at) == one) | (load(column, at) == other))
            if found:
                return at + lowest_bit(found)
        return self.n_live

    @inline
    def _drop(self, at: int) -> int:
        last = self.n_live - 1
        self.key[at], self.partner[at] = self.key[last], self.partner[last]
        return self.remove(at)


class Plain(Strategy):
    @outline
    def new_finder(
        self, scratch: Scratch, measure: Measure, capacity: int
    ) -> PlainFinder:
        finder = new(scratch, PlainFinder)
        finder.reserve(scratch, measure, capacity)
        finder.key = take(scratch, capacity + WIDTH, np.float64)
        finder.partner = take(scratch, capacity + WIDTH, np.int32)
        return finder
