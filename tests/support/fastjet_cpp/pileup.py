"""FastJet's areas and pile-up tools, by their names in ``pileup.hh``.

Parameters are named as in awkjet. ``ghost_range`` is the |y| that FastJet's ghosts reach.
"""

from __future__ import annotations

from collections.abc import Sequence

import awkward as ak
import numpy as np

from ._binding import MOMENTUM, run

_DEFAULTS = {
    "query": "pileup",
    "strategy": "Best",
    "recombination": "E",
    "ghost_range": 6.0,
    "record": 1,
}


def _word(value: object) -> object:
    if isinstance(value, tuple | list):
        return ",".join(map(str, value))
    return int(value) if isinstance(value, bool) else value


def _request(tool: str, **parameters: object) -> dict[str, object]:
    words = {name: _word(value) for name, value in parameters.items()}
    return {**_DEFAULTS, "tool": tool, **words}


def seconds(tool: str, particles: ak.Array, **parameters: object) -> float:
    """The processor time of one pass over the events, read in C++."""
    request = _request(tool, record=0, **parameters)
    return float(run(particles, request, ["seconds"])["seconds"][0])


def lists(
    tool: str, particles: ak.Array, extra: Sequence[str] = (), **parameters: object
) -> ak.Array:
    """Each event's jets or particles, with their momenta and the ``extra`` columns."""
    request = _request(tool, **parameters)
    answer = run(particles, request, ("count", *MOMENTUM, *extra))
    counts = answer.pop("count").astype(np.int64)
    return ak.unflatten(ak.zip(answer), counts)


def densities(tool: str, particles: ak.Array, **parameters: object) -> ak.Array:
    request = _request(tool, **parameters)
    return ak.zip(run(particles, request, ("rho", "sigma", "rho_m", "sigma_m")))
