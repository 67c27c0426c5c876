"""Sets of particles that may overlap: stable cones, and what split-merge makes of them."""

from __future__ import annotations

from typing import Any

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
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
    any_of,
    load,
    lowest_bit,
    splat,
    store,
)
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.siscone.geometry import Geometry, components_of
from awkjet._kernels.siscone.inputs import WORD, Inputs
from awkjet._kernels.triples import Triple

NONE = -1  # in place of a protojet's number


class Protojets(Struct):
    """Bit sets over the slots. Protojet j has only the words from ``low[j]`` to ``high[j]``.

    No useful bound on their number is known in advance, so the arrays grow.
    """

    scratch: Scratch
    inputs: Inputs
    count: int
    n_words: int
    words: Ints
    origin: Ints  # where in ``words`` the protojet's word 0 would be
    low: Ints
    high: Ints
    bands: Ints  # bits that cover the members in φ, as the words do in rapidity
    rows: Floats
    # Stable cones with the same first member are a linked list, for spotting repeats.
    latest_from: Ints  # for each slot
    previous: Ints
    listed: Indices

    @inline
    def start_event(
        self, geometry: Geometry, particles: Particles, start: int, stop: int
    ) -> None:
        self.inputs.fill(geometry, particles, start, stop)
        self.count = self.n_words = 0
        for slot in range(self.inputs.count):
            self.latest_from[slot] = NONE

    @inline
    def check_limits(self) -> None:
        self.scratch.check_stop()
        self.inputs.allowance.check()

    @outline
    def make_room(self) -> None:
        """Allow for writing two more protojets, which are not yet counted."""
        if self.count + 2 > len(self.low):
            self.origin = doubled(self.scratch, self.origin)
            self.low = doubled(self.scratch, self.low)
            self.high = doubled(self.scratch, self.high)
            self.bands = doubled(self.scratch, self.bands)
            self.rows = doubled(self.scratch, self.rows)
            self.previous = doubled(self.scratch, self.previous)

    @outline
    def allot(self, j: int, low: int, high: int) -> None:
        """Give a protojet the next unused words, which stay unused until `keep`."""
        while self.n_words + high - low > len(self.words):
            self.words = doubled(self.scratch, self.words)
        self.origin[j], self.low[j], self.high[j] = self.n_words - low, low, high

    @inline
    def keep(self, j: int) -> None:
        self.n_words = self.origin[j] + self.high[j]

    @inline
    def word(self, j: int, word: int) -> int:
        if self.low[j] <= word < self.high[j]:
            return self.words[self.origin[j] + word]
        return 0

    @inline
    def holds(self, j: int, slot: int) -> bool:
        return self.word(j, slot // WORD) >> (slot % WORD) & 1 != 0

    @inline
    def set_word(self, j: int, word: int, bits: int) -> None:
        self.words[self.origin[j] + word] = bits

    @inline
    def common_words(self, j: int, k: int) -> tuple[int, int]:
        return max(self.low[j], self.low[k]), min(self.high[j], self.high[k])

    @inline
    def all_words(self, j: int, k: int) -> tuple[int, int]:
        return min(self.low[j], self.low[k]), max(self.high[j], self.high[k])

    @inline
    def shared(self, j: int, k: int, word: int) -> int:
        """The bits that both have in one of their `common_words`."""
        return self.words[self.origin[j] + word] & self.words[self.origin[k] + word]

    @inline
    def overlap(self, j: int, k: int) -> bool:
        if not self.bands[j] & self.bands[k]:
            return False
        low, high = self.common_words(j, k)
        self.inputs.allowance.spend(10 + (high - low) // 2)
        words, of_j, of_k, bits = self.words, self.origin[j], self.origin[k], 0
        while low + WIDTH <= high:
            if any_of(load(words, of_j + low) & load(words, of_k + low) != 0):
                return True
            low += WIDTH
        while low < high and not bits:
            bits, low = self.shared(j, k, low), low + 1
        return bits != 0

    @outline
    def are_equal(self, j: int, k: int) -> bool:
        low, high = self.all_words(j, k)
        word = low
        while word < high and self.word(j, word) == self.word(k, word):
            word += 1
        self.inputs.allowance.spend(10 + word - low)
        return word == high

    @inline
    def row(self, j: int) -> Vec:
        return load(self.rows, WIDTH * j)

    @inline
    def axis(self, geometry: Geometry, j: int) -> Triple:
        return geometry.axis(components_of(self.row(j)))

    @outline
    def add_up(self, j: int) -> bool:
        """Sum the members afresh and in one order, and say whether there are any."""
        row, any_bits = splat(0.0), 0
        for word in range(self.low[j], self.high[j]):
            bits = self.word(j, word)
            row += self.inputs.sum_of(word, bits)
            any_bits |= bits
        store(self.rows, WIDTH * j, row)
        return any_bits != 0

    @outline
    def absorb(self, j: int, k: int) -> None:
        """Make j the union of the two."""
        self.bands[j] |= self.bands[k]
        low, high = self.all_words(j, k)
        if high - low > self.high[j] - self.low[j]:
            origin, old_low, old_high = self.origin[j], self.low[j], self.high[j]
            self.allot(j, low, high)
            self.keep(j)
            for word in range(low, high):
                was_held = old_low <= word < old_high
                self.set_word(j, word, self.words[origin + word] if was_held else 0)
        for word in range(self.low[k], self.high[k]):
            self.set_word(j, word, self.word(j, word) | self.word(k, word))

    @outline
    def members(self, j: int) -> Indices:
        """The slots, valid until the next call."""
        count = 0
        for word in range(self.low[j], self.high[j]):
            bits = self.word(j, word)
            while bits:
                self.listed[count] = WORD * word + lowest_bit(bits)
                count, bits = count + 1, bits & (bits - 1)
        self.inputs.allowance.spend(3 * count + self.high[j] - self.low[j])
        return self.listed[0:count]

    @inline
    def first_member(self, j: int) -> int:
        for word in range(self.low[j], self.high[j]):
            if self.word(j, word):
                return WORD * word + lowest_bit(self.word(j, word))
        return NONE

    @inline
    def is_intact(self, j: int) -> bool:
        """Whether none of the members has been removed."""
        slots, intact = self.members(j), True
        for k in range(len(slots)):
            intact &= self.inputs.is_free(slots[k])
        return intact

    @outline
    def remove_members(self, j: int) -> None:
        """Take the members out of all later searches."""
        slots = self.members(j)
        for k in range(len(slots)):
            self.inputs.remove(slots[k])


@outline
def doubled(scratch: Scratch, values: Any) -> Any:
    """A copy of a span of 64-bit items, with as much room again."""
    larger = take(scratch, 2 * len(values), values[0])
    for k in range(len(values)):
        larger[k] = values[k]
    return larger


@outline
def new_protojets(scratch: Scratch, inputs: Inputs) -> Protojets:
    protojets, n_inputs = new(scratch, Protojets), len(inputs.index)
    protojets.scratch, protojets.inputs = scratch, inputs
    capacity = n_inputs // 2 + 2 * WIDTH
    protojets.words = take(scratch, capacity * (2 + n_inputs // (32 * WORD)), np.int64)
    protojets.origin = take(scratch, capacity, np.int64)
    protojets.low = take(scratch, capacity, np.int64)
    protojets.high = take(scratch, capacity, np.int64)
    protojets.bands = take(scratch, capacity, np.int64)
    protojets.rows = take(scratch, WIDTH * capacity, np.float64)
    protojets.latest_from = take(scratch, n_inputs, np.int64)
    protojets.previous = take(scratch, capacity, np.int64)
    protojets.listed = take(scratch, n_inputs, np.int32)
    return protojets
