"""Weighting particles, as for PUPPI."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.inward.normalise import as_records, from_tensors
from awkjet._arrays.layouts import like
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward.behavior import picklable
from awkjet._arrays.outward.scaling import check_weights, scale_momenta
from awkjet._checks import check_number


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
    array, weights = as_records(particles), from_tensors(weights)
    if isinstance(weights, str) or not np.iterable(weights):
        weights = np.full(len(array), check_number("weights", weights, least=0))
    weights = ak.Array(weights)
    check_weights(weights)
    return like(scale_momenta(array, weights), picklable(array))
