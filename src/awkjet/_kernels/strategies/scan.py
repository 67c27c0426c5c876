"""A GPU's strategy for short lists: the lazy nearest-neighbour graph, with no cells or queue.

One scan over the slots finds both a particle's partner and the smallest key, and the columns
are small enough for shared memory. `tiled/finder.py` explains the keys. Particles keep their
slots and the first slot wins a tie, so that the histories are exactly those of `abreast`.
"""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Scratch,
    inline,
    near_scratch,
    new,
    take,
)
from awkjet._kernels.compiler.simd import (
    WARP_SIZE,
    WIDTH,
    count_from,
    element,
    is_nan,
    load,
    select,
    smallest_narrow,
    splat,
    store,
)
from awkjet._kernels.history import BEAM, EventHistory
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points, new_points
from awkjet._kernels.strategies import GONE, Finder, Strategy
from awkjet._kernels.strategies.nearest import Nearest, improved
from awkjet._kernels.tournament import ordered_bits

_LOSER = 2**31 - 1


class ScanFinder(Finder):
    """An empty slot has the key NaN, which no scan takes, and the node GONE."""

    inputs: Points  # of which padding may make any number
    points: Points
    key: Floats
    node: Indices
    partner: Indices  # a slot, or BEAM
    partner_node: Indices  # which that slot holds until the partner goes
    end: int  # of the slots in use
    top: int

    @inline
    def input_points(self) -> Points:
        return self.inputs

    @inline
    def start(self, measure: Measure, event: EventHistory, n_live: int) -> bool:
        self.end = n_live
        if n_live == event.n_inputs:
            for at in range(0, n_live, WIDTH):
                self.points.store_from(at, self.inputs.load_from(at))
                store(self.node, at, count_from(at))
        else:
            self._take_live(event.n_inputs)
        for at in range(0, n_live, WIDTH):
            self._find_first_keys(measure, at)
        self._find_top()
        return True

    @inline
    def _take_live(self, n_inputs: int) -> None:
        slot = 0
        for node in range(n_inputs):
            if not is_nan(self.inputs.u[node]):
                self.points.put(slot, self.inputs.get(node))
                self.node[slot], slot = node, slot + 1

    @inline
    def _find_first_keys(self, measure: Measure, at: int) -> None:
        """Each pair is left to its member with the smaller f, or else to the later."""
        block, own = self.points.load_from(at), count_from(at)
        nearest = Nearest(measure.beam_distance(block), splat(BEAM))
        by_slot = measure.power == 0.0
        for slot in range(min(at + WIDTH, self.end) if by_slot else self.end):
            other = self.points.get(slot)
            is_ours = (own > slot) & (by_slot | (block.f <= other.f))
            is_ours |= (block.f < other.f) & (not by_slot)
            distance = select(is_ours, measure.distance(block, other), math.inf)
            nearest = improved(nearest, distance, slot)
        has_partner = (own < self.end) & (nearest.partner != BEAM)
        store(self.key, at, select(own < self.end, nearest.key, math.nan))
        store(self.partner, at, nearest.partner)
        store(self.partner_node, at, self.node[select(has_partner, nearest.partner, 0)])

    @inline
    def pop(self, measure: Measure) -> tuple[int, int, float]:
        while True:
            slot = self.top
            key, node, partner = self.key[slot], self.node[slot], self.partner[slot]
            self.key[slot] = math.nan
            if partner == BEAM:
                self.node[slot] = GONE
                self._find_top()
                return node, BEAM, key
            other = self.node[partner]
            if other == self.partner_node[slot]:
                self.key[partner], self.node[partner] = math.nan, GONE
                return node, other, key
            self.insert(measure, node, self.points.get(slot))

    @inline
    def insert(self, measure: Measure, node: int, point: Point) -> None:
        """Into the slot that was at the top."""
        near = low = Nearest(splat(math.inf), splat(0))
        for at in range(0, self.end, WIDTH):
            keys = load(self.key, at)
            distance = measure.distance(point, self.points.load_from(at))
            # A pair is already covered if the other particle's key is no larger.
            distance = select(distance < keys, distance, math.inf)
            near = improved(near, distance, count_from(at))
            low = improved(low, keys, count_from(at))
        nearest, lowest, slot = _first_best(near), _first_best(low), self.top
        beam = Nearest(measure.beam_distance(point), BEAM)
        key, partner = improved(beam, nearest.key, nearest.partner)
        self.points.put(slot, point)
        self.key[slot], self.node[slot], self.partner[slot] = key, node, partner
        self.partner_node[slot] = self.node[nearest.partner]
        self.top = select(key < lowest.key, slot, lowest.partner)

    @inline
    def _find_top(self) -> None:
        low = Nearest(splat(math.inf), splat(0))
        for at in range(0, self.end, WIDTH):
            low = improved(low, load(self.key, at), count_from(at))
        self.top = _first_best(low).partner


@inline
def _first_best(lanes: Nearest) -> Nearest:
    """The smallest key and the first slot that has it, half a word at a time."""
    bits = ordered_bits(lanes.key + 0.0)  # which makes -0 equal to 0
    high, low = bits >> 32, (bits & 0xFFFFFFFF) - 2**31
    leads = high == smallest_narrow(high)
    leads &= low == smallest_narrow(select(leads, low, _LOSER))
    slot = smallest_narrow(select(leads, lanes.partner, _LOSER))
    return Nearest(element(lanes.key, slot & WIDTH - 1), slot)


class Scan(Strategy):
    most_live: int  # particles in any list that it is given

    def near_bytes(self) -> int:
        """What `new_finder` takes of shared memory: five floats and three indices a slot."""
        n_slots = -(-self.most_live // WARP_SIZE) * WARP_SIZE
        return 52 * n_slots + 8 * 64  # `take` adds up to a cache line to each column

    @inline
    def new_finder(
        self, scratch: Scratch, measure: Measure, capacity: int
    ) -> ScanFinder:
        finder, points = new(scratch, ScanFinder), new(scratch, Points)
        finder.inputs = new_points(scratch, capacity, measure.USES_W)
        near, n_slots = near_scratch(scratch), self.most_live + WIDTH - 1 & -WIDTH
        points.u = take(near, n_slots, np.float64)
        points.v = take(near, n_slots, np.float64)
        points.f = take(near, n_slots, np.float64)
        # As in `new_points`, f covers an unused w.
        points.w = take(near, n_slots, np.float64) if measure.USES_W else points.f
        finder.points, finder.key = points, take(near, n_slots, np.float64)
        finder.node = take(near, n_slots, np.int32)
        finder.partner = take(near, n_slots, np.int32)
        finder.partner_node = take(near, n_slots, np.int32)
        return finder
