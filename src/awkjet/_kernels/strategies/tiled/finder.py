"""The lazy nearest-neighbour graph.

Each live particle has a key and a partner, with one invariant: *for every live pair, the
smaller of the two keys is at most their distance*, and no key exceeds the particle's beam
distance. So the smallest key is a lower bound on all distances. If its partner is the beam
or is still alive, that is the next step. Otherwise this one particle searches again. A
merged particle searches once, and no other particle is ever updated.

In a dense event, a search looks only as far as the *reach*, about twice the spacing of
the particles. That is enough for a neighbour whose own key is at most f reach², since that
key covers any pair further apart. Particles with larger keys are *wide*: they stay in the
overflow, which every search scans.
"""

from __future__ import annotations

import math

from awkjet._kernels.compiler import Scratch, inline, new, outline
from awkjet._kernels.compiler.simd import (
    WIDTH,
    load,
    select,
    sqrt,
    store,
)
from awkjet._kernels.elementary import TWO_PI
from awkjet._kernels.history import BEAM, EventHistory
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points
from awkjet._kernels.strategies import GONE, UNKNOWN, Finder, Strategy
from awkjet._kernels.strategies.lookahead import Lookahead, new_lookahead
from awkjet._kernels.strategies.tiled.cells import Cells, most_slots, new_cells
from awkjet._kernels.strategies.tiled.grid import survey
from awkjet._kernels.strategies.tiled.prefetching import prefetch_steps
from awkjet._kernels.strategies.tiled.search import find_first_keys, search
from awkjet._kernels.tournament import Tournament, new_tournament

# These were tuned on the standard benchmark, and none is critical to within a third.
_FEWEST_TO_SORT = 64  # with fewer particles, scanning empty slots beats sorting again
_NEAR_RADIUS = 1.5  # a reach within this factor of the radius is not worth its cost
_LOOK_FURTHER = 0.3  # how far past its last partner a particle searches, in reaches
_PATIENCE = 64  # slots of overflow that searches may scan, per particle, between sorts
_REACH_GROWTH = 1.4
_CROWDED = 3.0  # how far the density may exceed its estimate before cells are refined
# Where the Delaunay strategy overtakes this one.
# It is slower when hard particles go first, since they have many neighbours.
_MOST_CELL_MATES = 3_000
_MOST_CELL_MATES_HARD_FIRST = 25_000
_MOST_IN_JET = 130_000  # density times R²


class Tiled(Strategy):
    """Its settings change only the time. Tests force extremes, which expose mistakes."""

    reach_in_spacings: float = 1.7
    single_cell_up_to: int = 128
    cached_up_to: int = 40_000  # particles; at least 1024, for `Lookahead`
    declines: bool = False  # events for which the Delaunay strategy is quicker

    @outline
    def new_finder(
        self, scratch: Scratch, measure: Measure, capacity: int
    ) -> TiledFinder:
        finder = new(scratch, TiledFinder)
        finder.settings, finder.scratch = self, scratch
        finder.cells = new_cells(scratch, capacity, measure.USES_W)
        finder.queue = new_tournament(scratch, most_slots(capacity))
        finder.ahead = new_lookahead(scratch)
        return finder


class TiledFinder(Finder):
    settings: Tiled
    scratch: Scratch
    cells: Cells
    queue: Tournament
    ahead: Lookahead
    n_live: int
    sort_at: int  # sort again when only this many are alive
    patience: int  # or when searches have scanned this many slots of overflow
    reach: float  # infinite if searches go as far as the measure's radius
    least_reach: float
    density: float  # as a typical particle sees it
    cell_mates: float  # how many others share its cell
    # The merge under way: its parents' slots, and how far the result will search.
    first_slot: int
    second_slot: int
    next_radius: float

    @inline
    def input_points(self) -> Points:
        return self.cells.slots.points

    @outline
    def start(self, measure: Measure, event: EventHistory, n_live: int) -> bool:
        cells = self.cells
        self.n_live, self.reach, self.least_reach = n_live, math.inf, 0.0
        self.ahead.event = event
        cells.hold_in_one_cell(event.n_inputs)
        if n_live < event.n_inputs or self._needs_cells(measure):
            self._sort(measure)
            if (
                self.settings.declines
                and self._needs_cells(measure)
                and self._is_bad_case(measure)
            ):
                return False
        find_first_keys(self.scratch, measure, cells, min(self.reach, measure.radius))
        self._restart_queue(measure)
        return True

    @inline
    def pop(self, measure: Measure) -> tuple[int, int, float]:
        cells = self.cells
        while True:
            if (self.n_live <= self.sort_at) | (self.patience < 0):
                self._rebuild(measure)
            slot, key = self.queue.top()
            if self.ahead.is_on:
                self.ahead.note(self.queue, slot)
                prefetch_steps(
                    cells, self.queue, self.ahead, min(self.reach, measure.radius)
                )
            partner = cells.slots.partner[slot]
            if partner >= 0 and cells.slot_of[partner] != GONE:
                self.first_slot, self.second_slot = slot, cells.slot_of[partner]
                # The merged particle is harder than both.
                own, other = (
                    cells.slots.points.f[slot],
                    cells.slots.points.f[self.second_slot],
                )
                factor = select((own < other) == (measure.power < 0.0), own, other)
                self.next_radius = self._radius(measure, factor, key)
                self.n_live -= 1
                cells.remove(self.second_slot)
                return cells.remove(slot), partner, key
            if partner == BEAM:
                self.n_live -= 1
                self.queue.update(slot, math.inf)
                return cells.remove(slot), BEAM, key
            point = cells.slots.points.get(slot)
            cells.slots.points.clear(slot)
            radius = self._radius(
                measure, point.f, select(partner == UNKNOWN, 4.0 * key, key)
            )
            cell = self._cell_of(measure, point)
            self._settle(measure, cells.slots.node[slot], point, radius, cell, slot)

    @inline
    def insert(self, measure: Measure, node: int, point: Point) -> None:
        cells, one, other = self.cells, self.first_slot, self.second_slot
        cell = self._cell_of(measure, point)
        # A wide particle stays wide while it grows, so it keeps its slot in the overflow.
        slot = select(cells.slots.cell[other] == cell, other, one)
        slot = select(cells.slots.cell[one] == cells.grid.n_cells(), one, slot)
        self.queue.update(one + other - slot, math.inf)
        self._settle(measure, node, point, self.next_radius, cell, slot)

    @inline
    def _cell_of(self, measure: Measure, point: Point) -> int:
        return self.cells.grid.cell_of(point.u, point.v) if measure.ON_CYLINDER else 0

    @inline
    def _radius(self, measure: Measure, factor: float, last_key: float) -> float:
        reach = self.reach
        if reach == math.inf:
            return measure.radius
        # Its partner is likely to be a little further away than the last one was.
        return min(
            max(reach, sqrt(last_key / factor) + _LOOK_FURTHER * reach), measure.radius
        )

    @inline
    def _settle(
        self,
        measure: Measure,
        node: int,
        point: Point,
        radius: float,
        cell: int,
        slot: int,
    ) -> None:
        """Find a particle's key, and put it in the given empty slot if that will do."""
        cells, slots, reach = self.cells, self.cells.slots, self.reach
        key, partner = search(measure, cells, point, radius)
        wide = measure.ON_CYLINDER & (key > point.f * (reach * reach))
        cell = select(wide, cells.grid.n_cells(), cell)
        if slots.cell[slot] != cell:
            self.queue.update(slot, math.inf)
            slot = cells.find_room(cell)
            if cells.is_overflowing():
                self.patience = -1
        self.patience -= cells.end - cells.n_sorted
        slots.points.put(slot, point)
        slots.partner[slot], slots.node[slot] = partner, node
        cells.slot_of[node] = slot
        self.queue.update(slot, key)

    @inline
    def _needs_cells(self, measure: Measure) -> bool:
        return measure.ON_CYLINDER and self.n_live > self.settings.single_cell_up_to

    @inline
    def _is_bad_case(self, measure: Measure) -> bool:
        """Clumps that cells cannot resolve, or jets that grow by scanning their whole area."""
        if measure.power >= 0.0:
            return self.cell_mates > _MOST_CELL_MATES
        in_jet = min(self.density * measure.radius * measure.radius, self.n_live)
        return self.cell_mates > _MOST_CELL_MATES_HARD_FIRST or in_jet > _MOST_IN_JET

    @outline
    def _rebuild(self, measure: Measure) -> None:
        if self.patience < 0 and self.reach < math.inf:
            # Wide particles may be what fills the overflow; with more reach they are fewer.
            self.least_reach = _REACH_GROWTH * self.reach
        self._sort(measure)
        slots, reach = self.cells.slots, self.reach
        if reach < math.inf:
            # No particle is in the overflow now, so none may be wide.
            for at in range(0, self.cells.n_sorted, WIDTH):
                key, bound = (
                    load(slots.key, at),
                    load(slots.points.f, at) * (reach * reach),
                )
                wide = (key > bound) & (key < math.inf)
                store(slots.key, at, select(wide, bound, key))
                store(slots.partner, at, select(wide, UNKNOWN, load(slots.partner, at)))
        self._restart_queue(measure)

    @outline
    def _sort(self, measure: Measure) -> None:
        """Choose the reach and the cells for the particles that are left."""
        cells, n = self.cells, self.n_live
        if self._needs_cells(measure):
            y_min, y_max, width = survey(cells.slots.points.u[0 : cells.end], n)
            density = n / (TWO_PI * width)
            for _ in range(3):
                reach = self.settings.reach_in_spacings / math.sqrt(density)
                reach = max(reach, self.least_reach)
                self.reach = (
                    reach if _NEAR_RADIUS * reach < measure.radius else math.inf
                )
                cells.grid.divide(
                    y_min, y_max, n, density, min(self.reach, measure.radius)
                )
                # What a typical particle sees can be far more than the mean density.
                grid = cells.grid
                self.cell_mates = cells.count() / n
                self.density = self.cell_mates * grid.bins_per_y * grid.sectors_per_phi
                if self.density < _CROWDED * density:
                    break
                density = self.density
        else:
            self.reach = math.inf
            cells.grid.make_single_cell()
            cells.count()
        cells.sort(n)

    @inline
    def _restart_queue(self, measure: Measure) -> None:
        cells = self.cells
        n_slots = cells.limit if self._needs_cells(measure) else cells.n_sorted
        self.queue.fill(cells.slots.key, cells.n_sorted, n_slots)
        # When hard particles go first, a few jets take most steps and stay in the cache.
        self.ahead.restart(
            self.n_live > self.settings.cached_up_to and measure.power >= 0.0
        )
        self.sort_at = self.n_live // 2 if self.n_live > _FEWEST_TO_SORT else 0
        self.patience = _PATIENCE * (self.n_live + WIDTH)
