"""What lets many warps run one kernel together. On the host, where a kernel has one worker,
all of it comes to nothing.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from numba import types

from awkjet._kernels.compiler import warp
from awkjet._kernels.compiler.jit import inline
from awkjet._kernels.compiler.scratch import Scratch, new
from awkjet._kernels.compiler.spans import (
    Ints,
    SpanType,
    address,
    intrinsic,
    make_span,
    mark_region,
)


def _given(name: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return warp.given(builder, name)

    return intrinsic(lambda _: (types.int64(), generate))


@intrinsic
def _pool(_: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        ends = (warp.given(builder, name) for name in ("pool", "pool_size"))
        return make_span(builder, *ends)

    return SpanType(types.uint8)(), generate


@intrinsic
def first_place(_: Any, offsets: SpanType, number: Any, room: Any) -> Any:
    """Where a list's results begin, if they are to be packed and ``offsets`` gets their end.

    A warp cannot know where the previous list's end. It starts at the list's own ``room``,
    and `Batch.close_up` packs the results afterwards.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if warp.ON_WARPS:
            return args[2]
        end = builder.load(address(context, builder, args[0], args[1]))
        return mark_region(builder, end, offsets.name)

    return types.int64(offsets, types.int64, types.int64), generate


if TYPE_CHECKING or not warp.ON_WARPS:
    # A worker's part of `range(n)` or `range(0, n, step)`.
    share = range

    @inline
    def longest_list(offsets: Ints) -> int:
        """Of the batch's lists, or a bound on that."""
        longest = 0
        for number in range(len(offsets) - 1):
            longest = max(longest, offsets[number + 1] - offsets[number])
        return longest

    @inline
    def near_scratch(scratch: Scratch) -> Scratch:
        """The quickest memory to take from: on a GPU, the shared memory of the launch."""
        return scratch

else:
    _warp, _n_warps, _longest = map(_given, ("warp", "n_warps", "longest"))

    @inline
    def share(first: int, stop: int = -1, step: int = 1) -> range:
        if stop < 0:
            first, stop = 0, first
        return range(first + _warp() * step, stop, _n_warps() * step)

    @inline
    def longest_list(offsets: Ints) -> int:
        return _longest()

    @inline
    def near_scratch(scratch: Scratch) -> Scratch:
        near = new(scratch, Scratch)
        near.block = _pool()
        return near
