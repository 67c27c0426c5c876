"""The three ways to compile a function.

``kernel`` marks what Python calls. ``inline`` and ``outline`` mark what only other
compiled code calls. None uses fast math, which could change the pair that merges.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import inspect
import os
import pickle
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from llvmlite.binding import ffi
from numba import types
from numba.core.compiler import Compiler, CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.runtime import rtsys
from numba.core.typed_passes import NopythonTypeInference

from awkjet._kernels.compiler import cache
from awkjet._kernels.compiler.fingerprint import UnknownError, fingerprint
from awkjet._kernels.compiler.placement import current_warps
from awkjet._kernels.compiler.processor import Codegen
from awkjet._kernels.compiler.rules import CheckRules
from awkjet._kernels.compiler.structs import type_of

P = ParamSpec("P")
T = TypeVar("T")

_OPTIONS = {
    "nopython": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_shared_codegen = functools.cache(lambda: Codegen("awkjet"))


class _Pipeline(Compiler):
    """Numba's compiler, with our rules and for our choice of processor."""

    def define_pipelines(self) -> Any:
        (passes,) = super().define_pipelines()
        passes.add_pass_after(CheckRules, NopythonTypeInference)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _shared_codegen().create_library(function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _Helper(CPUDispatcher):
    """`numba.jit` has an option for neither of these."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile a copy for each constant argument.
        kws = {name: types.unliteral(kind) for name, kind in dict(kws).items()}
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # It has no entry point for Python, and Numba would jump to address zero.
        msg = f"only compiled code can call {self.__name__}: Python calls a @kernel"
        raise TypeError(msg)


def _helper(function: Callable[P, T], **options: bool) -> Callable[P, T]:
    merged = {**_OPTIONS, "no_cpython_wrapper": True, **options}
    helper = _Helper(function, targetoptions=merged, pipeline_class=_Pipeline)
    return cast("Callable[P, T]", helper)


def inline(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a function into each of its callers."""
    return _helper(function, forceinline=True)


def outline(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a function that is too large or too rarely run to force into its callers."""
    return _helper(function)


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a function on first use, cache it on disk, and run it without the GIL."""
    compiled: dict[tuple[Any, ...], Callable[..., T]] = {}
    of_signature = functools.cache(functools.partial(_load_or_compile, function))
    parameters = inspect.signature(function)
    n_parameters = len(parameters.parameters)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> T:
        if kwargs or len(args) != n_parameters:
            bound = parameters.bind(*args, **kwargs)
            bound.apply_defaults()
            args = tuple(bound.arguments.values())
        if (warps := current_warps()) is not None:
            return cast("T", warps.launch(call, args))
        # Numba's own types are slow to hash.
        key = tuple(
            [_array_key(x) if isinstance(x, np.ndarray) else type(x) for x in args]
        )
        if (entry := compiled.get(key)) is None:
            with global_compiler_lock:
                entry = compiled[key] = of_signature(tuple(map(type_of, args)))
        return entry(*args)

    return call


def _array_key(array: Any) -> tuple[Any, ...]:
    return array.dtype, array.ndim, array.flags.c_contiguous


def _load_or_compile(function: Any, signature: tuple[types.Type, ...]) -> Any:
    key = cache_key(function, signature)
    if key and (stored := cache.read(key)):
        # The file names its functions' modules, and not every module can be imported.
        with contextlib.suppress(ImportError):
            return _load(stored)
    dispatcher = numba.jit(**_OPTIONS, nogil=True, pipeline_class=_Pipeline)(function)
    entry_point = dispatcher.compile(signature)
    result = dispatcher.overloads[signature]
    # The key is made again, since compiling makes Numba read its settings again.
    if (
        key
        and key == cache_key(function, signature)
        and not result.library.has_dynamic_globals
    ):
        cache.write(key, _dump(result))
    return entry_point


def cache_key(function: Any, signature: tuple[types.Type, ...]) -> cache.Key | None:
    try:
        return cache.Key(
            function.__name__.strip("<>"), *fingerprint(function, signature)
        )
    except UnknownError:
        return None


def _dump(result: CompileResult) -> bytes:
    # Without its types: calls do not need them, and a local class cannot be pickled.
    description = copy.copy(result.fndesc)
    description.argtypes = description.restype = None
    return pickle.dumps(result._replace(fndesc=description, signature=None)._reduce())


def _load(stored: bytes) -> Any:
    # Symbols are unique only within the process that compiled them. With a linker of its
    # own, a kernel cannot be joined to another's helper of the same name.
    context = cpu_target.target_context
    rtsys.initialize(context)
    context = context.subtarget(_internal_codegen=Codegen("awkjet"))
    return CompileResult._rebuild(context, *pickle.loads(stored)).entry_point


def _hold_locks() -> None:
    global_compiler_lock.acquire()
    ffi.lib._lock.__enter__()  # which any thread takes to free one of LLVM's objects


def _release_locks() -> None:
    ffi.lib._lock.__exit__()
    global_compiler_lock.release()


# A forked child has only one thread, so a lock that another held is never released. A
# fork therefore waits for the compiler, and with that for the modules that it imports.
# A lock of our own would not do: the other thread may be compiling the user's code.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_hold_locks,
        after_in_parent=_release_locks,
        after_in_child=_release_locks,
    )
