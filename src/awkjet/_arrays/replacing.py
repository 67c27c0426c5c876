"""Giving records new momenta, in their own coordinates and with their other fields."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from awkward.contents import (
    Content,
    IndexedArray,
    IndexedOptionArray,
    RecordArray,
    UnionArray,
)
from awkward.index import Index, Index64

from awkjet._arrays.columns import index_follower
from awkjet._arrays.extra_fields import flat_fields, with_fields
from awkjet._arrays.fields import coordinates_of
from awkjet._arrays.jets import with_vector_methods
from awkjet._kernels.compiler import Floats, Ints

_FASTEST = 1 - 2.0**-53


def with_momenta(
    layout: Content,
    positions: Ints,
    momenta: Mapping[str, Floats],
    *,
    drop_option: bool,
) -> Content:
    """The records at some positions, with the given px, py, pz and E.

    ``momenta`` may hold other coordinates too, where they are known more exactly. With
    ``drop_option``, none of those records may be missing.
    """
    if layout.is_unknown:
        return layout
    if layout.is_union:
        tags = np.asarray(layout.tags.data)[positions]
        inner = np.asarray(layout.index.data)[positions].astype(np.int64)
        index, contents = np.empty(len(tags), np.int64), []
        for tag, content in enumerate(layout.contents):
            rows = np.flatnonzero(tags == tag)
            index[rows], own = np.arange(len(rows)), _rows(momenta, rows)
            contents.append(
                with_momenta(content, inner[rows], own, drop_option=drop_option)
            )
        return UnionArray(Index(tags), Index64(index), contents)
    if layout.is_record:
        names = coordinates_of(layout)
        columns = {name: _coordinate(kind, momenta) for name, kind in names.items()}
        return with_vector_methods(
            with_fields(_pointing_at(layout, positions), flat_fields(columns, names))
        )
    where, present = index_follower(layout)(positions)
    rows = np.arange(len(positions)) if present is None else np.flatnonzero(present)
    inner = np.asarray(where)[rows].astype(np.int64)
    records = with_momenta(
        layout.content, inner, _rows(momenta, rows), drop_option=drop_option
    )
    if drop_option or not layout.is_option:
        return records
    index = np.full(len(positions), -1)
    index[rows] = np.arange(len(rows))
    return IndexedOptionArray.simplified(Index64(index), records)


def _pointing_at(records: Content, positions: Ints) -> Content:
    """An index on each field, so that lazy columns stay unread."""
    contents = [
        IndexedArray.simplified(Index64(positions), content)
        for content in records.contents
    ]
    return RecordArray(
        contents, records.fields, len(positions), parameters=records.parameters
    )


def _rows(momenta: Mapping[str, Floats], rows: Ints) -> dict[str, Floats]:
    return {name: column[rows] for name, column in momenta.items()}


def _coordinate(name: str, momenta: Mapping[str, Floats]) -> Floats:
    if name in momenta:
        return momenta[name]
    px, py, pz, energy = (momenta[key] for key in ("px", "py", "pz", "E"))
    pt = np.hypot(px, py)
    match name:
        case "pt":
            return pt
        case "phi":
            return np.arctan2(py, px)
        case "theta":
            return np.arctan2(pt, pz)
        case "eta":
            return np.arcsinh(np.divide(pz, pt, out=np.zeros_like(pt), where=pt > 0))
        case "rapidity":
            speed = np.divide(pz, energy, out=np.zeros_like(pt), where=energy != 0)
            return np.asarray(np.arctanh(np.clip(speed, -_FASTEST, _FASTEST)))
    if "mass" in momenta:
        return momenta["mass"]
    m2 = (energy + pz) * (energy - pz) - pt * pt
    mass: Floats = np.copysign(np.sqrt(np.abs(m2)), m2)
    return mass
