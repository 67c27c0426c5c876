"""Points in three shifted Z-orders, for Chan's closest-pair method (SODA 2002).

A Z-order lists the cells of a quadtree one after another. Of three quadtrees shifted
diagonally by thirds, one has any two points at a distance δ in a cell of side under 6δ.
So a point's nearest neighbour is close to it in one of the orders. Each order is a skip
list, so a point is inserted or removed in expected O(log N).
"""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Indices,
    Ints,
    Scratch,
    Struct,
    inline,
    new,
    outline,
    take,
)
from awkjet._kernels.compiler.simd import highest_bit, maximum, minimum
from awkjet._kernels.geometry.shuffling import random_level

N_ORDERS = 3
END = -1

_LEVELS = 12
_BITS_PER_LEVEL = 2
# Coordinates become integers under 2⁶¹. Clamping them only brings points closer.
_HALF_WIDTH = 2.0**11
_UNIT = 2.0**-49
_THIRD = 2**61 // 3


class ZOrders(Struct):
    """The user numbers the points. The number after them is the head of all lists."""

    x: Ints
    y: Ints
    rows: Ints  # point p has a row of links for each level, from rows[p] to rows[p + 1] - 1
    links: Indices  # in each row, the previous and the next point of each order
    head: int

    @outline
    def clear(self) -> None:
        for level in range(_LEVELS):
            for order in range(N_ORDERS):
                self.links[self._link(self.head, level, order, True)] = END

    @inline
    def step(self, point: int, order: int, forward: bool) -> int:
        """The next or previous point, or END."""
        other = self.links[self._link(point, 0, order, forward)]
        return END if other == self.head else other

    @inline
    def least_distance(self, a: int, b: int, order: int) -> float:
        """A lower bound for the points from b onwards that this order is responsible for."""
        x_bits, y_bits = self._differing_bits(a, b, order)
        side = 2.0 * (1 << highest_bit(x_bits | y_bits | 1))
        # Allow for the rounding of the coordinates, which is at most 2⁸ units.
        return maximum(side / 6.0 - 1024.0, 0.0) * _UNIT

    @outline
    def insert(self, point: int, x: float, y: float) -> None:
        self.x[point], self.y[point] = _to_integer(x), _to_integer(y)
        for order in range(N_ORDERS):
            before = self.head
            for level in range(_LEVELS - 1, -1, -1):
                after = self.links[self._link(before, level, order, True)]
                while after != END and self._precedes(after, point, order):
                    before, after = (
                        after,
                        self.links[self._link(after, level, order, True)],
                    )
                if level < self._height(point):
                    self._connect(before, point, level, order)
                    self._connect(point, after, level, order)

    @outline
    def remove(self, point: int) -> None:
        for level in range(self._height(point)):
            for order in range(N_ORDERS):
                before = self.links[self._link(point, level, order, False)]
                after = self.links[self._link(point, level, order, True)]
                self._connect(before, after, level, order)

    @inline
    def _height(self, point: int) -> int:
        return self.rows[point + 1] - self.rows[point]

    @inline
    def _link(self, point: int, level: int, order: int, forward: bool) -> int:
        return 2 * (N_ORDERS * (self.rows[point] + level) + order) + forward

    @inline
    def _connect(self, before: int, after: int, level: int, order: int) -> None:
        self.links[self._link(before, level, order, True)] = after
        if after != END:
            self.links[self._link(after, level, order, False)] = before

    @inline
    def _differing_bits(self, a: int, b: int, order: int) -> tuple[int, int]:
        shift = order * _THIRD
        return (self.x[a] + shift) ^ (self.x[b] + shift), (self.y[a] + shift) ^ (
            self.y[b] + shift
        )

    @inline
    def _precedes(self, a: int, b: int, order: int) -> bool:
        """The coordinate with the highest differing bit decides."""
        x_bits, y_bits = self._differing_bits(a, b, order)
        if x_bits < y_bits and x_bits < x_bits ^ y_bits:
            return self.y[a] < self.y[b]
        return self.x[a] < self.x[b]


@inline
def _to_integer(coordinate: float) -> int:
    return int(
        (minimum(maximum(coordinate, -_HALF_WIDTH), _HALF_WIDTH - 1.0) + _HALF_WIDTH)
        / _UNIT
    )


@outline
def new_z_orders(scratch: Scratch, n_points: int) -> ZOrders:
    orders = new(scratch, ZOrders)
    orders.x = take(scratch, n_points, np.int64)
    orders.y = take(scratch, n_points, np.int64)
    orders.rows = rows = take(scratch, n_points + 2, np.int64)
    rows[0], orders.head = 0, n_points
    for point in range(n_points):
        rows[point + 1] = (
            rows[point] + 1 + random_level(point, _BITS_PER_LEVEL, _LEVELS - 1)
        )
    rows[n_points + 1] = rows[n_points] + _LEVELS
    orders.links = take(scratch, 2 * N_ORDERS * rows[n_points + 1], np.int32)
    return orders
