"""The history of one list of particles, as NumPy columns."""

from __future__ import annotations

from typing import Any, NamedTuple

import awkward as ak
import numpy as np
from numpy.typing import NDArray

from awkjet.clustering import ClusterSequence

NO_NODE = -1
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class EventNodes(NamedTuple):
    """The fields of `ClusterSequence.history`, with ``NO_NODE`` and NaN for ``None``."""

    momenta: ak.Array
    parent1: Ints
    parent2: Ints
    child: Ints
    distance: Floats


def nodes_of(sequence: ClusterSequence) -> EventNodes:
    history = sequence.history
    if history.ndim != 1:
        msg = (
            "this picture shows one list of particles, but was given many: choose one, "
            "as in particles[0] or jets.constituents[0, 0]"
        )
        raise ValueError(msg)

    def column(name: str, missing: float) -> Any:
        return ak.to_numpy(ak.fill_none(history[name], missing))

    links = {name: column(name, NO_NODE) for name in ("parent1", "parent2", "child")}
    return EventNodes(momenta=history, distance=column("distance", np.nan), **links)
