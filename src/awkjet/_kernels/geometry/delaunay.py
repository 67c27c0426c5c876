"""A fully dynamic Delaunay triangulation of points in the plane.

Points are inserted and removed by flipping edges, and located in expected O(log N) through
Devillers's hierarchy: each level triangulates a random 1/32 of the one below. Every level
lies within a remote triangle, so there is no hull to treat apart. All tests are exact, so
collinear and co-circular points need no care either.

To visit a vertex's neighbours anticlockwise, start from ``mesh.leaving[vertex]``, read
``mesh.target(edge)`` and go on to ``mesh.turn(edge)`` until the first edge comes again.
Vertices below FIRST_VERTEX are the remote corners.
"""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Scratch,
    Struct,
    inline,
    new,
    outline,
    prefetch,
    take,
)
from awkjet._kernels.geometry.mesh import NONE, Mesh, following, new_mesh, preceding
from awkjet._kernels.geometry.predicates import (
    LARGEST_COORDINATE,
    SITE_UNIT,
    WORKSPACE,
    Site,
    in_circle,
    orientation,
    to_site,
)
from awkjet._kernels.geometry.shuffling import random_level

_LEVELS = 5
_BITS_PER_LEVEL = 5
FIRST_VERTEX = 3 * _LEVELS
_REMOTE = 64 * LARGEST_COORDINATE * SITE_UNIT
_SHORT_WALK = 24  # triangles, after which the hierarchy is quicker than a hint


class Triangulation(Struct):
    mesh: Mesh
    coordinates: Floats  # x, y of each vertex, as sites
    above: (
        Indices  # the same point one level up, or NONE; for an unused vertex, the next
    )
    below: Indices
    n_vertices: int
    free: int
    n_insertions: int
    spare_vertices: int  # for the upper levels
    suspects: Indices  # a stack of edges that may not be Delaunay
    n_suspects: int
    workspace: Floats

    @outline
    def clear(self, n_points: int) -> None:
        """Start again, for at most so many points at a time."""
        self.mesh.clear()
        self.spare_vertices = most_vertices(n_points) - FIRST_VERTEX - n_points
        self.n_vertices, self.free, self.n_insertions = 0, NONE, 0
        for _ in range(_LEVELS):
            a = self._new_vertex(Site(-_REMOTE, -_REMOTE), self.n_vertices - 3)
            b = self._new_vertex(Site(_REMOTE, -_REMOTE), a - 2)
            c = self._new_vertex(Site(0.0, _REMOTE), a - 1)
            self.mesh.add_triangle(a, b, c)

    @outline
    def insert(self, x: float, y: float, near: int) -> tuple[int, bool]:
        """The vertex at a point, and whether it is new. ``near`` is a vertex or NONE."""
        site = to_site(x, y)
        edge = NONE if near == NONE else self._walk(site, near, _SHORT_WALK)
        if edge == NONE:
            edge = self._locate(site, 0)
        corner = self._nearest_corner(site, edge)
        if self.site(corner).x == site.x and self.site(corner).y == site.y:
            return corner, False
        vertex = lower = self._add(site, edge, NONE)
        self.n_insertions += 1
        height = random_level(self.n_insertions, _BITS_PER_LEVEL, _LEVELS - 1)
        for level in range(min(height, self.spare_vertices)):
            self.spare_vertices -= 1
            self.above[lower] = upper = self._add(
                site, self._locate(site, level + 1), lower
            )
            lower = upper
        return vertex, True

    @outline
    def remove(self, vertex: int) -> int:
        """Take a vertex out, and return one of the neighbours that it had."""
        edge = self.mesh.leaving[vertex]
        neighbour = max(self.mesh.target(edge), self.mesh.apex(edge))  # seldom remote
        while vertex != NONE:
            self._cut_out(vertex)
            upper = self.above[vertex]
            self.above[vertex], self.free = self.free, vertex
            vertex = upper
            self.spare_vertices += upper != NONE
        return neighbour

    @inline
    def site(self, vertex: int) -> Site:
        return Site(self.coordinates[2 * vertex], self.coordinates[2 * vertex + 1])

    @inline
    def prefetch(self, vertex: int) -> None:
        prefetch(self.coordinates, 2 * vertex)
        prefetch(self.mesh.leaving, vertex)

    @outline
    def _new_vertex(self, site: Site, below: int) -> int:
        vertex = self.free
        if vertex == NONE:
            vertex = self.n_vertices
            self.n_vertices += 1
        else:
            self.free = self.above[vertex]
        self.coordinates[2 * vertex], self.coordinates[2 * vertex + 1] = site
        self.above[vertex], self.below[vertex] = NONE, below
        return vertex

    @outline
    def _locate(self, site: Site, level: int) -> int:
        """An edge of the triangle that holds the site, on a level."""
        vertex, unlimited = FIRST_VERTEX - 1, len(self.mesh.words)
        for _ in range(_LEVELS - 1 - level):
            vertex = self.below[
                self._nearest_corner(site, self._walk(site, vertex, unlimited))
            ]
        return self._walk(site, vertex, unlimited)

    @outline
    def _walk(self, site: Site, vertex: int, most_steps: int) -> int:
        """Cross edges towards the site until its triangle, or give up with NONE."""
        mesh = self.mesh
        edge, n_sides = mesh.leaving[vertex], 3
        while n_sides and most_steps:
            a, b = self.site(mesh.origin(edge)), self.site(mesh.target(edge))
            n_sides -= 1
            if orientation(self.workspace, a, b, site) < 0.0:
                edge, n_sides, most_steps = mesh.twin(edge), 2, most_steps - 1
            edge = following(edge)
        return NONE if n_sides else edge

    @outline
    def _nearest_corner(self, site: Site, edge: int) -> int:
        nearest, least = NONE, np.inf
        for vertex in (
            self.mesh.origin(edge),
            self.mesh.target(edge),
            self.mesh.apex(edge),
        ):
            distance = abs(self.site(vertex).x - site.x) + abs(
                self.site(vertex).y - site.y
            )
            if distance < least:
                nearest, least = vertex, distance
        return nearest

    @outline
    def _add(self, site: Site, edge: int, below: int) -> int:
        """Split a triangle, then flip the edges opposite the new vertex while they fail."""
        mesh, vertex = self.mesh, self._new_vertex(site, below)
        mesh.split(edge, vertex)
        spoke = mesh.leaving[vertex]
        first = mesh.target(spoke)
        while True:
            opposite = following(spoke)
            if self._fails(opposite):
                twin = mesh.twin(opposite)
                mesh.flip(opposite)
                spoke = twin
            else:
                spoke = mesh.turn(spoke)
                if mesh.target(spoke) == first:
                    return vertex

    @outline
    def _fails(self, edge: int) -> bool:
        """Whether an edge's apex is inside the circle of the triangle across it."""
        mesh = self.mesh
        twin = mesh.twin(edge)
        if twin == NONE:
            return False
        a, b, c, d = (
            mesh.origin(twin),
            mesh.origin(edge),
            mesh.apex(twin),
            mesh.apex(edge),
        )
        if d < FIRST_VERTEX:
            # Seen from a remote corner all points blur. An even permutation keeps the sign.
            a, b, c, d = (b, a, d, c) if c >= FIRST_VERTEX else (d, c, b, a)
        return (
            in_circle(
                self.workspace, self.site(a), self.site(b), self.site(c), self.site(d)
            )
            > 0.0
        )

    @outline
    def _cut_out(self, vertex: int) -> None:
        """Flip edges away from a vertex until three are left, drop it, and mend the hole."""
        mesh, centre = self.mesh, self.site(vertex)
        degree, spoke = 1, mesh.turn(mesh.leaving[vertex])
        while spoke != mesh.leaving[vertex]:
            degree, spoke = degree + 1, mesh.turn(spoke)
        while degree > 3:
            a, b, c = mesh.apex(mesh.twin(spoke)), mesh.target(spoke), mesh.apex(spoke)
            if (
                self._turns_left(a, b, c)
                and orientation(self.workspace, self.site(a), self.site(c), centre)
                >= 0.0
            ):
                mesh.flip(spoke)
                self._suspect(preceding(spoke))
                # Skipping a spoke cuts the hole evenly, and leaves fewer edges to mend.
                degree, spoke = degree - 1, mesh.turn(mesh.leaving[vertex])
            spoke = mesh.turn(spoke)
        mesh.join(vertex)
        self._mend()

    @inline
    def _turns_left(self, a: int, b: int, c: int) -> bool:
        if c < FIRST_VERTEX:
            a, b, c = (c, a, b) if b >= FIRST_VERTEX else (b, c, a)
        return (
            orientation(self.workspace, self.site(a), self.site(b), self.site(c)) > 0.0
        )

    @inline
    def _suspect(self, edge: int) -> None:
        if not self.mesh.set_mark(edge, True):
            self.suspects[self.n_suspects] = edge
            self.n_suspects += 1

    @inline
    def _mend(self) -> None:
        mesh = self.mesh
        while self.n_suspects:
            self.n_suspects -= 1
            edge = self.suspects[self.n_suspects]
            mesh.set_mark(edge, False)
            if self._fails(edge):
                twin = mesh.twin(edge)
                mesh.flip(edge)
                for side in (edge, following(edge), twin, following(twin)):
                    self._suspect(side)


@inline
def most_vertices(n_points: int) -> int:
    """A bound on the vertex numbers, with twice what the upper levels are expected to need."""
    return FIRST_VERTEX + n_points + n_points // 16 + 16


@outline
def new_triangulation(scratch: Scratch, n_points: int) -> Triangulation:
    """Room for so many points at a time. Call ``clear`` before the first is inserted."""
    size = most_vertices(n_points)
    triangulation = new(scratch, Triangulation)
    triangulation.mesh = new_mesh(scratch, size)
    triangulation.coordinates = take(scratch, 2 * size, np.float64)
    triangulation.above = take(scratch, size, np.int32)
    triangulation.below = take(scratch, size, np.int32)
    triangulation.suspects = take(scratch, 6 * size, np.int32)
    triangulation.workspace = take(scratch, WORKSPACE, np.float64)
    return triangulation
