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
    longest_list,
    new,
    outline,
    placed,
    share,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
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
_COPIES = WIDTH
_QUEUE = 512


class Bins(Struct):
    """Finds a value's *slot*: the number of edges that are no larger.

    Floats order as their bits do. The leading bits pick a cell, and a table has the slot at which
    each cell starts. A bisection, which usually takes one step, covers the edges within the cell.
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

    def placed(self) -> Bins:
        tables = {"edges": placed(self.edges), "slots": placed(self.slots)}
        return Bins.unchecked(**vars(self) | tables)

    @inline
    def cell_of(self, value: Vec) -> Vec:
        cell = (to_bits(value) >> self.shift) - self.first_cell
        return maximum(minimum(cell, len(self.slots) - 1), 0)


class _Histogram(Struct):
    """Entries are queued by SIMD code, and added by a scalar loop, which beats scattering."""

    bins: Bins
    sums: Floats  # for each slot, _COPIES in a row: entries in turn need not wait for each other
    count: int
    values: Floats
    cells: Indices
    weights: Floats

    @inline
    def queue(self, value: Vec, weight: Vec, n: int) -> None:
        """The first n of a vector, or all if it has fewer."""
        store(self.values, self.count, value)
        store(self.cells, self.count, self.bins.cell_of(value))
        store(self.weights, self.count, weight)
        self.count += min(n, WIDTH)
        if self.count >= _QUEUE:
            self.flush()

    @outline
    def flush(self) -> None:
        edges = self.bins.edges
        slots = self.bins.slots
        first_step = self.bins.first_step
        sums, values, cells, weights = self.sums, self.values, self.cells, self.weights
        for k in range(self.count):
            slot, step = slots[cells[k]], first_step
            while step > 1:
                slot += select(values[k] >= edges[slot + step - 1], step, 0)
                step >>= 1
            slot += values[k] >= edges[slot]
            sums[_COPIES * slot + (k & _COPIES - 1)] += weights[k]
        self.count = 0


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
    histogram, n_bins = new(scratch, _Histogram), bins.n_edges - 1
    histogram.bins = bins
    histogram.sums = take(scratch, _COPIES * (n_bins + 2), np.float64)
    histogram.values = take(scratch, _QUEUE + WIDTH, np.float64)
    histogram.weights = take(scratch, _QUEUE + WIDTH, np.float64)
    histogram.cells = take(scratch, _QUEUE + WIDTH, np.int32)
    row = take(scratch, longest_list(offsets) + WIDTH, np.float64)
    for number in share(len(offsets) - 1):
        start, own = offsets[number], 0.0
        for slot in range(n_bins + 2):
            store(histogram.sums, _COPIES * slot, 0.0)
        for i in range(start, offsets[number + 1]):
            scratch.check_stop()
            point, w = points.get(i), weights[i]
            own += w * w if n_points == 2 else w * w * w
            for at in range(start, i if w else start, WIDTH):
                angle = measure.distance(point, points.load_from(at))
                other = load_up_to_end(weights, at)
                orders = splat(2.0) if n_points == 2 else 3.0 * (w + other)
                histogram.queue(angle, w * other * orders, i - at)
                store(row, at - start, angle)
            if n_points == 3 and w:
                _queue_triples(
                    points, weights[0 : i + 1], start, row, measure, histogram
                )
        histogram.queue(splat(0.0), splat(own), 1)
        histogram.flush()
        for k in range(n_bins):
            found[number * n_bins + k] = total(load(histogram.sums, _COPIES * (k + 1)))


@inline
def _queue_triples(
    points: Points,
    weights: Floats,
    start: int,
    row: Floats,
    measure: Measure,
    histogram: _Histogram,
) -> None:
    """Those of the last particle that has a weight here, whose angles are in the row."""
    i = len(weights) - 1
    for j in range(start + 1, i):
        point, w = points.get(j), 6.0 * weights[i] * weights[j]
        for at in range(start, j if w else start, WIDTH):
            third = measure.distance(point, points.load_from(at))
            widest = maximum(maximum(third, load(row, at - start)), row[j - start])
            histogram.queue(widest, w * load_up_to_end(weights, at), j - at)
