"""The three ways to compile a function, and the disk cache.

``kernel`` marks what Python calls. ``inline`` and ``outline`` mark what only other
compiled code calls. None uses fast math, which could change the pair that merges.
"""

from __future__ import annotations

import functools
import hashlib
import inspect
import marshal
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from llvmlite.binding import ffi
from numba import types
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target

from awkjet._kernels.compiler import cache
from awkjet._kernels.compiler.spans import SpanType

P = ParamSpec("P")
T = TypeVar("T")

_OPTIONS = {
    "nopython": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
SCALAR_TYPES = {bool: types.boolean, int: types.int64, float: types.float64}


class _Helper(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile a copy for each constant argument.
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


def _helper(function: Callable[P, T], **options: bool) -> Callable[P, T]:
    merged = {**_OPTIONS, "no_cpython_wrapper": True, **options}
    return cast("Callable[P, T]", _Helper(function, targetoptions=merged))


def inline(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a function into each of its callers."""
    return _helper(function, forceinline=True)


def outline(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a function that is too large or too rarely run to force into its callers."""
    return _helper(function)


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a function on first use, cache it on disk, and run it without the GIL."""
    compiled: dict[tuple[types.Type, ...], Callable[..., T]] = {}

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        signature = tuple(map(_type_of, args))
        if signature not in compiled:
            with global_compiler_lock:
                if signature not in compiled:
                    compiled[signature] = _load_or_compile(function, signature)
        return compiled[signature](*args, **kwargs)

    return call


def _type_of(value: Any) -> types.Type:
    if isinstance(value, np.ndarray):
        check_span(value, value.dtype)
        return span_of(value.dtype)
    return SCALAR_TYPES.get(type(value)) or value.numba_type


@functools.cache
def span_of(dtype: np.dtype[Any]) -> SpanType:
    return SpanType(numba.from_dtype(dtype))


def check_span(array: np.ndarray[Any, Any], dtype: np.dtype[Any]) -> None:
    flags = array.flags
    if not (array.dtype == dtype and array.ndim == 1 and flags.c_contiguous):
        msg = f"a kernel needs a flat, contiguous array of {dtype}"
        raise TypeError(msg)


def _load_or_compile(function: Any, signature: tuple[types.Type, ...]) -> Any:
    context = cpu_target.target_context
    processor = context.codegen().magic_tuple()
    versions = sys.version, numba.__version__, numba.config.BOUNDSCHECK
    source = (
        _source_digest(),
        inspect.getsourcefile(function),
        marshal.dumps(function.__code__, 2),
    )
    variant = repr((source, signature, processor, versions))
    digest = hashlib.sha256(variant.encode()).hexdigest()[:16]
    name = f"{function.__name__.strip('<>')}-{digest}.nbc"
    if stored := cache.read(name):
        context.refresh()
        return CompileResult._rebuild(context, *pickle.loads(stored)).entry_point
    dispatcher = numba.jit(**_OPTIONS, nogil=True)(function)
    entry_point = dispatcher.compile(signature)
    cache.write(name, serialize.dumps(dispatcher.overloads[signature]._reduce()))
    return entry_point


def _hold_locks() -> None:
    global_compiler_lock.acquire()
    ffi.lib._lock.__enter__()  # which any thread takes to free one of LLVM's objects


def _release_locks() -> None:
    ffi.lib._lock.__exit__()
    global_compiler_lock.release()


# A forked child has only one thread, so a lock that another held is never released. A
# fork therefore waits for the compiler, and with that for the modules that it imports.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_hold_locks,
        after_in_parent=_release_locks,
        after_in_child=_release_locks,
    )


@functools.cache
def _source_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


# Hash the sources as they are imported: they may be upgraded while the process runs.
_source_digest()
