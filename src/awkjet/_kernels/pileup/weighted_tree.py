"""A k-d tree that finds the point with the least weight × ΔR², while points are removed."""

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
from awkjet._kernels.kinematics import delta_r_squared
from awkjet._kernels.sorting import Sorter, new_sorter

NO_POINT = -1
_LEAF = 8  # the most points in one
_DEEPEST = 64


class WeightedTree(Struct):
    """Node k has the children 2k and 2k + 1. Leaf l is node ``n_leaves + l``.

    Write ``y``, ``phi`` and ``weight`` for the points, list them in ``points``, and build.
    """

    y: Floats
    phi: Floats
    weight: Floats
    points: (
        Indices  # _LEAF places for each leaf, in which NO_POINT follows the live ones
    )
    leaf_of: Indices
    n_leaves: int
    # For each node, a box around its live points, and their least weight or else inf.
    y_low: Floats
    y_high: Floats
    phi_low: Floats
    phi_high: Floats
    lightest: Floats
    sorter: Sorter
    waiting: Indices  # the nodes that a search has yet to visit
    bounds: Floats  # and the least key that each could hold

    @outline
    def build(self, scratch: Scratch, n: int) -> None:
        """Take up the first ``n`` points in the list."""
        self.n_leaves, n_parts = _leaves_for(n), 1
        while n_parts < self.n_leaves:
            for part in range(n_parts):
                scratch.check_stop()
                start, stop = part * n // n_parts, (part + 1) * n // n_parts
                self._sort_along_longer_side(self.points[start:stop])
            n_parts *= 2
        # Backwards, since the points move to later places.
        for leaf in range(n_parts - 1, -1, -1):
            start, stop = leaf * n // n_parts, (leaf + 1) * n // n_parts
            for k in range(_LEAF - 1, -1, -1):
                point = self.points[start + k] if start + k < stop else NO_POINT
                self.points[leaf * _LEAF + k] = point
                if point != NO_POINT:
                    self.leaf_of[point] = leaf
            self._fit_leaf(leaf)
        for node in range(n_parts - 1, 0, -1):
            self._fit_branch(node)

    @outline
    def remove(self, point: int) -> None:
        leaf = self.leaf_of[point]
        places, n_kept = self.points[leaf * _LEAF : (leaf + 1) * _LEAF], 0
        for k in range(_LEAF):
            places[n_kept] = places[k]
            n_kept += places[k] != point
        places[_LEAF - 1] = NO_POINT
        self._fit_leaf(leaf)
        node = (self.n_leaves + leaf) >> 1
        while node:
            self._fit_branch(node)
            node >>= 1

    @outline
    def least(
        self, y: float, phi: float, limit: float, key: float
    ) -> tuple[int, float]:
        """The point with the least key below this one and ΔR² up to the limit, and its key."""
        best, n_waiting = NO_POINT, 1
        self.waiting[0], self.bounds[0] = 1, 0.0
        while n_waiting:
            n_waiting -= 1
            node = self.waiting[n_waiting]
            if self.bounds[n_waiting] >= key:
                continue
            if node < self.n_leaves:
                self._await_children(node, n_waiting, y, phi, limit)
                n_waiting += 2
                continue
            for k in range(_LEAF):
                point = self.points[(node - self.n_leaves) * _LEAF + k]
                if point == NO_POINT:
                    break
                distance = delta_r_squared(self.y[point], self.phi[point], y, phi)
                if distance <= limit and self.weight[point] * distance < key:
                    best, key = point, self.weight[point] * distance
        return best, key

    @inline
    def _await_children(
        self, node: int, at: int, y: float, phi: float, limit: float
    ) -> None:
        """The more promising goes on top, so that its key may rule out the other."""
        left = self._bound(2 * node, y, phi, limit)
        right = self._bound(2 * node + 1, y, phi, limit)
        first = 2 * node + (right < left)
        self.waiting[at], self.bounds[at] = first ^ 1, max(left, right)
        self.waiting[at + 1], self.bounds[at + 1] = first, min(left, right)

    @inline
    def _bound(self, node: int, y: float, phi: float, limit: float) -> float:
        """It rounds as the keys do, so it never exceeds one, and rules out equal ones."""
        if self.lightest[node] == math.inf:
            return math.inf
        near_y = min(max(y, self.y_low[node]), self.y_high[node])
        low, high = self.phi_low[node], self.phi_high[node]
        if low <= phi <= high:
            low = phi
        # Around the cylinder, either side may be the nearer.
        distance = min(
            delta_r_squared(near_y, low, y, phi), delta_r_squared(near_y, high, y, phi)
        )
        return self.lightest[node] * distance if distance <= limit else math.inf

    @outline
    def _sort_along_longer_side(self, points: Indices) -> None:
        along = self.y
        if _extent(self.phi, points) > _extent(self.y, points):
            along = self.phi
        for k in range(len(points)):
            self.sorter.keys[k] = along[points[k]]
        self.sorter.sort(points)

    @outline
    def _fit_leaf(self, leaf: int) -> None:
        y_low = phi_low = lightest = math.inf
        y_high = phi_high = -math.inf
        for k in range(leaf * _LEAF, (leaf + 1) * _LEAF):
            point = self.points[k]
            if point == NO_POINT:
                break
            y, phi = self.y[point], self.phi[point]
            y_low, y_high = min(y_low, y), max(y_high, y)
            phi_low, phi_high = min(phi_low, phi), max(phi_high, phi)
            lightest = min(lightest, self.weight[point])
        node = self.n_leaves + leaf
        self.y_low[node], self.y_high[node] = y_low, y_high
        self.phi_low[node], self.phi_high[node] = phi_low, phi_high
        self.lightest[node] = lightest

    @inline
    def _fit_branch(self, node: int) -> None:
        for lows in (self.y_low, self.phi_low, self.lightest):
            lows[node] = min(lows[2 * node], lows[2 * node + 1])
        for highs in (self.y_high, self.phi_high):
            highs[node] = max(highs[2 * node], highs[2 * node + 1])


@inline
def _extent(values: Floats, points: Indices) -> float:
    low, high = math.inf, -math.inf
    for k in range(len(points)):
        low, high = min(low, values[points[k]]), max(high, values[points[k]])
    return high - low


@inline
def _leaves_for(n: int) -> int:
    n_leaves = 1
    while n_leaves * _LEAF < n:
        n_leaves *= 2
    return n_leaves


@outline
def new_weighted_tree(scratch: Scratch, capacity: int) -> WeightedTree:
    tree, n_leaves = new(scratch, WeightedTree), _leaves_for(capacity)
    tree.y = take(scratch, capacity, np.float64)
    tree.phi = take(scratch, capacity, np.float64)
    tree.weight = take(scratch, capacity, np.float64)
    tree.points = take(scratch, n_leaves * _LEAF, np.int32)
    tree.leaf_of = take(scratch, capacity, np.int32)
    tree.y_low = take(scratch, 2 * n_leaves, np.float64)
    tree.y_high = take(scratch, 2 * n_leaves, np.float64)
    tree.phi_low = take(scratch, 2 * n_leaves, np.float64)
    tree.phi_high = take(scratch, 2 * n_leaves, np.float64)
    tree.lightest = take(scratch, 2 * n_leaves, np.float64)
    tree.sorter = new_sorter(scratch, capacity)
    tree.waiting = take(scratch, _DEEPEST, np.int32)
    tree.bounds = take(scratch, _DEEPEST, np.float64)
    return tree
