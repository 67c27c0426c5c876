"""Weighting particles, as for PUPPI."""

from __future__ import annotations

from typing import Any

import awkward as ak

from awkjet._arrays.normalise import as_particles
from awkjet._arrays.scaling import scale_momenta
from awkjet._lazy import lazy


@lazy
def weighted(particles: Any, weights: Any) -> ak.Array:
    """Scale the particles' four-momenta, and keep all their other fields.

    Parameters
    ----------
    particles
        Lists of particles, as for `awkjet.cluster`.
    weights
        One for each particle, or anything that broadcasts to that. They must be finite and
        not negative. A particle of weight zero joins no jet, nor does one of weight ``None``.

    Returns
    -------
    The particles in their own coordinates, with the scaled fields as float64.

    Examples
    --------
    >>> particles = ak.Array([[{"pt": 8.0, "eta": 1.0, "phi": 2.0, "mass": 0.5, "pdgId": 22}]])
    >>> weighted(particles, [[0.5]]).tolist()
    [[{'pt': 4.0, 'eta': 1.0, 'phi': 2.0, 'mass': 0.25, 'pdgId': 22}]]
    """
    return scale_momenta(as_particles(particles), weights)
