"""The three ways to compile a function, and the disk cache.

``kernel`` marks what Python calls. ``inline`` and ``outline`` mark what only other
compiled code calls. None uses fast math, which could change the pair that merges.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target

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
                    compiled[signature] = _compile(function, signature)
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


def _compile(function: Any, signature: tuple[types.Type, ...]) -> Any:
    # Numba names cache files after the function, and notices edits only to its own file.
    # A name that covers all that the machine code depends on never finds stale code, and
    # processes that compile different variants at once never write the same file.
    processor = cpu_target.target_context.codegen().magic_tuple()
    variant = (_source_digest(), signature, processor, numba.config.BOUNDSCHECK)
    renamed = FunctionType(function.__code__, function.__globals__)
    digest = hashlib.sha256(repr(variant).encode()).hexdigest()[:16]
    renamed.__qualname__ = f"{function.__name__}_{digest}"

    dispatcher = CPUDispatcher(renamed, targetoptions={**_OPTIONS, "nogil": True})
    # With no writable folder, or a full one, the code is compiled but not kept.
    with contextlib.suppress(RuntimeError):
        dispatcher.enable_caching()
    try:
        return dispatcher.compile(signature)
    except OSError:
        if signature not in dispatcher.overloads:
            raise
        return dispatcher.get_overload(signature)


@functools.cache
def _source_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


# Hash the sources as they are imported: they may be upgraded while the process runs.
_source_digest()
