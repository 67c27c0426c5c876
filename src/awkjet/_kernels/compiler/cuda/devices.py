"""A GPU, through CuPy."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numba

from awkjet._kernels.compiler.cuda.emulator import Emulator
from awkjet._kernels.compiler.cuda.ptx import WARPS_PER_MULTIPROCESSOR
from awkjet.errors import DeviceError

NUMBA_SUITS = numba.version_info.short >= (0, 68)  # for the LLVM that comes with it


@contextlib.contextmanager
def using_gpu(cupy: Any, number: int) -> Iterator[Any]:
    """A context in which CuPy uses this GPU, and any trouble with it is a `DeviceError`."""
    cuda = cupy.cuda
    try:
        with cuda.Device(number) as device:
            yield device
    except cuda.memory.OutOfMemoryError as error:
        msg = (
            f"the GPU has too little memory ({error}): pass fewer events, free some, "
            "or use device='cpu'"
        )
        raise DeviceError(msg) from error
    # As when other processes leave no memory even to start with, or have the GPU to themselves.
    except (cuda.runtime.CUDARuntimeError, cuda.driver.CUDADriverError) as error:
        msg = f"GPU number {number} cannot do the work ({error})"
        raise DeviceError(msg) from error


class Gpu:
    def __init__(self, cupy: Any, number: int) -> None:
        self.arrays, self._number = cupy, number
        with self.selected() as device:
            capability = int(device.compute_capability)
            n_multiprocessors = int(device.attributes["MultiProcessorCount"])
        if capability < 70:
            msg = f"the GPU's compute capability is {capability / 10}, but must be at least 7.0"
            raise DeviceError(msg)
        self.architecture = "sm_80" if capability >= 80 else "sm_70"
        self.n_warps = WARPS_PER_MULTIPROCESSOR * n_multiprocessors

    def selected(self) -> Any:
        return using_gpu(self.arrays, self._number)

    def free_bytes(self) -> int:
        """With what CuPy holds for reuse, and within any limit that the user has set there."""
        pool = self.arrays.get_default_memory_pool()
        with self.selected() as device:
            free = int(device.mem_info[0] + pool.free_bytes())
            limit = int(pool.get_limit())
            return min(free, limit - int(pool.used_bytes())) if limit else free

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def load(self, code: bytes) -> Callable[..., None]:
        """A function of the grid, the block, the arguments and ``shared_mem``."""
        module = self.arrays.cuda.function.Module()
        module.load(code)  # the driver compiles and caches it
        function: Callable[..., None] = module.get_function("run")
        return function


Device: TypeAlias = Gpu | Emulator

_gpu, _emulator = functools.cache(Gpu), functools.cache(Emulator)


def open_device(number: int | None) -> Device:
    """By default, CuPy's current one."""
    if not NUMBA_SUITS:
        msg = f"a GPU needs Numba 0.68 or later, not {numba.__version__}"
        raise DeviceError(msg)
    if os.environ.get("AWKJET_EMULATE_CUDA", "0") not in ("", "0"):
        return _emulator()
    cupy = import_cupy()
    try:
        count, current = cupy.cuda.runtime.getDeviceCount(), cupy.cuda.Device().id
    except cupy.cuda.runtime.CUDARuntimeError as error:
        msg = f"CuPy finds no GPU that it can use ({error})"
        raise DeviceError(msg) from None
    if number is not None and number >= count:
        msg = f"there is no GPU number {number}: CuPy finds {count}, counted from 0"
        raise DeviceError(msg)
    return _gpu(cupy, current if number is None else number)


def import_cupy() -> Any:
    try:
        return importlib.import_module("cupy")
    except ImportError as error:
        msg = f"a GPU needs CuPy, which awkjet's extra [gpu] installs ({error})"
        raise DeviceError(msg) from error
