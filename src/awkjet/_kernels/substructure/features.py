"""The rows of a training set: each list's hardest particles, relative to the list's sum."""

from __future__ import annotations

import numpy as np
import numpy.typing as npt

from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    longest_list,
    share,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    count_from,
    maximum,
    minimum,
    select,
    sqrt,
    store,
)
from awkjet._kernels.elementary import atan2, scaled_log
from awkjet._kernels.kinematics import (
    Momentum,
    Particles,
    p_squared,
    pt_squared,
    rapidity,
    wrapped,
)
from awkjet._kernels.sorting import new_sorter
from awkjet._kernels.substructure.geometry import sum_of

# In the order in which `_describe` gives them.
FEATURES = (
    "delta_eta",
    "delta_phi",
    "log_pt",
    "log_E",
    "log_pt_rel",
    "log_E_rel",
    "delta_R",
    "delta_rapidity",
    "pt_rel",
    "E_rel",
)
_N_FEATURES = len(FEATURES)
_LEAST = 1e-30  # stands for a pt or an energy of zero, so that every feature is finite


class RowPlan(Struct):
    """A code below the number of `FEATURES` is one of those, and later ones are in ``given``."""

    length: int  # of a row, in particles
    codes: Ints
    given: Floats  # whole columns, one after another
    rows: Ints  # for each list


@inline
def _place(p: Momentum) -> tuple[Vec, Vec, Vec, Vec, Vec]:
    """pt and E, and then η, φ and the rapidity."""
    pt = maximum(sqrt(pt_squared(p)), _LEAST)
    forward = maximum(sqrt(p_squared(p)) + abs(p.pz), pt)
    eta = scaled_log(select(p.pz > 0.0, 1.0, -1.0), forward, pt)
    return pt, maximum(p.E, _LEAST), eta, atan2(p.py, p.px), rapidity(p)


@inline
def _describe(p: Momentum, jet: tuple[Vec, ...]) -> tuple[Vec, ...]:
    pt, energy, eta, phi, y = _place(p)
    d_eta, d_phi = eta - jet[2], wrapped(phi - jet[3])
    return (
        d_eta,
        d_phi,
        scaled_log(1.0, pt, 1.0),
        scaled_log(1.0, energy, 1.0),
        scaled_log(1.0, pt, jet[0]),
        scaled_log(1.0, energy, jet[1]),
        sqrt(d_eta * d_eta + d_phi * d_phi),
        y - jet[4],
        pt / jet[0],
        energy / jet[1],
    )


@kernel
def write_rows(
    scratch: Scratch,
    offsets: Ints,
    particles: Particles,
    layout: RowPlan,
    values: npt.NDArray[np.floating],
) -> None:
    """``values`` is the whole set, flattened, with zeros for the padding."""
    longest, width = longest_list(offsets), len(layout.codes)
    sorter = new_sorter(scratch, longest)
    order: Indices = take(scratch, longest, np.int32)
    table = take(scratch, _N_FEATURES * WIDTH, np.float64)
    for number in share(len(layout.rows)):
        scratch.check_stop()
        start, stop = offsets[number], offsets[number + 1]
        for k in range(stop - start):
            order[k], sorter.keys[k] = k, -pt_squared(particles.momentum(start + k))
        sorter.sort(order[0 : stop - start])
        jet = _place(_sum(particles, start, stop))
        count = min(stop - start, layout.length)
        for first in range(0, count, WIDTH):
            places = start + order[minimum(count_from(first), count - 1)]
            for code, feature in enumerate(_describe(particles.momentum(places), jet)):
                store(table, code * WIDTH, feature)
            row = (layout.rows[number] * layout.length + first) * width
            for column in range(width):
                code = layout.codes[column]
                given = (code - _N_FEATURES) * len(particles.px) + start
                for k in range(min(WIDTH, count - first)):
                    values[row + k * width + column] = (
                        table[code * WIDTH + k]
                        if code < _N_FEATURES
                        else layout.given[given + order[first + k]]
                    )


@inline
def _sum(p: Particles, start: int, stop: int) -> Momentum:
    return Momentum(
        sum_of(p.px[start:stop]),
        sum_of(p.py[start:stop]),
        sum_of(p.pz[start:stop]),
        sum_of(p.E[start:stop]),
    )
