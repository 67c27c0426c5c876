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
    any_of,
    is_nan,
    load,
    select,
    sqrt,
    store,
)
from awkjet._kernels.history import BEAM, EventHistory
from awkjet._kernels.kinematics import delta_r_squared
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points
from awkjet._kernels.strategies import GONE, UNKNOWN, Finder, Strategy
from awkjet._kernels.strategies.lookahead import Lookahead, new_lookahead
from awkjet._kernels.strategies.tiled.cells import Cells, most_slots, new_cells
from awkjet._kernels.strategies.tiled.forecast import is_bad_case
from awkjet._kernels.strategies.tiled.prefetching import prefetch_steps
from awkjet._kernels.strategies.tiled.search import find_first_keys, search
from awkjet._kernels.strategies.tiled.tiling import Tiling
from awkjet._kernels.tournament import Tournament, new_tournament

# These were tuned on the standard benchmark, and none is critical to within a third.
_FEWEST_TO_SORT = 64  # with fewer particles, scanning empty slots beats sorting again
_LOOK_FURTHER = 0.2  # how far past its last partner a particle searches, in reaches
_PATIENCE = 32  # slots of overflow that searches may scan, per particle, between sorts


class Tiled(Strategy):
    """Its settings change only the time. Tests force extremes, which expose mistakes."""

    reach_in_spacings: float = 1.6
    single_cell_up_to: int = 128  # particles
    ring_from: float = 8.0  # reaches: wider searches skip the middle
    cached_up_to: int = 80_000  # particles; at least 1024, for `Lookahead`
    declines: bool = False  # events for which the Delaunay strategy is quicker

    @inline
    def needs_cells(self, measure: Measure, n: int) -> bool:
        return measure.ON_CYLINDER and n > self.single_cell_up_to

    @outline
    def new_finder(
        self, scratch: Scratch, measure: Measure, capacity: int
    ) -> TiledFinder:
        finder = new(scratch, TiledFinder)
        finder.settings, finder.scratch = self, scratch
        finder.cells = new_cells(scratch, capacity, measure.USES_W)
        finder.tiling = new(scratch, Tiling)
        finder.queue = new_tournament(scratch, most_slots(capacity))
        finder.ahead = new_lookahead(scratch)
        return finder


class TiledFinder(Finder):
    settings: Tiled
    scratch: Scratch
    cells: Cells
    tiling: Tiling
    queue: Tournament
    ahead: Lookahead
    n_live: int
    sort_at: int  # sort again when only this many are alive
    patience: int  # or when searches have scanned this many slots of overflow
    # The particle last at the top of the queue, its partner's slot, and the next search.
    top: int
    top_key: float
    top_y: float
    partner_slot: int
    radius: float
    cell: int

    @inline
    def input_points(self) -> Points:
        return self.cells.slots.points

    @outline
    def start(self, measure: Measure, event: EventHistory, n_live: int) -> bool:
        cells, tiling = self.cells, self.tiling
        self.n_live, self.ahead.event = n_live, event
        cells.hold_in_one_cell(event.n_inputs)
        tiling.reset()
        if n_live < event.n_inputs or self.settings.needs_cells(measure, n_live):
            self._sort(measure)
            if self.settings.declines and is_bad_case(
                measure, cells, n_live, tiling.reach
            ):
                return False
        find_first_keys(self.scratch, measure, cells, min(tiling.reach, measure.radius))
        self._restart_queue(measure)
        return True

    @inline
    def pop(self, measure: Measure, limit: float = math.inf) -> tuple[int, int, float]:
        """If all distances are above the limit, the first node is GONE."""
        cells = self.cells
        while True:
            if (self.n_live <= self.sort_at) | (self.patience < 0):
                self._rebuild(measure)
            slot, key = self.queue.top()
            if key > limit:
                return GONE, GONE, key
            if self.ahead.is_on:
                self.ahead.note(self.queue, slot)
                prefetch_steps(
                    cells,
                    self.queue,
                    self.ahead,
                    min(self.tiling.reach, measure.radius),
                )
            point, partner = cells.slots.points.get(slot), cells.slots.partner[slot]
            self.top, self.top_key, self.top_y = slot, key, point.u
            node = cells.remove(slot)
            if partner >= 0 and cells.slot_of[partner] != GONE:
                self.partner_slot = cells.slot_of[partner]
                # The merged particle will be harder than both.
                other = cells.slots.points.f[self.partner_slot]
                self._aim(
                    measure,
                    select((point.f < other) == (measure.power < 0.0), point.f, other),
                    key,
                )
                self.n_live -= 1
                return node, cells.remove(self.partner_slot), key
            self.queue.replay(slot, math.inf)
            if partner == BEAM:
                self.n_live -= 1
                return node, BEAM, key
            self.partner_slot = slot
            self._find_cell(measure, point)
            self._aim(measure, point.f, select(partner == UNKNOWN, 4.0 * key, key))
            self._settle(measure, node, point)

    @outline
    def remove_pair(self, measure: Measure, first: int, second: int) -> None:
        """In place of `pop`, for a pair that another finder has chosen."""
        cells = self.cells
        self.top, self.partner_slot = cells.slot_of[first], cells.slot_of[second]
        self.top_key, self.top_y = 0.0, cells.slots.points.u[self.top]
        self._aim(measure, 1.0, 0.0)
        self.n_live -= 1
        cells.remove(self.top)
        cells.remove(self.partner_slot)

    @inline
    def insert(self, measure: Measure, node: int, point: Point) -> None:
        # In this order the queue is updated while the new point is still being computed.
        self._find_cell(measure, point)
        self.queue.discard(self.partner_slot)
        self.queue.replay(self.top, math.inf)
        if measure.power >= 0.0:
            self._prefetch_next()
        self._settle(measure, node, point)

    @inline
    def _prefetch_next(self) -> None:
        """The queue's top now takes the next step, unless the new particle does, as in anti-kt."""
        cells, slot = self.cells, self.queue.winners[1]
        self.ahead.prefetch_node(cells.slot_of, cells.slots.partner[slot])
        self.ahead.prefetch_node(cells.slot_of, cells.slots.node[slot])
        cells.slots.prefetch(slot)

    @inline
    def _find_cell(self, measure: Measure, point: Point) -> None:
        if measure.ON_CYLINDER:
            self.cell = self.cells.grid.cell_of(point.u, point.v)

    @inline
    def _aim(self, measure: Measure, factor: float, key: float) -> None:
        """Choose the next search's radius: a little more than the key amounts to."""
        self.radius, reach = measure.radius, self.tiling.reach
        if any_of(reach < math.inf):  # as a branch, so that sparse events skip the root
            self.radius = min(
                max(reach, sqrt(key / factor) + _LOOK_FURTHER * reach), measure.radius
            )

    @inline
    def _settle(self, measure: Measure, node: int, point: Point) -> None:
        """Find a particle's key and give it a slot, if possible one just vacated."""
        cells, slots, reach = self.cells, self.cells.slots, self.tiling.reach
        key, partner = search(measure, cells, point, self.radius, self._hollow(point))
        self.ahead.prefetch_node(cells.slot_of, partner)
        slot = self.top
        if measure.ON_CYLINDER:
            cell = self.cell
            if any_of(
                reach < self.radius
            ):  # as a branch, so the slot need not await the key
                cell = select(
                    key > point.f * (reach * reach), cells.grid.n_cells(), cell
                )
            slot = select(slots.cell[slot] == cell, slot, self.partner_slot)
            if slots.cell[slot] != cell:
                slot = cells.find_room(cell)
                if cells.is_overflowing():
                    self.patience = -1
            self.patience -= cells.end - cells.n_sorted
        slots.points.put(slot, point)
        slots.partner[slot], slots.node[slot] = partner, node
        cells.slot_of[node] = slot
        self.queue.lower(slot, key)

    @inline
    def _hollow(self, point: Point) -> float:
        """How far a growing jet has emptied its surroundings, if that is worth skipping.

        The top key was a lower bound on all distances, its own particle's among them.
        """
        if not self.radius > self.settings.ring_from * self.tiling.reach:
            return 0.0
        top = self.cells.slots.points.get(self.top)
        moved = sqrt(delta_r_squared(self.top_y, top.v, point.u, point.v))
        return (1 - 1e-9) * sqrt(self.top_key / top.f) - moved

    @outline
    def _rebuild(self, measure: Measure) -> None:
        cells, tiling = self.cells, self.tiling
        if self.patience < 0:
            tiling.reach_further()
        self._sort(measure)
        # No particle is in the overflow now, so none may be wide.
        slots, reach = cells.slots, tiling.reach
        for at in range(0, cells.n_sorted if reach < math.inf else 0, WIDTH):
            key, bound = load(slots.key, at), load(slots.points.f, at) * (reach * reach)
            wide = (key > bound) & ~is_nan(load(slots.points.u, at))
            store(slots.key, at, select(wide, bound, key))
            store(slots.partner, at, select(wide, UNKNOWN, load(slots.partner, at)))
        self._restart_queue(measure)

    @outline
    def _sort(self, measure: Measure) -> None:
        if self.settings.needs_cells(measure, self.n_live):
            spacings = self.settings.reach_in_spacings
            self.tiling.fit(self.cells, self.n_live, spacings, measure.radius)
        else:
            self.tiling.reset()
            self.cells.grid.make_single_cell()
            self.cells.count()
        self.cells.sort(self.n_live)

    @inline
    def _restart_queue(self, measure: Measure) -> None:
        cells, n = self.cells, self.n_live
        n_slots = (
            cells.limit if self.settings.needs_cells(measure, n) else cells.n_sorted
        )
        self.queue.fill(cells.slots.key, cells.n_sorted, n_slots)
        # When hard particles go first, a few jets take most steps and stay in the cache.
        self.ahead.restart(n > self.settings.cached_up_to and measure.power >= 0.0)
        self.sort_at = n // 2 if n > _FEWEST_TO_SORT else 0
        self.patience = _PATIENCE * (n + WIDTH)
