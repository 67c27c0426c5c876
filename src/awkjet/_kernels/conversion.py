"""From the coordinates that users give to Cartesian momenta, and checks on both."""

from __future__ import annotations

import math

from awkjet._kernels.compiler import Struct, inline, kernel, share
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    any_of,
    bitmask,
    copysign,
    is_nan,
    lowest_bit,
    maximum,
    select,
    sqrt,
)
from awkjet._kernels.elementary import PI, TWO_PI, sin_cos, sinh_cosh
from awkjet._kernels.kinematics import BEAM_RAPIDITY, Angles, Momentum, Particles

LARGEST_MOMENTUM = 1e100  # sums of these can still be squared
LARGEST_ANGLE = 1e8

# No angle can hold the pz of a particle with pt = 0. ROOT stores eta = ±(this + |pz|), and
# FastJet likewise the rapidity. Others only mark the direction, with 999.9 or with 1e11.
ROOT_BEAM_ETA = 22756.0
_LEAST_MARK, _LARGEST_STORED = 999.0, 1e10
_AHEAD = 256  # particles: this is where the input first comes from main memory
_PADDING = 99.0
_ROUNDER = 1.5 * 2**52  # adding this and taking it away rounds to a whole number


class Coordinates(Struct):
    """Which coordinates stand in place of px and py, of pz, and of E."""

    pt_phi: bool
    eta: bool
    theta: bool
    rapidity: bool
    mass: bool


@kernel
def to_cartesian(coordinates: Coordinates, given: Particles, result: Particles) -> None:
    """Convert as `vector` does. The columns of ``given`` are in the order of its own."""
    for start in share(0, len(given.px), WIDTH):
        px, py, third, fourth = given.momenta_from(start)
        y = phi = px * math.nan
        may_be_real = ~is_nan(px)  # and not padding, by its azimuth
        if coordinates.pt_phi:
            pt, may_be_real = px, abs(py) <= TWO_PI
            phi = select((pt > 0.0) & (abs(py) <= PI), py, phi)
            sine, cosine = sin_cos(py)
            px, py = pt * cosine, pt * sine
        else:
            pt = sqrt(px * px + py * py)
        pz = _pz(coordinates, pt, third, fourth)
        if any_of((pt == 0.0) & (third != 0.0)) or coordinates.theta:
            along_beam = (pt == 0.0) & may_be_real
            pz = select(along_beam, _pz_along_beam(coordinates, third, fourth, pz), pz)
        energy = fourth
        if coordinates.mass:
            energy = sqrt(maximum(0.0, pt * pt + pz * pz + fourth * abs(fourth)))
            if coordinates.eta:
                y = select((pt > 0.0) & (fourth == 0.0), third, y)
            elif coordinates.rapidity:
                y = select((pt > 0.0) & (fourth >= 0.0), third, y)
        result.store_from(start, Momentum(px, py, pz, energy), Angles(y, phi))


@inline
def _pz(coordinates: Coordinates, pt: Vec, third: Vec, fourth: Vec) -> Vec:
    if coordinates.eta:
        return pt * sinh_cosh(third)[0]
    if coordinates.theta:
        sine, cosine = sin_cos(third)
        return select(pt == 0.0, 0.0, pt * cosine / sine)
    if coordinates.rapidity:
        sinh, cosh = sinh_cosh(third)
        if coordinates.mass:
            return sqrt(maximum(0.0, pt * pt + fourth * abs(fourth))) * sinh
        return fourth * (sinh / cosh)
    return third


@inline
def _pz_along_beam(coordinates: Coordinates, third: Vec, fourth: Vec, pz: Vec) -> Vec:
    """What can be known of pz where pt = 0, or else the ``pz`` that the formula gave."""
    if coordinates.theta:
        if coordinates.mass:
            return pz
        sine, cosine = sin_cos(third)
        return select(abs(sine) < 1e-6, copysign(fourth, cosine), pz)
    if not (coordinates.eta or coordinates.rapidity):
        return pz
    size = abs(third) - (ROOT_BEAM_ETA if coordinates.eta else BEAM_RAPIDITY)
    is_stored = (size > 0.0) & (size < _LARGEST_STORED)
    if not coordinates.mass:
        # In float32, the sum has lost up to 0.01 of |pz|.
        is_stored &= size <= 1.001 * abs(fourth) + 0.01
        pz = select(abs(third) >= _LEAST_MARK, copysign(fourth, third), pz)
    return select(is_stored, copysign(size, third), pz)


@inline
def _is_padding(coordinates: Coordinates, given: Momentum) -> Vec:
    first, second, third, fourth = given
    # One value in every column, such as -1, -99 or 999. Zeros are no particle anyway.
    filled = (first == fourth) & ((first < 0.0) | (first >= _PADDING))
    alike = (first == second) & (first == third)
    padding = alike & (filled | (first <= -_PADDING))
    if not coordinates.pt_phi:  # a mass may have been given for all rows
        return padding | (alike & (first >= _PADDING) & coordinates.mass)
    padding |= (first == second) & (first >= _PADDING)
    padding |= (second == third) & (third == fourth) & (fourth <= -_PADDING)
    if coordinates.mass:
        return padding | (first < 0.0)
    padding |= (second == third) & (third == fourth) & (fourth <= -_PADDING)
    # A calorimeter's noise has both pt and E negative, but pt is no round number.
    is_whole = (first + _ROUNDER) - _ROUNDER == first
    return padding | ((first < 0.0) & (is_whole | (fourth >= 0.0)))


@kernel
def first_invalid(coordinates: Coordinates, given: Particles, result: Particles) -> int:
    """The first particle that is NaN, too large or padding, or -1."""
    second_limit = LARGEST_ANGLE if coordinates.pt_phi else LARGEST_MOMENTUM
    third_limit = LARGEST_ANGLE if coordinates.theta else LARGEST_MOMENTUM
    for start in share(0, len(given.px), WIDTH):
        given.prefetch(start + _AHEAD)
        p = given.momenta_from(start)
        valid = (abs(p.px) <= LARGEST_MOMENTUM) & (abs(p.py) <= second_limit)
        valid &= (abs(p.pz) <= third_limit) & (abs(p.E) <= LARGEST_MOMENTUM)
        valid &= abs(result.momenta_from(start).pz) <= LARGEST_MOMENTUM
        invalid = bitmask(~valid | _is_padding(coordinates, p))
        if invalid:
            return start + lowest_bit(invalid)
    return -1
