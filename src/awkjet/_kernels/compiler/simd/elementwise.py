"""Functions of each element, which take scalars too."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from awkjet._kernels.compiler.simd.vectors import (
    INT32,
    broadcast,
    call_math,
    choose,
    common_type,
    compare,
    element_type,
    extreme,
    shaped_like,
)
from awkjet._kernels.compiler.spans import INT64, intrinsic
from awkjet._kernels.compiler.warp import HELD


def _elementwise(emit: Callable[..., Any], *kinds: Any, dtype: Any = None) -> Any:
    """The signature and code of a function whose result, if given, is of ``dtype``."""
    common = common_type(*kinds)
    result = common if dtype is None else shaped_like(dtype, common)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = broadcast(context, builder, args, kinds, common)
        if dtype is None:
            return emit(builder, *values)
        return emit(builder, *values, context.get_value_type(result))

    return result(*kinds), generate


def _library(name: str) -> Callable[..., Any]:
    return lambda builder, *args: call_math(builder, name, *args)


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    """The smaller operand; ``b`` if either is NaN."""
    return _elementwise(extreme("<"), a, b)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The larger operand; ``b`` if either is NaN."""
    return _elementwise(extreme(">"), a, b)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """``a * b + c``, in one rounding where the processor can."""
    return _elementwise(_library("fmuladd"), a, b, c)


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return _elementwise(_library("sqrt"), a)


@intrinsic
def copysign(_: Any, magnitude: Any, sign: Any) -> Any:
    return _elementwise(_library("copysign"), magnitude, sign)


@intrinsic
def is_nan(_: Any, a: Any) -> Any:
    def emit(builder: Any, value: Any, _: Any) -> Any:
        return compare(builder, "!=", value, value)

    return _elementwise(emit, a, dtype=types.boolean)


@intrinsic
def to_bits(_: Any, a: Any) -> Any:
    """A float's bit pattern, which orders as the float does unless that is negative."""
    return _elementwise(ir.IRBuilder.bitcast, a, dtype=types.int64)


@intrinsic
def from_bits(_: Any, a: Any) -> Any:
    return _elementwise(ir.IRBuilder.bitcast, a, dtype=types.float64)


@intrinsic
def truncate(_: Any, a: Any) -> Any:
    """Round towards zero a float that fits in 32 bits; wider is slow without AVX-512."""

    def emit(builder: Any, value: Any, wide: Any) -> Any:
        narrow = ir.VectorType(INT32, HELD) if wide != INT64 else INT32
        return builder.sext(builder.fptosi(value, narrow), wide)

    return _elementwise(emit, a, dtype=types.int64)


@intrinsic
def select(_: Any, condition: Any, a: Any, b: Any) -> Any:
    """``a if condition else b``, without a branch."""
    result = shaped_like(element_type(common_type(a, b)), condition, a, b)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        choices = broadcast(context, builder, args[1:], (a, b), result)
        return choose(builder, args[0], *choices)

    return result(condition, a, b), generate


@intrinsic
def polynomial(_: Any, x: Any, coefficients: Any) -> Any:
    """Sum ``coefficients[k] * x**k`` by Estrin's scheme, which has few serial steps."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        power, terms = args[0], cgutils.unpack_tuple(builder, args[1])
        terms = broadcast(context, builder, terms, coefficients, x)
        while len(terms) > 1:
            pairs = zip(terms[::2], terms[1::2], strict=False)
            sums = [
                call_math(builder, "fmuladd", high, power, low) for low, high in pairs
            ]
            terms = sums + terms[2 * len(sums) :]
            power = builder.fmul(power, power)
        return terms[0]

    return x(x, coefficients), generate


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    return _elementwise(_library("ctpop"), bits)
