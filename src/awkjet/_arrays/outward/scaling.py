"""Multiplying momenta by weights, in whatever coordinates they are."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content, NumpyArray

from awkjet._arrays.fields import reading_of, scaling_fields
from awkjet._arrays.layouts import broadcast, records_of
from awkjet._arrays.outward.replacing import with_fields_at
from awkjet._arrays.structure import Structure
from awkjet._kernels.compiler import Floats, Ints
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
        return records_of({key: NumpyArray(np.arange(layout.length))})

    def scale(places: Content, factors: Content) -> Content:
        if places.is_unknown:
            return places
        (key,) = places.fields
        index = ak.to_numpy(places.content(key))
        return _scaled(records[key], index, ak.to_numpy(factors).astype(np.float64))

    places = ak.transform(set_aside, particles, highlevel=False)
    try:
        return broadcast(places, weights.layout, scale)
    except ValueError as error:
        msg = "the weights and the particles are in lists of different lengths"
        raise ValueError(msg) from error


def _scaled(records: Content, index: Ints, factors: Floats) -> Content:
    def values(name: str) -> ak.Array:
        return ak.Array(records.content(name)[index])

    scaled = {name: (values(name) * factors).layout for name in scaling_fields(records)}
    if {"constituents", "constituent_index"} <= set(records.fields):  # of our own jets
        scaled["constituents"] = scale_momenta(
            values("constituents"), ak.Array(factors)
        )
    names = reading_of(records).by_coordinate()
    for angle in _BEAM_OFFSETS.keys() & names.keys() if "pt" in names else ():
        pt, given = values(names["pt"]), values(names[angle])
        scaled[names[angle]] = _scaled_along_beam(pt, given, angle, factors).layout
    return with_fields_at(records, index, scaled)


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
