"""Jets that mix with coffea's objects. This is imported only once coffea input is seen."""

from __future__ import annotations

import itertools
from typing import Any

import awkward as ak
import numpy as np
import vector
from coffea.nanoevents.methods import candidate
from coffea.nanoevents.methods import vector as coffea_vector

from awkjet._arrays.marks import RECORD_NAME
from awkjet._arrays.outward.behavior import Explained
from awkjet._arrays.outward.moving import MovesAsAJet


class VectorArray(Explained, MovesAsAJet, coffea_vector.LorentzVectorArray):  # type: ignore[misc]
    pass


class VectorRecord(Explained, MovesAsAJet, coffea_vector.LorentzVectorRecord):  # type: ignore[misc]
    pass


class CandidateArray(Explained, MovesAsAJet, candidate.CandidateArray):  # type: ignore[misc]
    pass


class CandidateRecord(Explained, MovesAsAJet, candidate.CandidateRecord):  # type: ignore[misc]
    pass


_CLASSES = {
    RECORD_NAME: (VectorRecord, VectorArray),
    "LorentzVector": (VectorRecord, VectorArray),
    "Candidate": (CandidateRecord, CandidateArray),
}


def add_jets_to(behavior: dict[Any, Any]) -> None:
    """Refine the classes of our momenta, and let them add to every kind of four-vector."""
    for name, (record, array) in _CLASSES.items():
        # A user's own class stays.
        module = getattr(behavior.get(name), "__module__", "")
        if module.startswith(("coffea.", "awkjet.")):
            behavior[name], behavior["*", name] = record, array
    names = [
        name
        for name, cls in behavior.items()
        if isinstance(name, str)
        and isinstance(cls, type)
        and issubclass(cls, vector.Vector4D)
    ]
    for ours, name in itertools.product(_CLASSES, names):
        for pair in ((ours, name), (name, ours)):
            behavior.setdefault((np.add, *pair), _add)
            behavior.setdefault((np.subtract, *pair), _subtract)


def _add(first: Any, second: Any) -> Any:
    return _as_vector(first).add(_as_vector(second))


def _subtract(first: Any, second: Any) -> Any:
    return _as_vector(first).subtract(_as_vector(second))


def _as_vector(momenta: Any) -> Any:
    """Without the methods of a candidate, which would ask the jets for a charge."""
    return ak.zip(
        {name: getattr(momenta, name) for name in "xyzt"},
        with_name="LorentzVector",
        behavior=momenta.behavior,
    )
