"""Trimming, filtering and pruning."""

from __future__ import annotations

import sys
from typing import Any

import awkward as ak

from awkjet._arrays.lazy import lazy
from awkjet._arrays.residents import takes_residents
from awkjet._checks import check_count, check_number
from awkjet._engine.driver import Batch
from awkjet._engine.per_jet import groom
from awkjet._engine.plan import InputsAsJets, Plan
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure.pruning import Pruning
from awkjet._kernels.substructure.reclustered import select_hardest
from awkjet._kernels.substructure.trimming import join_subjets
from awkjet.substructure.arguments import reclustering


@lazy
@takes_residents
def trim(
    particles: Any,
    *,
    R: float = 0.2,
    pt_fraction: float = 0.05,
    algorithm: str = "cambridge",
    constituents: bool = False,
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """Trim each list of particles (arXiv:0912.1342): drop its soft subjets.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    R, algorithm
        The subjets' radius, and ``"cambridge"``, ``"kt"`` or ``"antikt"``. With ``R=0`` each
        input is a subjet, as for jets that were clustered from small jets.
    pt_fraction
        Keep the subjets with at least this fraction of the pt of the list's sum.
    constituents, threads, device
        As in `cluster`.

    Returns
    -------
    For each list the sum of the subjets that are kept, or ``None`` if none is.

    Examples
    --------
    >>> jet = ak.zip({"pt": [[60, 40, 1]], "eta": [[0, 0.3, -0.6]], "phi": 0, "mass": 0})
    >>> trim(jet, R=0.2, pt_fraction=0.05).pt.tolist()
    [100.0]
    """
    fraction = check_number("pt_fraction", pt_fraction, 0, 1)
    subjets = _subjets(algorithm, R)
    return _keep(
        particles, subjets, fraction, sys.maxsize, constituents, threads, device
    )


@lazy
@takes_residents
def filter_subjets(
    particles: Any,
    *,
    R: float = 0.3,
    n_subjets: int = 3,
    algorithm: str = "cambridge",
    constituents: bool = False,
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """Filter each list of particles (arXiv:0802.2470): keep its ``n_subjets`` hardest subjets.

    The other arguments and the result are as in `trim`.

    Examples
    --------
    >>> jet = ak.zip({"pt": [[60, 40, 1]], "eta": [[0, 0.3, -0.6]], "phi": 0, "mass": 0})
    >>> filter_subjets(jet, R=0.2, n_subjets=1).pt.tolist()
    [60.0]
    """
    count = check_count("n_subjets", n_subjets, least=1)
    subjets = _subjets(algorithm, R)
    return _keep(particles, subjets, 0.0, count, constituents, threads, device)


def _subjets(algorithm: str, R: float) -> Plan:
    """A plan that no other task shares, since joining subjets changes its histories."""
    if check_number("R", R, least=0) == 0:
        return InputsAsJets(reclustering(algorithm))
    return Plan(reclustering(algorithm, R))


def _keep(
    particles: Any,
    subjets: Plan,
    pt_fraction: float,
    n_hardest: int,
    constituents: bool,
    threads: int | None,
    device: str | None,
) -> ak.Array:
    def select(batch: Batch, jets: Selection) -> None:
        batch.run(join_subjets, batch.history, pt_fraction, n_hardest, jets)

    return groom(particles, threads, device, select, subjets, constituents)


@lazy
@takes_residents
def prune(
    particles: Any,
    *,
    z_cut: float = 0.1,
    R_cut_factor: float = 0.5,
    algorithm: str = "cambridge",
    constituents: bool = False,
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """Prune each list of particles (arXiv:0903.5081): recluster it without soft, wide merges.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    z_cut, R_cut_factor
        The softer of a pair is discarded if it has less than ``z_cut`` of the pair's pt and ΔR
        exceeds ``R_cut_factor`` × 2 m / pt, with the mass and pt of the list's sum.
    algorithm
        What to recluster with: ``"cambridge"``, ``"kt"`` or ``"antikt"``.
    constituents, threads, device
        As in `cluster`.

    Returns
    -------
    A jet for each list, or ``None`` if the list is empty.

    Examples
    --------
    >>> jet = ak.zip({"pt": [[60, 40, 1]], "eta": [[0, 0.3, -0.6]], "phi": 0, "mass": 0})
    >>> prune(jet, constituents=True).constituent_index.tolist()
    [[0, 1]]
    """
    chosen = reclustering(algorithm)
    measure = Pruning(
        z_cut=check_number("z_cut", z_cut, 0, 0.5),
        R_cut_factor=check_number("R_cut_factor", R_cut_factor, least=0),
        **vars(chosen.measure()),
    )

    def select(batch: Batch, jets: Selection) -> None:
        batch.run(select_hardest, batch.history, jets)

    return groom(
        particles, threads, device, select, Plan(chosen, measure=measure), constituents
    )
