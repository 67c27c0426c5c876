"""The numerical columns inside Arrow's types and arrays.

Each is taken out on its own, so that it does not matter what lies beside it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import awkward as ak
import numpy as np
import pyarrow as pa
import pyarrow.compute

_LISTS = (
    pa.ListType,
    pa.LargeListType,
    pa.FixedSizeListType,
    pa.ListViewType,
    pa.LargeListViewType,
)


class StoredColumn(NamedTuple):
    fields: tuple[str, ...]
    type: str
    stored: range  # the numbers of the Parquet columns to read for it


def columns(fields: Sequence[Any], first: int = 0) -> Iterator[StoredColumn]:
    """Of a schema or a struct. Parquet numbers its columns depth first, from ``first``."""
    for field in fields:
        for column in _inside(field.type, field.nullable, first):
            yield column._replace(fields=(field.name, *column.fields))
        first += _width(field.type)


def _inside(kind: Any, nullable: bool, first: int) -> Iterator[StoredColumn]:
    stored, option = range(first, first + _width(kind)), "?" * nullable
    if isinstance(kind, pa.BaseExtensionType):
        # One of pandas' periods is stored as an integer, but is none.
        if kind.extension_name != "pandas.period":
            for column in _inside(kind.storage_type, nullable, first):
                yield column._replace(stored=stored)  # Arrow reads these only whole
    elif isinstance(kind, pa.DictionaryType):
        yield from _inside(kind.value_type, nullable, first)
    elif isinstance(kind, pa.StructType):
        for column in columns(list(kind), first):
            yield column._replace(type=option + column.type.lstrip(option))
    elif isinstance(kind, _LISTS) and not isinstance(kind, pa.MapType):
        item = kind.value_field
        size = kind.list_size if isinstance(kind, pa.FixedSizeListType) else "var"
        for column in _inside(item.type, item.nullable, first):
            yield column._replace(type=f"{option}{size} * {column.type}")
    elif dtype := _dtype(kind):
        yield StoredColumn((), option + dtype, stored)


def _width(kind: Any) -> int:
    if isinstance(kind, pa.BaseExtensionType):
        return _width(kind.storage_type)
    return sum(_width(kind.field(i).type) for i in range(kind.num_fields)) or 1


def _dtype(kind: Any) -> str | None:
    if pa.types.is_float16(kind):
        return "float32"
    if pa.types.is_decimal(kind):
        return "decimal"  # read as float64
    is_time = pa.types.is_duration(kind) or (
        pa.types.is_timestamp(kind) and not kind.tz
    )
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind)
    if is_time or is_number or pa.types.is_boolean(kind):
        return str(pa.array([], kind).to_numpy(zero_copy_only=False).dtype)
    return None


def extract(batch: Any, fields: Sequence[str]) -> ak.Array:
    """One of the `columns` of a batch."""
    nullable = batch.schema.field(fields[0]).nullable
    return ak.Array(_layout(batch[fields[0]], nullable, fields[1:]))


def _layout(array: Any, nullable: bool, fields: Sequence[str]) -> Any:
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        return _layout(array.storage, nullable, fields)
    if isinstance(kind, pa.DictionaryType):
        return _layout(array.dictionary_decode(), nullable, fields)
    if isinstance(kind, pa.StructType):
        place = kind.get_field_index(fields[0])
        # Unlike `field`, `flatten` marks as missing the members of missing records.
        member = array.flatten()[place]
        return _layout(member, nullable or kind.field(place).nullable, fields[1:])
    content = _lists(array, fields) if isinstance(kind, _LISTS) else _numbers(array)
    if not nullable:
        return content
    # With a mask even where nothing is missing, so that every chunk has the same form.
    valid = array.is_valid().to_numpy(zero_copy_only=False).view(np.int8)
    return ak.contents.ByteMaskedArray(ak.index.Index8(valid), content, valid_when=True)


def _lists(array: Any, fields: Sequence[str]) -> Any:
    nullable = array.type.value_field.nullable
    if isinstance(array.type, pa.FixedSizeListType):
        size = array.type.list_size
        items = array.values.slice(array.offset * size, len(array) * size)
        return ak.contents.RegularArray(
            _layout(items, nullable, fields), size, len(array)
        )
    counts = pyarrow.compute.list_value_length(array).fill_null(0).to_numpy()
    offsets = ak.index.Index64(np.concatenate([[0], np.cumsum(counts, dtype=np.int64)]))
    return ak.contents.ListOffsetArray(
        offsets, _layout(array.flatten(), nullable, fields)
    )


def _numbers(array: Any) -> Any:
    if pa.types.is_decimal(array.type):
        array = array.cast(pa.string()).cast(pa.float64())  # a direct cast rounds twice
    elif pa.types.is_float16(array.type):
        array = array.cast(pa.float32())  # few of Awkward's kernels take float16
    if array.null_count:
        array = array.fill_null(pa.scalar(0).cast(array.type))
    return ak.contents.NumpyArray(array.to_numpy(zero_copy_only=False))
