"""Points: what a distance measure needs to know about a particle."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Scratch,
    Struct,
    inline,
    new,
    outline,
    prefetch,
    take,
)
from awkjet._kernels.compiler.simd import WIDTH, Vec, is_nan, load, store


class Point(NamedTuple):
    """Up to three coordinates and a momentum factor. Each measure says what they are."""

    u: Vec
    v: Vec
    w: Vec
    f: Vec


class Points(Struct):
    """Columns of points. An empty place has u = NaN, so it is never nearer than another."""

    u: Floats
    v: Floats
    w: Floats
    f: Floats

    @inline
    def get(self, at: int) -> Point:
        return Point(self.u[at], self.v[at], self.w[at], self.f[at])

    @inline
    def put(self, at: int, point: Point) -> None:
        self.u[at], self.v[at], self.w[at], self.f[at] = point

    @inline
    def load_from(self, at: int) -> Point:
        return Point(
            load(self.u, at), load(self.v, at), load(self.w, at), load(self.f, at)
        )

    @inline
    def store_from(self, at: int, point: Point) -> None:
        store(self.u, at, point.u)
        store(self.v, at, point.v)
        store(self.w, at, point.w)
        store(self.f, at, point.f)

    @inline
    def prefetch(self, at: int) -> None:
        prefetch(self.u, at)
        prefetch(self.v, at)
        prefetch(self.f, at)

    @inline
    def clear(self, at: int) -> None:
        self.u[at] = math.nan

    @inline
    def is_empty(self, at: int) -> bool:
        return is_nan(self.u[at])


@outline
def new_points(scratch: Scratch, length: int, uses_w: bool) -> Points:
    """Room for ``length`` points, and for SIMD vectors that run past them."""
    points = new(scratch, Points)
    points.u = take(scratch, length + 2 * WIDTH, np.float64)
    points.v = take(scratch, length + 2 * WIDTH, np.float64)
    points.f = take(scratch, length + 2 * WIDTH, np.float64)
    # An unused w takes no room in the cache: f, which is always written after it, covers it.
    points.w = take(scratch, length + 2 * WIDTH, np.float64) if uses_w else points.f
    return points
