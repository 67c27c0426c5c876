"""Making vectors, and operations across their lanes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from awkjet._kernels.compiler import warp
from awkjet._kernels.compiler.simd.vectors import (
    INT32,
    VecType,
    broadcast,
    call_llvm,
    element_type,
    extreme,
    instruction,
    lane_numbers,
    repeat,
    shuffle,
)
from awkjet._kernels.compiler.spans import INT64, intrinsic
from awkjet._kernels.compiler.warp import WIDTH


@intrinsic
def splat(_: Any, a: Any) -> Any:
    result = VecType(element_type(a))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return broadcast(context, builder, args, (a,), result)[0]

    return result(a), generate


@intrinsic
def count_from(_: Any, first: Any) -> Any:
    """``first, first + 1, ...``"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.add(repeat(builder, args[0]), lane_numbers(builder))

    return VecType(types.int64)(types.int64), generate


@intrinsic
def element(_: Any, vec: VecType, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if warp.ON_WARPS:
            return warp.from_lane(builder, warp.own(builder, args[0]), args[1])
        return builder.extract_element(*args)

    return vec.dtype(vec, types.int64), generate


@intrinsic
def deinterleave(_: Any, low: VecType, high: VecType) -> Any:
    """The even and the odd elements of two consecutive vectors."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        halves = [_every_other(builder, args[0], args[1], odd) for odd in (0, 1)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(low, 2)(low, high), generate


def _every_other(builder: Any, low: Any, high: Any, first: int) -> Any:
    if not warp.ON_WARPS:
        return shuffle(builder, low, high, range(first, 2 * WIDTH, 2))
    source = builder.add(builder.mul(warp.lane(builder), INT64(2)), INT64(first))
    a, b = (warp.from_lane(builder, warp.own(builder, x), source) for x in (low, high))
    is_low = builder.icmp_signed("<", source, INT64(WIDTH))
    return warp.held(builder, builder.select(is_low, a, b))


def _swapped(builder: Any, value: Any, stride: int) -> Any:
    """Each element changes places with the one that is ``stride`` away."""
    if not warp.ON_WARPS:
        return shuffle(builder, value, value, (k ^ stride for k in range(WIDTH)))
    source = builder.xor(warp.lane(builder), INT64(stride))
    return warp.held(builder, warp.from_lane(builder, warp.own(builder, value), source))


def _reduction(combine: Callable[..., Any], vec: VecType) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, stride = args[0], WIDTH // 2
        while stride:
            swapped = _swapped(builder, value, stride)
            value, stride = combine(builder, value, swapped), stride // 2
        first = builder.extract_element(value, INT32(0))
        # With NaN the lanes may differ, and a warp's threads must agree on every scalar.
        return warp.from_lane(builder, first, INT64(0)) if warp.ON_WARPS else first

    return vec.dtype(vec), generate


@intrinsic
def smallest(_: Any, vec: VecType) -> Any:
    return _reduction(extreme("<"), vec)


@intrinsic
def smallest_narrow(_: Any, vec: VecType) -> Any:
    """As `smallest`, of integers that fit in 32 bits, for which a GPU has an instruction."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return warp.least(builder, args[0])

    if warp.ON_WARPS:
        return types.int64(vec), generate
    return _reduction(extreme("<"), vec)


@intrinsic
def largest(_: Any, vec: VecType) -> Any:
    return _reduction(extreme(">"), vec)


@intrinsic
def total(_: Any, vec: VecType) -> Any:
    return _reduction(instruction("fadd", "add"), vec)


def _bits(builder: Any, mask: Any) -> Any:
    """An integer with just a bit for each element, of which a scalar has one."""
    if not isinstance(mask.type, ir.VectorType):
        return mask
    if warp.ON_WARPS:
        return warp.ballot(builder, mask)
    return builder.bitcast(mask, ir.IntType(WIDTH))


@intrinsic
def bitmask(_: Any, mask: VecType) -> Any:
    """An integer whose bit ``k`` is element ``k``."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(_bits(builder, args[0]), INT64)

    return types.int64(mask), generate


@intrinsic
def any_of(_: Any, mask: Any) -> Any:
    """Whether a condition holds in any element. An ``if`` on this stays a true branch."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        found = cgutils.is_not_null(builder, _bits(builder, args[0]))
        return call_llvm(builder, "expect.i1", found.type, found, cgutils.false_bit)

    return types.boolean(mask), generate


@intrinsic
def all_of(_: Any, mask: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = _bits(builder, args[0])
        return builder.icmp_unsigned("==", bits, bits.type(-1))

    return types.boolean(mask), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit, or 64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic
def highest_bit(_: Any, bits: Any) -> Any:
    """The position of the highest set bit, or -1."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(INT64(63), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), generate
