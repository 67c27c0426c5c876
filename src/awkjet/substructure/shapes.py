"""How a jet's pt is spread around axes: N-subjettiness, N-jettiness and angularities."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.per_jet import numbers
from awkjet._arrays.roles import constituent_lists
from awkjet._checks import check_choice, check_flag
from awkjet._kernels.compiler import Floats, Ints, Scratch
from awkjet._kernels.points import Points
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure import geometric
from awkjet._kernels.substructure.axes import Axes, along_sums, minimise
from awkjet._kernels.substructure.geometry import PtAndDeltaR
from awkjet._kernels.substructure.moments import Moment, sum_around_axes
from awkjet._kernels.substructure.reclustered import select_hardest
from awkjet._lazy import lazy
from awkjet._parallel import Chunk, Columns, collect, split_by_cost, thread_count
from awkjet.substructure.arguments import (
    check_counts,
    check_exponent,
    check_radius,
)
from awkjet.substructure.batches import Batch, one_or_several, points_of, recluster
from awkjet.substructure.seeds import MOST_AXES, Seeds


@lazy
def nsubjettiness(
    particles: Any,
    N: int | Iterable[int],
    *,
    beta: float = 1.0,
    R0: float | None = None,
    axes: str = "one_pass_kt",
    axes_R: float | None = None,
    R_cutoff: float | None = None,
    normalized: bool = True,
    threads: int | None = None,
) -> ak.Array:
    """The N-subjettiness τ_N (arXiv:1011.2268) of each list of particles.

    It is the sum of pt ΔR^``beta`` over the particles, each to the nearest of N axes.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    N
        The number of axes, or several numbers, which share one reclustering.
    axes
        Exclusive subjets of ``"kt"`` or ``"ca"``, the same with winner-takes-all merging,
        ``"wta_kt"`` or ``"wta_ca"``, or the hardest ``"antikt"`` subjets of radius ``axes_R``.
        With ``"one_pass_"`` in front, they then move to a local minimum of τ.
    R_cutoff
        One-pass axes ignore particles further away than this, and an unnormalised τ counts no
        ΔR as more. As in the contrib, a normalised τ counts every ΔR in full.
    normalized
        Divide by ``R0``^``beta`` times the scalar sum of pt. ``R0`` is 0.8 unless given.
    threads
        As in `cluster`.

    Returns
    -------
    A number for each list: 0 with at most N particles, and ``None`` if there is no pt to divide
    by. For several N, a record with the fields ``tau1``, ``tau2``, ...

    Examples
    --------
    >>> jet = ak.zip({"pt": [[60, 40]], "eta": [[0, 0.3]], "phi": 0, "mass": 0})
    >>> tau = nsubjettiness(jet, [1, 2], R0=0.8, axes="wta_kt")
    >>> ak.round(tau.tau1, 6).tolist(), tau.tau2.tolist()
    ([0.15], [0.0])
    """
    counts, seeds = check_counts("N", N, MOST_AXES), Seeds(axes, axes_R)
    normalized = check_flag("normalized", normalized)
    cutoff = math.inf if R_cutoff is None else check_radius("R_cutoff", R_cutoff)
    if R_cutoff is not None and normalized and not seeds.one_pass:
        msg = (
            "R_cutoff would have no effect: it needs one-pass axes or normalized=False"
        )
        raise ValueError(msg)
    if R0 is not None and not normalized:
        msg = (
            "R0 is only the unit of a normalised τ: leave it out with normalized=False"
        )
        raise ValueError(msg)
    moment = Moment(
        kappa=1.0,
        beta=check_exponent("beta", beta),
        R_cutoff=math.inf if normalized else cutoff,
        normalized=normalized,
    )
    unit = check_radius("R0", 0.8 if R0 is None else R0) ** (moment.beta * normalized)

    def tau(batch: Batch, points: Points, count: int) -> Floats:
        offsets = batch.history.offsets
        found = seeds.axes(batch, seeds.subjets(batch, count), count)
        if seeds.one_pass:
            batch.scratch.run(minimise, offsets, points, moment.beta, cutoff, found)
        sums = _sums(offsets, points, found, moment)
        sums *= (batch.history.n_steps > count) / unit
        return sums

    def query(batch: Batch) -> Columns:
        points = points_of(PtAndDeltaR(), batch.particles)
        return {f"tau{count}": tau(batch, points, count) for count in counts}

    return one_or_several(N, *recluster(particles, seeds.plan, query, threads))


@lazy
def njettiness(
    particles: Any,
    N: int | Iterable[int],
    *,
    R: float = 1.0,
    axes: str = "one_pass_kt",
    axes_R: float | None = None,
    threads: int | None = None,
) -> ak.Array:
    """The N-jettiness of each list of particles, with the contrib's original geometric measure.

    It is the sum of ``min(n·p / R², E - |pz|)`` over the particles, where n is the nearest of N
    light-like axes of unit energy. The other arguments and the result are as in `nsubjettiness`.

    Examples
    --------
    >>> event = ak.zip({"pt": [[60, 40]], "eta": 0, "phi": [[0, 3]], "mass": 0})
    >>> ak.round(njettiness(event, 1, axes="wta_kt"), 6).tolist()
    [40.0]
    """
    counts, seeds, R = (
        check_counts("N", N, MOST_AXES),
        Seeds(axes, axes_R),
        check_radius("R", R),
    )

    def tau(batch: Batch, count: int) -> Floats:
        measure = geometric.Geometric(
            n_axes=count,
            R=R,
            winner_takes_all=seeds.winner_takes_all,
            one_pass=seeds.one_pass,
        )
        subjets, taus = seeds.subjets(batch, count), np.empty(len(batch))
        batch.scratch.run(geometric.njettiness, batch.history, subjets, measure, taus)
        return taus * (batch.history.n_steps > count)

    def query(batch: Batch) -> Columns:
        return {f"tau{count}": tau(batch, count) for count in counts}

    return one_or_several(N, *recluster(particles, seeds.plan, query, threads))


@lazy
def angularity(
    particles: Any,
    *,
    kappa: float = 1.0,
    beta: float = 1.0,
    R0: float = 1.0,
    axis: str = "wta",
    threads: int | None = None,
) -> ak.Array:
    """The generalised angularity (arXiv:1408.3122) of each list of particles.

    It is the sum of z^``kappa`` (ΔR / ``R0``)^``beta``, where z is a particle's share of the
    scalar sum of pt.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    kappa, beta
        (1, 0.5) is the Les Houches angularity, (1, 1) the width, (1, 2) the thrust, (2, 0) the
        square of pT^D and (0, 0) the multiplicity.
    axis
        ΔR is measured from ``"wta"``, the winner-takes-all axis of a C/A reclustering, or from
        ``"jet"``, the sum of the four-momenta.
    threads
        As in `cluster`.

    Returns
    -------
    A number for each list, or ``None`` if it has no pt.

    Examples
    --------
    >>> jet = ak.zip({"pt": [[60, 40]], "eta": [[0, 0.3]], "phi": 0, "mass": 0})
    >>> ak.round(angularity(jet, kappa=1, beta=1, R0=0.4), 6).tolist()
    [0.3]
    """
    moment = Moment(
        kappa=check_exponent("kappa", kappa, least=0),
        beta=check_exponent("beta", beta, least=0),
        R_cutoff=math.inf,
        normalized=True,
    )
    unit, seeds = check_radius("R0", R0) ** moment.beta, Seeds("wta_ca")

    def around_winner(batch: Batch) -> Columns:
        jets = Selection.allocate(batch.history)
        batch.scratch.run(select_hardest, batch.history, jets)
        points, axes = (
            points_of(PtAndDeltaR(), batch.particles),
            seeds.axes(batch, jets, 1),
        )
        return {"sums": _sums(batch.history.offsets, points, axes, moment)}

    def around_sum(_: Scratch, chunk: Chunk) -> Columns:
        offsets, momenta = lists.read(chunk.start, chunk.stop)
        axes = Axes.allocate(len(offsets) - 1, 1)
        along_sums(offsets, momenta, axes)
        return {"sums": _sums(offsets, points_of(PtAndDeltaR(), momenta), axes, moment)}

    # At β = 0 the axis has no effect, so it is not worth a reclustering.
    if check_choice("axis", axis, ("wta", "jet")) == "wta" and moment.beta:
        lists, columns = recluster(particles, seeds.plan, around_winner, threads)
    else:
        threads, lists = thread_count(threads), constituent_lists(particles)
        columns = collect(around_sum, split_by_cost(lists.counts + 1, threads), threads)
    return lists.wrap(numbers(columns["sums"] / unit))


def _sums(offsets: Ints, points: Points, axes: Axes, moment: Moment) -> Floats:
    sums = np.empty(len(offsets) - 1)
    sum_around_axes(offsets, points, axes, moment, sums)
    return sums
