"""A priority queue over numbered slots: a binary tree of winners, without branches."""

from __future__ import annotations

import math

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
    prefetch,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    count_from,
    deinterleave,
    load,
    lowest_bit,
    select,
    store,
    to_bits,
)

_ALL_BUT_SIGN = 2**63 - 1
_CACHED_NODES = 4096


class Tournament(Struct):
    """Finds the slot with the smallest key. No key is NaN; unused ones are inf.

    Node k has the children 2k and 2k + 1. The leaves are the caller's own array of keys,
    and slot s counts as node ``size + s``.
    """

    size: int
    leaves: Floats
    keys: Ints  # as integers, whose selects are quicker
    winners: Indices

    @inline
    def top(self) -> tuple[int, float]:
        return self.winners[1], self.leaves[self.winners[1]]

    @inline
    def update(self, slot: int, key: float) -> None:
        self.leaves[slot] = key
        self.replay(slot, key)

    @inline
    def replay(self, slot: int, key: float) -> None:
        """As `update`, for a caller that has written the key already."""
        keys, winners = self.keys, self.winners
        node, bits = self.size + slot, ordered_bits(key)
        rival, rival_slot = ordered_bits(self.leaves[slot ^ 1]), slot ^ 1
        while True:
            beaten = rival < bits
            bits, slot = select(beaten, rival, bits), select(beaten, rival_slot, slot)
            node >>= 1
            keys[node], winners[node] = bits, slot
            if node == 1:
                break
            rival, rival_slot = keys[node ^ 1], winners[node ^ 1]

    @inline
    def discard(self, slot: int) -> None:
        """As ``replay(slot, inf)``, but stopping where the slot had lost anyway."""
        keys, winners = self.keys, self.winners
        node, winner = (self.size + slot) >> 1, slot ^ 1
        bits = ordered_bits(self.leaves[winner])
        while winners[node] == slot:
            keys[node], winners[node] = bits, winner
            if node == 1:
                break
            beaten = keys[node ^ 1] < bits
            bits, winner = (
                select(beaten, keys[node ^ 1], bits),
                select(beaten, winners[node ^ 1], winner),
            )
            node >>= 1

    @inline
    def lower(self, slot: int, key: float) -> None:
        keys, winners = self.keys, self.winners
        self.leaves[slot] = key
        node, bits = (self.size + slot) >> 1, ordered_bits(key)
        while node and bits < keys[node]:
            keys[node], winners[node] = bits, slot
            node >>= 1

    @inline
    def winner_near(self, slot: int, n_subtrees: int) -> int:
        """The winner of the slot's part, if the slots are cut into a power of two of parts."""
        return self.winners[
            (self.size + slot) >> (lowest_bit(self.size) - lowest_bit(n_subtrees))
        ]

    @inline
    def prefetch_path(self, slot: int) -> None:
        """The low nodes above a slot. The high ones are in the cache anyway."""
        prefetch(self.leaves, slot)
        node = (self.size + slot) >> 1
        while node >= _CACHED_NODES:
            prefetch(self.keys, node)
            prefetch(self.winners, node)
            node >>= 1

    @outline
    def fill(self, leaves: Floats, n_used: int, n_slots: int) -> None:
        """Start again with ``n_slots`` slots, of which the first ``n_used`` have keys.

        The leaves need room for 3 WIDTH keys after the slots.
        """
        keys, winners = self.keys, self.winners
        self.size = size = _leaves_for(n_slots)
        self.leaves = leaves
        for start in range(n_used, n_slots + 2 * WIDTH, WIDTH):
            store(leaves, start, math.inf)
        for node in range(size - WIDTH, 0, -WIDTH):
            low, high = 2 * node, 2 * node + WIDTH
            if low >= size + n_slots:
                store(keys, node, ordered_bits(math.inf))
                continue
            if low >= size:
                low, high = low - size, high - size
                low_keys, high_keys = (
                    ordered_bits(load(leaves, low)),
                    ordered_bits(load(leaves, high)),
                )
                left, right = deinterleave(count_from(low), count_from(high))
            else:
                low_keys, high_keys = load(keys, low), load(keys, high)
                left, right = deinterleave(load(winners, low), load(winners, high))
            left_key, right_key = deinterleave(low_keys, high_keys)
            store(keys, node, select(right_key < left_key, right_key, left_key))
            store(winners, node, select(right_key < left_key, right, left))
        for node in range(WIDTH - 1, 0, -1):
            child = 2 * node + (keys[2 * node + 1] < keys[2 * node])
            keys[node], winners[node] = keys[child], winners[child]


@inline
def ordered_bits(key: Vec) -> Vec:
    """An integer that orders as the float does."""
    bits = to_bits(key)
    return bits ^ ((bits >> 63) & _ALL_BUT_SIGN)


@inline
def _leaves_for(n_slots: int) -> int:
    size = 2 * WIDTH
    while size < n_slots:
        size *= 2
    return size


@outline
def new_tournament(scratch: Scratch, n_slots: int) -> Tournament:
    tournament = new(scratch, Tournament)
    tournament.keys = take(scratch, _leaves_for(n_slots), np.int64)
    tournament.winners = take(scratch, _leaves_for(n_slots), np.int32)
    return tournament
