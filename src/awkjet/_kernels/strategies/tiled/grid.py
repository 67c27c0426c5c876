"""The geometry of the cells: sectors in φ, each cut into bins in y.

Cells are numbered along y within a sector, so a window around a point is one run of
consecutive cells in each sector that it touches. The outermost bins reach to infinity.
"""

from __future__ import annotations

import math

from awkjet._kernels.compiler import Floats, Struct, inline, outline
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    is_nan,
    largest,
    load,
    maximum,
    minimum,
    select,
    smallest,
    splat,
    total,
    truncate,
)
from awkjet._kernels.elementary import PI, TWO_PI

_PER_CELL = 4.0
_SECTOR_WIDTH = 2.0  # in units of the reach, so that most searches touch two sectors
# One long run is quicker than several short ones while it holds fewer particles than this.
_ONE_SECTOR_STRIP = 80.0
_FARTHEST = 20.0  # rapidities beyond this, as of particles along the beam, set no scale
_ROUNDING = 1e-12


class Grid(Struct):
    n_sectors: int
    n_bins: int
    y_min: float
    bins_per_y: float
    sectors_per_phi: float

    @inline
    def n_cells(self) -> int:
        return self.n_sectors * self.n_bins

    @inline
    def bin_of(self, y: Vec) -> Vec:
        position = maximum((y - self.y_min) * self.bins_per_y, 0.0)
        return truncate(minimum(position, self.n_bins - 1.0))

    @inline
    def cell_of(self, y: Vec, phi: Vec) -> Vec:
        position = minimum((phi + PI) * self.sectors_per_phi, self.n_sectors - 1.0)
        return truncate(position) * self.n_bins + self.bin_of(y)

    @inline
    def sectors_near(self, phi: float, radius: float) -> tuple[int, int]:
        """The first sector within the radius, and how many follow on around the circle."""
        radius = minimum(radius + _ROUNDING, PI)
        low = truncate((phi - radius + 3 * PI) * self.sectors_per_phi)
        high = truncate((phi + radius + 3 * PI) * self.sectors_per_phi)
        return self.wrap(low), minimum(high - low + 1, self.n_sectors)

    @inline
    def sector_offsets(self, sector: int, phi: float) -> tuple[float, float]:
        """Bounds on |Δφ| between a sector's particles and a point."""
        width = 1.0 / self.sectors_per_phi
        to_middle = abs((sector + 0.5) * width - PI - phi)
        to_middle, half = (
            minimum(to_middle, TWO_PI - to_middle),
            0.5 * width + _ROUNDING,
        )
        return maximum(to_middle - half, 0.0), to_middle + half

    @inline
    def wrap(self, sector: int) -> int:
        return select(sector >= self.n_sectors, sector - self.n_sectors, sector)

    @inline
    def make_single_cell(self) -> None:
        self.n_sectors = self.n_bins = 1
        self.y_min = self.bins_per_y = self.sectors_per_phi = 0.0

    @outline
    def divide(
        self, y_min: float, y_max: float, n: int, density: float, reach: float
    ) -> None:
        """Choose cells for ``n`` particles, and for searches within the reach."""
        self.n_sectors = 1
        if 2 * reach * TWO_PI * density > _ONE_SECTOR_STRIP:
            n_sectors = min(TWO_PI / (_SECTOR_WIDTH * reach), math.sqrt(n))
            self.n_sectors = int(n_sectors) if n_sectors >= 3 else 1
        self.sectors_per_phi = self.n_sectors / TWO_PI
        n_bins = (y_max - y_min) * density / (self.sectors_per_phi * _PER_CELL)
        self.n_bins = min(1 + int(min(n_bins, n)), most_cells(n) // self.n_sectors)
        self.y_min, self.bins_per_y = y_min, self.n_bins / (y_max - y_min)


@inline
def most_cells(n: int) -> int:
    return n + 1


@outline
def survey(y: Floats, n: int) -> tuple[float, float, float]:
    """A range that holds the bulk of ``n`` rapidities among NaNs, and their width.

    The width is that of a uniform distribution with the same variance.
    """
    low, high, sums, squares = (
        splat(_FARTHEST),
        splat(-_FARTHEST),
        splat(0.0),
        splat(0.0),
    )
    for start in range(0, len(y), WIDTH):
        values = minimum(_FARTHEST, maximum(-_FARTHEST, load(y, start)))
        low, high = minimum(values, low), maximum(values, high)
        values = select(is_nan(values), 0.0, values)
        sums += values
        squares += values * values
    mean = total(sums) / n
    width = math.sqrt(12 * max(total(squares) / n - mean * mean, 0.0)) + 1e-6
    y_min = max(smallest(low), mean - width)
    return y_min, max(min(largest(high), mean + width), y_min + 1e-6), width
