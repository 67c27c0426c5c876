"""Indexing a span with a vector: each lane reads or writes a place of its own.

These use one scalar load or store for each lane, which measured faster than the gather and
scatter instructions.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from awkjet._kernels.compiler import warp
from awkjet._kernels.compiler.simd.memory import loaded_type, resize
from awkjet._kernels.compiler.simd.vectors import (
    DOUBLE,
    INT32,
    VecType,
    broadcast,
)
from awkjet._kernels.compiler.spans import SpanType, address, intrinsic, mark_region
from awkjet._kernels.compiler.warp import HELD, WIDTH

_INDEX = VecType(types.int64)
_ROW = 4
_ROW_TYPE = ir.VectorType(DOUBLE, _ROW)


def _addresses(
    context: Any, builder: Any, span: Any, index: Any, count: int = 1
) -> list[Any]:
    lanes = (builder.extract_element(index, INT32(k)) for k in range(HELD))
    return [address(context, builder, span, at, count) for at in lanes]


@infer_global(operator.getitem)
class _Gather(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        span, index = args
        if isinstance(span, SpanType) and index == _INDEX:
            return loaded_type(span)(span, index)
        return None


@infer_global(operator.setitem)
class _Scatter(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        span, index, value = args
        if isinstance(span, SpanType) and index == _INDEX:
            return types.none(
                span, index, value if isinstance(value, VecType) else span.item
            )
        return None


@lower_builtin(operator.getitem, SpanType, VecType)
def _gather(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span, pointers = signature.args[0], _addresses(context, builder, *args)
    value = ir.VectorType(context.get_data_type(span.dtype), HELD)(ir.Undefined)
    for lane, pointer in enumerate(pointers):
        item = mark_region(builder, builder.load(pointer), span.name)
        value = builder.insert_element(value, item, INT32(lane))
    return resize(builder, value, context.get_value_type(signature.return_type), span)


@lower_builtin(operator.setitem, SpanType, VecType, types.Any)
def _scatter(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span, _, given = signature.args
    (value,) = broadcast(context, builder, args[2:], (given,), loaded_type(span))
    stored = ir.VectorType(context.get_data_type(span.dtype), HELD)
    value = resize(builder, value, stored, span)
    with warp.storing(builder):
        for lane, pointer in enumerate(_addresses(context, builder, *args[:2])):
            item = builder.extract_element(value, INT32(lane))
            mark_region(builder, builder.store(item, pointer), span.name)
    return context.get_dummy_value()


def _pick(builder: Any, a: Any, b: Any, lanes: Iterable[int]) -> Any:
    chosen = list(lanes)
    return builder.shuffle_vector(a, b, ir.VectorType(INT32, len(chosen))(chosen))


def _joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [_pick(builder, a, b, range(2 * a.type.count)) for a, b in pairs]
    return parts[0]


def _row_addresses(context: Any, builder: Any, args: Any) -> list[Any]:
    pointers = _addresses(context, builder, args[0], args[1], _ROW)
    return [builder.bitcast(pointer, _ROW_TYPE.as_pointer()) for pointer in pointers]


@intrinsic
def gather_rows(_: Any, span: SpanType, starts: VecType) -> Any:
    """Four floats from each lane's start, as four vectors: wide loads and a transposition.

    Only the host has this.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        loads = [
            mark_region(builder, builder.load(row, align=8, typ=_ROW_TYPE), span.name)
            for row in _row_addresses(context, builder, args)
        ]
        rows = _joined(builder, loads)
        columns = [
            _pick(builder, rows, rows, range(k, _ROW * WIDTH, _ROW))
            for k in range(_ROW)
        ]
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(VecType(types.float64), _ROW)(span, starts), generate


@intrinsic
def scatter_rows(_: Any, span: SpanType, starts: VecType, columns: Any) -> Any:
    """The inverse of `gather_rows`, for a tuple of four vectors."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        joined = _joined(
            builder, [builder.extract_value(args[2], k) for k in range(_ROW)]
        )
        for lane, row in enumerate(_row_addresses(context, builder, args)):
            values = _pick(builder, joined, joined, range(lane, _ROW * WIDTH, WIDTH))
            mark_region(builder, builder.store(values, row, align=8), span.name)

    return types.none(span, starts, columns), generate
