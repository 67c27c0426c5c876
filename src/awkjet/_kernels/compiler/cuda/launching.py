"""Calling a kernel on many warps, each with its own share of the lists and its own scratch."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import types

from awkjet._kernels.compiler.cuda.compiling import code_for
from awkjet._kernels.compiler.cuda.devices import Device
from awkjet._kernels.compiler.placement import module_of, to_host
from awkjet._kernels.compiler.scratch import Scratch
from awkjet._kernels.compiler.spans import SpanType
from awkjet._kernels.compiler.structs import StructType, type_of
from awkjet._kernels.compiler.warp import EXHAUSTED, FAILED, WARP_SIZE

# A first guess at a warp's scratch memory, which is enough to cluster.
_FIXED_BYTES, _BYTES_PER_PARTICLE = 1 << 15, 256
_ALIGNMENT = 256


@dataclass(frozen=True)
class Warps:
    """How kernels are launched for one batch."""

    device: Device
    n_lists: int
    longest: int
    scratch_bytes: int  # for all warps together, unless one alone needs more
    width: int = WARP_SIZE  # of vectors
    near_bytes: int = 0  # for `near_scratch`

    def launch(self, kernel: Any, args: tuple[Any, ...]) -> int:
        """A kernel may return a position, or -1 for none. The first of the warps' counts."""
        signature = tuple(map(type_of, args))
        function = _loaded(self.device, kernel, signature, self.width)
        size = _FIXED_BYTES + _BYTES_PER_PARTICLE * self.longest
        while True:
            statuses, numbers = self._attempt(function, args, signature, size).T
            if FAILED in statuses:
                msg = f"{kernel.__name__} failed on the GPU"
                raise RuntimeError(msg)
            if EXHAUSTED not in statuses:
                return int(min(numbers[numbers >= 0], default=-1))
            size = max(2 * size, int(numbers.max()) + size) & -_ALIGNMENT

    def _attempt(
        self, function: Callable[..., None], args: Any, signature: Any, size: int
    ) -> Any:
        arrays, n_warps = self.device.arrays, self.device.n_warps
        if isinstance(args[0], Scratch):
            n_warps = max(min(n_warps, self.n_lists, self.scratch_bytes // size), 1)
            blocks = arrays.empty(n_warps * size, np.uint8)
            # The entry finds each warp's block from the first.
            first = Scratch.unchecked(block=blocks[:size], used=0, stop=blocks[:0])
            args = first, *args[1:]
        outcomes = arrays.empty((n_warps, 2), np.int64)
        words = [self.near_bytes, self.longest, self.device.address(outcomes)]
        for value, kind in zip(args, signature, strict=True):
            words += self._words(value, kind)
        parameters = tuple(np.array(words, np.int64))
        function((n_warps,), (WARP_SIZE,), parameters, shared_mem=self.near_bytes)
        return to_host(outcomes)  # which waits for the kernel

    def _words(self, value: Any, kind: types.Type) -> Iterator[int]:
        if isinstance(kind, StructType):
            for name, field in kind.fields.items():
                yield from self._words(getattr(value, name), field)
        elif not isinstance(kind, SpanType):
            is_float = kind == types.float64
            yield int(np.float64(value).view(np.int64) if is_float else value)
        elif not len(value):
            yield from (0, 0)
        elif module_of(value) is self.device.arrays:
            yield from (self.device.address(value), len(value))
        else:
            msg = "a kernel on a GPU cannot reach the host's arrays: see xp and placed"
            raise TypeError(msg)


@functools.cache
def _loaded(
    device: Device, kernel: Any, signature: tuple[types.Type, ...], width: int
) -> Callable[..., None]:
    return device.load(code_for(kernel, signature, width, device.architecture))
