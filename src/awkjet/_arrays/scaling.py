"""Multiplying momenta by weights, in whatever coordinates they are."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content, NumpyArray, RecordArray

from awkjet._arrays.fields import scaling_fields
from awkjet._arrays.structure import Structure
from awkjet.errors import describe_location


def scale_momenta(particles: ak.Array, weights: Any) -> ak.Array:
    weights = ak.Array(weights) if np.iterable(weights) else ak.Array([weights])
    _check(weights)
    if weights.ndim > particles.ndim:
        msg = "there must be at most one weight for each particle"
        raise ValueError(msg)
    try:
        scaled = ak.transform(
            _scale, particles, weights, left_broadcast=True, highlevel=False
        )
    except ValueError as error:
        msg = "the weights and the particles are in lists of different lengths"
        raise ValueError(msg) from error
    return ak.Array(scaled, behavior=particles.behavior, attrs=particles.attrs)


def _scale(layouts: list[Content], **_: Any) -> Content | None:
    record, weights = layouts
    if record.is_unknown or weights.is_unknown:
        return record
    if not (record.is_record and weights.is_numpy):
        return None
    factors, scaling = (
        ak.Array(NumpyArray(np.asarray(weights.data, np.float64))),
        scaling_fields(record.fields),
    )
    contents = [
        (ak.Array(record.content(name)) * factors).layout
        if name in scaling
        else record.content(name)
        for name in record.fields
    ]
    return RecordArray(
        contents, record.fields, record.length, parameters=record.parameters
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
    bad = ~(values >= 0) | np.isinf(values)
    if bad.any():
        first = int(np.argmax(bad))
        *outer, position = structure.locate(first)
        where = f"{describe_location(tuple(outer))}, weight {position}"
        msg = (
            f"weights must be finite and not negative, but {where} is {values[first]:g}"
        )
        raise ValueError(msg)
