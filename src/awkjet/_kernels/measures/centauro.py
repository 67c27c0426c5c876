"""The Centauro measure for deep inelastic scattering, in the Breit frame."""

from __future__ import annotations

from awkjet._kernels.compiler import inline
from awkjet._kernels.compiler.simd import Vec, fma, maximum, minimum, select
from awkjet._kernels.kinematics import Angles, Momentum
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point

_FAR = 1e100


class Centauro(Measure):
    """With u, v = η̄ cos φ, η̄ sin φ, the distance is that in the plane."""

    USES_W = False

    stretch: float  # η̄ = stretch pt / (E - pz)
    opening: float  # R²

    @inline
    def locate(self, p: Momentum, angles: Angles) -> Point:
        # η̄ has no finite value at E = pz: such particles are put far away, together.
        finite = p.pz != p.E
        u = select(finite, self.stretch * p.px / (p.E - p.pz), _FAR)
        v = select(finite, self.stretch * p.py / (p.E - p.pz), 0.0)
        return Point(_bounded(u), _bounded(v), 0.0, 1.0)

    @inline
    def distance(self, a: Point, b: Point) -> Vec:
        return fma(a.u - b.u, a.u - b.u, (a.v - b.v) * (a.v - b.v))

    @inline
    def beam_distance(self, a: Point) -> Vec:
        return a.f * self.opening


@inline
def _bounded(coordinate: Vec) -> Vec:
    return maximum(minimum(coordinate, _FAR), -_FAR)
