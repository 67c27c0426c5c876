"""Measures for hadron collisions, in rapidity and azimuth."""

from __future__ import annotations

from awkjet._kernels.compiler import inline
from awkjet._kernels.compiler.simd import Vec, maximum, minimum
from awkjet._kernels.kinematics import Angles, Momentum, delta_r_squared, pt_squared
from awkjet._kernels.measures import SMALLEST_FACTOR, Measure, momentum_factor
from awkjet._kernels.points import Point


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


class VariableR(GenKt):
    """w is the square of the particle's own radius, rho / pt within bounds."""

    USES_W = True

    rho: float
    least_radius: float

    @inline
    def locate(self, p: Momentum, angles: Angles) -> Point:
        pt2 = pt_squared(p)
        own = self.rho * self.rho / maximum(pt2, SMALLEST_FACTOR)
        own = maximum(own, self.least_radius * self.least_radius)
        own = minimum(own, self.radius * self.radius)
        return Point(angles.y, angles.phi, own, momentum_factor(pt2, self.power))

    @inline
    def beam_distance(self, a: Point) -> Vec:
        return a.f * a.w
