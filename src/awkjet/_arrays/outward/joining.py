"""One layout from the columns of consecutive chunks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import numpy.typing as npt
from awkward.contents import Content

from awkjet._arrays.outward.columns import Buffer, Column, buffers_of, layout_of
from awkjet._arrays.residents import HOME
from awkjet._kernels.compiler import to_host


def join(columns: Iterator[Column], costs: Iterable[float]) -> Content:
    """Join each buffer as the chunks arrive, so as never to hold the whole of it twice."""
    done = np.cumsum(list(costs))
    gather = _GrowingArray if HOME.get() is np else _ResidentArray
    joined: list[Any] = []
    for column, progress in zip(columns, done / done[-1], strict=True):
        buffers = list(buffers_of(column))
        joined = joined or [gather(buffer, progress) for buffer in buffers]
        for array, buffer in zip(joined, buffers, strict=True):
            array.extend(buffer)
    return layout_of(column, (array.finish() for array in joined))


class _GrowingArray:
    def __init__(self, first: Buffer, progress: float) -> None:
        # Untouched pages cost nothing, so guess the final size generously.
        self._data = np.empty(
            int(1.25 * len(first.values) / progress), first.values.dtype
        )
        self._length = self._shift = 0

    def extend(self, buffer: Buffer) -> None:
        start = self._length - (buffer.is_offsets and self._length > 0)
        self._length = start + len(buffer.values)
        if self._length > len(self._data):
            self._data.resize(int(1.25 * self._length), refcheck=False)
        self._data[start : self._length] = to_host(buffer.values)
        if buffer.span is not None:
            self._data[start : self._length] += self._shift
            self._shift += buffer.span

    def finish(self) -> npt.NDArray[Any]:
        self._data.resize(self._length, refcheck=False)
        return self._data


class _ResidentArray:
    """As `_GrowingArray`, for results that stay on the GPU."""

    def __init__(self, *_: Any) -> None:
        self._parts: list[npt.NDArray[Any]] = []
        self._shift = 0

    def extend(self, buffer: Buffer) -> None:
        # A copy, or the whole of a kernel's room would be kept.
        values = HOME.get().array(buffer.values)
        if self._shift:
            values += self._shift
        self._parts.append(values[1:] if buffer.is_offsets and self._parts else values)
        self._shift += buffer.span or 0

    def finish(self) -> npt.NDArray[Any]:
        return np.concatenate(self._parts) if len(self._parts) > 1 else self._parts[0]
