"""Turning each accepted kind of input into nested lists of records."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content

from awkjet._arrays.fields import reading_of
from awkjet._arrays.inward.momenta import to_cartesian
from awkjet._arrays.inward.readers import field_reader
from awkjet._arrays.layouts import (
    are_rows,
    columns_of,
    enclosed,
    field_of,
    like,
    records_in,
    records_of,
)
from awkjet._arrays.marks import RECORD_NAME
from awkjet._arrays.residents import detached
from awkjet._arrays.structure import Structure
from awkjet._kernels.compiler import Floats
from awkjet._kernels.kinematics import Momentum
from awkjet._recognition.coordinates import is_reserved
from awkjet._recognition.values import doubt_about, sample_of

_ON_HOST = (
    1,
    3,
    11,
)  # DLPack's codes for plain memory, and that pinned by CUDA or ROCm
_SAY_WHICH = (
    "say what they are, as in awkjet.as_particles(array, ['pt', 'eta', 'phi', 'mass'])"
)


def as_records(given: Any) -> ak.Array:
    """An array whose innermost items are records with one momentum each."""
    given = from_tensors(given)
    if isinstance(given, dict | ak.Record):
        return only_list(as_records(as_one_entry(given)))
    if is_block(given) and given.shape[-1] == len(Momentum._fields):
        shape = given.shape[:-1]
        rows = given[np.unravel_index(sample_of(int(np.prod(shape))), shape)]
        _check_guess(np.ma.filled(rows, 0).astype(np.float64), are_named=False)
        return zip_block(given, Momentum._fields)
    if not isinstance(given, ak.Array | np.ndarray | list | tuple | Content):
        msg = (
            f"particles must be an Awkward or NumPy array, not {type(given).__name__}"
            + ": see awkjet.as_particles" * hasattr(given, "columns")
        )
        raise TypeError(msg)
    array = given if isinstance(given, ak.Array) else ak.Array(given)
    kinds = records_in(array.layout)
    if any(map(_is_nested, kinds)):
        array = ak.transform(_with_flat_momentum, array)
        kinds = records_in(array.layout)
    has_names = bool(kinds)
    if not _holds_particles(array.layout):
        layout = ak.transform(
            _to_records, array, numpy_to_regular=True, highlevel=False
        )
        array, kinds = like(layout, array), records_in(layout)
    if any(not has_names or reading_of(records).needs_check for records in kinds):
        _check_guess(sample_rows(array.layout), are_named=has_names)
    return array


def unnested(records: Content) -> Content:
    """With ``momentum.x`` and so on as fields, where the momentum is a record of its own."""
    fields: dict[str, Content] = {}
    for name, content in zip(records.fields, records.contents, strict=True):
        if any(is_reserved(f"{name}.{field}") for field in content.fields):
            fields |= {f"{name}.{field}": content[field] for field in content.fields}
        else:
            fields[name] = content
    return records_of(fields, like=records)


def _is_nested(records: Content) -> bool:
    """Whether part of the momentum is a record of its own, as in ROOT's vectors."""
    return "fP" in records.fields or "fCoordinates" in records.fields


def _with_flat_momentum(layout: Content, **_: Any) -> Content | None:
    if not (layout.is_record and _is_nested(layout)):
        return layout if layout.is_record else None
    records = unnested(layout)
    reading = reading_of(records)
    fields = {key: records.content(x) for key, x in reading.by_coordinate().items()}
    fields |= {
        x: records.content(x) for x in records.fields if x not in reading.columns
    }
    return records_of(fields).with_parameter("__record__", RECORD_NAME)


def from_tensors(given: Any) -> Any:
    """With NumPy's view of any tensor, be it alone or in a list or a dict."""
    if isinstance(given, ak.Array | np.ndarray):
        return given
    if isinstance(given, dict):
        return {name: from_tensors(value) for name, value in given.items()}
    if isinstance(given, list | tuple) and given and hasattr(given[0], "__dlpack__"):
        return [from_tensors(item) for item in given]
    if not hasattr(given, "__dlpack__"):
        return given
    if given.__dlpack_device__()[0] not in _ON_HOST:
        msg = "this tensor is neither on the host nor on a CUDA GPU: copy it, as with tensor.cpu()"
        raise TypeError(msg)
    return np.from_dlpack(detached(given))


def is_block(given: Any) -> bool:
    """Whether it is a NumPy array of real numbers with a row for each particle."""
    return (
        isinstance(given, np.ndarray) and given.ndim > 1 and given.dtype.kind in "iuf"
    )


def zip_block(block: Any, names: Sequence[str]) -> ak.Array:
    native = block.astype(block.dtype.newbyteorder("="), copy=False)
    columns = zip(names, np.moveaxis(native, -1, 0), strict=True)
    return ak.zip({name: ak.from_numpy(column) for name, column in columns})


def as_one_entry(record: dict[str, Any] | ak.Record) -> ak.Array:
    """An array of just this record, whose fields are lists."""
    if isinstance(record, ak.Record):
        return like(record.layout.array[record.layout.at :][:1], record)
    return ak.Array({name: in_a_list(value) for name, value in record.items()})


def only_list(particles: ak.Array) -> ak.Array:
    """The inverse of `as_one_entry`, once the lists have been zipped."""
    if particles.ndim == 1:
        msg = "expected a list of particles, not a single one"
        raise TypeError(msg)
    return particles[0]


def sample_rows(layout: Content) -> Floats:
    """The px, py, pz and E of some of the records whose reading is not certain."""
    if len(records_in(layout)) > 1:  # a union, of which little is ever out of reach
        guessed = [kind for kind in records_in(layout) if reading_of(kind).needs_check]
        return np.concatenate([sample_rows(records) for records in guessed])
    records = Structure(layout, lambda item: item.is_record).items
    where = sample_of(records.length)
    coordinates, names, *_ = reading_of(records)
    if "mass" in coordinates:  # which goes with any momentum
        where = where[:0]
    columns = [field_reader(records, name)(where)[0] for name in names]
    return np.column_stack(list(to_cartesian(coordinates, columns).columns().values()))


def _check_guess(rows: Floats, *, are_named: bool) -> None:
    if doubt := doubt_about(rows, are_named=are_named):
        columns = "the fields" if are_named else "the four columns"
        msg = (
            f"{columns} do not seem to be px, py, pz and E, since {doubt}: {_SAY_WHICH}"
        )
        raise ValueError(msg)


def in_a_list(value: Any) -> Any:
    """So that even a single value makes an array."""
    return enclosed(value.layout) if isinstance(value, ak.Array) else [value]


def _holds_particles(layout: Content) -> bool:
    if layout.is_union:
        return all(map(_holds_particles, layout.contents))
    if layout.is_record:
        names = reading_of(layout).columns
        return all(field_of(layout, name).purelist_depth == 1 for name in names)
    if layout.is_numpy or layout.is_unknown:
        return bool(layout.is_unknown)
    return _holds_particles(layout.content)


def _to_records(layout: Content, **_: Any) -> Content | None:
    if layout.is_record:
        if _holds_particles(layout):
            return layout
        return zip_lists(layout, reading_of(layout).columns)
    if are_rows(layout) and layout.size == len(Momentum._fields):
        return ak.contents.RecordArray(columns_of(layout), list(Momentum._fields))
    if layout.is_numpy:
        msg = (
            "particles must be records with fields such as px, py, pz, E, or a NumPy array "
            f"whose last axis holds those four. If there are other columns, {_SAY_WHICH}"
        )
        raise TypeError(msg)
    return None


def zip_lists(layout: Content, momentum: Sequence[str]) -> Content:
    """Lists of records from a record of lists, with the fields that are one per particle."""
    record = ak.Array(layout)
    deepest = max((record[name] for name in momentum), key=lambda column: column.ndim)
    columns = {name: record[name] for name in record.fields}
    kept = {
        name: column if name in momentum else _with_every_list(column, deepest)
        for name, column in columns.items()
        if name in momentum or _is_per_particle(column, deepest)
    }
    try:
        return ak.zip(kept, depth_limit=deepest.ndim).layout
    except ValueError:
        msg = f"the lists in the fields {', '.join(momentum)} have different lengths"
        raise ValueError(msg) from None


def _is_per_particle(column: ak.Array, momentum: ak.Array) -> bool:
    """Whether the lists are equally long wherever both have one."""
    return column.ndim >= momentum.ndim and all(
        ak.all(ak.num(column, axis) == ak.num(momentum, axis), axis=None)
        for axis in range(1, momentum.ndim)
    )


def _may_be_none(kind: Any, axis: int) -> bool:
    is_option = isinstance(kind, ak.types.OptionType)
    if not axis:
        return is_option
    return _may_be_none((kind.content if is_option else kind).content, axis - 1)


def _with_every_list(column: ak.Array, momentum: ak.Array) -> ak.Array:
    """A None for each particle in place of a missing list, which would take them along."""
    for axis in range(1, momentum.ndim):
        if _may_be_none(column.type.content, axis - 1):
            exists = ~ak.is_none(column, axis - 1)
            index = ak.mask(
                *ak.broadcast_arrays(ak.local_index(momentum, axis), exists)
            )
            # Masked anew, since fill_none would go too deep in an UnmaskedArray.
            column = ak.fill_none(ak.mask(column, exists), [], axis - 1)[index]
    return column
