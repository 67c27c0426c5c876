"""Scratch memory: one block per thread, from which kernels take all that they need.

A kernel takes its arrays and structs before it starts work, and never frees them. If the
block is too small the kernel stops, and `Scratch.run` repeats it with a larger one. So
no formula for a kernel's memory has to be kept in step with its code.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import numpy.typing as npt
from numba import types
from numba.core import cgutils

from awkjet._kernels.compiler import warp
from awkjet._kernels.compiler.jit import inline, outline
from awkjet._kernels.compiler.placement import xp
from awkjet._kernels.compiler.spans import (
    INT64,
    Ints,
    SpanType,
    intrinsic,
    make_span,
    read_volatile,
)
from awkjet._kernels.compiler.structs import Struct, StructClass, layout, set_defaults

P = ParamSpec("P")
T = TypeVar("T")

_ALIGNMENT = 64  # a cache line, and one SIMD vector
# Pages that are never touched cost nothing. And once glibc has freed so large a block, it
# stops returning each chunk's memory to the system, only to fault it in again.
_FIRST_SIZE = 30 << 20


class _ExhaustedError(Exception):
    pass


class Scratch(Struct):
    block: npt.NDArray[np.uint8]
    used: int
    stop: Ints  # another thread sets stop[0] to abandon the work

    @classmethod
    def create(cls, stop: Ints, size: int = _FIRST_SIZE) -> Scratch:
        return cls.unchecked(block=aligned_bytes(size), used=0, stop=stop)

    def expect(self, size: int) -> None:
        """Grow at once: each attempt that runs out has touched pages for nothing."""
        if size > len(self.block):
            self.block = aligned_bytes(size)

    def run(
        self,
        kernel: Callable[Concatenate[Scratch, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Call a kernel whose first argument is the scratch memory."""
        while True:
            try:
                return kernel(self, *args, **kwargs)
            except _ExhaustedError:
                self.block = aligned_bytes(2 * len(self.block))

    @inline
    def check_stop(self) -> None:
        """Long loops call this, so that Ctrl-C need not wait for a large event."""
        if read_volatile(self.stop):
            raise InterruptedError


def aligned_bytes(size: int) -> npt.NDArray[np.uint8]:
    """Uninitialised memory that starts on a cache line."""
    block: npt.NDArray[np.uint8] = xp().empty(size + _ALIGNMENT, np.uint8)
    if not isinstance(block, np.ndarray):  # a GPU's arrays all do
        return block[:size]  # type: ignore[unreachable]
    start = -ctypes.addressof(ctypes.c_char.from_buffer(block.data)) % _ALIGNMENT
    return block[start : start + size]


@intrinsic
def _leave_warp(_: Any, status: Any, number: Any) -> Any:
    """On a GPU, at once: paths that hand an exception up would keep structs out of registers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if warp.ON_WARPS:
            warp.report(builder, *args)

    return types.none(types.int64, types.int64), generate


@outline
def _take_bytes(scratch: Scratch, size: int) -> npt.NDArray[np.uint8]:
    if size < 0:
        _leave_warp(warp.FAILED, size)
        msg = "cannot take an array of negative length"
        raise ValueError(msg)
    start = scratch.used
    # An odd number of cache lines keeps equal arrays from competing for one cache set.
    scratch.used += (size + _ALIGNMENT - 1) & -_ALIGNMENT | _ALIGNMENT
    if scratch.used > len(scratch.block):
        _leave_warp(warp.EXHAUSTED, scratch.used)
        raise _ExhaustedError
    return scratch.block[start : start + size]


def _call_take_bytes(
    typing: Any, context: Any, builder: Any, at: Any, size: Any
) -> Any:
    function = typing.resolve_value_type(_take_bytes)
    signature = function.get_call_type(typing, (Scratch.numba_type, types.int64), {})
    call = context.get_function(function, signature)
    context.add_linking_libs(call.libs)
    return builder.extract_value(call(builder, (at, size)), 0)


@intrinsic
def take(typing: Any, scratch: Any, length: Any, kind: Any) -> Any:
    """An uninitialised array. ``kind`` is a NumPy scalar type, or an example item."""
    dtype = getattr(kind, "instance_type", kind)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item = context.get_data_type(dtype)
        size = builder.mul(args[1], INT64(context.get_abi_sizeof(item)))
        data = _call_take_bytes(typing, context, builder, args[0], size)
        return make_span(builder, builder.bitcast(data, item.as_pointer()), args[1])

    return SpanType(dtype)(scratch, types.int64, kind), generate


@intrinsic
def new(typing: Any, scratch: Any, cls: StructClass) -> Any:
    """A struct of the given class, whose fields have their defaults, or else are zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        size = INT64(context.get_abi_sizeof(layout(context, cls.instance_type)))
        if warp.ON_WARPS:
            data = warp.private_bytes(builder, max(size.constant, 1))
        else:
            data = _call_take_bytes(typing, context, builder, args[0], size)
        cgutils.memset(builder, data, size, 0)
        set_defaults(context, builder, cls.instance_type, data)
        return data

    return cls.instance_type(scratch, cls), generate
