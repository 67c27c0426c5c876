"""One event's particles, in *slots* that are sorted by their first coordinate.

The particles near a place are then within one run of slots, and so a cone is a short
run of the words of a bit set.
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
    Vec,
    count_bits,
    load,
    lowest_bit,
    select,
    splat,
    store,
)
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.siscone.allowance import Allowance
from awkjet._kernels.siscone.geometry import Components, Geometry
from awkjet._kernels.sorting import Sorter, new_sorter
from awkjet._kernels.triples import Triple, Triples, new_triples

WORD = 64  # slots in one word of a bit set
_ROUNDING = 1e-12


class Inputs(Struct):
    allowance: Allowance
    count: int
    index: Indices  # in the event
    rows: Floats
    places: Triples
    free: Triples  # the same, but near to nothing once a particle is removed
    sorter: Sorter

    @outline
    def fill(
        self, geometry: Geometry, particles: Particles, start: int, stop: int
    ) -> None:
        self.allowance.start_event(stop - start)
        count = 0
        for at in range(start, stop):
            if geometry.takes_part(particles.momentum(at)):
                self.index[count] = at - start
                self._put(geometry, particles, at, count)
                self.sorter.keys[count] = self.places.a[count]
                count += 1
        self.count = count
        self.sorter.sort(self.index[0:count])
        for slot in range(count):
            self._put(geometry, particles, start + self.index[slot], slot)
            self.free.put(slot, self.places.at(slot), geometry.DIMENSIONS)
        store(self.free.a, count, math.nan)

    @outline
    def _put(
        self, geometry: Geometry, particles: Particles, at: int, slot: int
    ) -> None:
        row = self.rows[WIDTH * slot : WIDTH * (slot + 1)]
        geometry.write_row(particles.momentum(at), row)
        place = geometry.axis(Components(row[0], row[1], row[2], row[3]))
        self.places.put(slot, place, geometry.DIMENSIONS)

    @inline
    def row(self, slot: int) -> Vec:
        return load(self.rows, WIDTH * slot)

    @inline
    def remove(self, slot: int) -> None:
        self.free.a[slot] = math.nan

    @inline
    def is_free(self, slot: int) -> bool:
        return not math.isnan(self.free.a[slot])

    @inline
    def sum_of(self, word: int, bits: int) -> Vec:
        """The sum of the rows of one word of a bit set."""
        self.allowance.spend(2 + count_bits(bits))
        row = splat(0.0)
        while bits:
            row += self.row(WORD * word + lowest_bit(bits))
            bits &= bits - 1
        return row

    @inline
    def slots_near(self, place: Triple, distance: float) -> tuple[int, int]:
        """A run of slots with all that are within a distance, starting at a whole vector."""
        reach = distance + _ROUNDING
        start = self._count_below(place.a - reach)
        return start & -WIDTH, self._count_below(place.a + reach)

    @inline
    def _count_below(self, value: float) -> int:
        sorted_values, below, left = self.places.a, 0, self.count + 1
        while left > 1:
            half = left >> 1
            below = select(sorted_values[below + half - 1] < value, below + half, below)
            left -= half
        return below


@outline
def new_inputs(scratch: Scratch, allowance: Allowance, capacity: int) -> Inputs:
    inputs = new(scratch, Inputs)
    inputs.allowance = allowance
    inputs.index = take(scratch, capacity, np.int32)
    inputs.rows = take(scratch, WIDTH * capacity, np.float64)
    inputs.places = new_triples(scratch, capacity)
    inputs.free = new_triples(scratch, capacity)
    inputs.sorter = new_sorter(scratch, capacity)
    return inputs
