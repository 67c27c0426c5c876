"""Momenta with real fields for pt, η, φ and the mass."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content, NumpyArray, RecordArray

from awkjet._arrays.coordinates import coordinate
from awkjet._arrays.fields import coordinates_of, reading_of
from awkjet._arrays.inward.momenta import to_cartesian
from awkjet._arrays.inward.normalise import as_one_entry, as_records
from awkjet._arrays.inward.readers import field_reader
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.picking import with_vector_methods
from awkjet._arrays.outward.wrapping import inheriting

_POLAR = ("pt", "eta", "phi", "mass")


@lazy
def as_polar(jets: Any) -> Any:
    """Give jets, or any momenta, the fields ``pt, eta, phi, mass`` in place of their own.

    These can be assigned, as corrections do, and are shared with a file's jets and muons in
    ``ak.concatenate``. All other fields and methods are kept, and no constituent is read.

    Examples
    --------
    >>> jets = as_polar(ak.Array([[{"px": 4, "py": 0, "pz": 0, "E": 5, "area": 0.5}]]))
    >>> jets["pt"] = 2 * jets.pt
    >>> jets.tolist()
    [[{'pt': 8.0, 'eta': 0.0, 'phi': 0.0, 'mass': 3.0, 'area': 0.5}]]
    """
    if isinstance(jets, ak.Record):
        return as_polar(as_one_entry(jets))[0]
    array = as_records(jets)
    return inheriting(_in_polar(array.layout), array)


def _in_polar(layout: Content) -> Content:
    if layout.is_unknown:
        return layout
    if layout.is_union:
        return layout.simplified(
            layout.tags, layout.index, [_in_polar(part) for part in layout.contents]
        )
    if not layout.is_record:
        return layout.copy(content=_in_polar(layout.content))
    reading, replaced = reading_of(layout), coordinates_of(layout)
    fields = {
        kind: layout.content(name)
        for kind, name in reading.by_coordinate().items()
        if kind in _POLAR
    }
    if len(fields) < len(_POLAR):
        fields = _computed(layout) | fields
    fields = {name: fields[name] for name in _POLAR}
    fields |= {x: layout.content(x) for x in layout.fields if x not in replaced}
    return with_vector_methods(
        RecordArray(list(fields.values()), list(fields), parameters=layout.parameters)
    )


def _computed(records: Content) -> dict[str, Content]:
    """A momentum that lacks a component has none of the new ones."""
    reading, where = reading_of(records), slice(0, records.length)
    read = [field_reader(records, name)(where) for name in reading.columns]
    momenta = to_cartesian(
        reading.coordinates, [values for values, _ in read]
    ).columns()
    found = {name: coordinate(name, momenta) for name in _POLAR}
    is_invalid = np.isnan(sum(momenta.values()))
    for _, present in read:
        is_invalid |= False if present is None else ~present
    for values in found.values():
        values[is_invalid] = np.nan
    if any(records.content(name).is_option for name in reading.columns):
        return {name: columns.whole(columns.optional(x)) for name, x in found.items()}
    return {name: NumpyArray(values) for name, values in found.items()}
