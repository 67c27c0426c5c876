"""Multiplying momenta by weights, in whatever coordinates they are."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content, IndexedArray, NumpyArray, RecordArray
from awkward.index import Index64

from awkjet._arrays.fields import reading_of, scaling_fields
from awkjet._arrays.structure import Structure
from awkjet._kernels.compiler import Floats
from awkjet._kernels.conversion import ROOT_BEAM_ETA
from awkjet._kernels.kinematics import BEAM_RAPIDITY
from awkjet.errors import InputError, Place

_BEAM_OFFSETS = {"eta": ROOT_BEAM_ETA, "rapidity": BEAM_RAPIDITY}


def scale_momenta(particles: ak.Array, weights: ak.Array) -> Content:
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
    return scaled


def _scaled(record: Content, index: Index64, factors: Floats) -> Content:
    scaling = scaling_fields(record)
    columns = {name: record.content(name) for name in record.fields}
    scaled = {
        name: (ak.Array(column[index.data]) * factors).layout
        if name in scaling
        else IndexedArray.simplified(index, column)
        for name, column in columns.items()
    }
    if {"constituents", "constituent_index"} <= scaled.keys():  # of our own jets
        members = ak.Array(scaled["constituents"])
        scaled["constituents"] = scale_momenta(members, ak.Array(factors))
    names = reading_of(record).by_coordinate()
    for angle in _BEAM_OFFSETS.keys() & names.keys() if "pt" in names else ():
        pt, given = (ak.Array(columns[names[n]][index.data]) for n in ("pt", angle))
        scaled[names[angle]] = _scaled_along_beam(pt, given, angle, factors).layout
    contents = list(scaled.values())
    return RecordArray(
        contents, record.fields, index.length, parameters=record.parameters
    )


def _scaled_along_beam(
    pt: ak.Array, given: ak.Array, angle: str, factors: Floats
) -> ak.Array:
    """Where pt = 0, the angle holds pz, which has to be scaled with the rest."""
    values, offset = ak.to_numpy(ak.fill_none(given, 0)), _BEAM_OFFSETS[angle]
    holds_pz = (np.abs(values) > offset) & (ak.to_numpy(ak.fill_none(pt, 1)) == 0)
    if not holds_pz.any():
        return given
    scaled = np.copysign(offset + factors * (np.abs(values) - offset), values)
    return ak.where(holds_pz, scaled.astype(np.result_type(values, np.float32)), given)


def check_weights(weights: ak.Array) -> None:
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
        raise InputError(
            "weights must be finite and not negative, but ",
            *((Place(tuple(outer)), ", ") if outer else ()),
            f"weight {position} is {values[first]:g}",
        )
