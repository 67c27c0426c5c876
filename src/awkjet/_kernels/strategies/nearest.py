"""The running arg-min of a SIMD scan."""

from __future__ import annotations

from typing import NamedTuple

from awkjet._kernels.compiler import inline
from awkjet._kernels.compiler.simd import (
    Vec,
    bitmask,
    element,
    lowest_bit,
    minimum,
    select,
    smallest,
)


class Nearest(NamedTuple):
    key: Vec
    partner: Vec


@inline
def improved(nearest: Nearest, key: Vec, partner: Vec) -> Nearest:
    """Take a candidate wherever its key is strictly smaller, which NaN never is."""
    return Nearest(
        minimum(key, nearest.key), select(key < nearest.key, partner, nearest.partner)
    )


@inline
def best_of(nearest: Nearest) -> Nearest:
    """From a candidate in each SIMD lane to the one with the smallest key."""
    key = smallest(nearest.key)
    return Nearest(
        key, element(nearest.partner, lowest_bit(bitmask(nearest.key == key)))
    )
