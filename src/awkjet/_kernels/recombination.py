"""Recombination schemes: how two momenta become one."""

from __future__ import annotations

from awkjet._kernels.compiler import Struct, inline
from awkjet._kernels.kinematics import Angles, Momentum, add, angles_of


class Scheme(Struct):
    """The E scheme: the sum of the four-vectors."""

    @inline
    def combine(self, a: Momentum, b: Momentum) -> tuple[Momentum, Angles]:
        merged = add(a, b)
        return merged, angles_of(merged)
