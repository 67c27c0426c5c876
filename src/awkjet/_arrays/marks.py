"""The parameter and the fields that tell our jets, and their constituents, from particles."""

from __future__ import annotations

from typing import Any

import awkward as ak
from awkward.contents import Content

from awkjet._arrays.fields import names_of
from awkjet._kernels.kinematics import Momentum
from awkjet._recognition.kinds import names_jets

RECORD_NAME = "Momentum4D"

# Awkward ignores this parameter of records when it merges or compares types.
ROLE = "awkjet"
JET = "jet"
CONSTITUENT = "constituent"

AREA_VECTOR_FIELDS = tuple(f"area_{name}" for name in Momentum._fields)
AREA_FIELDS = ("area", *AREA_VECTOR_FIELDS)


def are_jets(records: Content) -> bool:
    """Whether they are ours, or a file's by their name or their fields."""
    if role := records.parameter(ROLE):
        return bool(role == JET)
    record_name, collection = names_of(records)
    return names_jets(record_name, collection, fields=records.fields)


def marked(array: ak.Array, role: str, record_name: str | None = None) -> ak.Array:
    def mark(layout: Content, **_: Any) -> Content | None:
        if not layout.is_record:
            return None
        named = {"__record__": record_name} if record_name else {}
        return layout.copy(parameters={**layout.parameters, **named, ROLE: role})

    return ak.transform(mark, array)
