"""Explicit SIMD: vectors of float64, int64 or bool: eight of them, or on a GPU a warp.

LLVM does not vectorise a floating-point arg-min by itself. These are generic LLVM
vectors, which it maps onto whatever the processor has. They take Python's operators, a
scalar operand is broadcast, and the element-wise functions also take scalars alone, so
one formula serves for both. Comparisons with NaN are false, except ``!=``.
"""

from awkjet._kernels.compiler.simd import operators  # noqa: F401 (registers them)
from awkjet._kernels.compiler.simd.elementwise import (
    copysign,
    count_bits,
    fma,
    from_bits,
    is_nan,
    maximum,
    minimum,
    polynomial,
    select,
    sqrt,
    to_bits,
    truncate,
)
from awkjet._kernels.compiler.simd.lanes import (
    all_of,
    any_of,
    bitmask,
    count_from,
    deinterleave,
    element,
    highest_bit,
    largest,
    lowest_bit,
    smallest,
    smallest_narrow,
    splat,
    total,
)
from awkjet._kernels.compiler.simd.memory import (
    load,
    load_up_to_end,
    store,
    store_up_to_end,
)
from awkjet._kernels.compiler.simd.scattered import gather_rows, scatter_rows
from awkjet._kernels.compiler.simd.vectors import FloatVec, IntVec, MaskVec, Vec
from awkjet._kernels.compiler.warp import WARP_SIZE, WIDTH

__all__ = [
    "WARP_SIZE",
    "WIDTH",
    "FloatVec",
    "IntVec",
    "MaskVec",
    "Vec",
    "all_of",
    "any_of",
    "bitmask",
    "copysign",
    "count_bits",
    "count_from",
    "deinterleave",
    "element",
    "fma",
    "from_bits",
    "gather_rows",
    "highest_bit",
    "is_nan",
    "largest",
    "load",
    "load_up_to_end",
    "lowest_bit",
    "maximum",
    "minimum",
    "polynomial",
    "scatter_rows",
    "select",
    "smallest",
    "smallest_narrow",
    "splat",
    "sqrt",
    "store",
    "store_up_to_end",
    "to_bits",
    "total",
    "truncate",
]
