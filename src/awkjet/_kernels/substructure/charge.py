"""Jet charge (arXiv:1209.2421)."""

from __future__ import annotations

import math

from awkjet._kernels.compiler import Floats, Ints, Scratch, kernel, share
from awkjet._kernels.compiler.simd import (
    WIDTH,
    count_from,
    load_up_to_end,
    select,
    splat,
    total,
)
from awkjet._kernels.kinematics import Particles, is_zero, pt_squared
from awkjet._kernels.substructure.geometry import root_raised, sum_of


@kernel
def weigh_charges(
    scratch: Scratch,
    offsets: Ints,
    particles: Particles,
    charges: Floats,
    kappa: float,
    by_energy: bool,
    found: Floats,
) -> None:
    for number in share(len(found)):
        start, stop, sums = offsets[number], offsets[number + 1], splat(0.0)
        px, py = sum_of(particles.px[start:stop]), sum_of(particles.py[start:stop])
        energy = sum_of(particles.E[start:stop])
        whole = energy * energy if by_energy else px * px + py * py
        for at in range(start, stop, WIDTH):
            p = particles.momenta_from(at)
            weight = root_raised(
                (p.E * p.E if by_energy else pt_squared(p)) / whole, kappa
            )
            counts = (count_from(at) < stop) & ~is_zero(p)
            sums = sums + select(counts, load_up_to_end(charges, at) * weight, 0.0)
        found[number] = total(sums) if whole else math.nan
