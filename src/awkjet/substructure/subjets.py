"""Exclusive subjets, and the kt scales at which they merge."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.residents import takes_residents
from awkjet._checks import check_choice, check_count
from awkjet._engine.driver import Batch
from awkjet._engine.per_jet import one_or_several, per_jet
from awkjet._engine.plan import reclustering_plan
from awkjet._engine.seeds import WHOLE_JET
from awkjet._engine.selections import JetRequest, resolution_of
from awkjet._engine.strategies import MOST_PARTICLES
from awkjet._kernels.exclusive import merging_scales
from awkjet.definitions import Definition, Durham
from awkjet.definitions.names import ALIASES
from awkjet.substructure.arguments import (
    check_counts,
    check_radius,
    reclustering,
)


@lazy
@takes_residents
def exclusive_subjets(
    particles: Any,
    n_jets: int | None = None,
    *,
    dcut: float | None = None,
    algorithm: str = "kt",
    R0: float = 1.0,
    recombination: str = "E",
    order: str = "pt",
    constituents: bool = False,
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """Split each list of particles into exclusive subjets.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    n_jets, dcut
        Give one: stop reclustering at this many subjets, or before the first distance above
        ``dcut``. However large that is, one subjet remains.
    algorithm, R0
        The distance is min(pt₁², pt₂²) ΔR² / ``R0``² for ``"kt"``, and ΔR² / ``R0``² for
        ``"cambridge"``. For e+e-, ``"durham"`` has 2 min(E₁², E₂²) (1 − cos θ), and no R0.
    recombination, order, constituents, threads, device
        As in `cluster`.

    Returns
    -------
    A list of subjets for each list. A short list gives those that exist.

    Examples
    --------
    >>> jet = ak.zip({"pt": [[60, 40, 1]], "eta": [[0, 0.3, -0.6]], "phi": 0, "mass": 0})
    >>> exclusive_subjets(jet, 2).pt.tolist()
    [[61.0, 40.0]]
    """
    chosen, unit = _reclustering(algorithm, R0, recombination)
    if not chosen.has_exclusive_jets:
        msg = "exclusive subjets mean nothing for anti-kt: use 'kt' or 'cambridge'"
        raise ValueError(msg)
    if n_jets is not None:
        check_count("n_jets", n_jets, least=1)
    resolution = resolution_of(n_jets, dcut, None)
    if resolution is None:
        msg = "say where to stop reclustering: give n_jets or dcut"
        raise ValueError(msg)
    resolution.cut /= unit * unit
    resolution.fewest = 1  # no dcut may send the whole jet to the beam
    request = JetRequest(resolution, 0.0, constituents, order=order)
    return per_jet(
        particles, threads, device, request.answer, reclustering_plan(chosen)
    )


@lazy
@takes_residents
def splitting_scale(
    particles: Any,
    n: int | Iterable[int] = 1,
    *,
    R0: float = 1.0,
    algorithm: str = "kt",
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """The kt splitting scale √d of each list of particles, where n + 1 subjets merge into n.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    n
        1 for √d₁₂, 2 for √d₂₃, and so on; or several, which share one reclustering.
    R0
        The scale is min(pt₁, pt₂) ΔR / ``R0``.
    algorithm
        ``"kt"``, or for e+e- ``"durham"``, whose scale is the root of its d_ij, with no R0.
    threads, device
        As in `cluster`.

    Returns
    -------
    A number for each list, or NaN if it has no more than n particles. For several n, a
    record with the fields ``sqrt_d12``, ``sqrt_d23``, ...

    Examples
    --------
    >>> jets = ak.zip({"pt": [[60, 40], [50]], "eta": [[0, 0.3], [0]], "phi": 0, "mass": 0})
    >>> ak.round(splitting_scale(jets, 1), 6).tolist()
    [12.0, nan]
    """
    counts = check_counts("n", n, MOST_PARTICLES)
    chosen, unit = _reclustering(
        check_choice("algorithm", algorithm, ("kt", "durham"), {"ee_kt": "durham"}), R0
    )

    def scales(batch: Batch, count: int) -> Any:
        return (
            np.sqrt(batch.numbers(merging_scales, batch.history, count, False, False))
            * unit
        )

    def work(batch: Batch) -> Column:
        return one_or_several(
            n, {f"sqrt_d{k}{k + 1}": scales(batch, k) for k in counts}
        )

    return per_jet(particles, threads, device, work, reclustering_plan(chosen))


def _reclustering(
    algorithm: str, R0: float, recombination: str = "E"
) -> tuple[Definition, float]:
    """With what turns the roots of its distances into those that the user means."""
    name = check_choice(
        "algorithm", algorithm, ("kt", "cambridge", "antikt", "durham"), ALIASES
    )
    if name != "durham":
        return reclustering(
            name, recombination=recombination
        ), WHOLE_JET / check_radius("R0", R0)
    if R0 != 1:
        msg = "Durham has no R0: leave it out"
        raise ValueError(msg)
    return Durham(recombination=recombination), 1.0
