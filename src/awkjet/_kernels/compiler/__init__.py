"""The few additions to Numba that the kernels are written in. No physics here."""

from awkjet._kernels.compiler.cache import cache_folder
from awkjet._kernels.compiler.jit import inline, kernel, outline
from awkjet._kernels.compiler.placement import beside, module_of, placed, to_host, xp
from awkjet._kernels.compiler.scratch import Scratch, aligned_bytes, new, take
from awkjet._kernels.compiler.spans import (
    Floats,
    Indices,
    Ints,
    prefetch,
    read_volatile,
)
from awkjet._kernels.compiler.structs import Struct
from awkjet._kernels.compiler.workers import (
    first_place,
    longest_list,
    near_scratch,
    share,
)

__all__ = [
    "Floats",
    "Indices",
    "Ints",
    "Scratch",
    "Struct",
    "aligned_bytes",
    "beside",
    "cache_folder",
    "first_place",
    "inline",
    "kernel",
    "longest_list",
    "module_of",
    "near_scratch",
    "new",
    "outline",
    "placed",
    "prefetch",
    "read_volatile",
    "share",
    "take",
    "to_host",
    "xp",
]
