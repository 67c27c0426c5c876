"""The weights and angles that jet shapes are made of.

Each is a measure whose points have the weight as f, and whose distance is the squared angle.
"""

from __future__ import annotations

from awkjet._kernels.compiler import Floats, Ints, inline, kernel, share
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    load_up_to_end,
    maximum,
    minimum,
    select,
    splat,
    sqrt,
    total,
)
from awkjet._kernels.elementary import atan2, raised
from awkjet._kernels.kinematics import (
    Angles,
    Momentum,
    Particles,
    add,
    angles_of,
    delta_r_squared,
    pt_squared,
)
from awkjet._kernels.measures import Measure
from awkjet._kernels.measures.sphere import Jade, chord_squared
from awkjet._kernels.points import Point, Points


class PtAndDeltaR(Measure):
    @inline
    def locate(self, p: Momentum, angles: Angles) -> Point:
        return Point(angles.y, angles.phi, 0.0, sqrt(pt_squared(p)))

    @inline
    def distance(self, a: Point, b: Point) -> Vec:
        return delta_r_squared(a.u, a.v, b.u, b.v)


class EnergyAndTheta(Jade):
    @inline
    def distance(self, a: Point, b: Point) -> Vec:
        theta = angle_of_chord(chord_squared(a, b))
        return theta * theta


class EnergyAndChord(Jade):
    """2 (1 - cos θ), which orders pairs as θ does."""

    @inline
    def distance(self, a: Point, b: Point) -> Vec:
        return minimum(chord_squared(a, b), 4.0)


class EnergyAndInvariant(Measure):
    """The squared angle is 2 p_i·p_j / (E_i E_j), and u, v, w is the velocity."""

    @inline
    def locate(self, p: Momentum, angles: Angles) -> Point:
        inverse = select(p.E != 0.0, 1.0 / p.E, 0.0)
        return Point(p.px * inverse, p.py * inverse, p.pz * inverse, p.E)

    @inline
    def distance(self, a: Point, b: Point) -> Vec:
        return maximum(2.0 * (1.0 - a.u * b.u - a.v * b.v - a.w * b.w), 0.0)


@inline
def angle_of_chord(square: Vec) -> Vec:
    """The angle between unit vectors, from 2 (1 - cos θ)."""
    return 2.0 * atan2(sqrt(square), sqrt(maximum(4.0 - square, 0.0)))


@inline
def root_raised(square: Vec, exponent: float) -> Vec:
    """``sqrt(square) ** exponent``, quickly for the usual exponents."""
    if exponent == 1.0:
        return sqrt(square)
    if exponent == -1.0:
        return 1.0 / sqrt(square)
    vanishes = (square == 0.0) & (exponent > 0.0)
    return select(vanishes, 0.0, raised(square, 0.5 * exponent))


@inline
def part_of(points: Points, start: int, stop: int) -> tuple[Floats, Floats, Floats]:
    """The pt, y and φ of one list."""
    return points.f[start:stop], points.u[start:stop], points.v[start:stop]


@inline
def sum_of(values: Floats) -> float:
    sums = splat(0.0)
    for at in range(0, len(values), WIDTH):
        sums = sums + load_up_to_end(values, at)
    return total(sums)


@kernel
def total_weights(offsets: Ints, points: Points, totals: Floats) -> None:
    for number in share(len(totals)):
        totals[number] = sum_of(points.f[offsets[number] : offsets[number + 1]])


@kernel
def sum_momenta(offsets: Ints, particles: Particles, sums: Particles) -> None:
    """One by one, so that a light jet's mass does not depend on the width of vectors."""
    for number in share(len(offsets) - 1):
        jet = Momentum(0.0, 0.0, 0.0, 0.0)
        for at in range(offsets[number], offsets[number + 1]):
            jet = add(jet, particles.momentum(at))
        sums.set_momentum(number, jet)


@kernel
def locate_all(measure: Measure, particles: Particles, points: Points) -> None:
    """The points need room for a SIMD vector after the last."""
    for start in share(0, len(particles.px), WIDTH):
        p = particles.momenta_from(start)
        # Not the angles that the input may know: an axis that is one of the particles
        # comes from its momentum, and must be at exactly no distance from it.
        points.store_from(start, measure.locate(p, angles_of(p)))
