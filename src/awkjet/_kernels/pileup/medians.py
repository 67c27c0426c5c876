"""The median and the spread of an event's densities, by FastJet's conventions."""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import Floats, Scratch, Struct, inline, new, outline, take
from awkjet._kernels.compiler.simd import Vec, select, sqrt
from awkjet._kernels.kinematics import Momentum, pt_squared

_ONE_SIGMA_BELOW = (1 - 0.6827) / 2
DENSITIES = ("rho", "sigma", "rho_m", "sigma_m")


class Densities(Struct):
    """A value for each event."""

    rho: Floats
    sigma: Floats
    rho_m: Floats
    sigma_m: Floats

    @classmethod
    def allocate(cls, n_events: int) -> Densities:
        return cls(**{name: np.zeros(n_events) for name in DENSITIES})

    def columns(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in DENSITIES}


@inline
def mass_excess(p: Momentum) -> Vec:
    """mt - pt"""
    return sqrt(abs((p.E + p.pz) * (p.E - p.pz))) - sqrt(pt_squared(p))


class Ranker(Struct):
    """Finds values by their rank, in linear time on average."""

    below: Floats
    above: Floats
    pivots: int  # the state of a random generator, which changes only the time

    @outline
    def at_rank(self, values: Floats, rank: int) -> float:
        """The value that sorting would put at ``rank``."""
        while True:
            self.pivots = (self.pivots * 1664525 + 1013904223) & 0xFFFFFFFF
            pivot, n_below, n_above = values[self.pivots * len(values) >> 32], 0, 0
            for k in range(len(values)):
                self.below[n_below] = self.above[n_above] = value = values[k]
                n_below += value < pivot
                n_above += value > pivot
            if rank < n_below:
                values = self.below[0:n_below]
            elif rank >= len(values) - n_above:
                values, rank = self.above[0:n_above], rank - (len(values) - n_above)
            else:
                return pivot

    @outline
    def quantile(self, values: Floats, fraction: float, n_empty: float) -> float:
        """With ``n_empty`` more values, perhaps not a whole number, that are zero."""
        position = fraction * (len(values) + n_empty) - n_empty - 0.5
        if position <= -0.5:
            return 0.0
        position = min(max(position, 0.0), len(values) - 1.0)
        rank = int(position)
        lower = self.at_rank(values, rank)
        if position == rank:
            return lower
        upper, n_up_to = np.inf, 0
        for k in range(len(values)):
            upper = min(upper, select(values[k] > lower, values[k], np.inf))
            n_up_to += values[k] <= lower
        return (
            lower if n_up_to > rank + 1 else lower + (position - rank) * (upper - lower)
        )

    @inline
    def median_and_spread(
        self, values: Floats, n_empty: float, mean_area: float
    ) -> tuple[float, float]:
        median = self.quantile(values, 0.5, n_empty)
        low = self.quantile(values, _ONE_SIGMA_BELOW, n_empty)
        return median, (median - low) * sqrt(mean_area)


@outline
def new_ranker(scratch: Scratch, capacity: int) -> Ranker:
    ranker = new(scratch, Ranker)
    ranker.below = take(scratch, capacity, np.float64)
    ranker.above = take(scratch, capacity, np.float64)
    return ranker
