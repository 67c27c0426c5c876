"""Which jet each particle is in."""

from __future__ import annotations

from typing import Any

import awkward as ak

from awkjet._arrays.inward.matching import jet_of_each_particle
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.layouts import offsets_of
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.wrapping import wrap


@lazy
def jet_index(jets: ak.Array, particles: Any) -> ak.Array:
    """For each particle, the position of its jet in ``jets``, or ``None`` if it is in none.

    Parameters
    ----------
    jets
        One list of jets for each list of particles, made with ``constituents=True``.
        They may have been cut or reordered since. Subjets are numbered through the event.
    particles
        The particles that were clustered.

    Examples
    --------
    >>> import awkjet
    >>> particles = ak.zip({"pt": [[9, 1, 20]], "eta": [[0, 1, 2]], "phi": 0, "mass": 0})
    >>> jets = awkjet.cluster(particles, min_pt=5, constituents=True)
    >>> jet_index(jets, particles).tolist()
    [[1, None, 0]]
    """
    lists = ParticleLists(particles, summed=False)
    places = columns.optional(jet_of_each_particle(lists, jets))
    return wrap(lists, columns.whole(columns.lists(offsets_of(lists.counts), places)))
