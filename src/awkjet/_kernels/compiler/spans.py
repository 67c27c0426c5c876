"""Spans: how kernels see one-dimensional NumPy arrays.

A span is a pointer and a length. Unlike Numba's array it has no reference count and no
negative indices, so indexing is one instruction, and it compiles several times faster.
Integers of any width are read as int64. ``NUMBA_BOUNDSCHECK=1`` checks every access.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from llvmlite import ir
from numba import config, extending, from_dtype, types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import (
    NativeValue,
    lower_builtin,
    models,
    register_model,
    unbox,
)

from awkjet._kernels.compiler import warp

Floats: TypeAlias = npt.NDArray[np.float64]
Ints: TypeAlias = npt.NDArray[np.int64]
Indices: TypeAlias = npt.NDArray[np.int32]

INT64 = ir.IntType(64)


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's decorator. Callers do not pass the definition's first argument."""
    return extending.intrinsic(definition)


class SpanType(types.Type):
    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        self.item = types.int64 if isinstance(dtype, types.Integer) else dtype
        super().__init__(f"Span[{dtype}]")

    @property
    def key(self) -> types.Type:
        return self.dtype


@functools.cache
def span_of(dtype: np.dtype[Any]) -> SpanType:
    if not (dtype.isnative and dtype.kind in "biuf"):
        msg = f"a kernel needs arrays of native numbers, not of {dtype}"
        raise TypeError(msg)
    return SpanType(from_dtype(dtype))


@register_model(SpanType)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, span: SpanType) -> None:
        members = [("data", types.CPointer(span.dtype)), ("size", types.int64)]
        super().__init__(manager, span, members)


def make_span(builder: Any, data: Any, size: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [data, size])


def mark_region(builder: Any, access: Any, region: str) -> Any:
    """Tell LLVM that accesses to different regions never overlap.

    Without this, every store to an array would force all state to be loaded again.
    """
    module = builder.module
    kind = module.add_metadata([region, module.add_metadata(["awkjet"]), INT64(0)])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, INT64(0)]))
    return access


def address(context: Any, builder: Any, span: Any, index: Any, count: Any = 1) -> Any:
    """Point at ``count`` items of a span, the first of them at ``index``."""
    if config.BOUNDSCHECK:
        end = builder.add(index, INT64(count) if isinstance(count, int) else count)
        size = builder.extract_value(span, 1)
        outside = builder.or_(
            builder.icmp_unsigned(">", index, end),
            builder.icmp_unsigned(">", end, size),
        )
        with cgutils.if_unlikely(builder, outside):
            message = f"index out of bounds in {context.fndesc.qualname}"
            context.call_conv.return_user_exc(builder, IndexError, (message,))
    return builder.gep(builder.extract_value(span, 0), [index], inbounds=True)


@unbox(SpanType)
def _unbox_span(span: SpanType, obj: Any, c: Any) -> NativeValue:
    array_type = types.Array(span.dtype, 1, "C")
    native = c.unbox(array_type, obj)
    array = c.context.make_array(array_type)(c.context, c.builder, native.value)
    return NativeValue(make_span(c.builder, array.data, array.nitems), native.is_error)


@infer_global(len)
class _Length(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        return types.int64(*args) if isinstance(args[0], SpanType) else None


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        span, index = args
        if isinstance(span, SpanType) and isinstance(index, types.Integer):
            return span.item(span, types.int64)
        if isinstance(span, SpanType) and isinstance(index, types.SliceType):
            if index.has_step:
                msg = "a slice of a span cannot have a step"
                raise TypingError(msg)
            return span(span, types.slice2_type)
        return None


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        span, index, _ = args
        if isinstance(span, SpanType) and isinstance(index, types.Integer):
            return types.none(span, types.int64, span.item)
        return None


@lower_builtin(len, SpanType)
def _length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@lower_builtin(operator.getitem, SpanType, types.int64)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span = signature.args[0]
    value = builder.load(address(context, builder, *args))
    mark_region(builder, value, span.name)
    value = context.data_model_manager[span.dtype].from_data(builder, value)
    return context.cast(builder, value, span.dtype, span.item)


@lower_builtin(operator.getitem, SpanType, types.SliceType)
def _get_slice(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """A view. Cutting it short at the span's end, as Python does, would cost up to 7%."""
    ends = context.make_helper(builder, signature.args[1], args[1])
    size = builder.sub(ends.stop, ends.start)
    return make_span(
        builder, address(context, builder, args[0], ends.start, size), size
    )


@lower_builtin(operator.setitem, SpanType, types.int64, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span = signature.args[0]
    value = context.cast(builder, args[2], span.item, span.dtype)
    value = context.data_model_manager[span.dtype].as_data(builder, value)
    warp.sync(builder)
    store = builder.store(value, address(context, builder, *args[:2]))
    mark_region(builder, store, span.name)
    return context.get_dummy_value()


@intrinsic
def read_volatile(_: Any, span: SpanType) -> Any:
    """Read ``span[0]``, which another thread may change at any time."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if warp.ON_WARPS:  # whose threads must all read the same
            return INT64(0)
        pointer = address(context, builder, args[0], INT64(0))
        return builder.load_atomic(pointer, "monotonic", 8)

    return span.dtype(span), generate


@intrinsic
def prefetch(_: Any, span: SpanType, index: Any) -> Any:
    """Start loading ``span[index]`` into the cache. Any index is harmless."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if warp.ON_WARPS:
            return
        pointer = builder.gep(builder.extract_value(args[0], 0), [args[1]])
        int32 = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        function = cgutils.get_or_insert_function(
            builder.module, kind, "llvm.prefetch.p0"
        )
        for_reading, keep, data = int32(0), int32(3), int32(1)
        builder.call(
            function,
            [builder.bitcast(pointer, cgutils.voidptr_t), for_reading, keep, data],
        )

    return types.none(span, types.int64), generate
