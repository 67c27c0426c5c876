"""Equal tiles in rapidity and azimuth: the grid median, and SoftKiller."""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import Floats, Ints, Scratch, Struct, inline, kernel, take
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    element,
    minimum,
    select,
    sqrt,
    truncate,
)
from awkjet._kernels.elementary import TWO_PI
from awkjet._kernels.kinematics import (
    Angles,
    Particles,
    is_zero,
    positive_phi,
    pt_squared,
)
from awkjet._kernels.pileup.medians import Densities, mass_excess, new_ranker
from awkjet._kernels.pileup.modulation import Modulation

_ABOVE_THRESHOLD = 1 + 1e-12  # so that the particle which sets the threshold goes


class Tiles(Struct):
    """Rows from the rapidity ``low`` upwards, of columns from φ = 0 to 2π."""

    low: float
    n_rows: int
    n_columns: int
    height: float
    width: float

    @classmethod
    def create(cls, low: float, high: float, size: float) -> Tiles:
        n_rows = max(int((high - low) / size + 0.5), 1)
        n_columns = max(int(TWO_PI / size + 0.5), 1)
        return cls(
            low=low,
            n_rows=n_rows,
            n_columns=n_columns,
            height=(high - low) / n_rows,
            width=TWO_PI / n_columns,
        )

    def cropped(self, low: float, high: float) -> Tiles:
        """The rows whose centres are in a range."""
        centres = self.low + (np.arange(self.n_rows) + 0.5) * self.height
        return Tiles(
            low=self.low + np.count_nonzero(centres < low) * self.height,
            n_rows=int(np.count_nonzero((low <= centres) & (centres <= high))),
            n_columns=self.n_columns,
            height=self.height,
            width=self.width,
        )

    @inline
    def tile_of(self, angles: Angles) -> Vec:
        """The tile's number, or one past the last for a particle outside."""
        row = (angles.y - self.low) / self.height
        inside = (row >= 0.0) & (row < float(self.n_rows))
        column = positive_phi(angles.phi) / self.width
        tile = truncate(select(inside, row, 0.0)) * self.n_columns
        tile += truncate(minimum(column, self.n_columns - 1.0))
        return select(inside, tile, self.n_rows * self.n_columns)


@kernel
def grid_medians(
    scratch: Scratch,
    tiling: Tiles,
    offsets: Ints,
    particles: Particles,
    modulation: Modulation,
    found: Densities,
) -> None:
    n_tiles, area = tiling.n_rows * tiling.n_columns, tiling.height * tiling.width
    pts = take(scratch, n_tiles + 1, np.float64)
    masses = take(scratch, n_tiles + 1, np.float64)
    ranker = new_ranker(scratch, n_tiles)
    for number in range(len(offsets) - 1):
        scratch.check_stop()
        for tile in range(n_tiles + 1):
            pts[tile] = masses[tile] = 0.0
        for start in range(offsets[number], offsets[number + 1], WIDTH):
            p = particles.momenta_from(start)
            angles = particles.angles_from(start, p)
            tiles = tiling.tile_of(angles)
            pt, mass = sqrt(pt_squared(p)) / area, mass_excess(p) / area
            if not modulation.is_flat:
                factor = modulation.at(number, angles)
                pt, mass = pt / factor, mass / factor
            for k in range(min(WIDTH, offsets[number + 1] - start)):
                pts[element(tiles, k)] += element(pt, k)
                masses[element(tiles, k)] += element(mass, k)
        found.rho[number], found.sigma[number] = ranker.median_and_spread(
            pts[0:n_tiles], 0.0, area
        )
        found.rho_m[number], found.sigma_m[number] = ranker.median_and_spread(
            masses[0:n_tiles], 0.0, area
        )


class Survivors(Struct):
    """A list for each event, of positions in the content of the user's lists."""

    offsets: Ints
    position: Ints

    @classmethod
    def allocate(cls, offsets: Ints) -> Survivors:
        return cls(
            offsets=np.zeros_like(offsets), position=np.empty(offsets[-1], np.int64)
        )


@kernel
def kill_soft(
    scratch: Scratch,
    tiling: Tiles,
    offsets: Ints,
    particles: Particles,
    starts: Ints,
    kept: Survivors,
) -> None:
    n_tiles, count = tiling.n_rows * tiling.n_columns, 0
    hardest: Floats = take(scratch, n_tiles + 1, np.float64)
    ranker = new_ranker(scratch, n_tiles)
    for number in range(len(offsets) - 1):
        scratch.check_stop()
        first, stop = offsets[number], offsets[number + 1]
        for tile in range(n_tiles + 1):
            hardest[tile] = 0.0
        for start in range(first, stop, WIDTH):
            p = particles.momenta_from(start)
            tiles, pt2 = tiling.tile_of(particles.angles_from(start, p)), pt_squared(p)
            for k in range(min(WIDTH, stop - start)):
                tile = element(tiles, k)
                hardest[tile] = max(hardest[tile], element(pt2, k))
        cut = _ABOVE_THRESHOLD * ranker.at_rank(hardest[0:n_tiles], n_tiles // 2)
        for at in range(first, stop):
            particle = particles.momentum(at)
            kept.position[count] = starts[number] + at - first
            count += (pt_squared(particle) >= cut) & (not is_zero(particle))
        kept.offsets[number + 1] = count
