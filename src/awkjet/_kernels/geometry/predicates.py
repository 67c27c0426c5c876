"""Exact orientation and in-circle tests.

Each is a floating-point determinant with a bound on its error. If that leaves the sign in
doubt, as on lattices, the determinant is summed without rounding, as an *expansion*: a list
of floats of rising size whose bits do not overlap (Shewchuk, Discrete Comput. Geom. 18
(1997) 305). Coordinates must come from `to_site`, so that no product leaves the range of
float64.
"""

from __future__ import annotations

from typing import NamedTuple

from awkjet._kernels.compiler import Floats, inline, outline

# Room for the parts of a determinant. An expansion has at most one for each binary digit.
_MOST_PARTS = 2100
WORKSPACE = 3 * _MOST_PARTS

LARGEST_COORDINATE = 2.0**340
SITE_UNIT = 2.0**-100
_ROUNDER = 2.0**-7  # adding this rounds smaller numbers to multiples of 2⁻⁶⁰
_SPLITTER = 2.0**27 + 1
_ORIENTATION_ERROR = 4 * 2.0**-53
_IN_CIRCLE_ERROR = 11 * 2.0**-53


class Site(NamedTuple):
    x: float
    y: float


@inline
def to_site(x: float, y: float) -> Site:
    """Coordinates up to LARGEST_COORDINATE, moved by less than 10⁻¹⁸, times SITE_UNIT."""
    return Site(_coarsened(x) * SITE_UNIT, _coarsened(y) * SITE_UNIT)


@inline
def _coarsened(x: float) -> float:
    return (x + 1.5 * _ROUNDER) - 1.5 * _ROUNDER if abs(x) < 0.5 * _ROUNDER else x


@inline
def orientation(workspace: Floats, a: Site, b: Site, c: Site) -> float:
    """Positive if a, b, c turn left, zero if they are in line. Quickest if c is not remote."""
    left, right = (a.x - c.x) * (b.y - c.y), (a.y - c.y) * (b.x - c.x)
    if abs(left - right) > _ORIENTATION_ERROR * (abs(left) + abs(right)):
        return left - right
    n = _exact_cross(workspace, a, b, c)
    return workspace[n - 1] if n else 0.0


@inline
def in_circle(workspace: Floats, a: Site, b: Site, c: Site, d: Site) -> float:
    """Positive if d is inside the circle through a, b, c, which turn left; zero if on it."""
    determinant = size = 0.0
    for p, q, r in ((a, b, c), (b, c, a), (c, a, b)):
        lift = (p.x - d.x) * (p.x - d.x) + (p.y - d.y) * (p.y - d.y)
        left, right = (q.x - d.x) * (r.y - d.y), (q.y - d.y) * (r.x - d.x)
        determinant += lift * (left - right)
        size += lift * (abs(left) + abs(right))
    if abs(determinant) > _IN_CIRCLE_ERROR * size:
        return determinant
    return _exact_in_circle(workspace, a, b, c, d)


@outline
def _exact_cross(parts: Floats, a: Site, b: Site, origin: Site) -> int:
    n = _add_product_of_differences(parts, 0, a.x, origin.x, b.y, origin.y)
    return _add_product_of_differences(parts, n, origin.y, a.y, b.x, origin.x)


@outline
def _exact_in_circle(workspace: Floats, a: Site, b: Site, c: Site, d: Site) -> float:
    lift, cross = workspace[0:_MOST_PARTS], workspace[_MOST_PARTS : 2 * _MOST_PARTS]
    total, n = workspace[2 * _MOST_PARTS : WORKSPACE], 0
    for p, q, r in ((a, b, c), (b, c, a), (c, a, b)):
        n_lift = _add_product_of_differences(lift, 0, p.x, d.x, p.x, d.x)
        n_lift = _add_product_of_differences(lift, n_lift, p.y, d.y, p.y, d.y)
        for i in range(_exact_cross(cross, q, r, d)):
            for j in range(n_lift):
                n = _add_product(total, n, cross[i], lift[j])
    return total[n - 1] if n else 0.0


@outline
def _add_product_of_differences(
    parts: Floats, n: int, a: float, b: float, c: float, d: float
) -> int:
    """Add (a - b) (c - d) to an expansion of n parts, and return its new length."""
    for first in _two_sum(a, -b):
        for second in _two_sum(c, -d):
            if first and second:
                n = _add_product(parts, n, first, second)
    return n


@outline
def _add_product(parts: Floats, n: int, a: float, b: float) -> int:
    (a_high, a_low), (b_high, b_low), product = _halves(a), _halves(b), a * b
    error = (
        (a_high * b_high - product) + a_high * b_low + a_low * b_high
    ) + a_low * b_low
    for term in (error, product):
        carry, kept = term, 0
        for k in range(n):
            carry, rest = _two_sum(carry, parts[k])
            parts[kept] = rest
            kept += rest != 0.0
        parts[kept] = carry
        n = kept + (carry != 0.0)
    return n


@inline
def _two_sum(a: float, b: float) -> tuple[float, float]:
    """The rounded sum, and what rounding lost."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


@inline
def _halves(a: float) -> tuple[float, float]:
    """Two floats of 26 bits each, whose products are exact."""
    high = _SPLITTER * a - (_SPLITTER * a - a)
    return high, a - high
