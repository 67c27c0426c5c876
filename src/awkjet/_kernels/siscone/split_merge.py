"""Resolving the overlaps between protojets."""

from __future__ import annotations

from awkjet._kernels.compiler import Struct, inline, outline
from awkjet._kernels.compiler.simd import count_bits, lowest_bit, splat
from awkjet._kernels.siscone.geometry import Geometry
from awkjet._kernels.siscone.inputs import WORD
from awkjet._kernels.siscone.protojets import NONE, Protojets
from awkjet._kernels.siscone.ranking import Ranking


class Rules(Struct):
    overlap: float
    max_passes: int
    threshold: float
    stopping_scale: float
    weighted_splitting: bool
    progressive: bool


@outline
def next_jet(geometry: Geometry, rules: Rules, ranking: Ranking) -> int:
    """Split and merge until the leader overlaps nothing, and take it from the ranking.

    As in the original, the stopping scale is looked at only between jets.
    """
    protojets = ranking.protojets
    if rules.stopping_scale > 0.0 and not ranking.reaches(rules.stopping_scale):
        return NONE
    while ranking.count:
        protojets.check_limits()
        a = ranking.pop(ranking.count - 1)
        place = ranking.highest_overlapping(a)
        if place == NONE:
            return a
        b = ranking.pop(place)
        limit = rules.overlap * geometry.measure(protojets.row(b))
        is_split = _shared_measure(geometry, protojets, a, b) < limit
        if is_split:
            _split(geometry, rules, protojets, a, b)
        else:
            protojets.absorb(a, b)
        if protojets.add_up(a):
            ranking.insert(geometry, a)
        if is_split and protojets.add_up(b):
            ranking.insert(geometry, b)
    return NONE


@inline
def _shared_measure(geometry: Geometry, protojets: Protojets, a: int, b: int) -> float:
    row = splat(0.0)
    low, high = protojets.common_words(a, b)
    for word in range(low, high):
        row += protojets.inputs.sum_of(word, protojets.shared(a, b, word))
    return geometry.measure(row)


@inline
def _split(
    geometry: Geometry, rules: Rules, protojets: Protojets, a: int, b: int
) -> None:
    """Leave each shared particle only in the nearer, or at a tie in the softer, b."""
    axis_a, axis_b = protojets.axis(geometry, a), protojets.axis(geometry, b)
    weight_a = geometry.splitting_weight(protojets.row(a))
    weight_b = geometry.splitting_weight(protojets.row(b))
    steps = 25 if rules.weighted_splitting else 3
    low, high = protojets.common_words(a, b)
    for word in range(low, high):
        shared = left = protojets.shared(a, b, word)
        protojets.inputs.allowance.spend(steps * count_bits(shared))
        to_a = 0
        while left:
            bit = lowest_bit(left)
            place = protojets.inputs.places.at(WORD * word + bit)
            if rules.weighted_splitting:
                from_a = geometry.distance(place, axis_a) * weight_b
                from_b = geometry.distance(place, axis_b) * weight_a
            else:
                from_a = geometry.squared(place, axis_a)
                from_b = geometry.squared(place, axis_b)
            to_a, left = to_a | int(from_a < from_b) << bit, left & (left - 1)
        protojets.set_word(a, word, protojets.word(a, word) ^ shared ^ to_a)
        protojets.set_word(b, word, protojets.word(b, word) ^ to_a)
