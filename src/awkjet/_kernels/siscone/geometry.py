"""The two surfaces that cones live on: the (y, φ) cylinder and the sphere.

A particle is a *row* of eight numbers that add up over a set. The first four are a
four-momentum, in the surface's own components. The rest are never negative, and bound
the components that the axis depends on, so they show when a sum has lost its precision.

A *place* is a `Triple`, whose first coordinate changes no faster than the distance.

A *chart* is a flat map around a pivot, in which every cone with the pivot on its edge is
a circle of diameter 1 through the origin. So one sweep serves both surfaces.
"""

from __future__ import annotations

from typing import ClassVar, NamedTuple

from awkjet._kernels.compiler import Floats, Struct, inline
from awkjet._kernels.compiler.simd import Vec, element, select, sqrt
from awkjet._kernels.elementary import PI, TWO_PI, atan2, scaled_log
from awkjet._kernels.kinematics import Momentum, delta_r_squared, p_squared, pt_squared
from awkjet._kernels.triples import Triple, dot, moved, perpendiculars, scaled

SIZE = 4  # the first of a row's bounds: the scalar sum of pt, or of |p|
PT_TILDE, PT, MT, ET, ENERGY, E_TILDE = range(6)

_UNDERFLOW = 1e-300


class Components(NamedTuple):
    px: Vec
    py: Vec
    third: Vec
    fourth: Vec


@inline
def components_of(row: Vec) -> Components:
    return Components(
        element(row, 0), element(row, 1), element(row, 2), element(row, 3)
    )


class Geometry(Struct):
    """The interface of a surface."""

    DIMENSIONS: ClassVar[int]

    radius: float
    inside: float  # `squared` is less than this from a cone's axis to its members
    nearby: float  # and than this between two members
    chart_unit: float
    chart_radius: float  # how far from the origin the axes of the chart's cones are
    chart_stretch: float  # the most that the chart magnifies a distance
    cancellation: float  # the most that a cone's scalar sum exceeds its vector sum by
    scale: int

    @inline
    def takes_part(self, p: Momentum) -> bool:
        raise NotImplementedError

    @inline
    def write_row(self, p: Momentum, row: Floats) -> None:
        raise NotImplementedError

    @inline
    def axis(self, p: Components) -> Triple:
        raise NotImplementedError

    @inline
    def squared(self, p: Triple, q: Triple) -> Vec:
        """A cheap number that rises with the distance, and is at most its square."""
        raise NotImplementedError

    @inline
    def distance(self, p: Triple, q: Triple) -> float:
        raise NotImplementedError

    @inline
    def chart(self, pivot: Triple, p: Triple) -> tuple[Vec, Vec]:
        raise NotImplementedError

    @inline
    def hardness(self, row: Vec) -> float:
        """What the protojet threshold looks at."""
        raise NotImplementedError

    @inline
    def splitting_weight(self, row: Vec) -> float:
        """What weighted splitting divides a distance by."""
        return self.hardness(row)

    @inline
    def measure(self, row: Vec) -> float:
        """What overlaps are measured in. Except with Ẽ, it also ranks protojets."""
        raise NotImplementedError


class Cylinder(Geometry):
    """Places are (y, φ). The components E + pz and E - pz stay precise far forward."""

    DIMENSIONS = 2

    @inline
    def takes_part(self, p: Momentum) -> bool:
        return p.E - abs(p.pz) > _UNDERFLOW

    @inline
    def write_row(self, p: Momentum, row: Floats) -> None:
        plus, minus = p.E + p.pz, p.E - p.pz
        row[0], row[1], row[2], row[3] = p.px, p.py, plus, minus
        row[4], row[5], row[6], row[7] = sqrt(pt_squared(p)), plus, minus, 0.0

    @inline
    def axis(self, p: Components) -> Triple:
        return Triple(scaled_log(0.5, p.third, p.fourth), atan2(p.py, p.px), 0.0)

    @inline
    def squared(self, p: Triple, q: Triple) -> Vec:
        return delta_r_squared(p.a, p.b, q.a, q.b)

    @inline
    def distance(self, p: Triple, q: Triple) -> float:
        return sqrt(self.squared(p, q))

    @inline
    def chart(self, pivot: Triple, p: Triple) -> tuple[Vec, Vec]:
        dphi = p.b - pivot.b
        dphi = select(dphi > PI, dphi - TWO_PI, select(dphi < -PI, dphi + TWO_PI, dphi))
        return self.chart_unit * (p.a - pivot.a), self.chart_unit * dphi

    @inline
    def hardness(self, row: Vec) -> float:
        p = components_of(row)
        return sqrt(p.px * p.px + p.py * p.py)

    @inline
    def measure(self, row: Vec) -> float:
        if self.scale == PT_TILDE:
            return element(row, SIZE)
        _, _, plus, minus = components_of(row)
        if self.scale == MT:
            return sqrt(plus * minus)
        pt, pz = self.hardness(row), 0.5 * (plus - minus)
        if self.scale == PT or pt == 0.0:
            return pt
        return 0.5 * (plus + minus) * pt / sqrt(pt * pt + pz * pz)


class Sphere(Geometry):
    """Places are unit vectors, and the chart is the stereographic projection."""

    DIMENSIONS = 3

    @inline
    def takes_part(self, p: Momentum) -> bool:
        return p_squared(p) > _UNDERFLOW

    @inline
    def write_row(self, p: Momentum, row: Floats) -> None:
        row[0], row[1], row[2], row[3] = p
        row[4], row[5], row[6], row[7] = sqrt(p_squared(p)), 0.0, 0.0, 0.0

    @inline
    def axis(self, p: Components) -> Triple:
        along = Triple(p.third, p.px, p.py)
        return scaled(1.0 / sqrt(dot(along, along)), along)

    @inline
    def squared(self, p: Triple, q: Triple) -> Vec:
        chord = moved(p, -1.0, q)
        return dot(chord, chord)

    @inline
    def distance(self, p: Triple, q: Triple) -> float:
        middle = moved(p, 1.0, q)
        return 2.0 * atan2(sqrt(self.squared(p, q)), sqrt(dot(middle, middle)))

    @inline
    def chart(self, pivot: Triple, p: Triple) -> tuple[Vec, Vec]:
        chord, middle = moved(p, -1.0, pivot), moved(p, 1.0, pivot)
        factor = 2.0 * self.chart_unit / dot(middle, middle)
        first, second = perpendiculars(pivot)
        return factor * dot(chord, first), factor * dot(chord, second)

    @inline
    def hardness(self, row: Vec) -> float:
        return components_of(row).fourth

    @inline
    def splitting_weight(self, row: Vec) -> float:
        return self.hardness(row) * self.hardness(row)

    @inline
    def measure(self, row: Vec) -> float:
        return self.hardness(row)
