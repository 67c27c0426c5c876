"""Measures for e+e- collisions, in the angle θ between momenta. u, v, w is a unit vector."""

from __future__ import annotations

from awkjet._kernels.compiler import inline
from awkjet._kernels.compiler.simd import Vec, any_of, fma, minimum, select, sqrt
from awkjet._kernels.elementary import raised
from awkjet._kernels.history import BEAM, EventHistory
from awkjet._kernels.kinematics import Angles, Momentum, p_squared
from awkjet._kernels.measures import NO_BEAM, Measure, momentum_factor
from awkjet._kernels.points import Point


@inline
def _direction(p: Momentum, factor: Vec) -> Point:
    """A particle at rest points along +z."""
    moving = p_squared(p) > 0.0
    inverse = select(moving, 1.0 / sqrt(p_squared(p)), 0.0)
    return Point(
        p.px * inverse, p.py * inverse, select(moving, p.pz * inverse, 1.0), factor
    )


@inline
def chord_squared(a: Point, b: Point) -> Vec:
    du, dv, dw = a.u - b.u, a.v - b.v, a.w - b.w
    return fma(du, du, fma(dv, dv, dw * dw))


@inline
def _one_minus_cosine(a: Point, b: Point) -> Vec:
    """From the chord: 1 minus a dot product would round away angles below 10⁻⁸."""
    return 0.5 * chord_squared(a, b)


class EEGenKt(Measure):
    """Generalised kt, of which Durham is a case: f = E^(2 power)."""

    opening: float  # the 1 - cos θ from which pairs no longer merge

    @inline
    def locate(self, p: Momentum, angles: Angles) -> Point:
        return _direction(p, momentum_factor(p.E * p.E, self.power))

    @inline
    def distance(self, a: Point, b: Point) -> Vec:
        apart = _one_minus_cosine(a, b)
        if any_of(self.opening == 2.0):
            # At R = π rounding decides whether a balanced event's two halves merge. The
            # dot product is the more precise there, and decides as FastJet does.
            apart = select(apart > 1.0, 1.0 - a.u * b.u - a.v * b.v - a.w * b.w, apart)
        return minimum(a.f, b.f) * apart

    @inline
    def beam_distance(self, a: Point) -> Vec:
        return a.f * self.opening


class Valencia(EEGenKt):
    gamma: float

    @inline
    def beam_distance(self, a: Point) -> Vec:
        sine_squared = a.u * a.u + a.v * a.v
        return minimum(a.f * self.opening * raised(sine_squared, self.gamma), NO_BEAM)


class Jade(Measure):
    """f = E."""

    @inline
    def locate(self, p: Momentum, angles: Angles) -> Point:
        return _direction(p, p.E)

    @inline
    def distance(self, a: Point, b: Point) -> Vec:
        return a.f * b.f * _one_minus_cosine(a, b)

    @inline
    def beam_distance(self, a: Point) -> Vec:
        return 0.0 * a.f + NO_BEAM

    @inline
    def decide(
        self, event: EventHistory, first: Vec, second: Vec, distance: Vec, scale: Vec
    ) -> tuple[Vec, Vec, Vec]:
        energy = event.momentum(first).E
        return (
            first,
            second,
            select(second == BEAM, energy * energy, self.reported(distance)),
        )


class EECambridge(Jade):
    """Pairs are taken in order of angle alone, and merge if their Durham distance is small."""

    VETOES = True

    ycut: float

    @inline
    def distance(self, a: Point, b: Point) -> Vec:
        return _one_minus_cosine(a, b)

    @inline
    def veto_scale(self, event: EventHistory) -> Vec:
        """The square of the total energy."""
        energy = event.total_momentum().E
        return energy * energy

    @inline
    def decide(
        self, event: EventHistory, first: Vec, second: Vec, distance: Vec, scale: Vec
    ) -> tuple[Vec, Vec, Vec]:
        is_pair = second != BEAM
        other = select(is_pair, second, first)
        a, b = event.momentum(first).E, event.momentum(other).E
        energy = minimum(b, a)
        durham = 2.0 * energy * energy * distance
        vetoed = is_pair & (durham > self.ycut * scale)
        return (
            select(vetoed & (b < a), second, first),
            select(vetoed, BEAM, second),
            select(is_pair, durham, scale),
        )
