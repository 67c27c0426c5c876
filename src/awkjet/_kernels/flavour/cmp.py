"""Flavoured anti-kt (arXiv:2205.11879, corrected as in 2306.07314), as a finder.

The distance of a pair that cancels is multiplied by S = 2 sin²(πκ/4), where κ is at most 1 and
otherwise (pt_i² + pt_j²) / (2a K²) · √(Ω²(ω=2) / ΔR²). K is the highest pt of all objects and
finished jets. Since S ≤ 1, the ordinary finder serves until one of these pairs undercuts it.
"""

from __future__ import annotations

import math

from awkjet._kernels.compiler import Scratch, inline, new, outline
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    any_of,
    load,
    select,
    splat,
    sqrt,
    store,
)
from awkjet._kernels.elementary import PI, sin_cos
from awkjet._kernels.flavour.pool import Member, Metric, Pool, new_pool
from awkjet._kernels.flavour.species import Flavours
from awkjet._kernels.history import BEAM, EventHistory
from awkjet._kernels.kinematics import delta_r_squared, pt_squared
from awkjet._kernels.measures import Measure, momentum_factor
from awkjet._kernels.points import Point, Points
from awkjet._kernels.strategies import GONE, UNKNOWN, Finder, Strategy
from awkjet._kernels.strategies.nearest import Nearest, best_of, improved
from awkjet._kernels.strategies.tiled.finder import Tiled, TiledFinder


class Suppressing(Strategy):
    a: float
    flavours: Flavours
    metric: Metric  # with ω = 2
    tiled: Tiled

    @outline
    def new_finder(
        self, scratch: Scratch, measure: Measure, capacity: int
    ) -> SuppressingFinder:
        finder = new(scratch, SuppressingFinder)
        finder.settings = self
        finder.ordinary = self.tiled.new_finder(scratch, measure, capacity)
        finder.pool = new_pool(scratch, self.metric, self.flavours, capacity)
        return finder


class SuppressingFinder(Finder):
    """The pool holds the flavoured objects, with lower bounds on their distances as keys."""

    settings: Suppressing
    ordinary: TiledFinder
    pool: Pool
    event: EventHistory
    least_key: float
    least_slot: int
    highest: float  # K²
    finished: float  # the highest pt² of a finished jet
    has_lost_highest: bool  # to the merge that is under way

    @inline
    def input_points(self) -> Points:
        return self.ordinary.input_points()

    @outline
    def start(self, measure: Measure, event: EventHistory, n_live: int) -> bool:
        self.event, self.highest, self.finished = event, 0.0, 0.0
        for node in range(event.n_inputs):
            self.highest = max(self.highest, pt_squared(event.momentum(node)))
        self.pool.take_flavoured(event, self.settings.flavours)
        for slot in range(self.pool.count):
            self.ordinary.scratch.check_stop()
            self._search(measure, slot)
        self._find_least()
        return self.ordinary.start(measure, event, n_live)

    @inline
    def pop(self, measure: Measure) -> tuple[int, int, float]:
        pool = self.pool
        while True:
            first, second, key = self.ordinary.pop(measure, self.least_key)
            if first != GONE:
                break
            first, second = pool.node[self.least_slot], pool.partner[self.least_slot]
            if second != UNKNOWN and pool.slot_of[second] != GONE:
                key = self.least_key
                self.ordinary.remove_pair(measure, first, second)
                break
            self._search(measure, self.least_slot)
            self._find_least()
        self._let_go(first, second)
        return first, second, key

    @inline
    def _let_go(self, first: int, second: int) -> None:
        pool, other = self.pool, first if second == BEAM else second
        pt2 = max(
            pt_squared(self.event.momentum(first)),
            pt_squared(self.event.momentum(other)),
        )
        self.has_lost_highest = pt2 == self.highest
        if pool.slot_of[first] & pool.slot_of[other] != GONE:
            pool.release(first)
            pool.release(other)
            self._find_least()
        if second == BEAM:
            self.finished = max(self.finished, pt2)
            pool.hand.clear(0)

    @inline
    def insert(self, measure: Measure, node: int, point: Point) -> None:
        self.ordinary.insert(measure, node, point)
        p = self.event.momentum(node)
        if pt_squared(p) > self.highest:
            self._set_highest(pt_squared(p))
        elif self.has_lost_highest:
            self._set_highest(self._find_highest())
        slot = self.pool.put_if_flavoured(node, p)
        if slot != GONE:
            self._search(measure, slot)
            self._find_least()

    @outline
    def _find_highest(self) -> float:
        highest, slots = self.finished, self.ordinary.cells.slots
        for slot in range(self.ordinary.cells.end):
            if not slots.points.is_empty(slot):
                highest = max(
                    highest, pt_squared(self.event.momentum(slots.node[slot]))
                )
        return highest

    @outline
    def _set_highest(self, highest: float) -> None:
        """S falls no faster than 1/K⁴, so the keys stay bounds if they fall as fast."""
        factor = max(self.highest / highest, 1e-100) if highest > self.highest else 1.0
        self.highest = highest
        for at in range(0, self.pool.count, WIDTH):
            store(self.pool.key, at, load(self.pool.key, at) * (factor * factor))
            store(self.pool.partner, at, UNKNOWN)
        self.least_key *= factor * factor

    @outline
    def _find_least(self) -> None:
        self.least_key, self.least_slot = self.pool.least_key()

    @outline
    def _search(self, measure: Measure, slot: int) -> None:
        pool, nearest = self.pool, Nearest(splat(math.inf), splat(UNKNOWN))
        member = pool.member(slot)
        for at in range(0, pool.count, WIDTH):
            wanted = pool.others_from(at, slot) & pool.cancelling_from(at, slot)
            if any_of(wanted):
                distance = self._distance(measure, member, pool.members_from(at))
                distance = select(wanted, distance, math.inf)
                nearest = improved(nearest, distance, load(pool.node, at))
        pool.key[slot], pool.partner[slot] = best_of(nearest)

    @inline
    def _distance(self, measure: Measure, a: Member, b: Member) -> Vec:
        apart = delta_r_squared(a.y, a.phi, b.y, b.phi)
        stretch = select(apart > 0.0, self.pool.metric.omega_squared(a, b) / apart, 1.0)
        kappa = (a.pt2 + b.pt2) / (2.0 * self.settings.a * self.highest) * sqrt(stretch)
        sine, _ = sin_cos(0.25 * PI * select(kappa < 1.0, kappa, 1.0))
        factor = momentum_factor(select(a.pt2 > b.pt2, a.pt2, b.pt2), measure.power)
        return factor * apart * select(kappa < 1.0, 2.0 * sine * sine, 1.0)
