"""The sums that sphericities and hemispheres are made of."""

from __future__ import annotations

import math

from awkjet._kernels.compiler import Floats, Ints, inline, kernel
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    count_from,
    select,
    splat,
    sqrt,
    total,
)
from awkjet._kernels.kinematics import Momentum, Particles, add, mass_squared
from awkjet._kernels.thrust import N_AXES, Shapes
from awkjet._kernels.triples import Triple, cross, dot, moved


@inline
def _momenta_before(particles: Particles, at: int, stop: int, where: Vec) -> Momentum:
    """Zeros in place of the others."""
    p, wanted = particles.momenta_from(at), where & (count_from(at) < stop)
    return Momentum(
        select(wanted, p.px, 0.0),
        select(wanted, p.py, 0.0),
        select(wanted, p.pz, 0.0),
        select(wanted, p.E, 0.0),
    )


@kernel
def sum_tensors(
    offsets: Ints, particles: Particles, linear: bool, transverse: bool, tensors: Floats
) -> None:
    """Nine numbers for each event: Σ p p over its trace, with each term over |p| if ``linear``."""
    for number in range(len(offsets) - 1):
        x = y = z = Triple(splat(0.0), splat(0.0), splat(0.0))
        for at in range(offsets[number], offsets[number + 1], WIDTH):
            px, py, pz, _ = _momenta_before(
                particles, at, offsets[number + 1], count_from(0) >= 0
            )
            p = Triple(px, py, pz * (0.0 if transverse else 1.0))
            weight = (
                select(dot(p, p) > 0.0, 1.0 / sqrt(dot(p, p)), 0.0)
                if linear
                else splat(1.0)
            )
            x = moved(x, weight * p.a, p)
            y = moved(y, weight * p.b, p)
            z = moved(z, weight * p.c, p)
        trace, rows = total(x.a + y.b + z.c), (x, y, z)
        for row in range(3):
            for column in range(3):
                tensors[9 * number + 3 * row + column] = (
                    total(rows[row][column]) / trace
                )


@kernel
def measure_hemispheres(
    offsets: Ints,
    particles: Particles,
    shapes: Shapes,
    masses: Floats,
    broadenings: Floats,
) -> None:
    """Two of each for each event: along its thrust axis, and against it."""
    for number in range(len(offsets) - 1):
        k, stop = N_AXES * number, offsets[number + 1]
        axis = Triple(shapes.x[k], shapes.y[k], shapes.z[k])
        sizes = splat(0.0)
        for side in range(2):
            jet = Momentum(splat(0.0), splat(0.0), splat(0.0), splat(0.0))
            across = splat(0.0)
            for at in range(offsets[number], stop, WIDTH):
                px, py, pz, _ = particles.momenta_from(at)
                is_along = dot(Triple(px, py, pz), axis) > 0.0
                p = _momenta_before(
                    particles, at, stop, ~is_along if side else is_along
                )
                own = Triple(p.px, p.py, p.pz)
                sideways = cross(own, axis)
                jet, across = add(jet, p), across + sqrt(dot(sideways, sideways))
                sizes = sizes + sqrt(dot(own, own))
            m2 = mass_squared(
                Momentum(total(jet.px), total(jet.py), total(jet.pz), total(jet.E))
            )
            masses[2 * number + side] = (
                sqrt(max(m2, 0.0)) if axis.a == axis.a else math.nan
            )
            broadenings[2 * number + side] = total(across)
        for side in range(2):
            broadenings[2 * number + side] /= 2.0 * total(sizes)
