"""Awkward records from blocks of numbers, lists of those, structured arrays and data frames."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content

from awkjet._arrays.inward.normalise import is_block, zip_block
from awkjet._arrays.layouts import (
    are_rows,
    columns_of,
    enclosed,
    like,
    records_in,
    records_of,
)
from awkjet._recognition.generators import find_labels
from awkjet._recognition.stated import Meanings

_EVENT_NUMBER = re.compile(
    r"(?i)i?_?(event|evt|entry|jet)_?(id|idx|index|no|nr|num|number)?"
)


def as_named_array(data: Any, columns: Meanings | None) -> ak.Array:
    """Columns without names are named by ``columns``, if that is given."""
    if _is_frame(data):
        return _from_frame(data)
    if not isinstance(data, ak.Array | np.ndarray | list | tuple):
        msg = (
            f"data must be an array, a list or a data frame, not {type(data).__name__}"
        )
        raise TypeError(msg)
    if isinstance(data, list | tuple) and data and all(map(_is_frame, data)):
        return ak.concatenate([enclosed(_from_frame(frame).layout) for frame in data])
    if _is_list_of_events(data):
        return _from_events(data, columns)
    if is_block(data) and columns is not None:
        return _from_block(data, columns)
    if isinstance(data, np.ndarray):
        data = data.astype(data.dtype.newbyteorder("="), copy=False)
    array = data if isinstance(data, ak.Array) else ak.Array(data)
    if columns is None or records_in(array.layout) or array.ndim == 1:
        return array
    return _from_lists(array, columns)


def _is_frame(data: Any) -> bool:
    return not isinstance(data, ak.Array) and hasattr(data, "columns")


def _is_list_of_events(data: Any) -> bool:
    """Whether it is a sequence of NumPy arrays, each with a row for each particle."""
    is_sequence = isinstance(data, list | tuple) or (
        isinstance(data, np.ndarray) and data.dtype == object
    )
    first = data[0] if is_sequence and len(data) else None
    return isinstance(first, np.ndarray) and (
        first.ndim == 2 or not first.size or first.dtype.names is not None
    )


def _names(columns: Meanings, width: int) -> Sequence[str]:
    if isinstance(columns, Mapping):
        msg = "the columns have no names, so give their meanings as a list, in order"
        raise TypeError(msg)
    if width != len(columns):
        msg = (
            f"each particle has {width} numbers, but there are {len(columns)} columns: "
            "name every one, and give a mass that is not among them as mass="
        )
        raise ValueError(msg)
    return columns


def _from_block(block: Any, columns: Meanings) -> ak.Array:
    records = zip_block(block, _names(columns, block.shape[-1]))
    # A block has one type for all columns, but codes are whole numbers.
    for name in filter(None, find_labels(tuple(columns))):
        values = block[..., list(columns).index(name)]
        if (np.abs(values) < 2**53).all() and (values == np.rint(values)).all():
            records[name] = ak.values_astype(records[name], np.int64)
    return records


def _from_events(events: Any, columns: Meanings | None) -> ak.Array:
    filled = [event for event in map(np.asanyarray, events) if event.size]
    if len({event.shape[1:] for event in filled}) > 1:
        msg = "each event must have a row for each particle, and the same columns"
        raise ValueError(msg)
    width = 4 if columns is None else len(columns)
    join = np.ma.concatenate if any(map(np.ma.isMA, filled)) else np.concatenate
    rows = join(filled) if filled else np.empty((0, width))
    return ak.unflatten(as_named_array(rows, columns), [len(event) for event in events])


def _from_lists(array: ak.Array, columns: Meanings) -> ak.Array:
    def zipped(layout: Content, **_: Any) -> Content | None:
        if not are_rows(layout):
            return None
        names = _names(columns, layout.size)
        return records_of(dict(zip(names, columns_of(layout), strict=True)))

    if (block := ak.transform(zipped, array)).fields:  # which copies nothing
        return block
    widths = np.unique(ak.to_numpy(ak.flatten(ak.num(array, axis=-1), axis=None)))
    for width in widths:
        _names(columns, int(width))
    fields = {
        name: array[..., k] for k, name in enumerate(_names(columns, len(columns)))
    }
    return like(ak.zip(fields, optiontype_outside_record=True).layout, array)


def _from_frame(frame: Any) -> ak.Array:
    """Of pandas, polars or the like. A row is a particle, or an event if it holds lists."""
    values = {str(name): np.asarray(frame[name]) for name in frame.columns}
    numbers = {name: x for name, x in values.items() if _EVENT_NUMBER.fullmatch(name)}
    levels = getattr(getattr(frame, "index", None), "names", [None])
    if len(levels) > 1 or _EVENT_NUMBER.fullmatch(str(levels[0])):
        numbers["the index"] = np.asarray(frame.index.get_level_values(0))
    holds_lists = any(np.ndim(column[0]) for column in values.values() if len(column))
    for name, column in {} if holds_lists else numbers.items():
        if len(np.unique(column)) > 1:
            msg = (
                f"by {name}, this data frame has particles of several events: give one "
                "event, or group the rows with ak.unflatten(ak.Array(dict(frame)), counts)"
            )
            raise ValueError(msg)
    return ak.Array(
        {
            name: ak.from_iter(column) if column.dtype == object else column
            for name, column in values.items()
        }
    )
