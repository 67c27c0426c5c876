"""Energy correlators as histograms in the angle. Only one row of angles is held at a time."""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    count_from,
    load,
    load_up_to_end,
    maximum,
    minimum,
    select,
    splat,
    store,
    to_bits,
    total,
)
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Points

_MOST_CELLS = 1 << 12
_MANTISSA_BITS = 52


class Bins(Struct):
    """Finds a value's *slot*: the number of edges that are no larger.

    A float's leading bits pick a cell, and a table has the slot at which each cell starts. A
    bisection, which usually takes one step, covers the edges within the cell.
    """

    edges: Floats  # and infinities after them
    n_edges: int
    shift: int
    first_cell: int
    slots: Indices
    first_step: int

    @classmethod
    def create(cls, edges: Floats) -> Bins:
        """The edges rise, and the last is finite and positive."""
        ends = edges[edges > 0][[0, -1]].view(np.int64)
        shift = next(k for k in range(64) if np.ptp(ends >> k) < _MOST_CELLS)
        shift = max(shift, _MANTISSA_BITS - 12)
        # The first cell takes all smaller values, and the last all larger ones.
        cells = np.arange((ends[0] >> shift) - 1, (ends[1] >> shift) + 2)
        starts = np.append(0.0, (cells[1:] << shift).view(np.float64))
        slots = np.searchsorted(edges, starts, "right").astype(np.int32)
        step = 1 << int(np.diff(slots).max(initial=1)).bit_length() >> 1
        return cls(
            edges=np.append(edges, np.full(2 * step, np.inf)),
            n_edges=len(edges),
            shift=shift,
            first_cell=int(cells[0]),
            slots=slots,
            first_step=step,
        )

    @inline
    def slot_of(self, value: Vec) -> Vec:
        cell = (to_bits(value) >> self.shift) - self.first_cell
        slot, step = (
            self.slots[maximum(minimum(cell, len(self.slots) - 1), 0)],
            self.first_step,
        )
        while step:
            slot = slot + select(value >= self.edges[slot + (step - 1)], step, 0)
            step >>= 1
        return slot

    @inline
    def fill(self, sums: Floats, value: Vec, weight: Vec) -> None:
        """Each lane has a histogram of its own, so no two add to one place."""
        places = self.slot_of(value) * WIDTH + count_from(0)
        sums[places] = sums[places] + weight


@kernel
def fill_correlators(
    scratch: Scratch,
    offsets: Ints,
    points: Points,
    weights: Floats,
    measure: Measure,
    bins: Bins,
    n_points: int,
    found: Floats,
) -> None:
    """Every ordered pair or triple, repeats included, adds its weights at its widest angle."""
    n_bins, sums = (
        bins.n_edges - 1,
        take(scratch, WIDTH * (bins.n_edges + 1), np.float64),
    )
    row = take(scratch, len(weights) + WIDTH, np.float64)
    for number in range(len(offsets) - 1):
        start, own = offsets[number], 0.0
        for slot in range(bins.n_edges + 1):
            store(sums, WIDTH * slot, 0.0)
        for i in range(start, offsets[number + 1]):
            scratch.check_stop()
            point, w = points.get(i), weights[i]
            own += w * w if n_points == 2 else w * w * w
            for at in range(start, i if w else start, WIDTH):
                is_pair = count_from(at) < i
                angle = select(
                    is_pair, measure.distance(point, points.load_from(at)), 0.0
                )
                other = select(is_pair, load_up_to_end(weights, at), 0.0)
                bins.fill(sums, angle, w * other * (2.0 if n_points == 2 else 3.0 * w))
                if n_points == 3:
                    bins.fill(sums, angle, 3.0 * w * other * other)
                    store(row, at - start, angle)
            if n_points == 3 and w:
                _fill_triples(
                    points, weights[0 : i + 1], start, row, measure, bins, sums
                )
        bins.fill(sums, splat(0.0), select(count_from(0) == 0, own, 0.0))
        for k in range(n_bins):
            found[number * n_bins + k] = total(load(sums, WIDTH * (k + 1)))


@inline
def _fill_triples(
    points: Points,
    weights: Floats,
    start: int,
    row: Floats,
    measure: Measure,
    bins: Bins,
    sums: Floats,
) -> None:
    """Those of the last particle that has a weight here, whose angles are in the row."""
    i = len(weights) - 1
    for j in range(start + 1, i):
        point, w = points.get(j), 6.0 * weights[i] * weights[j]
        for at in range(start, j if w else start, WIDTH):
            is_triple = count_from(at) < j
            third = measure.distance(point, points.load_from(at))
            widest = maximum(maximum(third, load(row, at - start)), row[j - start])
            weight = select(is_triple, w * load_up_to_end(weights, at), 0.0)
            bins.fill(sums, select(is_triple, widest, 0.0), weight)
