"""Multiplying momenta by weights, in whatever coordinates they are."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content, IndexedArray, NumpyArray, RecordArray
from awkward.index import Index64

from awkjet._arrays.behavior import jet_behavior
from awkjet._arrays.fields import scaling_fields
from awkjet._arrays.structure import Structure
from awkjet._checks import check_number
from awkjet._kernels.compiler import Floats
from awkjet.errors import describe_location


def scale_momenta(particles: ak.Array, weights: Any) -> ak.Array:
    if isinstance(weights, str) or not np.iterable(weights):
        weights = np.full(len(particles), check_number("weights", weights, least=0))
    weights = ak.Array(weights)
    _check(weights)
    if weights.ndim > particles.ndim:
        msg = "there must be at most one weight for each particle"
        raise ValueError(msg)
    # Broadcasting would load and copy every column, so it sees only the records' positions.
    records: dict[str, Content] = {}

    def set_aside(layout: Content, **_: Any) -> Content | None:
        if not layout.is_record:
            return None
        key = str(len(records))
        records[key] = layout
        return RecordArray([NumpyArray(np.arange(layout.length))], [key])

    def scale(layouts: list[Content], **_: Any) -> Content | None:
        places, factors = layouts
        if places.is_unknown:
            return places
        if not (places.is_record and (factors.is_numpy or factors.is_unknown)):
            return None
        (key,) = places.fields
        index = Index64(ak.to_numpy(places.content(key)))
        return _scaled(records[key], index, ak.to_numpy(factors).astype(np.float64))

    places = ak.transform(set_aside, particles, highlevel=False)
    try:
        scaled = ak.transform(
            scale,
            places,
            weights.layout,
            left_broadcast=True,
            right_broadcast=False,
            highlevel=False,
        )
    except ValueError as error:
        msg = "the weights and the particles are in lists of different lengths"
        raise ValueError(msg) from error
    return ak.Array(
        scaled,
        behavior=particles.behavior and jet_behavior(particles.behavior),
        attrs=particles.attrs,
    )


def _scaled(record: Content, index: Index64, factors: Floats) -> Content:
    scaling = scaling_fields(record.fields)
    columns = {name: record.content(name) for name in record.fields}
    contents = [
        (ak.Array(column[index.data]) * factors).layout
        if name in scaling
        else IndexedArray.simplified(index, column)
        for name, column in columns.items()
    ]
    return RecordArray(
        contents, record.fields, index.length, parameters=record.parameters
    )


def _check(weights: ak.Array) -> None:
    if weights.fields:
        msg = "weights must be numbers, not records"
        raise TypeError(msg)
    structure = Structure(
        weights.layout,
        lambda layout: (
            layout.is_unknown or (layout.is_numpy and layout.purelist_depth == 1)
        ),
    )
    values = ak.to_numpy(structure.items)
    if values.dtype.kind not in "biuf":
        msg = f"weights must be real numbers, not {values.dtype}"
        raise TypeError(msg)
    bad = ~(values >= 0) | np.isinf(values)
    if bad.any():
        first = int(np.argmax(bad))
        *outer, position = structure.locate(first)
        where = (
            f"{describe_location(tuple(outer))}, " * bool(outer) + f"weight {position}"
        )
        msg = (
            f"weights must be finite and not negative, but {where} is {values[first]:g}"
        )
        raise ValueError(msg)
