"""Making vectors, and operations across their lanes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from awkjet._kernels.compiler.simd.vectors import (
    INT32,
    WIDTH,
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
        return builder.add(repeat(builder, args[0]), lane_numbers())

    return VecType(types.int64)(types.int64), generate


@intrinsic
def element(_: Any, vec: VecType, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(*args)

    return vec.dtype(vec, types.int64), generate


@intrinsic
def deinterleave(_: Any, low: VecType, high: VecType) -> Any:
    """The even and the odd elements of two consecutive vectors."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        halves = [
            shuffle(builder, args[0], args[1], range(odd, 2 * WIDTH, 2))
            for odd in (0, 1)
        ]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(low, 2)(low, high), generate


def _reduction(combine: Callable[..., Any], vec: VecType) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, stride = args[0], WIDTH // 2
        while stride:
            swapped = shuffle(builder, value, value, (k ^ stride for k in range(WIDTH)))
            value, stride = combine(builder, value, swapped), stride // 2
        return builder.extract_element(value, INT32(0))

    return vec.dtype(vec), generate


@intrinsic
def smallest(_: Any, vec: VecType) -> Any:
    return _reduction(extreme("<"), vec)


@intrinsic
def largest(_: Any, vec: VecType) -> Any:
    return _reduction(extreme(">"), vec)


@intrinsic
def total(_: Any, vec: VecType) -> Any:
    return _reduction(instruction("fadd", "add"), vec)


@intrinsic
def bitmask(_: Any, mask: VecType) -> Any:
    """An integer whose bit ``k`` is element ``k``."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(WIDTH)), INT64)

    return types.int64(mask), generate


@intrinsic
def any_of(_: Any, mask: Any) -> Any:
    """Whether a condition holds in any element. An ``if`` on this stays a true branch."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(
            args[0], ir.IntType(WIDTH if isinstance(mask, VecType) else 1)
        )
        found = cgutils.is_not_null(builder, bits)
        return call_llvm(builder, "expect.i1", found.type, found, cgutils.false_bit)

    return types.boolean(mask), generate


@intrinsic
def all_of(_: Any, mask: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.IntType(WIDTH if isinstance(mask, VecType) else 1)
        return builder.icmp_unsigned("==", builder.bitcast(args[0], kind), kind(-1))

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
