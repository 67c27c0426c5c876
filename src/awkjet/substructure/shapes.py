"""How a jet's pt is spread around axes: N-subjettiness, N-jettiness and angularities."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import awkward as ak

from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.residents import takes_residents
from awkjet._checks import check_choice, check_flag
from awkjet._engine.driver import Batch
from awkjet._engine.per_jet import one_or_several, per_jet, points_of, sums_of
from awkjet._engine.seeds import MOST_AXES, Seeds
from awkjet._engine.selections import hardest_jets
from awkjet._kernels.compiler import Floats
from awkjet._kernels.points import Points
from awkjet._kernels.substructure import geometric
from awkjet._kernels.substructure.axes import Axes, along_sums, minimise
from awkjet._kernels.substructure.geometry import EnergyAndChord, PtAndDeltaR
from awkjet._kernels.substructure.moments import (
    Moment,
    sum_around_axes,
    sum_around_subjets,
)
from awkjet.substructure.arguments import (
    check_counts,
    check_exponent,
    check_radius,
)


@lazy
@takes_residents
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
    device: str | None = None,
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
        With ``"one_pass_"`` in front, they then move to a local minimum of τ. For e+e-,
        ``"durham"`` and ``"wta_durham"`` take energies for pt, and θ for ΔR.
    R_cutoff
        One-pass axes ignore particles further away than this, and an unnormalised τ counts no
        ΔR as more. As in the contrib, a normalised τ counts every ΔR in full.
    normalized
        Divide by ``R0``^``beta`` times the scalar sum of pt. ``R0`` is 0.8 unless given.
    threads, device
        As in `cluster`.

    Returns
    -------
    A number for each list: 0 with at most N particles, and NaN if there is no pt to divide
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
        subjets = seeds.subjets(batch, count)
        if seeds.on_sphere:
            given = batch.history, subjets, seeds.winner_takes_all
            sums = batch.numbers(sum_around_subjets, *given, points, moment)
        else:
            found = seeds.axes(batch, subjets, count)
            if seeds.one_pass:
                batch.run(minimise, batch.offsets, points, moment.beta, cutoff, found)
            sums = batch.numbers(sum_around_axes, batch.offsets, points, found, moment)
        sums *= (batch.history.n_steps > count) / unit
        return sums

    def work(batch: Batch) -> Column:
        points = points_of(
            EnergyAndChord() if seeds.on_sphere else PtAndDeltaR(), batch
        )
        return one_or_several(N, {f"tau{n}": tau(batch, points, n) for n in counts})

    return per_jet(particles, threads, device, work, seeds.plan)


@lazy
@takes_residents
def njettiness(
    particles: Any,
    N: int | Iterable[int],
    *,
    R: float = 1.0,
    axes: str = "one_pass_kt",
    axes_R: float | None = None,
    threads: int | None = None,
    device: str | None = None,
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
    if seeds.on_sphere:
        msg = "N-jettiness has beams, unlike Durham's axes: use nsubjettiness"
        raise ValueError(msg)

    def tau(batch: Batch, count: int) -> Floats:
        measure = geometric.Geometric(
            n_axes=count,
            R=R,
            winner_takes_all=seeds.winner_takes_all,
            one_pass=seeds.one_pass,
        )
        subjets = seeds.subjets(batch, count)
        taus = batch.numbers(geometric.njettiness, batch.history, subjets, measure)
        return taus * (batch.history.n_steps > count)

    def work(batch: Batch) -> Column:
        return one_or_several(N, {f"tau{n}": tau(batch, n) for n in counts})

    return per_jet(particles, threads, device, work, seeds.plan)


@lazy
@takes_residents
def angularity(
    particles: Any,
    *,
    kappa: float = 1.0,
    beta: float = 1.0,
    R0: float = 1.0,
    axis: str = "wta",
    threads: int | None = None,
    device: str | None = None,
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
    threads, device
        As in `cluster`.

    Returns
    -------
    A number for each list, or NaN if it has no pt.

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
    # At β = 0 the axis has no effect, so it is not worth a reclustering.
    reclusters = check_choice("axis", axis, ("wta", "jet")) == "wta" and moment.beta

    def work(batch: Batch) -> Column:
        if reclusters:
            axes = seeds.axes(batch, hardest_jets(batch), 1)
        else:
            axes = Axes.allocate(len(batch), 1)
            along_sums(sums_of(batch), axes)
        points = points_of(PtAndDeltaR(), batch)
        sums = batch.numbers(sum_around_axes, batch.offsets, points, axes, moment)
        sums /= unit
        return sums

    return per_jet(particles, threads, device, work, seeds.plan if reclusters else None)
