"""The triangulation and its predicates, checked in exact rational arithmetic."""

from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from awkjet._kernels.compiler import Scratch, kernel
from awkjet._kernels.geometry import predicates
from awkjet._kernels.geometry.delaunay import FIRST_VERTEX, new_triangulation
from awkjet._kernels.geometry.mesh import NONE
from awkjet._kernels.geometry.predicates import Site, to_site


def cross(a, b, c):
    return (a[0] - c[0]) * (b[1] - c[1]) - (a[1] - c[1]) * (b[0] - c[0])


def in_circle(a, b, c, d):
    turns = ((a, b, c), (b, c, a), (c, a, b))
    return sum(
        ((p[0] - d[0]) ** 2 + (p[1] - d[1]) ** 2) * cross(q, r, d) for p, q, r in turns
    )


def exact(points):
    return [
        tuple(map(Fraction, point)) for point in np.reshape(points, (-1, 2)).tolist()
    ]


def sign(value):
    return (value > 0) - (value < 0)


@st.composite
def point_sets(draw, n):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    whole, angle = (
        random.integers(-4, 5, (n, 2)),
        random.integers(0, 24, n) * np.pi / 12,
    )
    return draw(
        st.sampled_from(
            [
                random.normal(0, 1, (n, 2)),
                whole * 1.0,
                whole * 0.1 + 3,
                whole[:, :1] * [0.1, 0.3],
                np.column_stack([np.cos(angle), np.sin(angle)]),
                whole * 2.0**-52 + 1,
                whole * 10.0 ** random.choice([-300, -17, 0, 5, 100], (n, 2)),
            ]
        )
    )


@kernel
def evaluate(workspace, xy):
    for k in range(0, 8, 2):
        xy[k], xy[k + 1] = to_site(xy[k], xy[k + 1])
    a, b, c, d = (
        Site(xy[0], xy[1]),
        Site(xy[2], xy[3]),
        Site(xy[4], xy[5]),
        Site(xy[6], xy[7]),
    )
    return predicates.orientation(workspace, a, b, c), predicates.in_circle(
        workspace, a, b, c, d
    )


@given(point_sets(80))
def test_predicates_have_the_exact_sign(points):
    for four in points.reshape(-1, 8).copy():
        found = evaluate(np.empty(predicates.WORKSPACE), four)
        a, b, c, d = exact(four)
        assert tuple(map(sign, found)) == (
            sign(cross(a, b, c)),
            sign(in_circle(a, b, c, d)),
        )


@kernel
def play(scratch, xy, victims, vertices, quads):
    """Insert each point, then remove its victim if that is there. List the spokes' quads."""
    triangulation = new_triangulation(scratch, len(victims))
    triangulation.clear(len(victims))
    near = NONE
    for k in range(len(victims)):
        near, is_new = triangulation.insert(
            xy[2 * k], xy[2 * k + 1], near if k % 2 else NONE
        )
        vertices[k] = near if is_new else NONE
        if 0 <= victims[k] <= k and vertices[victims[k]] != NONE:
            near = triangulation.remove(vertices[victims[k]])
            vertices[victims[k]] = NONE
    mesh, n = triangulation.mesh, 0
    for k in range(len(victims)):
        edge = NONE if vertices[k] == NONE else mesh.leaving[vertices[k]]
        while edge != NONE:
            for corner in (
                vertices[k],
                mesh.target(edge),
                mesh.apex(edge),
                mesh.apex(mesh.twin(edge)),
            ):
                quads[n], quads[n + 1] = triangulation.site(corner)
                n += 2
            edge = mesh.turn(edge)
            edge = NONE if edge == mesh.leaving[vertices[k]] else edge
    return n


@given(point_sets(200), st.floats(0, 1), st.integers(0, 2**32))
def test_delaunay_after_insertions_and_removals(points, removal_rate, seed):
    random, n = np.random.default_rng(seed), len(points)
    victims = np.where(
        random.random(n) < removal_rate, random.integers(0, np.arange(n) + 1), -1
    )
    vertices, quads = np.empty(n, np.int64), np.empty(64 * n)
    size = Scratch.create(np.zeros(1, np.int64)).run(
        play, points.ravel(), victims, vertices, quads
    )

    corners, triangles = exact(quads[:size]), set()
    for a, b, left, right in zip(*(corners[k::4] for k in range(4)), strict=True):
        assert cross(a, b, left) > 0
        assert (
            in_circle(a, b, left, right) <= 0
        )  # locally Delaunay everywhere is Delaunay
        triangles.add(frozenset([a, b, left]))
    n_present = np.count_nonzero(vertices >= FIRST_VERTEX)
    assert len(set(corners[::4])) == n_present  # so coincident points share a vertex
    assert len(triangles) == (2 * n_present + 1 if n_present else 0)  # Euler's formula
