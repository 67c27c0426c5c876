"""Jets that mix with coffea's objects. This is imported only once coffea input is seen."""

from __future__ import annotations

import itertools
from typing import Any

import awkward as ak
import numpy as np
import vector
from coffea.nanoevents.methods import vector as coffea_vector

from awkjet._arrays.outward.behavior import COFFEA_NAME, Explained
from awkjet._arrays.outward.moving import MovesAsAJet

_BEHAVIOR: dict[Any, Any] = {}


# The decorator adds ClusteredJetArray and ClusteredJetRecord to this module.
@ak.mixin_class(_BEHAVIOR, COFFEA_NAME)
class ClusteredJet(Explained, MovesAsAJet, coffea_vector.LorentzVector):  # type: ignore[misc]
    """A four-momentum with coffea's ``delta_r``, ``nearest`` and ``metric_table``."""


# Vector looks in these attributes for the classes of its results.
for _ours, _theirs in (
    (_BEHAVIOR[COFFEA_NAME], coffea_vector.LorentzVectorRecord),
    (_BEHAVIOR["*", COFFEA_NAME], coffea_vector.LorentzVectorArray),
):
    for _name in ("MomentumClass", *(f"ProjectionClass{n}D" for n in (2, 3, 4))):
        setattr(_ours, _name, getattr(_theirs, _name))


def add_jets_to(behavior: dict[Any, Any]) -> None:
    """Add the jets' class, and their sums and differences with every kind of four-vector."""
    behavior.update(_BEHAVIOR)
    names = [
        name
        for name, cls in behavior.items()
        if isinstance(name, str)
        and isinstance(cls, type)
        and issubclass(cls, vector.Vector4D)
    ]
    # Sums of jets, and scaled jets, are LorentzVectors, which coffea adds to few objects.
    for ours, name in itertools.product((COFFEA_NAME, "LorentzVector"), names):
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
