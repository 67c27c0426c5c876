"""Running ordinary code on typetracers, the arrays without data that dask-awkward plans with.

Each typetracer is replaced by a virtual array of length zero. Loading one of its buffers
tells dask that the buffer is needed. Buffers that only pass through to the result, as those
of constituents do, are given back untouched, for later steps to decide.
"""

from __future__ import annotations

import contextvars
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import awkward as ak
import numpy as np
from awkward import contents

from awkjet._arrays.layouts import like
from awkjet._arrays.rebuilding import with_buffers

_EMPTY = contents.NumpyArray(np.empty(0))
_UNKNOWN = _EMPTY.to_typetracer(forget_length=True)
_NUMBERS = itertools.count()
_TRACING = contextvars.ContextVar("tracing", default=False)


def is_typetracer(value: object) -> bool:
    return isinstance(value, ak.Array) and not value.layout.backend.nplike.known_data


def is_tracing() -> bool:
    return _TRACING.get()


@contextmanager
def tracing() -> Iterator[None]:
    token = _TRACING.set(True)
    try:
        yield
    finally:
        _TRACING.reset(token)


def refuse_if_partitioned() -> None:
    """For one list of particles, which partitions would cut into several events."""
    if is_tracing():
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
        return like(
            with_buffers(tracer.layout, self._virtual, _EMPTY.backend, 0), tracer
        )

    def restore(self, result: ak.Array) -> ak.Array:
        return like(
            with_buffers(
                result.layout, self._tracer, _UNKNOWN.backend, _UNKNOWN.length
            ),
            result,
        )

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
