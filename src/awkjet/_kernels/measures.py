"""Distance measures: all that tells one sequential algorithm from another."""

from __future__ import annotations

from typing import ClassVar

from awkjet._kernels.compiler import Struct, inline
from awkjet._kernels.compiler.simd import Vec, maximum, minimum
from awkjet._kernels.elementary import raised
from awkjet._kernels.kinematics import Angles, Momentum, delta_r_squared, pt_squared
from awkjet._kernels.points import Point

# Within these bounds f R² is a finite, normal number for every R that is accepted. With
# f = 0, all of a particle's distances would tie.
SMALLEST_FACTOR = 1e-280
LARGEST_FACTOR = 1e300


@inline
def momentum_factor(scale_squared: Vec, power: float) -> Vec:
    return minimum(
        maximum(raised(scale_squared, power), SMALLEST_FACTOR), LARGEST_FACTOR
    )


class Measure(Struct):
    """A symmetric, non-negative distance between pairs, and a finite one to the beam.

    The methods work on scalars and SIMD vectors alike. They leave out any constant
    factor: the history records their values times ``scale``.
    """

    # True promises that u, v = y, φ, that the distance is min(f) ΔR², and that no beam
    # distance exceeds f radius². Strategies may then skip pairs that are far apart.
    ON_CYLINDER: ClassVar[bool] = False
    USES_W: ClassVar[bool] = True

    radius: float
    power: float
    scale: float

    def locate(self, p: Momentum, angles: Angles) -> Point:
        raise NotImplementedError

    def distance(self, a: Point, b: Point) -> Vec:
        """NaN if either point is an empty place."""
        raise NotImplementedError

    def beam_distance(self, a: Point) -> Vec:
        raise NotImplementedError


class GenKt(Measure):
    """kt, Cambridge/Aachen, anti-kt and all between: f = pt^(2 power)."""

    ON_CYLINDER = True
    USES_W = False

    @inline
    def locate(self, p: Momentum, angles: Angles) -> Point:
        return Point(
            angles.y, angles.phi, 0.0, momentum_factor(pt_squared(p), self.power)
        )

    @inline
    def distance(self, a: Point, b: Point) -> Vec:
        return minimum(a.f, b.f) * delta_r_squared(a.u, a.v, b.u, b.v)

    @inline
    def beam_distance(self, a: Point) -> Vec:
        return a.f * (self.radius * self.radius)
