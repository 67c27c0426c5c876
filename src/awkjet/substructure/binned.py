"""Energy correlators as histograms in the angle."""

from __future__ import annotations

import math
from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.residents import takes_residents
from awkjet._checks import check_choice, check_count, check_flag
from awkjet._engine.driver import Batch
from awkjet._engine.per_jet import per_jet, points_of
from awkjet._kernels.compiler import Floats, xp
from awkjet._kernels.substructure import geometry
from awkjet._kernels.substructure.binned import Bins, fill_correlators
from awkjet.substructure.arguments import check_exponent
from awkjet.substructure.charge import charges_of

# By the number of points. Each allows about 2 × 10¹⁰ subsets of one list.
MOST_PARTICLES = {2: 200_000, 3: 5_000}
MOST_BINS = 10_000
_SUBSETS_PER_COST = 40
_GEOMETRIES = {"pt_R": geometry.PtAndDeltaR(), "E_theta": geometry.EnergyAndChord()}


@lazy
@takes_residents
def eec(
    particles: Any,
    bins: Any,
    *,
    n_points: int = 2,
    measure: str = "pt_R",
    power: float = 1.0,
    charged_only: bool = False,
    charge: str = "charge",
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """The energy-energy correlator of each list of particles, or the projected three-point one.

    Every ordered pair or triple of particles, repeats included, adds the product of their weights
    to the bin of its largest angle (arXiv:2004.11381).

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    bins
        Rising edges, as for ``numpy.histogram``.
    n_points
        2 for the EEC, or 3 for the E3C.
    measure
        ``"pt_R"`` weighs by shares of the scalar sum of pt, and takes ΔR. For e+e-, ``"E_theta"``
        takes shares of the energy, and θ.
    power
        Raise each share to this. Only 1 is collinear safe.
    charged_only, charge
        Give no weight to particles whose field ``charge`` is zero. They still count in the sum.
    threads, device
        As in `cluster`.

    Returns
    -------
    ``len(bins) - 1`` weights for each list, divided by nothing. With bins that cover every angle
    from 0, they add up to 1.

    Examples
    --------
    >>> jet = ak.zip({"pt": [[75, 25]], "eta": [[0, 0.3]], "phi": 0, "mass": 0})
    >>> eec(jet, [0, 0.1, 0.5]).tolist()
    [[0.625, 0.375]]
    """
    if check_count("n_points", n_points) not in MOST_PARTICLES:
        msg = f"n_points must be 2 or 3, not {n_points}"
        raise ValueError(msg)
    measure = check_choice("measure", measure, _GEOMETRIES)
    power = check_exponent("power", power)
    chosen, edges = _GEOMETRIES[measure], _check_edges(bins)
    table, n_bins = Bins.create(_as_distances(edges, measure)), len(edges) - 1
    fields = [charge] * check_flag("charged_only", charged_only)
    if not fields and charge != "charge":
        msg = "charge would have no effect: it needs charged_only=True"
        raise ValueError(msg)

    def cost(lists: ParticleLists) -> Any:
        limit = MOST_PARTICLES[n_points]
        lists.refuse_above(
            limit, f"the limit for a binned {n_points}-point correlator is {limit:,}"
        )
        subsets = (lists.counts + 1.0) ** n_points / math.factorial(n_points)
        return lists.counts / 4 + (subsets + 4 * n_bins) / _SUBSETS_PER_COST

    def work(batch: Batch) -> Column:
        points, totals = points_of(chosen, batch), xp().empty(len(batch))
        geometry.total_weights(batch.offsets, points, totals)
        totals[totals == 0] = np.inf
        weights = points.f[: int(batch.offsets[-1])] / np.repeat(
            totals, np.diff(batch.offsets)
        )
        if power != 1:
            with np.errstate(invalid="ignore"):  # for a negative energy
                weights **= power
        if fields:
            charges = charges_of(batch, charge)
            weights[charges == 0] = 0.0
            weights[np.isnan(charges) & (weights != 0)] = np.nan
        found = xp().empty(len(batch) * n_bins)
        batch.run(
            fill_correlators,
            batch.offsets,
            points,
            weights,
            chosen,
            table.placed(),
            int(n_points),
            found,
        )
        return columns.rows(n_bins, found)

    return per_jet(particles, threads, device, work, fields=fields, cost=cost)


def _check_edges(bins: Any) -> Floats:
    edges = np.asarray(getattr(bins, "edges", bins))  # or an axis of a histogram
    if edges.ndim != 1 or edges.dtype.kind not in "iuf":
        msg = f"bins must be a list of edges, such as np.geomspace(1e-3, 1, 31), not {bins!r}"
        raise TypeError(msg)
    if not 2 <= len(edges) <= MOST_BINS + 1:
        msg = f"bins must have from 2 to {MOST_BINS + 1:,} edges, not {len(edges):,}"
        raise ValueError(msg)
    if not ((edges[1:] > edges[:-1]).all() and edges[-1] > 0):
        msg = "the edges in bins must rise, and end above 0"
        raise ValueError(msg)
    return edges.astype(np.float64)


def _as_distances(edges: Floats, measure: str) -> Floats:
    """Squares of ΔR or of the chord, which spare the kernel a root and an arctangent."""
    sizes = np.clip(edges, -1.0, 1e100)
    if measure == "E_theta":
        sizes = 2 * np.sin(np.minimum(sizes, np.pi) / 2) + np.maximum(sizes - np.pi, 0)
    squares = np.sign(sizes) * np.maximum(sizes * sizes, 1e-300)
    # The last bin has its upper edge too.
    squares[-1] = np.nextafter(squares[-1], np.inf)
    return squares
