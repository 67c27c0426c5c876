"""Where kernels run at the moment, and so where their arrays have to be.

That is the host, except while the driver has a chunk on a device. Code that allocates with
`xp`, and hands NumPy's functions only arrays from one place, serves both.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

if TYPE_CHECKING:
    from awkjet._kernels.compiler.cuda.launching import Warps

_WARPS: ContextVar[Warps | None] = ContextVar("warps", default=None)
current_warps = _WARPS.get


@contextmanager
def running_on(warps: Warps) -> Iterator[None]:
    token = _WARPS.set(warps)
    try:
        yield
    finally:
        _WARPS.reset(token)


def xp() -> Any:
    """NumPy, or CuPy while kernels run on a GPU."""
    warps = _WARPS.get()
    return np if warps is None else warps.device.arrays


def is_on_device(array: Any) -> bool:
    """Whether it is CuPy's. There can be no such array unless CuPy has been imported."""
    return isinstance(array, getattr(sys.modules.get("cupy"), "ndarray", ()))


def module_of(array: Any) -> Any:
    if isinstance(array, np.ndarray) or not is_on_device(array):
        return np
    return sys.modules["cupy"]


def to_host(array: Any) -> npt.NDArray[Any]:
    return np.asarray(array) if module_of(array) is np else array.get()


def beside(array: Any, other: Any) -> npt.NDArray[Any]:
    """An array in the memory that another is in."""
    module = module_of(other)
    return to_host(array) if module is np else module.asarray(array)


def placed(array: Any, dtype: npt.DTypeLike | None = None) -> npt.NDArray[Any]:
    """Contiguous, and where kernels run. It is widened only after the copy."""
    if _WARPS.get() is None and type(array) is np.ndarray:  # as nearly always
        return np.ascontiguousarray(array, dtype)
    module = xp()
    moved = to_host(array) if module is np else module.asarray(array)
    return module.ascontiguousarray(moved, dtype)


@contextmanager
def filling(zeros: npt.NDArray[Any]) -> Iterator[npt.NDArray[Any]]:
    """For a kernel to write into some contiguous zeros, wherever those are."""
    if module_of(zeros) is xp():
        yield zeros
    else:
        own = xp().zeros(zeros.shape, zeros.dtype)
        yield own
        zeros[...] = beside(own, zeros)
