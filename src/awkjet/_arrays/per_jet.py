"""Giving back one result for each jet."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from awkward.contents import Content, IndexedOptionArray, NumpyArray, RecordArray
from awkward.index import Index64

from awkjet._arrays.jets import jet_records, unless
from awkjet._kernels.compiler import Floats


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
