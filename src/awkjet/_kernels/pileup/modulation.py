"""The factor by which ρ varies with rapidity and azimuth."""

from __future__ import annotations

from awkjet._kernels.compiler import Floats, Struct, inline
from awkjet._kernels.compiler.simd import Vec, maximum, minimum, select
from awkjet._kernels.elementary import sin_cos
from awkjet._kernels.kinematics import Angles


class Modulation(Struct):
    """A table in rapidity, times flow harmonics. It serves scalars and vectors alike."""

    is_flat: bool  # then it is exactly 1, and asking only wastes time
    rapidities: Floats  # two or more
    heights: Floats
    orders: Floats
    # For each event or jet, a row with a value for each order.
    v: Floats
    psi: Floats

    @inline
    def at(self, row: int, place: Angles) -> Vec:
        return self.along(place.y) * self.around(row, place.phi)

    @inline
    def along(self, y: Vec) -> Vec:
        """Linear between the table's points, and level beyond them."""
        points, heights, n_gaps = self.rapidities, self.heights, len(self.heights) - 1
        y = minimum(maximum(y, points[0]), points[n_gaps])
        low = select(y < 0.0, 0, 0)  # as many zeros as there are rapidities
        while n_gaps > 1:
            half = n_gaps >> 1
            low = select(points[low + half] <= y, low + half, low)
            n_gaps -= half
        part = (y - points[low]) / (points[low + 1] - points[low])
        return heights[low] + part * (heights[low + 1] - heights[low])

    @inline
    def around(self, row: int, phi: Vec) -> Vec:
        factor, first = 1.0 + 0.0 * phi, row * len(self.orders)
        for k in range(len(self.orders)):
            _, cosine = sin_cos(self.orders[k] * (phi - self.psi[first + k]))
            factor += 2.0 * self.v[first + k] * cosine
        return factor
