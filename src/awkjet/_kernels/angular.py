"""Putting directions in the order of a sweep around an axis, without trigonometry.

A direction and a label are packed into one integer key, so keys never tie, and sorting
moves nothing else.
"""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Indices,
    Ints,
    Scratch,
    Struct,
    inline,
    new,
    outline,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    bitmask,
    count_bits,
    from_bits,
    load,
    select,
    store,
    to_bits,
)
from awkjet._kernels.sorting import Sorter, new_sorter

LABEL_BITS = 18
LABEL_MASK = 2**LABEL_BITS - 1
TURN = 4.0  # in pseudo-angle

_KEY_BITS = 62  # so that a key also orders correctly as the bits of a finite float
_DROPPED_BITS = 52 - (_KEY_BITS - LABEL_BITS)
_MANTISSA = 2**52 - 1
_BITS_OF_TURN = 0x401 << 52
_AFTER_ALL = 2**_KEY_BITS
_MOST_IN_BUCKET = 256  # ranking within a bucket is quadratic
_CROWDED_COST = 50


@inline
def pseudo_angle(x: Vec, y: Vec) -> Vec:
    """Rises from TURN to 2 TURN with the angle of (x, y), and never faster than it."""
    ratio = x / (abs(x) + abs(y))
    return select(y >= 0.0, 5.0 - ratio, 7.0 + ratio)


@inline
def key_of(angle: Vec, label: Vec) -> Vec:
    return (to_bits(angle) & _MANTISSA) >> _DROPPED_BITS << LABEL_BITS | label


@inline
def angle_of(key: Vec) -> Vec:
    return from_bits(key >> LABEL_BITS << _DROPPED_BITS | _BITS_OF_TURN)


class AngleSorter(Struct):
    """Sorts keys in linear time if their angles are spread out, and n log n if not."""

    keys: Ints  # the input, which is left as it is
    in_order: Ints
    grouped: Ints
    edges: Indices
    items: Indices
    general: Sorter

    @outline
    def sort(self, n: int) -> int:
        """Return about how many nanoseconds crowded angles added."""
        keys, grouped, edges = self.keys, self.grouped, self.edges
        n_buckets, shift = WIDTH, _KEY_BITS - 3
        while 2 * n_buckets < n:
            n_buckets, shift = 2 * n_buckets, shift - 1
        for start in range(0, n_buckets + 1, WIDTH):
            store(edges, start, 0)
        for k in range(n):
            edges[keys[k] >> shift] += 1
        reached, fullest = 0, 0
        for bucket in range(n_buckets + 1):
            fullest = max(fullest, edges[bucket])
            edges[bucket] = reached = reached + edges[bucket]
        if fullest > _MOST_IN_BUCKET:
            self._sort_crowded(n)
            return _CROWDED_COST * n
        store(grouped, n, _AFTER_ALL)
        for k in range(n):
            key = keys[k]
            edges[key >> shift] = at = edges[key >> shift] - 1
            grouped[at] = key
        in_order, added = self.in_order, 0
        for k in range(n):
            # Later buckets hold only larger keys, so reading into them is harmless.
            key = grouped[k]
            start, stop = edges[key >> shift], edges[(key >> shift) + 1]
            place = start + count_bits(bitmask(load(grouped, start) < key))
            for at in range(start + WIDTH, stop, WIDTH):
                place += count_bits(bitmask(load(grouped, at) < key))
                added += 1
            in_order[place] = key
        return added

    @outline
    def _sort_crowded(self, n: int) -> None:
        for k in range(n):
            self.general.keys[k], self.items[k] = from_bits(self.keys[k]), k
        self.general.sort(self.items[0:n])
        for k in range(n):
            self.in_order[k] = self.keys[self.items[k]]


@outline
def new_angle_sorter(scratch: Scratch, capacity: int) -> AngleSorter:
    sorter, room = new(scratch, AngleSorter), capacity + 2 * WIDTH
    sorter.keys = take(scratch, room, np.int64)
    sorter.in_order = take(scratch, room, np.int64)
    sorter.grouped = take(scratch, room, np.int64)
    sorter.edges = take(scratch, room, np.int32)
    sorter.items = take(scratch, room, np.int32)
    sorter.general = new_sorter(scratch, room)
    return sorter
