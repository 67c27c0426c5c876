"""Running ordinary code on typetracers, the arrays without data that dask-awkward plans with.

Each typetracer is replaced by a virtual array of length zero. Loading one of its buffers
tells dask that the buffer is needed. Buffers that only pass through to the result, as those
of constituents do, are given back untouched, for later steps to decide.
"""

from __future__ import annotations

import contextvars
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import awkward as ak
import numpy as np
from awkward import contents
from awkward.contents import Content

from awkjet._arrays.layouts import like

# Takes a buffer, its attribute's name, those above it, and whether it is inside a record.
_Converter: TypeAlias = Callable[[Any, str, tuple[Any, ...], bool], Any]

_INDICES = {
    contents.BitMaskedArray: ("mask",),
    contents.ByteMaskedArray: ("mask",),
    contents.IndexedArray: ("index",),
    contents.IndexedOptionArray: ("index",),
    contents.ListArray: ("starts", "stops"),
    contents.ListOffsetArray: ("offsets",),
    contents.UnionArray: ("tags", "index"),
}
_LENGTHS = {
    contents.BitMaskedArray: "length",
    contents.RecordArray: "length",
    contents.RegularArray: "zeros_length",
}
_EMPTY = contents.NumpyArray(np.empty(0))
_UNKNOWN = _EMPTY.to_typetracer(forget_length=True)
_NUMBERS = itertools.count()
_TRACING = contextvars.ContextVar("tracing", default=False)


def is_typetracer(value: object) -> bool:
    return isinstance(value, ak.Array) and not value.layout.backend.nplike.known_data


@contextmanager
def tracing() -> Iterator[None]:
    token = _TRACING.set(True)
    try:
        yield
    finally:
        _TRACING.reset(token)


def refuse_if_partitioned() -> None:
    """For one list of particles, which partitions would cut into several events."""
    if _TRACING.get():
        msg = (
            "a dask-awkward array must hold lists of particles, not the particles of one "
            "event: compute() it first"
        )
        raise TypeError(msg)


class StandIns:
    """The virtual buffers of some calls, and the typetracers that they stand for."""

    def __init__(self) -> None:
        self.originals: dict[str, Any] = {}

    def replace(self, tracer: ak.Array) -> ak.Array:
        return like(_rebuild(tracer.layout, self._virtual, _EMPTY), tracer)

    def restore(self, result: ak.Array) -> ak.Array:
        return like(_rebuild(result.layout, self._tracer, _UNKNOWN), result)

    def _virtual(
        self, buffer: Any, name: str, above: tuple[Any, ...], in_record: bool
    ) -> Any:
        length = int(name == "offsets")

        def load() -> Any:
            for needed in (*above, buffer):
                needed.touch_data()
            return np.zeros(length, buffer.dtype)

        # Only fields are optional, whatever shortcuts the code takes at length zero.
        if not in_record:
            return load()
        key = f"stand-in {next(_NUMBERS)}"
        self.originals[key] = buffer
        form = ak.forms.from_dtype(buffer.dtype)
        return ak.from_buffers(form, length, {key: load}, buffer_key=key).layout.data

    def _tracer(self, buffer: Any, *_: Any) -> Any:
        original = self.originals.get(getattr(buffer, "buffer_key", ""))
        if original is not None and original.dtype == buffer.dtype:
            return original
        layout = contents.NumpyArray(np.asarray(buffer))
        return layout.to_typetracer(forget_length=True).data


def _rebuild(
    layout: Content,
    convert: _Converter,
    model: Content,
    above: tuple[Any, ...] = (),
    in_record: bool = False,
) -> Content:
    """The same nodes around other buffers, with the length and backend of ``model``."""
    if layout.is_numpy and layout.data.ndim > 1:
        layout = layout.to_RegularArray()
    if layout.is_unknown:
        return contents.EmptyArray(backend=model.backend)
    if layout.is_numpy:
        data = convert(layout.data, "data", above, in_record)
        return contents.NumpyArray(data, parameters=layout.parameters)

    indices = {name: getattr(layout, name) for name in _INDICES.get(type(layout), ())}
    parts: dict[str, Any] = {
        name: type(index)(convert(index.data, name, above, in_record))
        for name, index in indices.items()
    }
    if type(layout) in _LENGTHS:
        parts[_LENGTHS[type(layout)]] = model.length
    above = (*above, *(index.data for index in indices.values()))
    in_record = in_record or layout.is_record
    if layout.is_record or layout.is_union:
        parts["contents"] = [
            _rebuild(content, convert, model, above, in_record)
            for content in layout.contents
        ]
    else:
        parts["content"] = _rebuild(layout.content, convert, model, above, in_record)
    if layout.is_record:  # its copy() would keep the backend
        fields = None if layout.is_tuple else layout.fields
        return contents.RecordArray(
            fields=fields, parameters=layout.parameters, backend=model.backend, **parts
        )
    return layout.copy(**parts)
