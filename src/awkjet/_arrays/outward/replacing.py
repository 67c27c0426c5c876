"""Giving records new momenta, in their own coordinates and with their other fields."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from awkward.contents import (
    Content,
    IndexedArray,
    IndexedOptionArray,
    NumpyArray,
    UnionArray,
)
from awkward.index import Index, Index64

from awkjet._arrays.coordinates import coordinate
from awkjet._arrays.fields import coordinates_of
from awkjet._arrays.layouts import index_follower, records_of
from awkjet._arrays.outward.columns import Buffer, Column, Nested
from awkjet._arrays.outward.picking import with_vector_methods
from awkjet._kernels.compiler import Floats, Ints


def with_momenta(
    objects: Content,
    positions: Ints,
    momenta: Mapping[str, Floats],
    *,
    drop_option: bool,
) -> Column:
    """The user's records at some positions, with the given px, py, pz and E.

    ``momenta`` may hold other coordinates too, where they are known more exactly. With
    ``drop_option``, none of those records may be missing.
    """

    def build(places: Ints, *values: Floats) -> Content:
        given = dict(zip(momenta, values, strict=True))
        return _replaced(objects, places, given, drop_option)

    return Nested(tuple(map(Buffer, (positions, *momenta.values()))), build)


def with_fields_at(
    records: Content, positions: Ints, new: Mapping[str, Content]
) -> Content:
    """Some records with new values in some fields. The others are indexed, not read."""
    fields = {
        name: new[name]
        if name in new
        else IndexedArray.simplified(Index64(positions), records.content(name))
        for name in records.fields
    }
    return records_of(fields, like=records)


def _replaced(
    layout: Content, positions: Ints, momenta: Mapping[str, Floats], drop_option: bool
) -> Content:
    def of_rows(content: Content, inner: Ints, rows: Ints) -> Content:
        own = {name: column[rows] for name, column in momenta.items()}
        return _replaced(content, inner[rows].astype(np.int64), own, drop_option)

    if layout.is_unknown:
        return layout
    if layout.is_union:
        tags = np.asarray(layout.tags.data)[positions]
        inner = np.asarray(layout.index.data)[positions]
        index, contents = np.empty(len(tags), np.int64), []
        for tag, content in enumerate(layout.contents):
            rows = np.flatnonzero(tags == tag)
            index[rows] = np.arange(len(rows))
            contents.append(of_rows(content, inner, rows))
        return UnionArray(Index(tags), Index64(index), contents)
    if layout.is_record:
        new = {
            name: NumpyArray(coordinate(kind, momenta))
            for name, kind in coordinates_of(layout).items()
        }
        return with_vector_methods(with_fields_at(layout, positions, new))
    where, present = index_follower(layout)(positions)
    rows = np.arange(len(positions)) if present is None else np.flatnonzero(present)
    records = of_rows(layout.content, np.asarray(where), rows)
    if drop_option or not layout.is_option:
        return records
    index = np.full(len(positions), -1)
    index[rows] = np.arange(len(rows))
    return IndexedOptionArray.simplified(Index64(index), records)
