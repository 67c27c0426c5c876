"""The background density as the median of pt / area over an event's jets."""

from __future__ import annotations

import numpy as np

from awkjet._kernels.areas.sums import EmptyJets, JetAreas
from awkjet._kernels.compiler import (
    Floats,
    Scratch,
    Struct,
    inline,
    kernel,
    longest_list,
    new,
    take,
)
from awkjet._kernels.compiler.simd import sqrt
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import angles_of, pt_squared
from awkjet._kernels.pileup.medians import Densities, mass_excess, new_ranker
from awkjet._kernels.pileup.modulation import Modulation
from awkjet._kernels.queries import Selection


class MedianRule(Struct):
    low: float
    high: float
    n_excluded: int  # the hardest jets in the range
    # If not 0, there are no ghosts, and what the jets leave of this area is empty.
    whole_area: float
    # If not 0, empty jets were not counted, and are taken to have this size.
    empty_jet_area: float


@inline
def _sum_mass_excesses(event: EventHistory, sums: Floats) -> None:
    for node in range(event.n_inputs):
        sums[node] = mass_excess(event.momentum(node))
    for step in range(event.n_steps):
        if event.second[step] != BEAM:
            sums[event.n_inputs + step] = (
                sums[event.first[step]] + sums[event.second[step]]
            )


@kernel
def jet_medians(
    scratch: Scratch,
    history: History,
    jets: Selection,
    areas: JetAreas,
    empty: EmptyJets,
    choice: MedianRule,
    modulation: Modulation,
    found: Densities,
) -> None:
    """The jets must be in the order of falling pt."""
    event, most = new(scratch, EventHistory), longest_list(history.offsets)
    excesses, ranker = take(scratch, 2 * most, np.float64), new_ranker(scratch, most)
    pts, masses = take(scratch, most, np.float64), take(scratch, most, np.float64)
    for number in range(len(history.n_steps)):
        history.open(number, event)
        _sum_mass_excesses(event, excesses)
        n_seen, n_used, covered, used_area = 0, 0, 0.0, 0.0
        for at in range(jets.offsets[number], jets.offsets[number + 1]):
            jet = event.momentum(jets.nodes[at])
            place = angles_of(jet)
            if not choice.low <= place.y <= choice.high:
                continue
            n_seen, covered = n_seen + 1, covered + areas.area[at]
            area = sqrt(pt_squared(areas.vector.momentum(at)))
            if n_seen > choice.n_excluded and area > 0.0:
                factor = modulation.at(number, place)
                pts[n_used] = sqrt(pt_squared(jet)) / area / factor
                masses[n_used] = excesses[jets.nodes[at]] / areas.area[at] / factor
                n_used, used_area = n_used + 1, used_area + area
        if not n_used:
            continue
        n_empty, empty_area = empty.count[number], empty.area[number]
        if choice.whole_area:
            empty_area = choice.whole_area - covered
        if choice.empty_jet_area:
            n_empty = empty_area / choice.empty_jet_area
        # Jets that overhang a narrow range make the empty area negative.
        n_all = n_used + n_empty
        mean_area = max(used_area + empty_area, 0.0) / n_all if n_all > 0.0 else 0.0
        found.rho[number], found.sigma[number] = ranker.median_and_spread(
            pts[0:n_used], n_empty, mean_area
        )
        found.rho_m[number], found.sigma_m[number] = ranker.median_and_spread(
            masses[0:n_used], n_empty, mean_area
        )
