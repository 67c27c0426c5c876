"""The longest sum Σ ±p, by ruling out ever smaller cells of directions.

Let f(n) = Σ|p·n|, and let S be the longest sum. Then f(n) ≥ S·n for every n. So S can point
into a cell of angular radius r only if f at its centre is at least |S| cos r. Each centre also
gives a sum of its own, with the signs of p·n, and the longest so far stands in for S.

Cells are squares on three faces of a cube, which cover all directions up to their sign.
"""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.compiler import Floats, Scratch, Struct, inline, new, outline, take
from awkjet._kernels.compiler.simd import (
    WIDTH,
    bitmask,
    copysign,
    count_from,
    element,
    largest,
    lowest_bit,
    minimum,
    select,
    smallest,
    splat,
    sqrt,
    store,
)
from awkjet._kernels.triples import Triple, Triples, cross, dot, moved, new_triples

_FIRST_SIDE = 4  # cells along each edge of a face
_ROUNDING = 1 - 1e-14
_SMALLEST_CELL = 1e-7  # its best sum is then the longest to within rounding


class CellSearch(Struct):
    scratch: Scratch
    centres: Triples
    children: Triples
    sums: Floats  # f at each centre
    count: int
    best: Triples  # one
    length: float  # of the best sum

    @outline
    def longest_sum(self, momenta: Triples, n: int) -> bool:
        """Put it in ``best``; or give up where so many directions are as good that a sweep wins."""
        half, self.length = 1.0 / _FIRST_SIDE, 0.0
        self.best.put(0, Triple(0.0, 0.0, 0.0), 3)
        self._cover_cube(half)
        while self.count and half > _SMALLEST_CELL:
            self._evaluate(momenta, n)
            if not self._subdivide(half, self._margin(momenta, n), most_cells(n)):
                return False
            half *= 0.5
        return True

    @inline
    def _cover_cube(self, half: float) -> None:
        self.count = 0
        for row in range(_FIRST_SIDE):
            for column in range(_FIRST_SIDE):
                u, v = (2 * row + 1) * half - 1.0, (2 * column + 1) * half - 1.0
                for centre in (Triple(1.0, u, v), Triple(u, 1.0, v), Triple(u, v, 1.0)):
                    self.centres.put(self.count, centre, 3)
                    self.count += 1

    @inline
    def _evaluate(self, momenta: Triples, n: int) -> None:
        """Eight centres at a time."""
        for at in range(0, self.count, WIDTH):
            self.scratch.check_stop()
            centres = self.centres.starting_at(at)
            found = Triple(splat(0.0), splat(0.0), splat(0.0))
            for k in range(n):
                p = momenta.at(k)
                found = moved(found, copysign(1.0, dot(centres, p)), p)
            store(self.sums, at, dot(found, centres))
            lengths = select(count_from(at) < self.count, sqrt(dot(found, found)), 0.0)
            if largest(lengths) > self.length:
                self.length = largest(lengths)
                lane = lowest_bit(bitmask(lengths == self.length))
                best = Triple(
                    element(found.a, lane),
                    element(found.b, lane),
                    element(found.c, lane),
                )
                self.best.put(0, best, 3)

    @inline
    def _margin(self, momenta: Triples, n: int) -> float:
        """The sine of the angle around the best sum within which no sign changes."""
        least, best = splat(self.length * self.length), self.best.at(0)
        for at in range(0, n, WIDTH):
            p = momenta.starting_at(at)
            along = dot(p, best)
            least = minimum(
                select(dot(p, p) > 0.0, along * along / dot(p, p), math.inf), least
            )
        return sqrt(smallest(least)) / self.length

    @inline
    def _subdivide(self, half: float, margin: float, most: int) -> bool:
        """Replace each cell that may hold a longer sum by its quarters."""
        count, best, radius2 = 0, self.best.at(0), 2.0 * half * half
        for at in range(self.count):
            c = self.centres.at(at)
            if not self.sums[at] >= _ROUNDING * self.length * sqrt(dot(c, c) - radius2):
                continue
            aside = cross(c, best)
            # These bound the sines of the angles from the centre to the best sum and to a corner.
            if sqrt(dot(aside, aside)) / self.length + sqrt(radius2) < margin:
                continue
            if count + 4 > most:
                return False
            u = Triple(0.0, 1.0, 0.0) if c.a == 1.0 else Triple(1.0, 0.0, 0.0)
            v = Triple(0.0, 1.0, 0.0) if c.c == 1.0 else Triple(0.0, 0.0, 1.0)
            for quarter in range(4):
                along_u = ((quarter & 1) - 0.5) * half
                along_v = ((quarter >> 1) - 0.5) * half
                self.children.put(
                    count + quarter, moved(moved(c, along_u, u), along_v, v), 3
                )
            count += 4
        self.centres, self.children, self.count = self.children, self.centres, count
        return True


@inline
def most_cells(n: int) -> int:
    return 256 + 4 * n


@outline
def new_cell_search(scratch: Scratch, largest_event: int) -> CellSearch:
    search, room = new(scratch, CellSearch), most_cells(largest_event)
    search.scratch, search.best = scratch, new_triples(scratch, 1)
    search.centres = new_triples(scratch, room)
    search.children = new_triples(scratch, room)
    search.sums = take(scratch, room + WIDTH, np.float64)
    return search
