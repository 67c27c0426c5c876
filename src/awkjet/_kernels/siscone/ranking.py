"""Protojets in the order of their scales."""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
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
    bitmask,
    count_bits,
    count_from,
    element,
    load,
    lowest_bit,
    splat,
)
from awkjet._kernels.kinematics import Momentum, p_squared
from awkjet._kernels.siscone.geometry import E_TILDE, SIZE, Geometry, components_of
from awkjet._kernels.siscone.protojets import NONE, Protojets, doubled

# An entry packs a protojet's number with its range of words, to be scanned as vectors.
_LOW, _HIGH = 32, 48
_NUMBER_MASK, _WORD_MASK = 2**_LOW - 1, 2 ** (_HIGH - _LOW) - 1
_TIE = 5e-13
_MAGNIFIED = 1e-4  # far above rounding, yet small enough for a scale to be linear


class Ranking(Struct):
    protojets: Protojets
    threshold: float  # on their hardness
    count: int
    order: Ints  # entries, by rising scale, so that the leader is last
    scales: Floats

    @outline
    def insert(self, geometry: Geometry, j: int) -> None:
        """Rank a protojet whose row is up to date, unless it is below the threshold."""
        protojets = self.protojets
        protojets.check_limits()
        if (
            self.threshold > 0.0
            and geometry.hardness(protojets.row(j)) < self.threshold
        ):
            return
        while j + WIDTH >= len(self.scales):
            self.scales = doubled(protojets.scratch, self.scales)
            self.order = doubled(protojets.scratch, self.order)
        self.scales[j] = geometry.measure(protojets.row(j))
        if geometry.scale == E_TILDE:
            self.scales[j] += self._spread(geometry, j, j)
        order, low, high = self.order, 0, self.count
        while low < high:
            middle = (low + high) >> 1
            if self._is_above(geometry, j, self._at(middle)):
                low = middle + 1
            else:
                high = middle
        protojets.inputs.allowance.spend(200 + (self.count - low) // 4)
        for place in range(self.count, low, -1):
            order[place] = order[place - 1]
        order[low] = j | protojets.low[j] << _LOW | protojets.high[j] << _HIGH
        self.count += 1

    @inline
    def reaches(self, scale: float) -> bool:
        return self.count > 0 and self.scales[self._at(self.count - 1)] >= scale

    @inline
    def highest_overlapping(self, a: int) -> int:
        """The place of the first from the top that shares a particle with a, or NONE."""
        protojets = self.protojets
        low, high = protojets.low[a], protojets.high[a]
        for start in range((self.count - 1) & -WIDTH, -1, -WIDTH):
            entries, found = load(self.order, start), NONE
            is_near = (entries >> _HIGH > low) & (entries >> _LOW & _WORD_MASK < high)
            bits = bitmask(is_near & (count_from(start) < self.count))
            protojets.inputs.allowance.spend(2 + 3 * count_bits(bits))
            while bits:
                place = start + lowest_bit(bits)
                found = place if protojets.overlap(a, self._at(place)) else found
                bits &= bits - 1
            if found != NONE:
                return found
        return NONE

    @inline
    def _at(self, place: int) -> int:
        return self.order[place] & _NUMBER_MASK

    @inline
    def pop(self, place: int) -> int:
        order, j = self.order, self._at(place)
        self.count -= 1
        self.protojets.inputs.allowance.spend((self.count - place) // 4)
        for k in range(place, self.count):
            order[k] = order[k + 1]
        return j

    @inline
    def _is_above(self, geometry: Geometry, j: int, k: int) -> bool:
        lead = self.scales[j] - self.scales[k]
        if abs(lead) <= _TIE * abs(self.scales[j]):
            lead = self._fine_lead(geometry, j, k)
        return lead > 0.0

    @outline
    def _fine_lead(self, geometry: Geometry, j: int, k: int) -> float:
        """Has the sign of the difference in scale, even if rounding lost that from both.

        Only the particles that the two do not share can make a difference, so they are
        magnified until it shows.
        """
        protojets, only_j, only_k = self.protojets, splat(0.0), splat(0.0)
        low, high = protojets.all_words(j, k)
        for word in range(low, high):
            bits_j, bits_k = protojets.word(j, word), protojets.word(k, word)
            only_j += protojets.inputs.sum_of(word, bits_j & ~bits_k)
            only_k += protojets.inputs.sum_of(word, bits_k & ~bits_j)
        unshared = element(only_j + only_k, SIZE)
        if unshared == 0.0:
            return 0.0
        mean = 0.5 * (protojets.row(j) + protojets.row(k))
        factor = max(_MAGNIFIED * element(mean, SIZE) / unshared, 1.0)
        step = 0.5 * factor * (only_j - only_k)
        lead = geometry.measure(mean + step) - geometry.measure(mean - step)
        if geometry.scale == E_TILDE:
            lead += factor * (
                self._spread(geometry, j, k) - self._spread(geometry, k, j)
            )
        return lead

    @outline
    def _spread(self, geometry: Geometry, j: int, other: int) -> float:
        """Ẽ - E of j, leaving out the particles that it shares with a different protojet.

        It is Σ E sin²θ about the axis, times the protojet's squared velocity.
        """
        protojets, inputs, spread = self.protojets, self.protojets.inputs, 0.0
        axis, slots = protojets.axis(geometry, j), protojets.members(j)
        for k in range(len(slots)):
            if other == j or not protojets.holds(other, slots[k]):
                chord2 = geometry.squared(inputs.places.at(slots[k]), axis)
                energy = components_of(inputs.row(slots[k])).fourth
                spread += energy * chord2 * (1.0 - 0.25 * chord2)
        p = Momentum(*components_of(protojets.row(j)))
        return spread * p_squared(p) / (p.E * p.E) if p.E * p.E > 0.0 else spread


@outline
def new_ranking(scratch: Scratch, protojets: Protojets, threshold: float) -> Ranking:
    ranking = new(scratch, Ranking)
    ranking.protojets, ranking.threshold = protojets, threshold
    ranking.order = take(scratch, len(protojets.low), np.int64)
    ranking.scales = take(scratch, len(protojets.low), np.float64)
    return ranking
