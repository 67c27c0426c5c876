"""Arrays that reside on a GPU, as the rest of the package sees them.

Few of Awkward's operations work on a GPU with CuPy alone. So for the length of a call, each
buffer there has a *stand-in*: a virtual array of the host, which is copied only if Awkward
reads it, as it does the offsets of lists. Readers and results go to the GPU's array directly.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar, cast

import awkward as ak
import numpy as np
import numpy.typing as npt

from awkjet._kernels.compiler import beside

Public = TypeVar("Public", bound=Callable[..., Any])

_ON_CUDA = (2, 13)  # DLPack's codes for a GPU's memory, and for managed memory
# NumPy, or CuPy during a call on residents, whose results are then to stay on the GPU.
HOME: ContextVar[Any] = ContextVar("home", default=np)


class _Key(str):
    """Awkward wraps and slices virtual arrays as it likes, but hands on their keys."""

    array: Any


def stand_in(array: Any) -> Any:
    """What a layout of the host can hold, for a flat array that is anywhere."""
    if isinstance(array, np.ndarray):
        return array
    key = _Key("resident")
    key.array = array
    form = ak.forms.from_dtype(array.dtype)
    virtual = ak.from_buffers(
        form, len(array), {key: array.get}, buffer_key=lambda **_: key, highlevel=False
    )
    return virtual.data


def resident(buffer: Any) -> npt.NDArray[Any]:
    """The array that a layout's buffer stands for, or else its values on the host."""
    key = getattr(buffer, "buffer_key", None)
    if isinstance(key, _Key) and (
        (buffer.shape, buffer.dtype) == (key.array.shape, key.array.dtype)
    ):
        return cast("npt.NDArray[Any]", key.array)
    return np.asarray(buffer)


def part(array: Any, where: Any) -> npt.NDArray[Any]:
    """``array[where]``, for a slice, or for an index that may be in the other memory."""
    index = where if isinstance(where, slice) else beside(where, array)
    return cast("npt.NDArray[Any]", array[index])


def detached(tensor: Any) -> Any:
    """DLPack would refuse a tensor of torch's that needs a gradient."""
    return tensor.detach() if hasattr(tensor, "detach") else tensor


def is_resident(value: Any) -> bool:
    if isinstance(value, ak.Array | ak.Record):
        return bool(value.layout.backend.name == "cuda")
    if isinstance(value, dict):
        return any(map(is_resident, value.values()))
    if isinstance(value, list | tuple):
        return bool(value) and is_resident(value[0])
    locate = getattr(type(value), "__dlpack_device__", None)
    return locate is not None and locate(value)[0] in _ON_CUDA


def has_residents(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    return any(map(is_resident, args)) or any(map(is_resident, kwargs.values()))


def takes_residents(public: Public) -> Public:
    """Let a function take arrays on a GPU. Its ``device`` is then that one, unless it is given."""

    @functools.wraps(public)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if not has_residents(args, kwargs):
            return public(*args, **kwargs)
        from awkjet._arrays.transfer import call_on_residents  # noqa: PLC0415

        return call_on_residents(public, args, kwargs)

    wrapper.__dict__["takes_residents"] = True
    return cast("Public", wrapper)


def refuse_residents(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    if has_residents(args, kwargs):
        msg = (
            f"{name} does not run on a GPU: copy its input to the host, with "
            "ak.to_backend(array, 'cpu') or tensor.cpu()"
        )
        raise TypeError(msg)
