"""Distance measures: all that tells one sequential algorithm from another."""

from __future__ import annotations

import math
from typing import ClassVar

from awkjet._kernels.compiler import Struct, inline
from awkjet._kernels.compiler.simd import Vec, maximum, minimum, select
from awkjet._kernels.elementary import raised
from awkjet._kernels.history import EventHistory
from awkjet._kernels.kinematics import Angles, Momentum
from awkjet._kernels.points import Point

# Within these bounds f R² is a finite, normal number for every R that is accepted. With
# f = 0, all of a particle's distances would tie.
SMALLEST_FACTOR = 1e-280
LARGEST_FACTOR = 1e300
_AS_GOOD_AS_ZERO = 1e-270
NO_BEAM = 1e307


@inline
def momentum_factor(scale_squared: Vec, power: float) -> Vec:
    return minimum(
        maximum(raised(scale_squared, power), SMALLEST_FACTOR), LARGEST_FACTOR
    )


class Measure(Struct):
    """A symmetric distance between pairs, and a finite one to the beam.

    A subclass defines the first three methods, which may leave out a constant factor,
    ``scale``. All methods work on scalars and SIMD vectors alike.
    """

    # True promises that u, v = y, φ, that the distance is min(f) ΔR², and that no beam
    # distance exceeds f radius². Strategies may then skip pairs that are far apart.
    ON_CYLINDER: ClassVar[bool] = False
    USES_W: ClassVar[bool] = True
    VETOES: ClassVar[bool] = False

    radius: float = math.inf
    power: float = 0.0
    scale: float = 1.0

    def locate(self, p: Momentum, angles: Angles) -> Point:
        """The point of any finite momentum. Nothing in it may be NaN."""
        raise NotImplementedError

    def distance(self, a: Point, b: Point) -> Vec:
        """NaN if either point is an empty place."""
        raise NotImplementedError

    def beam_distance(self, a: Point) -> Vec:
        raise NotImplementedError

    @inline
    def own_distance(self, a: Point, b: Point) -> Vec:
        """The distance if both had a's factor, which orders b by geometry alone."""
        return self.distance(a, Point(b.u, b.v, b.w, a.f))

    @inline
    def veto_scale(self, event: EventHistory) -> Vec:
        """What `decide` needs to know of the whole event."""
        return 0.0

    @inline
    def decide(
        self, event: EventHistory, first: Vec, second: Vec, distance: Vec, scale: Vec
    ) -> tuple[Vec, Vec, Vec]:
        """The step to record for the smallest distance.

        With VETOES it may refuse a merge, by sending one of the pair to the beam instead.
        """
        return first, second, self.reported(distance)

    @inline
    def reported(self, distance: Vec) -> Vec:
        return select(abs(distance) < _AS_GOOD_AS_ZERO, 0.0, distance * self.scale)
