"""Four-momenta, and their rapidity and azimuth by FastJet's conventions."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from awkjet._kernels.compiler import Floats, Struct, inline, prefetch, xp
from awkjet._kernels.compiler.simd import (
    Vec,
    any_of,
    copysign,
    fma,
    is_nan,
    load_up_to_end,
    maximum,
    minimum,
    select,
    sqrt,
    store_up_to_end,
)
from awkjet._kernels.elementary import PI, TWO_PI, atan2, scaled_log, sin_cos, sinh_cosh

BEAM_RAPIDITY = 1e5
_UNDERFLOW = 1e-300
_FARTHEST_BUILT = 100.0  # a momentum built further forward could overflow when squared
_NONE_KNOWN = np.empty(0)


class Momentum(NamedTuple):
    px: Vec
    py: Vec
    pz: Vec
    E: Vec


class Angles(NamedTuple):
    y: Vec
    phi: Vec  # in [-π, π]


@inline
def add(a: Momentum, b: Momentum) -> Momentum:
    return Momentum(a.px + b.px, a.py + b.py, a.pz + b.pz, a.E + b.E)


@inline
def are_equal(a: Momentum, b: Momentum) -> Vec:
    return (a.px == b.px) & (a.py == b.py) & (a.pz == b.pz) & (a.E == b.E)


@inline
def is_zero(p: Momentum) -> Vec:
    return are_equal(p, Momentum(0.0, 0.0, 0.0, 0.0))


@inline
def pt_squared(p: Momentum) -> Vec:
    return p.px * p.px + p.py * p.py


@inline
def p_squared(p: Momentum) -> Vec:
    return pt_squared(p) + p.pz * p.pz


@inline
def mass_squared(p: Momentum) -> Vec:
    return (p.E + p.pz) * (p.E - p.pz) - pt_squared(p)


@inline
def signed_mass(p: Momentum) -> Vec:
    return copysign(sqrt(abs(mass_squared(p))), mass_squared(p))


@inline
def rapidity(p: Momentum) -> Vec:
    """Negative m² counts as zero. An infinite result becomes ±(10⁵ + |pz|)."""
    forward = (p.E + abs(p.pz)) * (p.E + abs(p.pz))
    transverse = maximum((p.E + p.pz) * (p.E - p.pz), pt_squared(p))  # pt² + m²
    y = scaled_log(select(p.pz > 0.0, 0.5, -0.5), forward, transverse)
    infinite = (transverse < _UNDERFLOW) | (forward < _UNDERFLOW)
    if any_of(infinite):
        positive = select(transverse < _UNDERFLOW, p.pz >= 0.0, p.pz <= 0.0)
        y = select(
            infinite, select(positive, 1.0, -1.0) * (BEAM_RAPIDITY + abs(p.pz)), y
        )
    return y


@inline
def angles_of(p: Momentum) -> Angles:
    return Angles(rapidity(p), atan2(p.py, p.px))


@inline
def _completed(y: Vec, phi: Vec, p: Momentum) -> Angles:
    """Known angles, and computed ones in place of NaN."""
    own = angles_of(p)
    return Angles(select(is_nan(y), own.y, y), select(is_nan(phi), own.phi, phi))


@inline
def from_pt_angles_mass(pt: Vec, angles: Angles, m2: Vec) -> Momentum:
    sine, cosine = sin_cos(angles.phi)
    sinh, cosh = sinh_cosh(
        maximum(minimum(angles.y, _FARTHEST_BUILT), -_FARTHEST_BUILT)
    )
    mt = sqrt(pt * pt + m2)
    return Momentum(pt * cosine, pt * sine, mt * sinh, mt * cosh)


@inline
def delta_r_squared(y1: Vec, phi1: Vec, y2: Vec, phi2: Vec) -> Vec:
    dy, dphi = y1 - y2, abs(phi1 - phi2)
    dphi = minimum(dphi, TWO_PI - dphi)
    return fma(dy, dy, dphi * dphi)


@inline
def wrapped(phi: Vec) -> Vec:
    return select(phi > PI, phi - TWO_PI, select(phi < -PI, phi + TWO_PI, phi))


@inline
def positive_phi(phi: Vec) -> Vec:
    """In [0, 2π)."""
    phi = select(phi < 0.0, phi + TWO_PI, phi)
    return select(phi < TWO_PI, phi, 0.0)


@inline
def with_pt(p: Momentum, pt: float) -> Momentum:
    """The momentum scaled to a given pt, or zero if it has none."""
    own = sqrt(pt_squared(p))
    return scaled(p, select(own > 0.0, pt / own, 0.0))


@inline
def scaled(p: Momentum, factor: float) -> Momentum:
    return Momentum(factor * p.px, factor * p.py, factor * p.pz, factor * p.E)


class Particles(Struct):
    """Columns of momenta.

    ``y`` and ``phi`` are empty, or hold the angles that are known exactly and NaN for the
    others. Computing those again could move a pair that is at exactly ΔR = R.
    """

    px: Floats
    py: Floats
    pz: Floats
    E: Floats
    y: Floats = _NONE_KNOWN
    phi: Floats = _NONE_KNOWN

    @classmethod
    def allocate(cls, length: int, *, angles: bool = False) -> Particles:
        names = Momentum._fields + (Angles._fields if angles else ())
        empty = xp().empty
        return cls.unchecked(**{name: empty(length) for name in names})

    def columns(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in Momentum._fields}

    def are_live(self) -> npt.NDArray[np.bool_]:
        """Which are not zero vectors."""
        return (self.px != 0) | (self.py != 0) | (self.pz != 0) | (self.E != 0)

    @inline
    def momenta_from(self, start: int) -> Momentum:
        return Momentum(
            load_up_to_end(self.px, start),
            load_up_to_end(self.py, start),
            load_up_to_end(self.pz, start),
            load_up_to_end(self.E, start),
        )

    @inline
    def prefetch(self, at: int) -> None:
        for column in (self.px, self.py, self.pz, self.E):
            prefetch(column, at)

    @inline
    def angles_from(self, start: int, momenta: Momentum) -> Angles:
        if not len(self.y):
            return angles_of(momenta)
        return _completed(
            load_up_to_end(self.y, start), load_up_to_end(self.phi, start), momenta
        )

    @inline
    def angles_at(self, places: Vec, momenta: Momentum) -> Angles:
        if not len(self.y):
            return angles_of(momenta)
        return _completed(self.y[places], self.phi[places], momenta)

    @inline
    def store_from(self, start: int, p: Momentum, known: Angles) -> None:
        store_up_to_end(self.px, start, p.px)
        store_up_to_end(self.py, start, p.py)
        store_up_to_end(self.pz, start, p.pz)
        store_up_to_end(self.E, start, p.E)
        store_up_to_end(self.y, start, known.y)
        store_up_to_end(self.phi, start, known.phi)

    @inline
    def momentum(self, index: int) -> Momentum:
        return Momentum(self.px[index], self.py[index], self.pz[index], self.E[index])

    @inline
    def set_momentum(self, index: int, p: Momentum) -> None:
        self.px[index], self.py[index], self.pz[index], self.E[index] = p
