"""The factor by which ρ varies with rapidity and azimuth."""

from __future__ import annotations

import math

from awkjet._kernels.compiler import Floats, Struct, inline, outline


class Modulation(Struct):
    """A table in rapidity, times flow harmonics. Without either, that factor is exactly 1."""

    rapidities: Floats
    heights: Floats
    orders: Floats
    # For each event or jet, a row with a value for each order.
    v: Floats
    psi: Floats

    @inline
    def is_flat(self) -> bool:
        return not len(self.heights) and not len(self.orders)

    @inline
    def at(self, row: int, y: float, phi: float) -> float:
        return self.along(y) * self.around(row, phi)

    @outline
    def along(self, y: float) -> float:
        """Linear between the table's points, and level beyond them."""
        points, heights = self.rapidities, self.heights
        low, high = 0, len(points) - 1
        if high < 0:
            return 1.0
        y = min(max(y, points[low]), points[high])
        while high - low > 1:
            middle = (low + high) >> 1
            low, high = (middle, high) if points[middle] <= y else (low, middle)
        part = (y - points[low]) / (points[high] - points[low])
        return (1.0 - part) * heights[low] + part * heights[high]

    @outline
    def around(self, row: int, phi: float) -> float:
        factor, first = 1.0, row * len(self.orders)
        for k in range(len(self.orders)):
            angle = self.orders[k] * (phi - self.psi[first + k])
            factor += 2.0 * self.v[first + k] * math.cos(angle)
        return factor
