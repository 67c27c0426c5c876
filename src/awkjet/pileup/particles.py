"""Removing the background from particles, before they are clustered."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from awkjet._arrays.alignment import value_of_each_list
from awkjet._arrays.extra_fields import selected_lists
from awkjet._arrays.jets import lists_of
from awkjet._arrays.replacing import with_momenta
from awkjet._arrays.roles import event_lists
from awkjet._checks import check_number
from awkjet._kernels.compiler import Scratch
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.pileup import constituent_subtraction
from awkjet._kernels.pileup.tiles import Survivors, Tiling, kill_soft
from awkjet._lazy import lazy
from awkjet._parallel import Chunk, Columns, collect, thread_count
from awkjet.definitions.areas import GHOST_AREAS
from awkjet.pileup.arguments import check_density, check_range, tile_chunks, tiling_of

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
    tiling, threads = tiling_of(max_rapidity, tile_size), thread_count(threads)
    if tiling.n_rows * tiling.n_columns < 2:
        msg = "SoftKiller needs at least two tiles: make tile_size smaller"
        raise ValueError(msg)
    lists = event_lists(particles)

    def work(scratch: Scratch, chunk: Chunk) -> Columns:
        offsets, momenta = lists.read(chunk.start, chunk.stop)
        starts = np.ascontiguousarray(lists.starts[chunk.start : chunk.stop])
        kept = Survivors.allocate(offsets)
        scratch.run(kill_soft, tiling, offsets, momenta, starts, kept)
        return {"offsets": kept.offsets, "position": kept.position[: kept.offsets[-1]]}

    columns = collect(work, tile_chunks(lists, tiling, threads), threads)
    return lists.wrap(
        selected_lists(columns["offsets"], lists.content, columns["position"])
    )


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
    tiling, threads = Tiling.create(max_eta, size), thread_count(threads)
    lists = event_lists(particles)
    densities = check_density("rho", rho, lists, value_of_each_list)
    if (missing := np.isnan(densities)).any():
        msg = f"rho is None or NaN for {lists.place(int(missing.argmax()))}"
        raise ValueError(msg)

    def work(scratch: Scratch, chunk: Chunk) -> Columns:
        offsets, momenta = lists.read(chunk.start, chunk.stop)
        own = slice(chunk.start, chunk.stop)
        kept, left = (
            Survivors.allocate(offsets),
            Particles.allocate(offsets[-1], angles=True),
        )
        scratch.run(
            constituent_subtraction.subtract_constituents,
            tiling,
            matching,
            offsets,
            momenta,
            densities[own],
            np.ascontiguousarray(lists.starts[own]),
            kept,
            left,
        )
        columns: Columns = {**left.columns(), "position": kept.position}
        columns["eta"] = columns["rapidity"] = left.y
        total = kept.offsets[-1]
        return {name: column[:total] for name, column in columns.items()} | {
            "offsets": kept.offsets
        }

    columns = collect(
        work, tile_chunks(lists, tiling, threads, _MATCHING_COST), threads
    )
    offsets, position = columns.pop("offsets"), columns.pop("position")
    columns["mass"] = np.zeros(len(position))
    return lists.wrap(
        lists_of(
            offsets, with_momenta(lists.content, position, columns, drop_option=True)
        )
    )
