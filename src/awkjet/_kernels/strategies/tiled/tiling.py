"""Choosing the reach and the cells, from the density of the particles that are left."""

from __future__ import annotations

import math

from awkjet._kernels.compiler import Struct, inline, outline
from awkjet._kernels.elementary import TWO_PI
from awkjet._kernels.strategies.tiled.cells import Cells
from awkjet._kernels.strategies.tiled.grid import survey

_NEAR_RADIUS = 1.2  # a reach within this factor of the radius is not worth its cost
_REACH_GROWTH = 1.4
_CROWDED = 3.0  # how far the density may exceed its estimate before cells are refined


class Tiling(Struct):
    reach: float  # infinite if searches go as far as the measure's radius
    least_reach: float

    @inline
    def reset(self) -> None:
        self.reach, self.least_reach = math.inf, 0.0

    @inline
    def reach_further(self) -> None:
        """Wide particles may be what fills the overflow; with more reach they are fewer."""
        self.least_reach = _REACH_GROWTH * self.reach

    @outline
    def fit(self, cells: Cells, n: int, spacings: float, radius: float) -> None:
        """Set the reach and the grid, and count the particles in its cells."""
        grid = cells.grid
        y_min, y_max, width = survey(cells.slots.points.u[0 : cells.end], n)
        density = n / (TWO_PI * width)
        for _ in range(3):
            reach = max(spacings / math.sqrt(density), self.least_reach)
            self.reach = reach if _NEAR_RADIUS * reach < radius else math.inf
            grid.divide(y_min, y_max, n, density, min(self.reach, radius))
            cell_mates = cells.count() / n  # of a typical particle
            # What a typical particle sees can be far more than the mean density.
            seen = cell_mates * grid.bins_per_y * grid.sectors_per_phi
            if seen < _CROWDED * density:
                break
            density = seen
