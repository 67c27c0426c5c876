"""The lists and options around the items of an array, and how to put them back."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import awkward as ak
import numpy as np
from awkward.contents import (
    Content,
    IndexedOptionArray,
    ListOffsetArray,
    RegularArray,
    UnionArray,
)
from awkward.index import Index8, Index64

from awkjet._arrays.layouts import offsets_of, positions
from awkjet._kernels.compiler import Ints


class _Lists(NamedTuple):
    offsets: Ints
    size: int | None  # if they are regular

    def wrap(self, content: Content) -> Content:
        if self.size is None:
            return ListOffsetArray(Index64(self.offsets), content)
        return RegularArray(content, self.size, len(self.offsets) - 1)

    def locate(self, item: int) -> tuple[int, ...]:
        parent = int(np.searchsorted(self.offsets, item, "right")) - 1
        return parent, item - int(self.offsets[parent])


class _Options(NamedTuple):
    position: Ints

    def wrap(self, content: Content) -> Content:
        return IndexedOptionArray.simplified(Index64(self.position), content)

    def locate(self, item: int) -> tuple[int, ...]:
        return (int(np.argmax(self.position == item)),)


class Structure:
    """Takes an array's outer levels off, leaving only the items that can be reached.

    ``items`` is the first layout for which ``is_item`` holds that is not an option.
    """

    def __init__(self, layout: Content, is_item: Callable[[Content], bool]) -> None:
        self._levels: list[_Lists | _Options] = []
        while True:
            if layout.is_option:
                present = np.asarray(layout.mask_as_bool(valid_when=True))
                self._levels.append(
                    _Options(np.where(present, np.cumsum(present) - 1, -1))
                )
                layout = layout.project()
            elif layout.is_indexed:
                layout = layout.project()
            elif is_item(layout):
                break
            elif layout.is_numpy:
                layout = layout.to_RegularArray()
            elif layout.is_union:
                layout = _lists_of_unions(layout)
            else:
                offsets, content = _unpack(layout)
                self._levels.append(
                    _Lists(offsets, layout.size if layout.is_regular else None)
                )
                layout = content
        self.items = layout

    def wrap(self, content: Content) -> Content:
        """Put the levels back around one result for each item."""
        for level in reversed(self._levels):
            content = level.wrap(content)
        return content

    def locate(self, item: int) -> tuple[int, ...]:
        """The indices of an item in the original array."""
        location: tuple[int, ...] = (item,)
        for level in reversed(self._levels):
            location = (*level.locate(location[0]), *location[1:])
        return location


def _unpack(lists: Content) -> tuple[Ints, Content]:
    packed = lists.to_ListOffsetArray64(start_at_zero=True)
    offsets = np.asarray(packed.offsets.data)
    return offsets, packed.content[: offsets[-1]]


def _lists_of_unions(union: UnionArray) -> Content:
    """Move a union of lists inside them, so that there is one kind of list."""
    if len({content.minmax_depth[0] for content in union.contents}) > 1:
        msg = "all lists of particles must be nested to the same depth"
        raise TypeError(msg)
    tags, index = (
        np.asarray(union.tags.data),
        np.asarray(union.index.data)[: union.length],
    )
    missing = ak.to_numpy(ak.is_none(union))
    counts, starts = np.zeros(len(tags), np.int64), np.zeros(len(tags), np.int64)
    contents = []
    for tag, lists in enumerate(union.contents):
        rows = (tags == tag) & ~missing
        chosen = lists[index[rows].astype(np.int64)]
        offsets, content = _unpack(
            chosen.project() if chosen.is_option or chosen.is_indexed else chosen
        )
        counts[rows], starts[rows] = np.diff(offsets), offsets[:-1]
        contents.append(content)
    offsets = offsets_of(counts)
    items = UnionArray.simplified(
        Index8(np.repeat(tags, counts)), Index64(positions(starts, offsets)), contents
    )
    lists = ListOffsetArray(Index64(offsets), items)
    if any(content.is_option for content in union.contents):
        return _Options(np.where(missing, -1, np.arange(len(tags)))).wrap(lists)
    return lists
