"""Removing the background from particles, before they are clustered."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from awkjet._arrays.inward.roles import event_lists
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.outward.replacing import with_momenta
from awkjet._checks import check_number
from awkjet._engine.driver import Batch, Driver
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.pileup import constituent_subtraction
from awkjet._kernels.pileup.tiles import Survivors, Tiles, kill_soft
from awkjet.definitions.areas import GHOST_AREAS
from awkjet.pileup.arguments import check_density, check_range, tile_cost, tiling_of

_MATCHING_COST = 3.0  # of a particle or a ghost, in particles clustered
_LARGEST_ALPHA = 10.0


@lazy
def soft_killer(
    particles: Any,
    *,
    max_rapidity: float,
    tile_size: float = 0.4,
    threads: int | None = None,
) -> Any:
    """Drop the softest particles, until half of the tiles are empty (arXiv:1407.0408).

    Parameters
    ----------
    particles
        Lists of particles, as for `awkjet.cluster`.
    max_rapidity
        The tiles cover ``|y|`` up to this. The cut that they give applies to all particles.
    tile_size
        The side of a tile, which is adjusted so that a whole number fit.
    threads
        As for `awkjet.cluster`.

    Returns
    -------
    The records that remain, unchanged and in their order.

    Examples
    --------
    >>> import awkward as ak
    >>> particles = ak.zip({"pt": [[3, 4, 90]], "eta": 0, "phi": [[1, 3, 5]], "mass": 0})
    >>> soft_killer(particles, max_rapidity=1, tile_size=2).pt.tolist()
    [[90]]
    """
    tiling = tiling_of(max_rapidity, tile_size)
    if tiling.n_rows * tiling.n_columns < 2:
        msg = "SoftKiller needs at least two tiles: make tile_size smaller"
        raise ValueError(msg)
    lists = event_lists(particles)

    def work(batch: Batch) -> Column:
        kept = Survivors.allocate(batch.offsets)
        batch.run(kill_soft, tiling, batch.offsets, batch.particles, batch.starts, kept)
        return columns.lists(kept.offsets, columns.picks(lists.content, kept.position))

    return Driver(lists, threads, cost=tile_cost(lists, tiling)).run(work)


@lazy
def subtract_constituents(
    particles: Any,
    rho: Any,
    *,
    max_eta: float,
    max_distance: float | None = None,
    alpha: float = 0.0,
    ghost_area: float = 0.01,
    threads: int | None = None,
) -> Any:
    """Subtract the background from a whole event's particles (arXiv:1905.03470).

    A grid of ghosts carries the background. Pairs of a particle and a ghost, in the order
    of pt^alpha ΔR², both lose the smaller of the pts that they have left.

    Parameters
    ----------
    particles
        Lists of particles, as for `awkjet.cluster`.
    rho
        The density: a number, or one for each event.
    max_eta
        The ghosts cover ``|y|`` up to this, and particles with a larger ``|η|`` are dropped.
    max_distance
        The largest ΔR of a pair. By default there is none.
    alpha
        The power of pt, as in FastJet's contrib: twice the α of the papers.
    ghost_area
        The area of one ghost, from 1e-4 to 1.
    threads
        As for `awkjet.cluster`.

    Returns
    -------
    The particles with pt left, in their order and with all their fields. They keep their
    rapidity and azimuth, and become massless.

    Examples
    --------
    >>> import awkward as ak
    >>> particles = ak.zip({"pt": [[50, 1]], "eta": 0, "phi": [[1, 3]], "mass": 0, "id": [[7, 8]]})
    >>> left = subtract_constituents(particles, 10.0, max_eta=2, max_distance=0.25)
    >>> left.id.tolist(), round(float(left.pt[0, 0]), 1)
    ([[7]], 48.4)
    """
    max_eta = check_range("max_eta", max_eta)
    size = math.sqrt(check_number("ghost_area", ghost_area, *GHOST_AREAS))
    matching = constituent_subtraction.Matching(
        largest_sinh_eta=math.sinh(max_eta),
        max_distance=math.inf
        if max_distance is None
        else check_number("max_distance", max_distance, least=0),
        alpha=check_number("alpha", alpha, -_LARGEST_ALPHA, _LARGEST_ALPHA),
    )
    tiling, lists = Tiles.create(max_eta, size), event_lists(particles)
    densities = check_density("rho", rho, lists)
    if (missing := np.isnan(densities)).any():
        msg = f"rho is None or NaN for {lists.place(int(missing.argmax()))}"
        raise ValueError(msg)

    def work(batch: Batch) -> Column:
        kept = Survivors.allocate(batch.offsets)
        left = Particles.allocate(batch.offsets[-1], angles=True)
        given = batch.offsets, batch.particles, densities[batch.own], batch.starts
        batch.run(
            constituent_subtraction.subtract_constituents,
            tiling,
            matching,
            *given,
            kept,
            left,
        )
        known = {"eta": left.y, "rapidity": left.y, "mass": np.zeros(len(left.y))}
        changed = with_momenta(
            lists.content, kept.position, left.columns() | known, drop_option=True
        )
        return columns.lists(kept.offsets, changed)

    return Driver(lists, threads, cost=tile_cost(lists, tiling, _MATCHING_COST)).run(
        work
    )
