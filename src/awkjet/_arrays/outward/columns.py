"""Typed columns: a chunk's results, which know how to be joined and to become a layout.

A plain NumPy array is a column of numbers. Inside lists, a column may be longer than the
offsets need, so a kernel's room can be passed as it is.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt
from awkward import contents
from awkward.contents import Content
from awkward.index import Index8, Index64

from awkjet._arrays.layouts import lists_of
from awkjet._arrays.outward.picking import take_lazily
from awkjet._arrays.residents import resident, stand_in
from awkjet._kernels.compiler import Ints

Array: TypeAlias = npt.NDArray[Any]
_BACKEND = contents.EmptyArray().backend  # naming it spares a search for every column


class Buffer(NamedTuple):
    """One chunk's part of a flat array."""

    values: Array
    span: int | None = None  # of positions: how many places this chunk has for them
    is_offsets: bool = False  # then the first value repeats the previous chunk's last

    def cut_to(self, length: int | None) -> Buffer:
        if length is None:
            return self
        return self._replace(values=self.values[: length + self.is_offsets])


class Nested(NamedTuple):
    """A column that is made of other columns."""

    parts: tuple[Column | Buffer, ...]
    build: Callable[..., Content]  # from a layout for each column, or a buffer's values
    length: int | None = None  # of the parts, if it is not the column's own

    def sized_parts(
        self, length: int | None
    ) -> list[tuple[Column | Buffer, int | None]]:
        inner = length if self.length is None else self.length
        return [(x, length if isinstance(x, Buffer) else inner) for x in self.parts]


Column: TypeAlias = Nested | Array


def buffers_of(column: Column | Buffer, length: int | None = None) -> Iterator[Buffer]:
    if isinstance(column, Nested):
        for part, size in column.sized_parts(length):
            yield from buffers_of(part, size)
    elif isinstance(column, Buffer):
        yield column.cut_to(length)
    else:
        yield Buffer(column[:length])


def layout_of(column: Column | Buffer, joined: Iterator[Array]) -> Any:
    """From any chunk's column, and the buffers of all chunks in the order of `buffers_of`."""
    if isinstance(column, Nested):
        return column.build(*(layout_of(part, joined) for part in column.parts))
    values = next(joined)
    return stand_in(values) if isinstance(column, Buffer) else _numbers(values)


def lists(offsets: Ints, content: Column) -> Nested:
    total = int(offsets[-1])
    parts = Buffer(offsets, total, is_offsets=True), content
    return Nested(parts, lists_of, total)


def rows(size: int, values: Array) -> Column:
    """Lists that all have one size."""
    return Nested(
        (values,), lambda items: contents.RegularArray(items, size), len(values)
    )


def at_most_one(offsets: Ints, content: Column) -> Column:
    """From lists of one item or none, the item or None."""

    def build(joined: Ints, items: Content) -> Content:
        ends = resident(joined)
        index = np.where(ends[1:] > ends[:-1], ends[:-1], -1)
        return contents.IndexedOptionArray(Index64(stand_in(index)), items)

    return Nested(lists(offsets, content).parts, build, int(offsets[-1]))


def reordered(index: Ints, content: Column, length: int) -> Column:
    """Some of the ``length`` items of a column, perhaps more than once."""
    parts = Buffer(index, length), content
    return Nested(parts, lambda joined, items: items[joined], length)


def records(
    fields: Mapping[Any, Column], parameters: Any = None, *, named: bool = True
) -> Column:
    names = list(fields) if named else None
    return Nested(
        tuple(fields.values()),
        lambda *built: contents.RecordArray(list(built), names, parameters=parameters),
    )


def optional(values: Array) -> Column:
    """None in place of NaN, or of a negative integer."""

    def build(joined: Array, items: Content) -> Content:
        return contents.ByteMaskedArray(Index8(joined), items, valid_when=False)

    missing = np.isnan(values) if values.dtype.kind == "f" else values < 0
    return Nested((Buffer(missing.view(np.int8)), values), build)


def picks(objects: Content, positions: Ints, *, constituents: bool = False) -> Column:
    """Some of the user's objects, which are pointed at and not read."""
    return Nested(
        (Buffer(positions),),
        functools.partial(take_lazily, objects, constituents=constituents),
    )


def whole(column: Column | Buffer, length: int | None = None) -> Any:
    """The layout of a column that needs no joining."""
    if isinstance(column, Nested):
        return column.build(*[whole(*part) for part in column.sized_parts(length)])
    if isinstance(column, Buffer):
        return stand_in(column.cut_to(length).values)
    return _numbers(column[:length])


def _numbers(values: Array) -> Content:
    return contents.NumpyArray(stand_in(values), backend=_BACKEND)
