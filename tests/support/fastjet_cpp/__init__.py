"""FastJet's C++ library, as a timing baseline and as an oracle.

``particles`` is always one list of ``px, py, pz, E`` records per event. A
``definition`` is what an awkjet definition's ``to_dict()`` gives, such as
``{"algorithm": "antikt", "R": 0.4}``. ``strategy`` is FastJet's name for one:
``Best``, ``NlnN``, ``NlnNCam``, ``N2Plain``, ``N2Tiled``, ``N3Dumb`` and so on.
Jets are exclusive if ``n_jets`` is given, and otherwise inclusive above ``min_pt``.
"""

from __future__ import annotations

from collections.abc import Mapping

import awkward as ak
import numpy as np

from ._binding import MOMENTUM, run
from ._build import BuildError

__all__ = ["MOMENTUM", "BuildError", "history", "jets", "seconds"]


def seconds(
    particles: ak.Array,
    definition: Mapping[str, object],
    *,
    min_pt: float = 0.0,
    n_jets: int | None = None,
    strategy: str = "Best",
) -> float:
    """Time one pass of the C++ loop that builds the inputs, clusters and takes jets.

    The clock is read in C++, so nothing that Python does is counted.
    """
    request = _request("time", definition, strategy, min_pt=min_pt, n_jets=n_jets)
    return float(run(particles, request, ["seconds"])["seconds"][0])


def jets(
    particles: ak.Array,
    definition: Mapping[str, object],
    *,
    min_pt: float = 0.0,
    n_jets: int | None = None,
    strategy: str = "Best",
) -> ak.Array:
    """Return jets by falling pt: ``px, py, pz, E`` and a rising ``constituent_index``."""
    request = _request("jets", definition, strategy, min_pt=min_pt, n_jets=n_jets)
    integers = ("jet_count", "constituent_count", "constituent_index")
    answer = run(particles, request, (*MOMENTUM, *integers))
    jet_count, constituent_count, index = (
        answer[name].astype(np.int64) for name in integers
    )
    fields = {name: answer[name] for name in MOMENTUM}
    fields["constituent_index"] = ak.unflatten(index, constituent_count)
    return ak.unflatten(ak.zip(fields, depth_limit=1), jet_count)


def history(
    particles: ak.Array, definition: Mapping[str, object], *, strategy: str = "Best"
) -> ak.Array:
    """Return each event's history: its N inputs, then its N steps.

    The fields are ``parent1, parent2, child, distance, px, py, pz, E``, with
    FastJet's markers: an input has parents -2, and a beam step has ``parent2`` -1,
    ``child`` -3 and a zero momentum.
    """
    links, values = ("parent1", "parent2", "child"), ("distance", *MOMENTUM)
    request = _request("history", definition, strategy)
    answer = run(particles, request, ("entry_count", *links, *values))
    fields = {
        **{name: answer[name].astype(np.int64) for name in links},
        **{name: answer[name] for name in values},
    }
    return ak.unflatten(ak.zip(fields), answer["entry_count"].astype(np.int64))


def _request(
    query: str, definition: Mapping[str, object], strategy: str, **selection: object
) -> dict[str, object]:
    defaults = {"query": query, "strategy": strategy, "recombination": "E"}
    return {**defaults, **definition, **selection}
