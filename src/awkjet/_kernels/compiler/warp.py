"""Vectors as the threads of a GPU's warp, each of which holds one element.

All threads run the scalar code alike, and meet in a few functions that `cuda.ptx` defines for
a GPU and `cuda.emulator` for the host. `WIDTH` is frozen into every kernel, so this lowering
is switched on for a whole process, which `cuda.compiling` starts.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils

WIDTH_VARIABLE = "_AWKJET_WARP_WIDTH"
HOST_WIDTH, WARP_SIZE = 8, 32

ON_WARPS = WIDTH_VARIABLE in os.environ
# If it is less than a warp, the further threads repeat the work of the first.
WIDTH = int(os.environ.get(WIDTH_VARIABLE, HOST_WIDTH))
HELD = 1 if ON_WARPS else WIDTH  # the elements of a vector in one thread

_BIT, _INT32, _INT64 = ir.IntType(1), ir.IntType(32), ir.IntType(64)

# What the launch tells each thread. These are the first parameters of a kernel's entry.
GIVEN = {
    "state": cgutils.voidptr_t,  # the emulator's
    "thread": _INT64,
    "warp": _INT64,
    "n_warps": _INT64,
    "pool": cgutils.voidptr_t,  # the warp's shared memory
    "pool_size": _INT64,
    "longest": _INT64,  # of the lists in the batch
    "outcomes": _INT64,  # the address of a status and a number for each warp
}
# The number is the kernel's result or -1; or how much scratch memory it had asked for by then.
DONE, EXHAUSTED, FAILED = range(3)
_GLOBAL_MEMORY = 1  # LLVM's address space. Loads that know theirs are quicker.


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    # Numba links each helper for the host as it goes. Those copies never run.
    binding.add_symbol(name, 1)
    kind = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    function.attributes.add("nounwind")
    function.attributes.add("convergent")
    return builder.call(function, args)


def given(builder: Any, name: str) -> Any:
    """One of `GIVEN`. The call is replaced once it has been inlined into the entry."""
    return _call(builder, f"warp_given_{name}", GIVEN[name])


def private_bytes(builder: Any, size: int) -> Any:
    """Memory of the thread's own, which lasts as long as the kernel and can become registers."""
    return _call(builder, f"warp_private_{size}", cgutils.voidptr_t)


def _meet(builder: Any, name: str, result: Any, *args: Any) -> Any:
    return _call(builder, f"warp_{name}", result, given(builder, "state"), *args)


def pointer(builder: Any, word: Any, item: Any) -> Any:
    far = builder.inttoptr(word, item.as_pointer(_GLOBAL_MEMORY))
    return builder.addrspacecast(far, item.as_pointer())


def report(builder: Any, status: Any, number: Any) -> None:
    """End the warp's work with this outcome."""
    outcomes = pointer(builder, given(builder, "outcomes"), _INT64)
    first = builder.mul(given(builder, "warp"), _INT64(2))
    for k, value in enumerate((status, number)):
        builder.store(value, builder.gep(outcomes, [builder.add(first, _INT64(k))]))
    _meet(builder, "exit", ir.VoidType())


def lane(builder: Any) -> Any:
    return builder.and_(given(builder, "thread"), _INT64(WIDTH - 1))


def sync(builder: Any) -> None:
    """Before every store, so that no thread reads a value from another's future."""
    if ON_WARPS:
        _meet(builder, "sync", ir.VoidType())


@contextmanager
def storing(builder: Any) -> Iterator[None]:
    """Around a vector's store, after which each thread must see the others' elements."""
    sync(builder)
    yield
    sync(builder)


def own(builder: Any, vector: Any) -> Any:
    return builder.extract_element(vector, _INT32(0))


def held(builder: Any, scalar: Any) -> Any:
    empty = ir.VectorType(scalar.type, 1)(ir.Undefined)
    return builder.insert_element(empty, scalar, _INT32(0))


def from_lane(builder: Any, scalar: Any, source: Any) -> Any:
    is_bit = scalar.type == _BIT
    bits = builder.zext(scalar, _INT64) if is_bit else builder.bitcast(scalar, _INT64)
    bits = _meet(
        builder, "shuffle", _INT64, bits, builder.and_(source, _INT64(WIDTH - 1))
    )
    return builder.trunc(bits, _BIT) if is_bit else builder.bitcast(bits, scalar.type)


def ballot(builder: Any, mask: Any) -> Any:
    votes = _meet(builder, "ballot", _INT32, own(builder, mask))
    return builder.trunc(votes, ir.IntType(WIDTH))


def least(builder: Any, vector: Any) -> Any:
    """The smallest of integers that fit in 32 bits."""
    narrow = builder.trunc(own(builder, vector), _INT32)
    return builder.sext(_meet(builder, "least", _INT32, narrow), _INT64)
