"""Small operations on layouts and offsets, which both halves use."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import awkward as ak
import numpy as np
import numpy.typing as npt
from awkward import contents
from awkward.contents import Content
from awkward.index import Index64

from awkjet._arrays.residents import part, resident, stand_in
from awkjet._kernels.compiler import Ints, module_of

Where: TypeAlias = slice | Ints
Mask: TypeAlias = npt.NDArray[np.bool_]


def like(layout: Content, original: ak.Array | ak.Record) -> ak.Array:
    return ak.Array(layout, behavior=original.behavior, attrs=original.attrs or None)


def lists_of(offsets: Ints, content: Content) -> Content:
    return contents.ListOffsetArray(Index64(offsets), content)


def enclosed(layout: Content) -> Content:
    """As the only entry of an array."""
    return lists_of(np.array([0, layout.length]), layout)


def records_of(fields: Mapping[str, Content], like: Content | None = None) -> Content:
    """Records with these fields, and with the parameters of others."""
    parameters = None if like is None else like.parameters
    return contents.RecordArray(
        list(fields.values()), list(fields), parameters=parameters
    )


def field_of(records: Content, name: str) -> Content:
    """As ``records.content(name)``, but not cut to their length, which is slow."""
    return records.contents[records.fields.index(name)]


def records_in(layout: Content) -> list[Content]:
    """The outermost records, of which only a union has several kinds."""
    if isinstance(layout, ak.record.Record):
        return [layout.array]
    if layout.is_record:
        return [layout]
    if layout.is_union:
        return [found for content in layout.contents for found in records_in(content)]
    return [] if layout.is_numpy or layout.is_unknown else records_in(layout.content)


def columns_of(rows: Content) -> list[Content]:
    """Views of the columns of regular lists of plain numbers."""
    numbers = resident(rows.content.data)[: rows.length * rows.size]
    views = (numbers[k :: rows.size] for k in range(rows.size))
    return [contents.NumpyArray(stand_in(view)) for view in views]


def are_rows(layout: Content) -> bool:
    return layout.is_regular and layout.content.is_numpy and layout.purelist_depth == 2  # type: ignore[no-any-return]


def index_follower(layout: Content) -> Callable[[Where], tuple[Where, Mask | None]]:
    """For an option or an index: the positions in its content, and which exist if not all."""
    if isinstance(layout, contents.UnmaskedArray):
        return lambda where: (where, None)
    if layout.is_indexed:
        index = resident(layout.index.data)
        return lambda where: (inner := part(index, where), _unless_all(inner >= 0))
    if isinstance(layout, contents.BitMaskedArray):
        layout = layout.to_ByteMaskedArray()
    mask, valid_when = resident(layout.mask.data), layout.valid_when
    return lambda where: (where, _unless_all((part(mask, where) != 0) == valid_when))


def _unless_all(present: Mask) -> Mask | None:
    return None if present.all() else present


def broadcast(
    outer: Content, inner: Content, combine: Callable[[Content, Content], Content]
) -> Content:
    """Line two arrays up from their outermost lists inwards, and combine their items.

    Raises a ValueError if the lengths differ.
    """

    def at_items(layouts: list[Content], **_: Any) -> Content | None:
        are_items = (x.is_record or x.is_unknown or x.is_numpy for x in layouts)
        return combine(*layouts) if all(are_items) else None

    # NumPy would line regular arrays up from the innermost axis.
    return ak.transform(
        at_items,
        outer,
        inner,
        right_broadcast=False,
        numpy_to_regular=True,
        highlevel=False,
    )


def offsets_of(counts: npt.NDArray[Any]) -> Ints:
    module = module_of(counts)
    offsets: Ints = module.zeros(len(counts) + 1, np.int64)
    if module is np:  # which is quicker on few
        np.add.accumulate(counts, dtype=np.int64, out=offsets[1:])
    else:
        offsets[1:] = np.cumsum(counts, dtype=np.int64)
    return offsets


def owners_of(offsets: Ints) -> Ints:
    """For each item, the number of its list."""
    return np.repeat(module_of(offsets).arange(len(offsets) - 1), np.diff(offsets))


def positions(starts: Ints, offsets: Ints) -> Ints:
    """Where each item is, for lists that begin at ``starts`` and would pack to ``offsets``."""
    packed: Ints = module_of(offsets).arange(int(offsets[-1]))
    return packed + np.repeat(starts - offsets[:-1], np.diff(offsets))
