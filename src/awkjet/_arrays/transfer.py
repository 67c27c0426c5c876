"""Calling a public function on arrays that reside on a GPU, and giving its result back there."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content, NumpyArray

from awkjet._arrays.rebuilding import with_buffers
from awkjet._arrays.residents import HOME, detached, is_resident, resident, stand_in
from awkjet._checks import check_device
from awkjet._kernels.compiler import to_host
from awkjet._kernels.compiler.cuda.devices import import_cupy, using_gpu

_Converter = Callable[[Any], Any]


def call_on_residents(
    public: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    cupy, number = import_cupy(), _gpu_of([*args, *kwargs.values()])
    device = check_device(kwargs.get("device")) or "cuda"
    if device not in ("cpu", "cuda", f"cuda:{number}"):
        msg = f"the input is on cuda:{number}, not on {device}: leave device out"
        raise ValueError(msg)
    if device != "cpu" and "device" in (public.__kwdefaults__ or ()):
        kwargs = kwargs | {"device": f"cuda:{number}"}

    def call(convert: _Converter) -> Any:
        return public(
            *(_on_host(value, cupy, convert) for value in args),
            **{name: _on_host(value, cupy, convert) for name, value in kwargs.items()},
        )

    with using_gpu(cupy, number):
        if device == "cpu":
            return call(to_host)
        token = HOME.set(cupy)
        try:
            result = call(stand_in)
        finally:
            HOME.reset(token)
        if not isinstance(result, ak.Array | ak.Record):
            return result
        return _moved(result, cupy, lambda buffer: cupy.asarray(resident(buffer)))


def _gpu_of(values: list[Any]) -> int:
    numbers = set()
    for value in filter(is_resident, values):
        if isinstance(value, list | tuple):
            msg = (
                "a list of arrays on a GPU cannot be read: pad the events with rows of "
                "zeros, and stack them"
            )
            raise TypeError(msg)
        if isinstance(value, dict):
            numbers.add(_gpu_of(list(value.values())))
        elif isinstance(value, ak.Array | ak.Record):
            buffers = ak.to_buffers(_layout_of(value))[2].values()
            numbers |= {buffer.device.id for buffer in buffers}
        else:
            numbers.add(int(value.__dlpack_device__()[1]))
    if len(numbers) > 1:
        msg = f"the arrays are on different GPUs, {sorted(numbers)}: move them to one"
        raise ValueError(msg)
    return max(numbers, default=0)


def _on_host(value: Any, cupy: Any, convert: _Converter) -> Any:
    if not is_resident(value):
        return value
    if isinstance(value, dict):
        return {name: _on_host(column, cupy, convert) for name, column in value.items()}
    if isinstance(value, ak.Array | ak.Record):
        return _moved(value, np, convert)
    block = cupy.from_dlpack(detached(value))
    layout = NumpyArray(convert(block.ravel()))
    for axis in reversed(range(1, block.ndim)):
        n_rows = int(np.prod(block.shape[:axis]))
        layout = ak.contents.RegularArray(layout, block.shape[axis], n_rows)
    return ak.Array(layout)


def _moved(array: ak.Array | ak.Record, module: Any, convert: _Converter) -> Any:
    backend = NumpyArray(module.empty(0)).backend
    layout = with_buffers(
        _layout_of(array), lambda buffer, *_: convert(buffer), backend
    )
    traits = {"behavior": array.behavior, "attrs": array.attrs or None}
    if isinstance(array, ak.Array):
        return ak.Array(layout, **traits)
    return ak.Record(ak.record.Record(layout, array.layout.at), **traits)


def _layout_of(array: ak.Array | ak.Record) -> Content:
    """Of a record, that of its array. Virtual buffers are loaded, but not stand-ins."""
    layout = array.layout if isinstance(array, ak.Array) else array.layout.array
    return layout.materialize() if is_resident(array) else layout
