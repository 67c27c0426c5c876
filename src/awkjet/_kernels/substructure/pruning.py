"""Pruning: a reclustering that vetoes soft merges at wide angles."""

from __future__ import annotations

from awkjet._kernels.compiler import inline
from awkjet._kernels.compiler.simd import select
from awkjet._kernels.history import BEAM, EventHistory
from awkjet._kernels.kinematics import add, mass_squared, pt_squared
from awkjet._kernels.measures import momentum_factor
from awkjet._kernels.measures.cylinder import GenKt
from awkjet._kernels.substructure.reclustered import DISCARDED, total_momentum


class Pruning(GenKt):
    z_cut: float
    R_cut_factor: float
    R_cut_squared: float = 0.0

    @inline
    def begin(self, event: EventHistory) -> None:
        jet, factor = total_momentum(event), 2.0 * self.R_cut_factor
        self.R_cut_squared = factor * factor * abs(mass_squared(jet)) / pt_squared(jet)

    @inline
    def decide(
        self, event: EventHistory, first: int, second: int, distance: float
    ) -> tuple[int, int, float]:
        if second != BEAM:
            a, b = event.momentum(first), event.momentum(second)
            pt2_a, pt2_b = pt_squared(a), pt_squared(b)
            factor = min(
                momentum_factor(pt2_a, self.power), momentum_factor(pt2_b, self.power)
            )
            wide = distance > factor * self.R_cut_squared
            soft = min(pt2_a, pt2_b) < self.z_cut * self.z_cut * pt_squared(add(a, b))
            if wide & soft:
                return select(pt2_a < pt2_b, first, second), BEAM, DISCARDED
        return first, second, self.reported(distance)
