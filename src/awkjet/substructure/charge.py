"""Jet charge."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.residents import takes_residents
from awkjet._checks import check_choice
from awkjet._engine.driver import Batch
from awkjet._engine.per_jet import per_jet
from awkjet._kernels.compiler import Floats, placed
from awkjet._kernels.substructure.charge import weigh_charges
from awkjet.substructure.arguments import check_exponent


@lazy
@takes_residents
def jet_charge(
    particles: Any,
    *,
    kappa: float = 0.5,
    weight: str = "pt",
    charge: str = "charge",
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """The jet charge (arXiv:1209.2421) of each list of particles: Σ q (pt / pt_jet)^``kappa``.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``. The jet is their sum,
        neutral ones included.
    kappa
        0.3 and 1 are common too, and 0 gives the net charge.
    weight
        ``"pt"``, or for e+e- ``"E"``.
    charge
        The field with the particles' charges.
    threads, device
        As in `cluster`.

    Returns
    -------
    A number for each list, or NaN if the jet has no pt.

    Examples
    --------
    >>> jet = ak.zip({"pt": [[64, 36]], "eta": 0, "phi": 0, "mass": 0, "charge": [[1, -1]]})
    >>> ak.round(jet_charge(jet), 6).tolist()
    [0.2]
    """
    kappa = check_exponent("kappa", kappa, least=0)
    by_energy = check_choice("weight", weight, ("pt", "E")) == "E"

    def work(batch: Batch) -> Column:
        given = batch.offsets, batch.particles, charges_of(batch, charge)
        return batch.numbers(weigh_charges, *given, kappa, by_energy)

    return per_jet(particles, threads, device, work, fields=[charge])


def charges_of(batch: Batch, name: str) -> Floats:
    return placed(batch.fields()[name], np.float64)
