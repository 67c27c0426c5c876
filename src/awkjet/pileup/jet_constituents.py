"""Removing the background from the constituents of each jet."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content

from awkjet._arrays.lazy import lazy
from awkjet._arrays.marks import CONSTITUENT, marked
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column, Nested
from awkjet._engine.areas import GhostedMethod, area_method
from awkjet._engine.driver import Batch, Driver
from awkjet._engine.plan import plan_for
from awkjet._engine.selections import JetRequest, as_jet_records, find_constituents
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.pileup.jet_subtraction import subtract_in_jets
from awkjet._kernels.pileup.tiles import Survivors
from awkjet._kernels.queries import Constituents
from awkjet._kernels.substructure.geometry import sum_momenta
from awkjet.definitions import Definition, definition
from awkjet.definitions.areas import Area, GhostedArea, area_definition
from awkjet.pileup.arguments import event_densities, whole_events
from awkjet.pileup.matching import MATCHING_COST, matching_of, survivors
from awkjet.pileup.shape import AlignedShape, RhoShape


@lazy
def subtract_jet_constituents(
    particles: Any,
    rho: Any,
    algorithm: str | Definition = "antikt",
    *,
    R: float | None = None,
    min_pt: float = 0.0,
    area: str | Area = "active",
    max_distance: float | None = None,
    alpha: float = 0.0,
    shape: RhoShape | None = None,
    threads: int | None = None,
) -> Any:
    """Cluster, and subtract the background from each jet's particles (arXiv:1403.3108).

    The ghosts that make up a jet's area carry its background. They pair with its
    constituents as in `subtract_constituents`.

    Parameters
    ----------
    particles
        Lists of particles, as for `awkjet.cluster`: whole events, and not jets.
    rho
        The density: a number, or one for each event.
    algorithm, R, min_pt
        As for `awkjet.cluster`. The cut is on the pt before subtraction.
    area
        Where the ghosts lie, such as ``ActiveArea(rapidity_range=(-0.9, 0.9))``.
    max_distance, alpha, shape
        As for `subtract_constituents`, for one round.
    threads
        As for `awkjet.cluster`.

    Returns
    -------
    A jet for each of `awkjet.cluster`'s, in the same order. It has the ``constituents``
    with pt left, which are massless, and their ``constituent_index``. Its momentum is their
    sum, which is the zero vector if there are none.

    Examples
    --------
    >>> import awkward as ak
    >>> particles = ak.zip({"pt": [[50, 1, 2]], "eta": [[0, 0.2, 2]], "phi": 1, "mass": 0})
    >>> jets = subtract_jet_constituents(particles, 10.0, R=0.4)
    >>> jets.constituent_index.tolist(), [round(pt) for pt in jets.pt[0].tolist()]
    ([[[0], []]], [46, 0])
    """
    plan, request = plan_for(definition(algorithm, R=R)), JetRequest(min_pt=min_pt)
    method = _method_for(plan.definition, area)
    matching = matching_of(max_distance, alpha)
    if len(matching.alpha) > 1:
        msg = "jet-by-jet subtraction has one round: give numbers for max_distance and alpha, or use subtract_constituents"
        raise ValueError(msg)
    lists = whole_events(particles)
    densities, aligned = event_densities(rho, lists), AlignedShape(shape, lists)

    def work(batch: Batch) -> Column:
        jets = request.select(batch)
        found = find_constituents(batch, jets, batch.starts)
        members = lists.read_at(found.position[: found.offsets[-1]])
        kept = Survivors.allocate(found.offsets)
        left = Particles.allocate(found.offsets[-1], angles=True)
        sums = Particles.allocate(jets.offsets[-1])
        given = method.ghosts_in(batch, jets), found.offsets, members
        background = densities[batch.own], aligned.rows(batch.own)
        batch.run(subtract_in_jets, matching, *given, *background, kept, left)
        sum_momenta(kept.offsets, left, sums)
        fields = _constituent_fields(batch, found, kept, left)
        return columns.lists(jets.offsets, as_jet_records(batch, sums, None, fields))

    cost = method.cost(lists.counts) + MATCHING_COST * lists.counts.astype(np.float64)
    return Driver(lists, threads, plan, cost).run(work)


def _method_for(jets: Definition, given: str | Area) -> GhostedMethod:
    area = area_definition(given)
    method = area_method(jets, area)
    if not isinstance(method, GhostedMethod):
        msg = f"the {area.name} area for {jets.name} has no ghosts to carry the background: use area='active'"
        raise ValueError(msg)  # noqa: TRY004
    if isinstance(area, GhostedArea) and area.repeats > 1:
        msg = "jet-by-jet subtraction takes one set of ghosts: for less noise, give a smaller ghost_area instead of repeats"
        raise ValueError(msg)
    return method


def _constituent_fields(
    batch: Batch, found: Constituents, kept: Survivors, left: Particles
) -> dict[str, Column]:
    places = kept.position[: kept.offsets[-1]]
    changed = survivors(batch.lists, found.position[places], left)
    return {
        "constituents": columns.lists(kept.offsets, Nested((changed,), _with_role)),
        "constituent_index": columns.lists(kept.offsets, found.index[places]),
    }


def _with_role(records: Content) -> Content:
    return marked(ak.Array(records), CONSTITUENT).layout
