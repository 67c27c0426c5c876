"""Removing the background from particles, before they are clustered."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._checks import check_flag, check_number
from awkjet._engine.driver import Batch, Driver
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.pileup.constituent_subtraction import subtract_in_events
from awkjet._kernels.pileup.tiles import Survivors, Tiles, kill_soft
from awkjet.definitions.areas import GHOST_AREAS, Range
from awkjet.pileup.arguments import (
    check_range,
    event_densities,
    tile_cost,
    tiling_of,
    whole_events,
)
from awkjet.pileup.matching import MATCHING_COST, matching_of, survivors
from awkjet.pileup.shape import AlignedShape, RhoShape


@lazy
def soft_killer(
    particles: Any,
    *,
    max_rapidity: float,
    min_rapidity: float | None = None,
    tile_size: float = 0.4,
    threads: int | None = None,
) -> Any:
    """Drop the softest particles, until half of the tiles are empty (arXiv:1407.0408).

    Parameters
    ----------
    particles
        Lists of particles, as for `awkjet.cluster`.
    max_rapidity
        The tiles cover y up to this. The cut that they give applies to all particles.
    min_rapidity
        The lower end of the range, by default ``-max_rapidity``.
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
    tiling = tiling_of(min_rapidity, max_rapidity, tile_size)
    if tiling.n_rows * tiling.n_columns < 2:
        msg = "SoftKiller needs at least two tiles: make tile_size smaller"
        raise ValueError(msg)
    lists = whole_events(particles)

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
    min_eta: float | None = None,
    max_distance: float | Sequence[float | None] | None = None,
    alpha: float | Sequence[float] = 0.0,
    remove_ghosts: bool = True,
    ghost_area: float = 0.01,
    shape: RhoShape | None = None,
    threads: int | None = None,
) -> Any:
    """Subtract the background from a whole event's particles (arXiv:1905.03470).

    A grid of ghosts carries the background. Pairs of a particle and a ghost, in the order
    of pt^alpha ΔR², both lose the smaller of the pts that they have left.

    A sequence for ``max_distance`` or ``alpha`` makes it iterative, with a round for each
    value. What the ghosts have left after one round is shared out again for the next.

    Parameters
    ----------
    particles
        Lists of particles, as for `awkjet.cluster`.
    rho
        The density: a number, or one for each event.
    max_eta
        The ghosts cover y up to this, and particles with a larger η are dropped.
    min_eta
        The lower end of the range, by default ``-max_eta``.
    max_distance
        The largest ΔR of a pair. By default there is none. Each round but the last needs one.
    alpha
        The power of pt, as in FastJet's contrib: twice the α of the papers.
    remove_ghosts
        Leave out of later rounds each ghost that a round has not emptied.
    ghost_area
        The area of one ghost, from 1e-4 to 1.
    shape
        Multiply ``rho`` by this `RhoShape`, at each ghost.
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
    acceptance = check_range("eta", min_eta, max_eta)
    tiling = _ghost_grid(acceptance, ghost_area)
    matching = matching_of(max_distance, alpha, acceptance)
    if math.inf in matching.max_distance[:-1]:
        msg = "a round without max_distance leaves nothing for later ones: give one for each round but the last"
        raise ValueError(msg)
    rules = tiling, matching, check_flag("remove_ghosts", remove_ghosts)
    lists = whole_events(particles)
    densities, aligned = event_densities(rho, lists), AlignedShape(shape, lists)

    def work(batch: Batch) -> Column:
        kept = Survivors.allocate(batch.offsets)
        left = Particles.allocate(batch.offsets[-1], angles=True)
        given = batch.offsets, batch.particles, batch.starts
        background = densities[batch.own], aligned.rows(batch.own)
        batch.run(subtract_in_events, *rules, *given, *background, kept, left)
        return columns.lists(kept.offsets, survivors(lists, kept.position, left))

    cost = tile_cost(lists, tiling, MATCHING_COST * len(matching.alpha))
    return Driver(lists, threads, cost=cost).run(work)


def _ghost_grid(acceptance: Range, ghost_area: object) -> Tiles:
    """As in the contrib, the part of a symmetric grid that is inside."""
    size = math.sqrt(check_number("ghost_area", ghost_area, *GHOST_AREAS))
    reach = max(map(abs, acceptance))
    tiling = Tiles.create(-reach, reach, size).cropped(*acceptance)
    if not tiling.n_rows:
        msg = "no ghost lies between min_eta and max_eta: widen the range, or give a smaller ghost_area"
        raise ValueError(msg)
    return tiling
