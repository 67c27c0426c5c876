"""Sorting, without Numba's own sorts: they allocate, and take seconds to compile."""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Scratch,
    Struct,
    inline,
    new,
    outline,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    bitmask,
    count_bits,
    count_from,
    load,
    select,
)

_RUN = 4 * WIDTH


class Sorter(Struct):
    """A stable merge sort without unpredictable branches. Write ``keys``, then sort."""

    keys: Floats
    other_keys: Floats
    other_items: Indices

    @outline
    def sort(self, items: Indices) -> None:
        """Put the items in the order of rising keys, none of them NaN. Spoils the keys."""
        n = len(items)
        for start in range(0, n, _RUN):
            self._rank(items, start, min(start + _RUN, n))
        keys, into_keys = self.other_keys, self.keys
        source, into, width, in_place = self.other_items, items, _RUN, False
        while width < n:
            for start in range(0, n, 2 * width):
                middle, stop = min(start + width, n), min(start + 2 * width, n)
                left, right = start, middle
                for at in range(start, stop):
                    ahead = (right < stop) & (keys[right] < keys[left]) | (
                        left == middle
                    )
                    pick = select(ahead, right, left)
                    into_keys[at], into[at] = keys[pick], source[pick]
                    left, right = left + 1 - ahead, right + ahead
            keys, into_keys, source, into = into_keys, keys, into, source
            width, in_place = 2 * width, not in_place
        if not in_place:
            for at in range(n):
                items[at] = source[at]

    @inline
    def _rank(self, items: Indices, start: int, stop: int) -> None:
        """Sort a short run into the other arrays, by counting the keys before each."""
        for k in range(start, stop):
            key, place = self.keys[k], start
            for at in range(start, stop, WIDTH):
                keys, others = load(self.keys, at), count_from(at)
                before = (keys < key) & (others < stop) | (keys == key) & (others < k)
                place += count_bits(bitmask(before))
            self.other_keys[place], self.other_items[place] = key, items[k]


@outline
def new_sorter(scratch: Scratch, capacity: int) -> Sorter:
    sorter = new(scratch, Sorter)
    sorter.keys = take(scratch, capacity + WIDTH, np.float64)
    sorter.other_keys = take(scratch, capacity + WIDTH, np.float64)
    sorter.other_items = take(scratch, capacity, np.int32)
    return sorter
