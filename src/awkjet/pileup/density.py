"""The background's transverse momentum per unit area, event by event."""

from __future__ import annotations

import math
from typing import Any

from awkjet._arrays.extra_fields import flat_records
from awkjet._arrays.roles import event_lists
from awkjet._checks import check_count
from awkjet._kernels import queries
from awkjet._kernels.compiler import Scratch
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.pileup.jet_median import JetChoice, jet_medians
from awkjet._kernels.pileup.medians import Densities
from awkjet._kernels.pileup.tiles import grid_medians
from awkjet._lazy import lazy
from awkjet._parallel import Chunk, Columns, collect, thread_count
from awkjet.clustering.areas import area_method
from awkjet.clustering.ghosts import Clustered, with_extra_cost
from awkjet.clustering.plan import plan_for
from awkjet.clustering.requests import JetRequest
from awkjet.definitions import Definition, definition
from awkjet.definitions.areas import ActiveArea, Area, area_definition
from awkjet.pileup.arguments import check_range, tile_chunks, tiling_of

_EMPTY_JET_AREA = 0.55 * math.pi  # times R²: the mean area of a kt jet of ghosts alone


@lazy
def grid_median(
    particles: Any,
    *,
    max_rapidity: float,
    tile_size: float = 0.55,
    threads: int | None = None,
) -> Any:
    """Estimate the background from the median pt in equal tiles.

    Parameters
    ----------
    particles
        Lists of particles, as for `awkjet.cluster`.
    max_rapidity
        The tiles cover ``|y|`` up to this. Keep it within the acceptance: empty tiles count.
    tile_size
        The side of a tile, which is adjusted so that a whole number fit.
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
    tiling, threads = tiling_of(max_rapidity, tile_size), thread_count(threads)
    lists = event_lists(particles)

    def work(scratch: Scratch, chunk: Chunk) -> Columns:
        found = Densities.allocate(chunk.stop - chunk.start)
        scratch.run(grid_medians, tiling, *lists.read(chunk.start, chunk.stop), found)
        return found.columns()

    return lists.wrap(
        flat_records(collect(work, tile_chunks(lists, tiling, threads), threads))
    )


@lazy
def jet_median(
    particles: Any,
    algorithm: str | Definition = "kt",
    *,
    max_rapidity: float,
    R: float | None = None,
    area: str | Area = "active",
    exclude_hardest: int = 0,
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
        Use jets with ``|y|`` up to this. Keep it R within the acceptance: empty area counts.
    area
        As for `awkjet.cluster`.
    exclude_hardest
        Leave out this many of the hardest jets in that range.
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
    half_range = check_range("max_rapidity", max_rapidity)
    method = area_method(plan.definition, area, empty_within=half_range)
    choice = JetChoice(
        half_range=half_range,
        n_excluded=check_count("exclude_hardest", exclude_hardest),
        empty_jet_area=0.0
        if isinstance(area, ActiveArea)
        else _EMPTY_JET_AREA * method.radius**2,
    )
    request, threads = JetRequest(None, 0.0, False), thread_count(threads)
    lists = event_lists(particles)

    def work(scratch: Scratch, chunk: Chunk) -> Columns:
        offsets, momenta = lists.read(chunk.start, chunk.stop)
        history = plan.history(scratch, offsets, momenta, ordered=False)
        jets, n_events = request.select(scratch, history), chunk.stop - chunk.start
        scratch.run(
            queries.sort_and_read, history, jets, Particles.allocate(jets.offsets[-1])
        )
        areas, nodes = method.measure(
            scratch, Clustered(plan, chunk, momenta, history, jets)
        )
        found = Densities.allocate(n_events)
        scratch.run(jet_medians, history, jets, areas, nodes.empty, choice, found)
        return found.columns()

    chunks = with_extra_cost(
        plan.chunks(lists, threads), method.cost(lists.counts), threads
    )
    return lists.wrap(flat_records(collect(work, chunks, threads)))
