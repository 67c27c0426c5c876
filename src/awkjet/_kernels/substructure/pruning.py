"""Pruning: a reclustering that vetoes soft merges at wide angles."""

from __future__ import annotations

from awkjet._kernels.compiler import inline
from awkjet._kernels.compiler.simd import Vec, minimum, select
from awkjet._kernels.history import BEAM, EventHistory
from awkjet._kernels.kinematics import add, mass_squared, pt_squared
from awkjet._kernels.measures import momentum_factor
from awkjet._kernels.measures.cylinder import GenKt
from awkjet._kernels.substructure.reclustered import DISCARDED


class Pruning(GenKt):
    VETOES = True

    z_cut: float
    R_cut_factor: float

    @inline
    def veto_scale(self, event: EventHistory) -> Vec:
        """The square of R_cut."""
        jet, factor = event.total_momentum(), 2.0 * self.R_cut_factor
        return factor * factor * abs(mass_squared(jet)) / pt_squared(jet)

    @inline
    def decide(
        self, event: EventHistory, first: Vec, second: Vec, distance: Vec, scale: Vec
    ) -> tuple[Vec, Vec, Vec]:
        a, b = (
            event.momentum(first),
            event.momentum(select(second == BEAM, first, second)),
        )
        pt2_a, pt2_b = pt_squared(a), pt_squared(b)
        factor = minimum(
            momentum_factor(pt2_a, self.power), momentum_factor(pt2_b, self.power)
        )
        soft = minimum(pt2_a, pt2_b) < self.z_cut * self.z_cut * pt_squared(add(a, b))
        vetoed = (second != BEAM) & (distance > factor * scale) & soft
        return (
            select(vetoed & (pt2_a >= pt2_b), second, first),
            select(vetoed, BEAM, second),
            select(vetoed, DISCARDED, self.reported(distance)),
        )
