"""Vectors in three dimensions, and columns of them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from awkjet._kernels.compiler import Floats, Scratch, Struct, inline, new, outline, take
from awkjet._kernels.compiler.simd import WIDTH, Vec, copysign, fma, load, store


class Triple(NamedTuple):
    a: Vec
    b: Vec
    c: Vec


@inline
def dot(p: Triple, q: Triple) -> Vec:
    return fma(p.a, q.a, fma(p.b, q.b, p.c * q.c))


@inline
def scaled(factor: Vec, p: Triple) -> Triple:
    return Triple(factor * p.a, factor * p.b, factor * p.c)


@inline
def moved(p: Triple, factor: Vec, q: Triple) -> Triple:
    """``p + factor * q``"""
    return Triple(fma(factor, q.a, p.a), fma(factor, q.b, p.b), fma(factor, q.c, p.c))


@inline
def perpendiculars(n: Triple) -> tuple[Triple, Triple]:
    """Two unit vectors that make a right-handed frame with the unit vector ``n``."""
    sign = copysign(1.0, n.c)
    k = -1.0 / (sign + n.c)
    mixed = n.a * n.b * k
    return (
        Triple(1.0 + sign * n.a * n.a * k, sign * mixed, -sign * n.a),
        Triple(mixed, sign + n.b * n.b * k, -n.b),
    )


@inline
def cross(p: Triple, q: Triple) -> Triple:
    return Triple(p.b * q.c - p.c * q.b, p.c * q.a - p.a * q.c, p.a * q.b - p.b * q.a)


class Triples(Struct):
    a: Floats
    b: Floats
    c: Floats

    @inline
    def at(self, index: int) -> Triple:
        return Triple(self.a[index], self.b[index], self.c[index])

    @inline
    def starting_at(self, start: int) -> Triple:
        return Triple(load(self.a, start), load(self.b, start), load(self.c, start))

    @inline
    def put(self, index: int, p: Triple, dimensions: int) -> None:
        self.a[index], self.b[index] = p.a, p.b
        if dimensions == 3:
            self.c[index] = p.c

    @inline
    def store_from(self, start: int, p: Triple) -> None:
        store(self.a, start, p.a)
        store(self.b, start, p.b)
        store(self.c, start, p.c)


@outline
def new_triples(scratch: Scratch, capacity: int) -> Triples:
    triples = new(scratch, Triples)
    triples.a = take(scratch, capacity + WIDTH, np.float64)
    triples.b = take(scratch, capacity + WIDTH, np.float64)
    triples.c = take(scratch, capacity + WIDTH, np.float64)
    return triples
