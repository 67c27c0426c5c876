"""Taking in the constituents of jets, and giving back one result for each jet."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content, IndexedOptionArray, NumpyArray, RecordArray
from awkward.index import Index64

from awkjet._arrays.jets import are_jets, jet_records, unless
from awkjet._arrays.particle_lists import ParticleLists
from awkjet._kernels.compiler import Floats


def constituent_lists(given: Any) -> ParticleLists:
    """The lists of particles. A list of our jets would pass for one, so it is refused."""
    if isinstance(given, ak.Array | ak.Record) and _holds_jets(given.layout):
        msg = (
            "these are jets, but substructure needs the particles of each: pass "
            "jets.constituents, which jets have when they are made with constituents=True"
        )
        raise TypeError(msg)
    return ParticleLists(given)


def _holds_jets(layout: Content | ak.record.Record) -> bool:
    if isinstance(layout, ak.record.Record):
        return _holds_jets(layout.array)
    if layout.is_record:
        return are_jets(layout)
    if layout.is_union:
        return all(map(_holds_jets, layout.contents))
    return not layout.is_leaf and _holds_jets(layout.content)


def numbers(values: Floats) -> Content:
    """None in place of NaN."""
    return unless(np.isnan(values), values)


def records(fields: Mapping[str, Content | Floats]) -> Content:
    contents = [
        NumpyArray(field) if isinstance(field, np.ndarray) else field
        for field in fields.values()
    ]
    return RecordArray(contents, list(fields))


def optional_jets(
    columns: Mapping[str, Any], particles: Content, extras: Mapping[str, Content]
) -> Content:
    """From lists of at most one jet, the jet with some more fields, or None."""
    jets, offsets = jet_records(columns, particles), columns["offsets"]
    jets = jets.copy(
        contents=[*jets.contents, *extras.values()], fields=[*jets.fields, *extras]
    )
    return IndexedOptionArray(
        Index64(np.where(np.diff(offsets), offsets[:-1], -1)), jets
    )
