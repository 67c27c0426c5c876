"""Keeping jets true when vector scales, rotates or boosts them.

Vector copies every other field as it is, so constituents and areas would describe the jet
as it was. It also drops the parameter that tells jets from particles.
"""

from __future__ import annotations

import functools
import inspect
import numbers
from collections.abc import Callable
from operator import methodcaller
from typing import Any

import awkward as ak
import numpy as np
import vector

from awkjet._arrays.inward.normalise import as_one_entry
from awkjet._arrays.layouts import records_in
from awkjet._arrays.lazy import lazy
from awkjet._arrays.marks import AREA_VECTOR_FIELDS, JET, are_jets, marked
from awkjet._arrays.outward.scaling import scale_momenta

_SCALING = ("scale", "scale4D")
_MOVING = ("scale", "rotate", "boost", "transform", "unit")
_KEEPING = ("to_", "add", "subtract")


class MovesAsAJet:
    """Goes before vector's class among the bases. Its methods are added below."""


def _wrapped(name: str) -> Callable[..., Any]:
    @functools.wraps(getattr(vector.MomentumObject4D, name))
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        result = getattr(super(MovesAsAJet, self), name)(*args, **kwargs)
        before = records_in(self.layout)[0]
        were_jets = are_jets(before) or before.has_field("constituent_index")
        if not (were_jets and isinstance(result, vector.Vector4D)):
            return result
        is_one = isinstance(result, ak.Record)
        jets: Any = as_one_entry(result) if is_one else result
        if name.startswith(_MOVING):
            factors = [*args, *kwargs.values()] if name in _SCALING else []
            jets = without_the_stale(jets, *factors)
        if are_jets(before):
            jets = marked(jets, JET, before.parameter("__record__"))
        return jets[0] if is_one else jets

    return method


def without_the_stale(jets: ak.Array, factor: Any = -1.0) -> ak.Array:
    """A larger or smaller jet has the same area, and constituents in proportion."""
    if isinstance(factor, numbers.Real) and float(factor) < 0:
        stale = ("constituents", *AREA_VECTOR_FIELDS)
        return functools.reduce(ak.without_field, {*stale} & {*jets.fields}, jets)
    if "constituents" not in jets.fields:
        return jets
    return ak.with_field(jets, _scaled(jets["constituents"], factor), "constituents")


@lazy
def _scaled(constituents: ak.Array, factor: Any) -> ak.Array:
    factors = ak.Array(
        factor if np.iterable(factor) else np.full(len(constituents), factor)
    )
    if ak.any(factors < 0):
        msg = "jets with constituents cannot be scaled by negative factors"
        raise ValueError(msg)
    return ak.Array(scale_momenta(constituents, factors))


for _name, _ in inspect.getmembers(vector.MomentumObject4D, inspect.isfunction):
    if _name.startswith(_MOVING + _KEEPING):
        setattr(MovesAsAJet, _name, _wrapped(_name))
for _name in ("2D", "3D", "4D"):  # vector's own would go around the methods
    setattr(MovesAsAJet, f"neg{_name}", property(methodcaller(f"scale{_name}", -1)))
