"""Triangles and their connections, with no geometry.

Triangle t has the directed edges 8t, 8t + 1 and 8t + 2, anticlockwise. Its eight integers,
half a cache line, are their origins, a word of marks, their twins, and for an unused
triangle the next such.
"""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Indices,
    Scratch,
    Struct,
    inline,
    new,
    outline,
    take,
)
from awkjet._kernels.compiler.simd import select

NONE = -1
_TRIANGLE = 8
_MARKS = 3
_TWIN = 4
_NEXT_FREE = 7


@inline
def following(edge: int) -> int:
    return select(edge & 2 != 0, edge - 2, edge + 1)


@inline
def preceding(edge: int) -> int:
    return select(edge & 3 == 0, edge + 2, edge - 1)


class Mesh(Struct):
    words: Indices
    leaving: Indices  # an edge from each vertex
    n_words: int
    free: int  # the first of a chain of unused triangles

    @inline
    def clear(self) -> None:
        self.n_words, self.free = 0, NONE

    @inline
    def origin(self, edge: int) -> int:
        return self.words[edge]

    @inline
    def target(self, edge: int) -> int:
        return self.words[following(edge)]

    @inline
    def apex(self, edge: int) -> int:
        return self.words[preceding(edge)]

    @inline
    def twin(self, edge: int) -> int:
        """The same edge in the neighbouring triangle, or NONE on the outside."""
        return self.words[edge + _TWIN]

    @inline
    def turn(self, edge: int) -> int:
        """The next edge from the same vertex, anticlockwise."""
        return self.twin(preceding(edge))

    @inline
    def set_mark(self, edge: int, marked: bool) -> bool:
        """Return whether it was marked before."""
        at, bit = edge | _MARKS, 1 << (edge & 3)
        before = self.words[at]
        self.words[at] = before | bit if marked else before & ~bit
        return before & bit != 0

    @inline
    def _set(self, edge: int, origin: int, twin: int) -> None:
        self.words[edge], self.words[edge + _TWIN] = origin, twin
        self.leaving[origin] = edge
        if twin != NONE:
            self.words[twin + _TWIN] = edge

    @outline
    def add_triangle(self, a: int, b: int, c: int) -> int:
        """A triangle with no neighbours. Returns its edge from a."""
        edge = self.free
        if edge == NONE:
            edge = self.n_words
            self.n_words += _TRIANGLE
        else:
            self.free = self.words[edge + _NEXT_FREE]
        self.words[edge + _MARKS] = 0
        self._set(edge, a, NONE)
        self._set(edge + 1, b, NONE)
        self._set(edge + 2, c, NONE)
        return edge

    @outline
    def flip(self, edge: int) -> None:
        """Replace an edge with the other diagonal of its two triangles.

        The edge and its twin move to the places that preceded them. The places that follow
        them keep their edges, and their own places get the other two sides.
        """
        twin = self.twin(edge)
        before, twin_before = preceding(edge), preceding(twin)
        apex, twin_apex = self.origin(before), self.origin(twin_before)
        outer, twin_outer = self.twin(before), self.twin(twin_before)
        self._set(edge, twin_apex, twin_outer)
        self._set(twin, apex, outer)
        self._set(before, apex, twin_before)
        self.leaving[self.target(edge)] = following(edge)
        self.leaving[self.target(twin)] = following(twin)

    @outline
    def split(self, edge: int, vertex: int) -> None:
        """Put a vertex inside an edge's triangle, which becomes three."""
        second, third = following(edge), preceding(edge)
        a, b, c = self.origin(edge), self.origin(second), self.origin(third)
        on_bc, on_ca = self.add_triangle(b, c, vertex), self.add_triangle(c, a, vertex)
        self._set(on_bc, b, self.twin(second))
        self._set(on_ca, c, self.twin(third))
        self._set(on_bc + 1, c, on_ca + 2)
        self._set(second, b, on_bc + 2)
        self._set(third, vertex, on_ca + 1)

    @outline
    def join(self, vertex: int) -> None:
        """Take out a vertex with three edges, whose triangles become one."""
        first = self.leaving[vertex]
        second = self.turn(first)
        third = self.turn(second)
        self._set(preceding(first), self.target(second), self.twin(following(second)))
        self._set(first, self.target(third), self.twin(following(third)))
        self.leaving[self.target(first)] = following(first)
        for unused in (second & -_TRIANGLE, third & -_TRIANGLE):
            self.words[unused + _NEXT_FREE], self.free = self.free, unused


@outline
def new_mesh(scratch: Scratch, n_vertices: int) -> Mesh:
    mesh = new(scratch, Mesh)
    mesh.words = take(scratch, 2 * n_vertices * _TRIANGLE, np.int32)
    mesh.leaving = take(scratch, n_vertices, np.int32)
    return mesh
