"""Turning each accepted kind of input into nested lists of records."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content

from awkjet._arrays.fields import find_momentum_fields
from awkjet._kernels.kinematics import Momentum


def as_particles(given: Any) -> ak.Array:
    """An array whose innermost items are records with one momentum each."""
    if isinstance(given, dict):
        given = ak.Array({name: _in_a_list(value) for name, value in given.items()})[0]
    if isinstance(given, ak.Record):
        zipped = as_particles(_like(given.layout.array[given.layout.at :][:1], given))
        if zipped.ndim == 1:
            msg = "expected a list of particles, not a single one"
            raise TypeError(msg)
        return zipped[0]
    if (
        isinstance(given, np.ndarray)
        and given.shape[1:][-1:] == (4,)
        and not given.dtype.names
    ):
        native = given.astype(given.dtype.newbyteorder("="), copy=False)
        columns = zip(Momentum._fields, np.moveaxis(native, -1, 0), strict=True)
        return ak.zip({name: ak.from_numpy(column) for name, column in columns})
    if not isinstance(given, ak.Array | np.ndarray | list | tuple | Content):
        msg = f"particles must be an Awkward or NumPy array, not {type(given).__name__}"
        raise TypeError(msg)
    array = given if isinstance(given, ak.Array) else ak.Array(given)
    if _holds_particles(array.layout):
        return array
    return _like(
        ak.transform(_to_records, array, numpy_to_regular=True, highlevel=False), array
    )


def _in_a_list(value: Any) -> Any:
    if not isinstance(value, ak.Array):
        return [value]
    lists = ak.contents.RegularArray(value.layout, len(value), 1)
    return lists.to_ListOffsetArray64(start_at_zero=True)


def _like(layout: Content, original: ak.Array | ak.Record) -> ak.Array:
    return ak.Array(layout, behavior=original.behavior, attrs=original.attrs)


def _holds_particles(layout: Content) -> bool:
    if layout.is_union:
        return all(map(_holds_particles, layout.contents))
    if layout.is_record:
        fields = find_momentum_fields(layout.fields)
        return all(layout.form.content(name).purelist_depth == 1 for name in fields)
    if layout.is_numpy or layout.is_unknown:
        return bool(layout.is_unknown)
    return _holds_particles(layout.content)


def _to_records(layout: Content, **_: Any) -> Content | None:
    if layout.is_record:
        return layout if _holds_particles(layout) else _zip_lists(ak.Array(layout))
    if (
        layout.is_regular
        and layout.size == len(Momentum._fields)
        and layout.content.is_numpy
        and layout.purelist_depth == 2
    ):
        columns = [layout[:, k] for k in range(layout.size)]
        return ak.contents.RecordArray(columns, list(Momentum._fields))
    if layout.is_numpy:
        msg = (
            "particles must be records with fields such as px, py, pz, E, or a NumPy array "
            "whose last axis holds those four"
        )
        raise TypeError(msg)
    return None


def _zip_lists(record: ak.Array) -> Content:
    """Lists of records from a record of lists, with the fields that are one per particle."""
    fields = find_momentum_fields(record.fields)
    deepest = max((record[name] for name in fields), key=lambda column: column.ndim)

    def is_per_particle(name: str) -> bool:
        column = record[name]
        # Where the momenta are missing, any length will do.
        return column.ndim >= deepest.ndim and all(
            ak.all(
                ak.fill_none(ak.num(column, axis), -1) == ak.num(deepest, axis),
                axis=None,
            )
            for axis in range(1, deepest.ndim)
        )

    names = [name for name in record.fields if name in fields or is_per_particle(name)]
    try:
        return ak.zip(
            {name: record[name] for name in names}, depth_limit=deepest.ndim
        ).layout
    except ValueError:
        msg = f"the lists in the fields {', '.join(fields)} have different lengths"
        raise ValueError(msg) from None
