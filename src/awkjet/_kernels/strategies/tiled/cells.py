"""The live particles, sorted into cells.

Slots ``0 .. n_sorted - 1`` are in the order of their cells, with a few left empty. After
them comes the overflow, for particles that found no room or must be seen from afar.
A removed particle leaves an empty slot until the next sort.
"""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Scratch,
    Struct,
    inline,
    new,
    outline,
    prefetch,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    bitmask,
    count_from,
    is_nan,
    load,
    lowest_bit,
    select,
    store,
)
from awkjet._kernels.points import Points, new_points
from awkjet._kernels.strategies import GONE
from awkjet._kernels.strategies.tiled.grid import Grid, most_cells

# A merged particle may land in a full cell. Spare slots keep an empty one close at hand.
_CELLS_PER_SPARE_SLOT = 8
_FARTHEST_ROOM = 8 * WIDTH
# A sort of more particles than the cache holds asks for its targets some way ahead.
_CACHED, _AHEAD = 20_000, 12


class Slots(Struct):
    points: Points
    key: Floats
    node: Indices
    partner: Indices
    cell: Indices  # which a slot is known to serve; the overflow counts as the last

    @inline
    def prefetch(self, slot: int) -> None:
        self.points.prefetch(slot)
        prefetch(self.key, slot)
        prefetch(self.node, slot)
        prefetch(self.partner, slot)
        prefetch(self.cell, slot)


class Cells(Struct):
    grid: Grid
    slots: Slots
    spare: Slots  # where the next sort puts them
    # The particles of cells a to b are among the slots starts[a] to stops[b] - 1.
    starts: Indices
    stops: Indices
    order: Indices
    slot_of: Indices  # for each node, or GONE
    n_sorted: int
    end: int  # the slots before this are in use; a multiple of WIDTH
    has_overflow: bool
    limit: int  # how far the overflow may grow

    @inline
    def remove(self, slot: int) -> int:
        node = self.slots.node[slot]
        self.slots.points.clear(slot)
        self.slots.key[slot] = (
            math.inf
        )  # early, or the next scan would wait for this store
        self.slot_of[node] = GONE
        return node

    @inline
    def is_overflowing(self) -> bool:
        return self.end >= self.limit

    @outline
    def find_room(self, cell: int) -> int:
        """An empty slot in or near the cell, or else in the overflow."""
        overflow = self.grid.n_cells()
        if cell != overflow:
            start = self.starts[cell]
            stop = min(start + _FARTHEST_ROOM, self.n_sorted)
            slot = self._first_empty(start, stop)
            if slot < stop:
                self.slots.cell[slot] = cell
                while cell < overflow and self.stops[cell] <= slot:
                    self.stops[cell] = slot + 1
                    cell += 1
                return slot
        slot = min(self._first_empty(self.n_sorted, self.end), self.end)
        if slot == self.end:
            store(self.slots.points.u, slot, math.nan)
            self.end += WIDTH
        self.slots.cell[slot], self.has_overflow = overflow, True
        return slot

    @inline
    def _first_empty(self, start: int, stop: int) -> int:
        for at in range(start, stop, WIDTH):
            empty = bitmask(is_nan(load(self.slots.points.u, at)))
            if empty:
                return at + lowest_bit(empty)
        return stop

    @outline
    def count(self) -> float:
        """Count the particles in the grid's cells; return the ordered pairs within cells."""
        grid, slots, counts = self.grid, self.slots, self.stops
        n_cells = grid.n_cells()
        for start in range(0, n_cells, WIDTH):
            store(counts, start, 0)
        for start in range(0, self.end, WIDTH):
            y, phi = load(slots.points.u, start), load(slots.points.v, start)
            store(slots.cell, start, select(is_nan(y), n_cells, grid.cell_of(y, phi)))
        # Listing the live slots first spares the later passes half of their work.
        n_live = pairs = 0
        for slot in range(self.end):
            self.order[n_live] = slot
            n_live += slots.cell[slot] != n_cells
        for k in range(n_live):
            cell = slots.cell[self.order[k]]
            pairs += counts[cell]
            counts[cell] += 1
        return 2.0 * pairs

    @outline
    def sort(self, n_live: int) -> None:
        """Move the particles just counted into the order of their cells."""
        old, slots, starts, stops = self.slots, self.spare, self.starts, self.stops
        self.slots, self.spare = slots, old
        n_slots = 0
        for cell in range(self.grid.n_cells()):
            starts[cell], stops[cell], n_slots = n_slots, n_slots, n_slots + stops[cell]
            n_slots += cell & _CELLS_PER_SPARE_SLOT - 1 == _CELLS_PER_SPARE_SLOT - 1
        for start in range(0, n_slots, WIDTH):
            store(slots.points.u, start, math.nan)
            store(slots.key, start, math.inf)
        for k in range(n_live):
            if n_live > _CACHED and k + _AHEAD < n_live:
                slots.prefetch(stops[old.cell[self.order[k + _AHEAD]]])
            source = self.order[k]
            cell, node = old.cell[source], old.node[source]
            slot = stops[cell]
            stops[cell] = slot + 1
            slots.points.put(slot, old.points.get(source))
            slots.key[slot], slots.partner[slot] = old.key[source], old.partner[source]
            slots.node[slot], slots.cell[slot] = node, cell
            self.slot_of[node] = slot
        self.close(n_slots)

    @inline
    def hold_in_one_cell(self, n_inputs: int) -> None:
        """Take up an event's points as they were written, in the order of their nodes."""
        for at in range(0, n_inputs, WIDTH):
            store(self.slots.node, at, count_from(at))
            store(self.slot_of, at, count_from(at))
            store(self.slots.cell, at, 0)
        self.grid.make_single_cell()
        self.starts[0], self.stops[0] = 0, n_inputs
        self.close(n_inputs)

    @inline
    def close(self, n_sorted: int) -> None:
        """End the sorted slots, and start an empty overflow."""
        self.n_sorted, self.has_overflow = n_sorted, False
        self.end = round_up(n_sorted)
        self.limit = self.end + _overflow_room(n_sorted)
        store(self.slots.points.u, n_sorted, math.nan)


@inline
def round_up(n: int) -> int:
    return (n + WIDTH - 1) & -WIDTH


@inline
def _overflow_room(n_sorted: int) -> int:
    return round_up(2 * WIDTH + n_sorted // 64)


@inline
def most_slots(capacity: int) -> int:
    n_sorted = capacity + most_cells(capacity) // _CELLS_PER_SPARE_SLOT
    return round_up(n_sorted) + _overflow_room(n_sorted)


@outline
def _new_slots(scratch: Scratch, length: int, uses_w: bool) -> Slots:
    slots = new(scratch, Slots)
    slots.points = new_points(scratch, length, uses_w)
    slots.key = take(scratch, length + 3 * WIDTH, np.float64)
    slots.node = take(scratch, length + WIDTH, np.int32)
    slots.partner = take(scratch, length + WIDTH, np.int32)
    slots.cell = take(scratch, length + WIDTH, np.int32)
    return slots


@outline
def new_cells(scratch: Scratch, capacity: int, uses_w: bool) -> Cells:
    cells = new(scratch, Cells)
    cells.grid = new(scratch, Grid)
    cells.slots = _new_slots(scratch, most_slots(capacity), uses_w)
    cells.spare = _new_slots(scratch, most_slots(capacity), uses_w)
    cells.starts = take(scratch, most_cells(capacity) + WIDTH, np.int32)
    cells.stops = take(scratch, most_cells(capacity) + WIDTH, np.int32)
    cells.order = take(scratch, most_slots(capacity), np.int32)
    cells.slot_of = take(scratch, 2 * capacity + WIDTH, np.int32)
    return cells
