"""The live particles, sorted into cells.

Slots ``0 .. n_sorted - 1`` are in the order of their cells. After them comes the
overflow, for particles that found no room in their cell or must be seen from afar.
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
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    bitmask,
    is_nan,
    load,
    lowest_bit,
    select,
    store,
)
from awkjet._kernels.points import Points, new_points
from awkjet._kernels.strategies.tiled.grid import Grid

GONE = -1


class Slots(Struct):
    points: Points
    key: Floats
    node: Indices
    partner: Indices
    cell: Indices


class Cells(Struct):
    grid: Grid
    slots: Slots
    spare: Slots  # where the next sort puts them
    starts: Indices  # the first slot of each cell; the overflow counts as the last cell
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
        self.slot_of[node] = GONE
        return node

    @inline
    def is_overflowing(self) -> bool:
        return self.end >= self.limit

    @outline
    def find_room(self, cell: int) -> int:
        """An empty slot in the cell, or else in the overflow."""
        overflow = self.grid.n_cells()
        if cell != overflow:
            stop = self.starts[cell + 1]
            slot = self._first_empty(self.starts[cell], stop)
            if slot < stop:
                return slot
        slot = min(self._first_empty(self.starts[overflow], self.end), self.end)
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
        """Count the particles in the grid's cells; return the sum of squared counts."""
        grid, slots, counts = self.grid, self.slots, self.starts
        n_cells = grid.n_cells()
        for start in range(0, n_cells + 2, WIDTH):
            store(counts, start, 0)
        for start in range(0, self.end, WIDTH):
            y, phi = load(slots.points.u, start), load(slots.points.v, start)
            store(slots.cell, start, select(is_nan(y), n_cells, grid.cell_of(y, phi)))
        # Listing the live slots first spares the later passes half of their work.
        n_live = 0
        for slot in range(self.end):
            self.order[n_live] = slot
            n_live += slots.cell[slot] != n_cells
        self.n_sorted, pairs = n_live, 0
        for k in range(n_live):
            after = slots.cell[self.order[k]] + 1
            pairs += counts[after]
            counts[after] += 1
        return 2.0 * pairs

    @outline
    def sort(self) -> None:
        """Move the particles just counted into the order of their cells."""
        old, slots, starts = self.slots, self.spare, self.starts
        self.slots, self.spare = slots, old
        # Each cell's start waits one place further on, and ends up as the next one's.
        start = 0
        for after in range(1, self.grid.n_cells() + 1):
            starts[after], start = start, start + starts[after]
        for k in range(self.n_sorted):
            source = self.order[k]
            cell, node = old.cell[source], old.node[source]
            slot = starts[cell + 1]
            starts[cell + 1] = slot + 1
            slots.points.put(slot, old.points.get(source))
            slots.key[slot], slots.partner[slot] = old.key[source], old.partner[source]
            slots.node[slot], slots.cell[slot] = node, cell
            self.slot_of[node] = slot
        self.close(self.n_sorted)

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
    return round_up(2 * WIDTH + n_sorted // 16)


@inline
def most_slots(capacity: int) -> int:
    return round_up(capacity) + _overflow_room(capacity)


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
    cells.starts = take(scratch, 4 * capacity + 2 * WIDTH, np.int32)
    cells.order = take(scratch, most_slots(capacity), np.int32)
    cells.slot_of = take(scratch, 2 * capacity + WIDTH, np.int32)
    return cells
