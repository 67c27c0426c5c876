"""The N log N strategy: nearest neighbours are read from a Delaunay triangulation.

A point is joined by an edge to its nearest neighbour, and so also to all points that have
it as theirs. One turn around its vertex therefore answers both queries.
"""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Indices,
    Scratch,
    inline,
    new,
    outline,
    prefetch,
    take,
)
from awkjet._kernels.geometry.delaunay import (
    FIRST_VERTEX,
    Triangulation,
    most_vertices,
    new_triangulation,
)
from awkjet._kernels.geometry.mesh import NONE, following
from awkjet._kernels.measures import Measure
from awkjet._kernels.strategies import Strategy
from awkjet._kernels.strategies.planar import PlanarFinder

_USUAL_DEGREE = 7


class DelaunayFinder(PlanarFinder):
    """Coincident sites share a vertex, and form a ring in which each sees the next."""

    triangulation: Triangulation
    vertex_of: Indices  # for each site
    site_at: Indices  # one for each vertex
    next_in_ring: Indices
    previous_in_ring: Indices
    recent: int  # a vertex near the last change, where the next one is likely to be

    @inline
    def clear_sites(self, n_sites: int) -> None:
        self.triangulation.clear(n_sites)
        self.recent = NONE

    @outline
    def add_site(self, site: int, y: float, phi: float) -> None:
        vertex, is_new = self.triangulation.insert(y, phi, self.recent)
        self.vertex_of[site] = self.recent = vertex
        if is_new:
            self.site_at[vertex] = self.next_in_ring[site] = site
        before = self.site_at[vertex]
        after = self.next_in_ring[before]
        self._link(before, site)
        self._link(site, after)

    @outline
    def remove_site(self, site: int) -> None:
        vertex, after = self.vertex_of[site], self.next_in_ring[site]
        if after == site:
            self.recent = self.triangulation.remove(vertex)
        else:
            self._link(self.previous_in_ring[site], after)
            self.site_at[vertex], self.recent = after, vertex

    @outline
    def look_around(self, measure: Measure, site: int) -> None:
        mesh = self.triangulation.mesh
        self.consider(measure, site >> 1, self.next_in_ring[site] >> 1)
        edge = first = mesh.leaving[self.vertex_of[site]]
        while True:
            if mesh.target(edge) >= FIRST_VERTEX:
                self.consider(measure, site >> 1, self.site_at[mesh.target(edge)] >> 1)
            edge = mesh.turn(edge)
            if edge == first:
                break

    @outline
    def prefetch_around(self, slots: Indices) -> None:
        """Turn about all the vertices in step. Those already gone lead nowhere harmful."""
        triangulation, mesh, edges = self.triangulation, self.triangulation.mesh, slots
        for k in range(len(slots)):
            site = 2 * slots[k]
            prefetch(self.next_in_ring, site)
            prefetch(self.previous_in_ring, site)
            triangulation.prefetch(self.vertex_of[site])
            edges[k] = mesh.leaving[self.vertex_of[site]]
        for _ in range(_USUAL_DEGREE):
            for k in range(len(edges)):
                edge = edges[k]
                vertex = max(mesh.target(edge), FIRST_VERTEX)
                triangulation.prefetch(vertex)
                triangulation.prefetch(mesh.apex(max(mesh.twin(following(edge)), 0)))
                self.prefetch_particle(self.site_at[vertex] >> 1)
                edges[k] = max(mesh.turn(edge), 0)

    @inline
    def _link(self, before: int, after: int) -> None:
        self.next_in_ring[before], self.previous_in_ring[after] = after, before


class Delaunay(Strategy):
    @outline
    def new_finder(
        self, scratch: Scratch, measure: Measure, capacity: int
    ) -> DelaunayFinder:
        finder = new(scratch, DelaunayFinder)
        finder.reserve(scratch, measure, capacity)
        finder.triangulation = new_triangulation(scratch, 2 * capacity)
        finder.site_at = take(scratch, most_vertices(2 * capacity), np.int32)
        finder.vertex_of = take(scratch, 2 * capacity, np.int32)
        finder.next_in_ring = take(scratch, 2 * capacity, np.int32)
        finder.previous_in_ring = take(scratch, 2 * capacity, np.int32)
        return finder
