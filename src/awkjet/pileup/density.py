"""The background's transverse momentum per unit area, event by event."""

from __future__ import annotations

import math
from typing import Any

from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._checks import check_count
from awkjet._engine.areas import GhostedMethod, area_method
from awkjet._engine.driver import Batch, Driver
from awkjet._engine.plan import plan_for
from awkjet._engine.selections import JetRequest
from awkjet._kernels.pileup.jet_median import MedianRule, jet_medians
from awkjet._kernels.pileup.medians import Densities
from awkjet._kernels.pileup.tiles import grid_medians
from awkjet.definitions import Definition, definition
from awkjet.definitions.areas import (
    ActiveArea,
    Area,
    GhostedArea,
    Range,
    area_definition,
)
from awkjet.pileup.arguments import check_range, tile_cost, tiling_of, whole_events
from awkjet.pileup.shape import AlignedShape, RhoShape

_EMPTY_JET_AREA = 0.55 * math.pi  # times R²: the mean area of a kt jet of ghosts alone


@lazy
def grid_median(
    particles: Any,
    *,
    max_rapidity: float,
    min_rapidity: float | None = None,
    tile_size: float = 0.55,
    shape: RhoShape | None = None,
    threads: int | None = None,
) -> Any:
    """Estimate the background from the median pt in equal tiles.

    Parameters
    ----------
    particles
        Lists of particles, as for `awkjet.cluster`.
    max_rapidity
        The tiles cover y up to this. Keep it within the acceptance: empty tiles count.
    min_rapidity
        The lower end of the range, by default ``-max_rapidity``.
    tile_size
        The side of a tile, which is adjusted so that a whole number fit.
    shape
        Divide each particle by this `RhoShape`. The result holds where the shape is 1.
    threads
        As for `awkjet.cluster`.

    Returns
    -------
    For each list, a record of the density ``rho``, its fluctuation over a unit area
    ``sigma``, and the same for mt - pt, ``rho_m`` and ``sigma_m``.

    Examples
    --------
    >>> import awkward as ak
    >>> particles = ak.zip({"pt": [[3, 4, 90]], "eta": 0, "phi": [[1, 3, 5]], "mass": 0})
    >>> background = grid_median(particles, max_rapidity=1, tile_size=2)
    >>> round(float(background.rho[0]), 3)  # 4 in a tile of 2 by 2π/3
    0.955
    """
    tiling = tiling_of(min_rapidity, max_rapidity, tile_size)
    lists = whole_events(particles)
    aligned = AlignedShape(shape, lists)

    def work(batch: Batch) -> Column:
        found = Densities.allocate(len(batch))
        given = batch.offsets, batch.particles, aligned.rows(batch.own)
        batch.run(grid_medians, tiling, *given, found)
        return columns.records(found.columns())

    return Driver(lists, threads, cost=tile_cost(lists, tiling)).run(work)


@lazy
def jet_median(
    particles: Any,
    algorithm: str | Definition = "kt",
    *,
    max_rapidity: float,
    min_rapidity: float | None = None,
    R: float | None = None,
    area: str | Area = "active",
    exclude_hardest: int = 0,
    shape: RhoShape | None = None,
    threads: int | None = None,
) -> Any:
    """Estimate the background from the median of pt / area over jets (arXiv:0707.1378).

    Parameters
    ----------
    particles
        Lists of particles, as for `awkjet.cluster`.
    algorithm, R
        The jets to use. kt and Cambridge/Aachen suit; anti-kt makes many tiny jets.
    max_rapidity
        Use jets with y up to this. Keep it R within the acceptance, since empty area counts,
        or give the area a ``rapidity_range``.
    min_rapidity
        The lower end of the range, by default ``-max_rapidity``.
    area
        As for `awkjet.cluster`.
    exclude_hardest
        Leave out this many of the hardest jets in that range.
    shape
        Divide each jet by this `RhoShape`. The result holds where the shape is 1.
    threads
        As for `awkjet.cluster`.

    Returns
    -------
    For each list, a record of ``rho``, ``sigma``, ``rho_m`` and ``sigma_m``, as from
    `grid_median`.

    Examples
    --------
    >>> import awkward as ak
    >>> import numpy as np
    >>> eta, phi = np.random.default_rng(1).uniform(-np.pi, np.pi, (2, 1, 4000))
    >>> particles = ak.zip({"pt": 0.1, "eta": eta, "phi": phi, "mass": 0})
    >>> round(float(jet_median(particles, max_rapidity=2.5).rho[0]))  # 400 over 4π²
    10
    """
    plan, area = plan_for(definition(algorithm, R=R)), area_definition(area)
    low, high = check_range("rapidity", min_rapidity, max_rapidity)
    _check_overlap((low, high), area)
    method = area_method(plan.definition, area, empty_within=(low, high))
    choice = MedianRule(
        low=low,
        high=high,
        whole_area=0.0
        if isinstance(method, GhostedMethod)
        else math.tau * (high - low),
        n_excluded=check_count("exclude_hardest", exclude_hardest),
        empty_jet_area=0.0
        if isinstance(area, ActiveArea)
        else _EMPTY_JET_AREA * method.radius**2,
    )
    lists = whole_events(particles)
    aligned = AlignedShape(shape, lists)

    def work(batch: Batch) -> Column:
        jets, found = JetRequest().select(batch), Densities.allocate(len(batch))
        areas, nodes = method.measure(batch, jets)
        given = jets, areas, nodes.empty, choice, aligned.rows(batch.own)
        batch.run(jet_medians, batch.history, *given, found)
        return columns.records(found.columns())

    return Driver(lists, threads, plan, method.cost(lists.counts)).run(work)


def _check_overlap(jets: Range, area: Area) -> None:
    ghosts = (area.rapidity_range if isinstance(area, GhostedArea) else None) or jets
    if min(jets[1], ghosts[1]) <= max(jets[0], ghosts[0]):
        msg = f"the area's rapidity_range {ghosts} must overlap the jets' range {jets}"
        raise ValueError(msg)
