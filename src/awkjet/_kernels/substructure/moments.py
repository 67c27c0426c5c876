"""Sums of pt^κ ΔR^β around axes: N-subjettiness and the angularities."""

from __future__ import annotations

import math

from awkjet._kernels.compiler import Floats, Ints, Scratch, Struct, kernel
from awkjet._kernels.compiler.simd import WIDTH, load_up_to_end, select, splat, total
from awkjet._kernels.elementary import raised
from awkjet._kernels.points import Points
from awkjet._kernels.substructure.axes import Axes, nearest_axis
from awkjet._kernels.substructure.geometry import part_of, root_raised, sum_of


class Moment(Struct):
    kappa: float
    beta: float
    R_cutoff: float  # ΔR counts as no more than this
    normalized: bool  # pt is a fraction of the list's scalar sum


@kernel
def sum_around_axes(
    scratch: Scratch,
    offsets: Ints,
    points: Points,
    axes: Axes,
    moment: Moment,
    sums: Floats,
) -> None:
    """NaN for a normalised moment of a list without pt."""
    for number in range(len(offsets) - 1):
        pt, y, phi = part_of(points, offsets[number], offsets[number + 1])
        axis_y, axis_phi = axes.of_list(number)
        terms, norm = splat(0.0), sum_of(pt) if moment.normalized else 1.0
        for at in range(0, len(pt), WIDTH):
            z = load_up_to_end(pt, at) / norm
            distance, _ = nearest_axis(
                axis_y,
                axis_phi,
                load_up_to_end(y, at),
                load_up_to_end(phi, at),
                moment.R_cutoff,
            )
            term = raised(z, moment.kappa) * root_raised(distance, moment.beta)
            terms = terms + select(z > 0.0, term, 0.0)
        sums[number] = total(terms) if norm else math.nan
