"""FastJet's areas and pile-up tools, by the names of the queries in ``pileup.cpp``.

Parameters are named as in awkjet. ``ghost_range`` is the |y| that FastJet's ghosts reach.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import awkward as ak
import numpy as np

from ._binding import MOMENTUM, run

SOURCE = Path(__file__).with_name("pileup.cpp")
_DEFAULTS = {"strategy": "Best", "recombination": "E", "ghost_range": 6.0, "record": 1}


def seconds(query: str, particles: ak.Array, **parameters: object) -> float:
    """The processor time of one pass over the events, read in C++."""
    request = {**_DEFAULTS, "query": query, "record": 0, **parameters}
    return float(run(particles, request, ["seconds"], SOURCE)["seconds"][0])


def lists(
    query: str, particles: ak.Array, extra: Sequence[str] = (), **parameters: object
) -> ak.Array:
    """Each event's jets or particles, with their momenta and the ``extra`` columns."""
    request = {**_DEFAULTS, "query": query, **parameters}
    answer = run(particles, request, ("count", *MOMENTUM, *extra), SOURCE)
    counts = answer.pop("count").astype(np.int64)
    return ak.unflatten(ak.zip(answer), counts)


def densities(query: str, particles: ak.Array, **parameters: object) -> ak.Array:
    request = {**_DEFAULTS, "query": query, **parameters}
    return ak.zip(run(particles, request, ("rho", "sigma", "rho_m", "sigma_m"), SOURCE))
