"""The few additions to Numba that the kernels are written in. No physics here."""

from awkjet._kernels.compiler.cache import cache_folder
from awkjet._kernels.compiler.jit import inline, kernel, outline
from awkjet._kernels.compiler.scratch import Scratch, aligned_bytes, new, take
from awkjet._kernels.compiler.spans import (
    Floats,
    Indices,
    Ints,
    prefetch,
    read_volatile,
)
from awkjet._kernels.compiler.structs import Struct

__all__ = [
    "Floats",
    "Indices",
    "Ints",
    "Scratch",
    "Struct",
    "aligned_bytes",
    "cache_folder",
    "inline",
    "kernel",
    "new",
    "outline",
    "prefetch",
    "read_volatile",
    "take",
]
