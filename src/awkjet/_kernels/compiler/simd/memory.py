"""Loading and storing vectors."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types

from awkjet._kernels.compiler import warp
from awkjet._kernels.compiler.simd.vectors import (
    DOUBLE,
    INT32,
    VecType,
    broadcast,
    call_llvm,
    is_float,
    lane_numbers,
    repeat,
    type_suffix,
)
from awkjet._kernels.compiler.spans import address, intrinsic, mark_region
from awkjet._kernels.compiler.warp import HELD, WIDTH


def _vector_address(context: Any, builder: Any, args: Any, count: Any = WIDTH) -> Any:
    pointer = address(context, builder, args[0], args[1], count)
    vector = ir.VectorType(args[0].type.elements[0].pointee, HELD)
    if warp.ON_WARPS:
        pointer = builder.gep(pointer, [warp.lane(builder)])
    return builder.bitcast(pointer, vector.as_pointer()), vector


def _alignment(context: Any, vector: Any) -> int:
    """With none, a GPU would load bytes. The host's arrays need not have any."""
    return context.get_abi_sizeof(vector.element) if warp.ON_WARPS else 1


def resize(builder: Any, value: Any, to: Any, span: Any) -> Any:
    if value.type == to:
        return value
    if is_float(value):
        return builder.fptrunc(value, to)
    if to.element == DOUBLE:
        return builder.fpext(value, to)
    if to.element.width < value.type.element.width:
        return builder.trunc(value, to)
    is_signed = getattr(span.dtype, "signed", False)
    return builder.sext(value, to) if is_signed else builder.zext(value, to)


def loaded_type(span: Any) -> VecType:
    return VecType(
        types.float64 if isinstance(span.dtype, types.Float) else types.int64
    )


@intrinsic
def load(_: Any, span: Any, start: Any) -> Any:
    """``span[start : start + WIDTH]``, widened to 64 bits."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, vector = _vector_address(context, builder, args)
        value = builder.load(pointer, align=_alignment(context, vector), typ=vector)
        mark_region(builder, value, span.name)
        return resize(builder, value, context.get_value_type(loaded_type(span)), span)

    return loaded_type(span)(span, types.int64), generate


@intrinsic
def store(_: Any, span: Any, start: Any, vec: Any) -> Any:
    value_type = vec if isinstance(vec, VecType) else loaded_type(span).dtype

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, vector = _vector_address(context, builder, args)
        (value,) = broadcast(
            context, builder, args[2:], (value_type,), loaded_type(span)
        )
        value, align = resize(builder, value, vector, span), _alignment(context, vector)
        with warp.storing(builder):
            mark_region(builder, builder.store(value, pointer, align=align), span.name)

    return types.none(span, types.int64, value_type), generate


def _before_end(builder: Any, span: Any, start: Any) -> Any:
    left = builder.sub(builder.extract_value(span, 1), start)
    return builder.icmp_signed("<", lane_numbers(builder), repeat(builder, left))


@intrinsic
def load_up_to_end(_: Any, span: Any, start: Any) -> Any:
    """As `load`, with zeros for elements past the end of the span."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, vector = _vector_address(context, builder, args, 0)
        name, mask = (
            f"masked.load.{type_suffix(vector)}.p0",
            _before_end(builder, *args),
        )
        align = INT32(_alignment(context, vector))
        value = call_llvm(builder, name, vector, pointer, align, mask, vector(None))
        return resize(builder, value, context.get_value_type(loaded_type(span)), span)

    return loaded_type(span)(span, types.int64), generate


@intrinsic
def store_up_to_end(_: Any, span: Any, start: Any, vec: VecType) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, vector = _vector_address(context, builder, args, 0)
        name, mask = (
            f"masked.store.{type_suffix(vector)}.p0",
            _before_end(builder, *args[:2]),
        )
        value = resize(builder, args[2], vector, span)
        align = INT32(_alignment(context, vector))
        with warp.storing(builder):
            call_llvm(builder, name, ir.VoidType(), value, pointer, align, mask)

    return types.none(span, types.int64, vec), generate
