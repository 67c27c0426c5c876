"""Which jet each particle is in."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.inward.matching import Memberships
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.residents import takes_residents
from awkjet._engine.driver import Batch, Driver


@lazy
@takes_residents
def jet_index(
    jets: ak.Array,
    particles: Any,
    *,
    fill: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """For each particle, the position of its jet in ``jets``, or ``None`` if it is in none.

    Parameters
    ----------
    jets
        One list of jets for each list of particles, made with ``constituents=True``.
        They may have been cut or reordered since. Subjets are numbered through the event.
    particles
        The particles that were clustered.
    fill
        A whole number to stand in place of ``None``, for a plain array.
    device
        As in `cluster`.

    Examples
    --------
    >>> import awkjet
    >>> particles = ak.zip({"pt": [[9, 1, 20]], "eta": [[0, 1, 2]], "phi": 0, "mass": 0})
    >>> jets = awkjet.cluster(particles, min_pt=5, constituents=True)
    >>> jet_index(jets, particles).tolist()
    [[1, None, 0]]
    """
    if isinstance(fill, bool) or not isinstance(fill, int | np.integer | None):
        msg = f"fill must be a whole number, not {fill!r}"
        raise TypeError(msg)
    lists = ParticleLists(particles, summed=False)
    memberships = Memberships(lists, jets)

    def work(batch: Batch) -> Column:
        offsets, places = memberships.of_lists(batch.own)
        if fill is None:
            return columns.lists(offsets, columns.optional(places))
        return columns.lists(offsets, np.where(places < 0, int(fill), places))

    return Driver(lists, 1, cost=lists.counts + 1, device=device).run(work)
