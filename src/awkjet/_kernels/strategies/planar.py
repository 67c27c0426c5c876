"""The nearest-neighbour graph of the cylinder, kept in a dynamic structure for the plane.

A particle's key is its own f times ΔR² to its geometrical nearest neighbour, or its beam
distance if that is less. The smallest key is then the smallest distance, because in the
closest pair the member with the smaller f has the other as its nearest neighbour. When a
neighbour is removed the key remains a lower bound, and is renewed once it reaches the top.

The cylinder is cut at φ = ±π. A particle gets a mirror image 2π away only if it is nearer to
the cut than to its neighbour. Slot s has the *site* 2s, and its image the site 2s + 1.
"""

from __future__ import annotations

import math

import numpy as np
import numpy.typing as npt

from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Scratch,
    inline,
    outline,
    prefetch,
    take,
)
from awkjet._kernels.compiler.simd import WIDTH, copysign, select
from awkjet._kernels.elementary import PI, TWO_PI
from awkjet._kernels.geometry.shuffling import order_for_insertion
from awkjet._kernels.history import BEAM, EventHistory
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points, new_points
from awkjet._kernels.sorting import Sorter, new_sorter
from awkjet._kernels.strategies import GONE, Finder
from awkjet._kernels.strategies.lookahead import BATCH, Lookahead, new_lookahead
from awkjet._kernels.tournament import Tournament, new_tournament

_CACHED = 4000  # the most particles whose state fits the cache


class PlanarFinder(Finder):
    """A subclass defines the four methods that handle sites."""

    scratch: Scratch
    inputs: Points
    sorter: Sorter
    queue: Tournament
    ahead: Lookahead
    upcoming: Indices  # a batch of slots, and then their partners
    points: Points
    key: Floats
    node: Indices
    partner: Indices
    has_image: npt.NDArray[np.int8]
    slot_of: Indices  # for each node, or GONE
    vacant: int  # a slot of the merge under way
    level: float  # the key last taken from the queue
    # The search under way, and its result so far.
    is_new: bool
    nearest_key: float
    nearest: int

    def clear_sites(self, n_sites: int) -> None:
        raise NotImplementedError

    def add_site(self, site: int, y: float, phi: float) -> None:
        raise NotImplementedError

    def remove_site(self, site: int) -> None:
        raise NotImplementedError

    def look_around(self, measure: Measure, site: int) -> None:
        """Call `consider` for the site's nearest neighbour, and for any that need to know."""
        raise NotImplementedError

    @inline
    def prefetch_around(self, slots: Indices) -> None:
        """Ask for the memory that steps at these slots will need. May overwrite them."""
        return

    @outline
    def reserve(self, scratch: Scratch, measure: Measure, capacity: int) -> None:
        self.scratch = scratch
        self.inputs = new_points(scratch, capacity, measure.USES_W)
        self.points = new_points(scratch, capacity, measure.USES_W)
        self.sorter = new_sorter(scratch, capacity)
        self.queue = new_tournament(scratch, capacity)
        self.ahead = new_lookahead(scratch)
        self.upcoming = take(scratch, 2 * BATCH, np.int32)
        self.key = take(scratch, capacity + 3 * WIDTH, np.float64)
        self.node = take(scratch, capacity, np.int32)
        self.partner = take(scratch, capacity, np.int32)
        self.has_image = take(scratch, capacity, np.int8)
        self.slot_of = take(scratch, 2 * capacity, np.int32)

    @inline
    def input_points(self) -> Points:
        return self.inputs

    @outline
    def start(self, measure: Measure, event: EventHistory, n_live: int) -> bool:
        slot = 0
        for node in range(event.n_inputs):
            if not self.inputs.is_empty(node):
                self.node[slot] = node
                slot += 1
        order_for_insertion(
            self.sorter, self.inputs.u, self.inputs.v, self.node[0:n_live]
        )
        self.clear_sites(2 * n_live)
        self.level = 0.0
        for slot in range(n_live):
            self.scratch.check_stop()
            self._place(slot, self.node[slot], self.inputs.get(self.node[slot]))
        for slot in range(n_live):
            self.scratch.check_stop()
            self.key[slot] = self._search(measure, slot, False)
        self.queue.fill(self.key, n_live, n_live)
        self.ahead.event = event
        self.ahead.restart(n_live > _CACHED)
        return True

    @inline
    def pop(self, measure: Measure) -> tuple[int, int, float]:
        while True:
            slot, self.level = self.queue.top()
            if self.ahead.is_on:
                self.ahead.note(self.queue, slot)
                if self.ahead.count % BATCH == 0:
                    self._prefetch_steps()
            partner = self.partner[slot]
            if partner == BEAM:
                self.queue.update(slot, math.inf)
                return self._remove(slot), BEAM, self.level
            if partner >= 0 and self.slot_of[partner] != GONE:
                self.queue.update(self.slot_of[partner], math.inf)
                self._remove(self.slot_of[partner])
                self.vacant = slot
                return self._remove(slot), partner, self.level
            self.queue.update(slot, self._search(measure, slot, False))

    @inline
    def insert(self, measure: Measure, node: int, point: Point) -> None:
        self._place(self.vacant, node, point)
        self.queue.update(self.vacant, self._search(measure, self.vacant, True))

    @inline
    def consider(self, measure: Measure, slot: int, other: int) -> None:
        """Try another particle as the nearest to one, and if that is new, the reverse."""
        if other == slot:
            return
        own, theirs = self.points.get(slot), self.points.get(other)
        key = measure.own_distance(own, theirs)
        if key < self.nearest_key:
            self.nearest_key, self.nearest = key, self.node[other]
        if self.is_new and measure.own_distance(theirs, own) < self.key[other]:
            self.partner[other] = self.node[slot]
            self.queue.update(other, measure.own_distance(theirs, own))

    @outline
    def _prefetch_steps(self) -> None:
        ahead, slots = self.ahead, self.upcoming
        for k in range(BATCH):
            slot = slots[k] = ahead.slots[k]
            self.queue.prefetch_path(slot)
            ahead.prefetch_node(self.slot_of, self.node[slot])
            ahead.prefetch_node(self.slot_of, self.partner[slot])
        for k in range(BATCH):
            other = self.slot_of[max(self.partner[slots[k]], 0)]
            slots[BATCH + k] = slot = select(other == GONE, slots[k], other)
            self.queue.prefetch_path(slot)
        for k in range(2 * BATCH):
            prefetch(self.has_image, slots[k])
            prefetch(self.partner, slots[k])
        self.prefetch_around(slots)

    @inline
    def prefetch_particle(self, slot: int) -> None:
        self.points.prefetch(slot)
        prefetch(self.key, slot)
        prefetch(self.node, slot)

    @outline
    def _place(self, slot: int, node: int, point: Point) -> None:
        self.points.put(slot, point)
        self.node[slot], self.slot_of[node], self.has_image[slot] = node, slot, 0
        self.add_site(2 * slot, point.u, point.v)

    @outline
    def _remove(self, slot: int) -> int:
        if self.has_image[slot]:
            self.remove_site(2 * slot + 1)
        self.remove_site(2 * slot)
        self.slot_of[self.node[slot]] = GONE
        return self.node[slot]

    @outline
    def _search(self, measure: Measure, slot: int, is_new: bool) -> float:
        """Set a particle's partner, and return its key."""
        point = self.points.get(slot)
        self.nearest_key, self.nearest, self.is_new = (
            measure.beam_distance(point),
            BEAM,
            is_new,
        )
        self.look_around(measure, 2 * slot)
        to_cut = PI - abs(point.v)
        if point.f * (to_cut * to_cut) < self.nearest_key:
            if not self.has_image[slot]:
                self.has_image[slot] = 1
                self.add_site(
                    2 * slot + 1, point.u, point.v - copysign(TWO_PI, point.v)
                )
            self.look_around(measure, 2 * slot + 1)
        self.partner[slot] = self.nearest
        return self.nearest_key
