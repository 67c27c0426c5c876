"""From the coordinates that users give to Cartesian momenta."""

from __future__ import annotations

import math

from awkjet._kernels.compiler import Floats, Struct, kernel
from awkjet._kernels.compiler.simd import (
    WIDTH,
    bitmask,
    load_up_to_end,
    lowest_bit,
    maximum,
    select,
    sqrt,
)
from awkjet._kernels.elementary import PI, sin_cos, sinh_cosh
from awkjet._kernels.kinematics import Angles, Momentum, Particles


class Coordinates(Struct):
    """Which coordinates stand in place of px and py, of pz, and of E."""

    pt_phi: bool
    eta: bool
    theta: bool
    mass: bool


@kernel
def to_cartesian(coordinates: Coordinates, given: Particles, result: Particles) -> None:
    """Convert as `vector` does."""
    for start in range(0, len(given.px), WIDTH):
        px, py, pz, energy = given.momenta_from(start)
        y = phi = px * math.nan
        if coordinates.pt_phi:
            pt = px
            phi = select((pt > 0.0) & (abs(py) <= PI), py, phi)
            sine, cosine = sin_cos(py)
            px, py = pt * cosine, pt * sine
        else:
            pt = sqrt(px * px + py * py)
        if coordinates.eta:
            if coordinates.mass:
                y = select((pt > 0.0) & (energy == 0.0), pz, y)
            pz = pt * sinh_cosh(pz)[0]
        elif coordinates.theta:
            sine, cosine = sin_cos(pz)
            pz = select(pt == 0.0, 0.0, pt * cosine / sine)
        if coordinates.mass:
            energy = sqrt(maximum(0.0, pt * pt + pz * pz + energy * abs(energy)))
        result.store_from(start, Momentum(px, py, pz, energy), Angles(y, phi))


@kernel
def first_beyond(values: Floats, limit: float) -> int:
    """The position of the first value that is NaN or exceeds the limit in size, or -1."""
    for start in range(0, len(values), WIDTH):
        beyond = bitmask(~(abs(load_up_to_end(values, start)) <= limit))
        if beyond:
            return start + lowest_bit(beyond)
    return -1
