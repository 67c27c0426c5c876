"""The test that decides whether a cone is stable. It trusts nothing that the sweep says."""

from __future__ import annotations

from awkjet._kernels.compiler import inline, outline
from awkjet._kernels.compiler.simd import (
    WIDTH,
    bitmask,
)
from awkjet._kernels.siscone.geometry import Geometry
from awkjet._kernels.siscone.inputs import WORD
from awkjet._kernels.siscone.protojets import NONE, Protojets
from awkjet._kernels.triples import Triple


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
    _gather(geometry, cones, check, cones.axis(geometry, candidate))
    if cones.are_equal(candidate, check):
        cones.previous[candidate] = cones.latest_from[first]
        cones.latest_from[first] = candidate
        cones.count += 1
    else:
        cones.n_words = before


@outline
def _gather(geometry: Geometry, cones: Protojets, j: int, axis: Triple) -> None:
    """Make protojet j the free particles within the radius of an axis."""
    free = cones.inputs.free
    start, stop = cones.inputs.slots_near(axis, geometry.radius)
    cones.allot(j, start // WORD, (stop + WORD - 1) // WORD)
    for word in range(cones.low[j], cones.high[j]):
        bits = 0
        for at in range(max(start, WORD * word), min(stop, WORD * (word + 1)), WIDTH):
            inside = geometry.squared(free.starting_at(at), axis) < geometry.inside
            bits |= bitmask(inside) << (at - WORD * word)
        cones.set_word(j, word, bits)


@inline
def _is_known(cones: Protojets, candidate: int, first: int) -> bool:
    j = cones.latest_from[first]
    while j != NONE and not cones.are_equal(candidate, j):
        j = cones.previous[j]
    return j != NONE
