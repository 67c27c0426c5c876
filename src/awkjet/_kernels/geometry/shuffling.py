"""Repeatable pseudo-random choices, and an order for inserting many points."""

from __future__ import annotations

from awkjet._kernels.compiler import Floats, Indices, inline, outline
from awkjet._kernels.compiler.simd import lowest_bit, maximum, minimum, truncate
from awkjet._kernels.sorting import Sorter

_BITS = 22  # for each coordinate; a float holds both and the round exactly
_HALF_WIDTH = 32.0


@inline
def random_level(number: int, bits_per_level: int, top: int) -> int:
    """0, 1, ... up to ``top``, each 2^bits_per_level times rarer than the last."""
    mixed = (number + 1) * 0x2545F4914F6CDD1D
    mixed = (mixed ^ (mixed >> 31)) * 0x5851F42D4C957F2D
    return min(lowest_bit(mixed >> 32) // bits_per_level, top)


@outline
def order_for_insertion(sorter: Sorter, x: Floats, y: Floats, items: Indices) -> None:
    """Order indices into x and y in random rounds of growing size, each along a Z curve.

    The rounds keep the expected work of random insertion, and the curve keeps it in the
    cache (Amenta, Choi and Rote, 2003). Only time suffers for coordinates beyond ±32.
    """
    for k in range(len(items)):
        curve = _spread(x[items[k]]) << 1 | _spread(y[items[k]])
        sorter.keys[k] = curve - (random_level(k, 3, 10) << 2 * _BITS)
    sorter.sort(items)


@inline
def _spread(coordinate: float) -> int:
    """The coordinate's leading bits, with a zero between each two."""
    fraction = minimum(maximum(0.5 + coordinate / (2 * _HALF_WIDTH), 0.0), 1.0)
    bits = truncate(fraction * ((1 << _BITS) - 1))
    bits = (bits | bits << 16) & 0x0000FFFF0000FFFF
    bits = (bits | bits << 8) & 0x00FF00FF00FF00FF
    bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F
    bits = (bits | bits << 2) & 0x3333333333333333
    return (bits | bits << 1) & 0x5555555555555555
