"""The ctypes side of ``harness.cpp``."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Iterable, Mapping
from typing import Any

import awkward as ak
import numpy as np
from numpy.typing import NDArray

from ._build import built_library

MOMENTUM = ("px", "py", "pz", "E")


class _Events(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in (*MOMENTUM, "offsets")),
        ("count", ctypes.c_int64),
        ("extra", ctypes.c_void_p),
    )


@functools.cache
def _harness() -> ctypes.CDLL:
    harness = ctypes.CDLL(str(built_library()))
    pointer, text = ctypes.c_void_p, ctypes.c_char_p
    signatures: tuple[tuple[Any, Any, list[Any]], ...] = (
        (harness.harness_run, pointer, [ctypes.POINTER(_Events), text]),
        (harness.harness_error, text, [pointer]),
        (harness.harness_column_size, ctypes.c_int64, [pointer, text]),
        (harness.harness_copy_column, None, [pointer, text, pointer]),
        (harness.harness_free, None, [pointer]),
    )
    for function, result, arguments in signatures:
        function.restype, function.argtypes = result, arguments
    return harness


def run(
    particles: ak.Array,
    request: Mapping[str, object],
    columns: Iterable[str],
    extra: Any = (),
) -> dict[str, NDArray[np.float64]]:
    """Send one request, less its ``None`` values, and fetch the answer's columns."""
    harness = _harness()
    buffers = _flat_buffers(particles)
    extra = np.ascontiguousarray(extra, np.float64)
    pointers = (buffer.ctypes.data for buffer in buffers)
    events = _Events(*pointers, len(particles), extra.ctypes.data)
    words = (f"{key} {value}" for key, value in request.items() if value is not None)
    answer = harness.harness_run(events, " ".join(words).encode())
    try:
        if error := harness.harness_error(answer):
            raise ValueError(error.decode())
        return {name: _column(answer, name.encode()) for name in columns}
    finally:
        harness.harness_free(answer)


def _flat_buffers(particles: ak.Array) -> list[NDArray[np.float64 | np.int64]]:
    momenta = [
        np.ascontiguousarray(ak.to_numpy(ak.flatten(particles[name])), np.float64)
        for name in MOMENTUM
    ]
    if not all(np.isfinite(column).all() for column in momenta):
        message = "FastJet can crash on momenta that are not finite."
        raise ValueError(message)
    offsets = np.zeros(len(particles) + 1, np.int64)
    np.cumsum(ak.to_numpy(ak.num(particles), allow_missing=False), out=offsets[1:])
    return [*momenta, offsets]


def _column(answer: int, name: bytes) -> NDArray[np.float64]:
    column = np.empty(_harness().harness_column_size(answer, name))
    _harness().harness_copy_column(answer, name, column.ctypes.data)
    return column
