"""The fields that areas and ghosts add to jets, and records of plain numbers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import awkward as ak
import numpy.typing as npt
from awkward.contents import Content, NumpyArray, RecordArray

from awkjet._arrays.behavior import Momentum4DArray
from awkjet._arrays.jets import lists_of, take_lazily
from awkjet._arrays.marks import AREA_FIELDS, AREA_VECTOR_FIELDS
from awkjet._kernels.compiler import Indices, Ints
from awkjet._kernels.kinematics import Momentum

Fields: TypeAlias = dict[str, Content]


def is_taken(name: str) -> bool:
    """Whether jets use a name, so that a field of that name would hide or be hidden."""
    ours = (*AREA_FIELDS, "constituents", "constituent_index")
    return name in ours or hasattr(Momentum4DArray, name)


def area_vectors(jets: ak.Array) -> ak.Array:
    """The jets' four-vector areas, as if they were particles."""
    columns = zip(Momentum._fields, AREA_VECTOR_FIELDS, strict=True)
    return ak.zip({name: jets[field] for name, field in columns})


def flat_fields(
    columns: Mapping[str, npt.NDArray[Any]], names: Iterable[str]
) -> Fields:
    return {name: NumpyArray(columns[name]) for name in names}


def flat_records(columns: Mapping[str, npt.NDArray[Any]]) -> Content:
    return RecordArray(list(flat_fields(columns, columns).values()), list(columns))


def selected_lists(offsets: Ints, objects: Content, positions: Ints) -> Content:
    """Lists that point at some of the objects, without reading them."""
    return lists_of(offsets, take_lazily(objects, positions))


def index_lists(offsets: Ints, index: Indices) -> Content:
    return lists_of(offsets, NumpyArray(index))


def with_fields(records: Content, fields: Fields) -> Content:
    """Add fields to records, or replace those that they have."""
    if not fields:
        return records
    merged = {**dict(zip(records.fields, records.contents, strict=True)), **fields}
    return RecordArray(
        list(merged.values()),
        list(merged),
        records.length,
        parameters=records.parameters,
    )
