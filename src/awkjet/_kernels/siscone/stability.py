"""The test that decides whether a cone is stable. It trusts nothing that the sweep says."""

from __future__ import annotations

from awkjet._kernels.compiler import inline, outline
from awkjet._kernels.compiler.simd import (
    WIDTH,
    bitmask,
)
from awkjet._kernels.elementary import TWO_PI
from awkjet._kernels.siscone.geometry import Geometry
from awkjet._kernels.siscone.inputs import WORD
from awkjet._kernels.siscone.protojets import NONE, Protojets
from awkjet._kernels.triples import Triple

_BAND = TWO_PI / WORD
_STORED_WORD_STEPS = 100  # more than its time, so that the allowance bounds memory too


@outline
def add_if_stable(geometry: Geometry, cones: Protojets, axis: Triple) -> None:
    """Add the cone around an axis if it is also the cone around its own, and is new."""
    cones.make_room()
    candidate, check = cones.count, cones.count + 1
    _gather(geometry, cones, candidate, axis)
    first = cones.first_member(candidate)
    if first == NONE or _is_known(cones, candidate, first):
        return
    cones.add_up(candidate)
    before = cones.n_words
    cones.keep(candidate)
    own_axis = cones.axis(geometry, candidate)
    _gather(geometry, cones, check, own_axis)
    if cones.are_equal(candidate, check):
        cones.previous[candidate] = cones.latest_from[first]
        cones.latest_from[first] = candidate
        cones.bands[candidate] = _bands_around(own_axis, geometry.radius)
        cones.count += 1
        cones.inputs.allowance.spend(_STORED_WORD_STEPS * (cones.n_words - before))
    else:
        cones.n_words = before


@outline
def _gather(geometry: Geometry, cones: Protojets, j: int, axis: Triple) -> None:
    """Make protojet j the free particles within the radius of an axis."""
    free = cones.inputs.free
    start, stop = cones.inputs.slots_near(axis, geometry.radius)
    cones.inputs.allowance.spend(50 + (stop - start) // 4)
    cones.allot(j, start // WORD, (stop + WORD - 1) // WORD)
    for word in range(cones.low[j], cones.high[j]):
        bits = 0
        for at in range(max(start, WORD * word), min(stop, WORD * (word + 1)), WIDTH):
            inside = geometry.squared(free.starting_at(at), axis) < geometry.inside
            bits |= bitmask(inside) << (at - WORD * word)
        cones.set_word(j, word, bits)


@inline
def _bands_around(axis: Triple, radius: float) -> int:
    """A bit for each band of the second coordinate, modulo 2π, that a cone may reach."""
    centre, reach = axis.b + TWO_PI, radius + 1e-9
    first, last = int((centre - reach) / _BAND), int((centre + reach) / _BAND)
    bits, turn = (2 << (last - first)) - 1, first % WORD
    return bits << turn | bits >> 1 >> (WORD - 1 - turn)


@inline
def _is_known(cones: Protojets, candidate: int, first: int) -> bool:
    j = cones.latest_from[first]
    while j != NONE and not cones.are_equal(candidate, j):
        j = cones.previous[j]
    return j != NONE
