"""Running kernels over chunks of events, on threads, and joining their results.

The threads are Python's and last for one call, so calls are safe from other threads and
after a fork. Numba's own thread pools are neither.
"""

from __future__ import annotations

import collections
import contextlib
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import numpy.typing as npt

from awkjet._cores import thread_count as thread_count  # noqa: PLC0414
from awkjet._kernels.compiler import Scratch

T = TypeVar("T")
Columns: TypeAlias = dict[str, npt.NDArray[Any]]

# Costs are in units of one particle's clustering, about 100 ns.
_CHUNK_COST = 60_000  # hides Python's share of a chunk, and stays in the cache
_LEAST_CHUNK_COST = 10_000  # less does not repay starting a thread
_UNINTERRUPTED_COST = 80_000
_RESULTS_AHEAD = 16  # per thread, so that one slow chunk does not idle the others


class Chunk(NamedTuple):
    """Consecutive events."""

    start: int
    stop: int
    cost: float


def split_by_cost(costs: npt.NDArray[Any], threads: int) -> list[Chunk]:
    """At least one chunk, and enough of them for the threads to finish together."""
    reached = np.cumsum(costs)
    total = float(reached[-1]) if len(reached) else 0.0
    chunks, start, before = [], 0, 0
    while start < len(costs):
        # Chunks shrink towards the end, where a thread would otherwise wait for a large one.
        share = (total - before) / (3 * threads) if threads > 1 else total
        target = min(max(share, _LEAST_CHUNK_COST), _CHUNK_COST)
        limit = reached.dtype.type(before + target)
        stop = max(int(reached.searchsorted(limit, "right")), start + 1)
        chunks.append(Chunk(start, stop, float(reached[stop - 1] - before)))
        start, before = stop, reached[stop - 1]
    return chunks or [Chunk(0, 0, 0.0)]


def map_chunks(
    work: Callable[[Scratch, Chunk], T], chunks: Sequence[Chunk], threads: int
) -> Generator[T, None, None]:
    """Yield each chunk's result in order. The error raised is that of the first chunk."""
    stop = np.zeros(1, np.int64)
    threads = min(threads, len(chunks))
    # Python cannot see Ctrl-C inside a kernel, so long ones never run on the caller's thread.
    caller_works = all(chunk.cost < _UNINTERRUPTED_COST for chunk in chunks)
    own = threading.local()

    def run(chunk: Chunk) -> T:
        if not hasattr(own, "scratch"):
            own.scratch = Scratch.create(stop)
        return work(own.scratch, chunk)

    if threads == 1 and caller_works:
        yield from map(run, chunks)
        return

    pool = ThreadPoolExecutor(threads - caller_works, "awkjet")
    futures: dict[int, Future[T]] = {}
    try:
        for number in range(len(chunks)):
            end = min(number + _RESULTS_AHEAD * threads, len(chunks))
            for later in range(number + len(futures), end):
                futures[later] = pool.submit(run, chunks[later])
            # Instead of waiting, take over chunks that no thread has begun.
            for later in range(number, end if caller_works else number):
                if futures[number].done():
                    break
                if futures[later].cancel():
                    futures[later] = _outcome(run, chunks[later])
            # A wait without end could miss a Ctrl-C that comes just as it begins.
            while not futures[number].done():
                wait([futures[number]], timeout=0.1)
            yield futures.pop(number).result()
        pool.shutdown()
    finally:
        stop[0] = 1
        pool.shutdown(wait=False, cancel_futures=True)


def _outcome(run: Callable[[Chunk], T], chunk: Chunk) -> Future[T]:
    """An error waits its turn, since an earlier chunk may have one too."""
    future: Future[T] = Future()
    try:
        future.set_result(run(chunk))
    except Exception as error:  # noqa: BLE001
        future.set_exception(error)
    return future


def collect(
    work: Callable[[Scratch, Chunk], Columns], chunks: Sequence[Chunk], threads: int
) -> Columns:
    """Join each column over the chunks, without ever holding the whole of it twice.

    A column whose name ends in ``offsets`` starts at 0 in each chunk, and stays one
    array of offsets.
    """
    with contextlib.closing(map_chunks(work, chunks, threads)) as results:
        if len(chunks) == 1:
            (only,) = results
            return only
        joined: dict[str, _GrowingArray] = collections.defaultdict(_GrowingArray)
        total, done = sum(chunk.cost for chunk in chunks), 0.0
        for chunk, columns in zip(chunks, results, strict=True):
            done += chunk.cost
            for name, piece in columns.items():
                joined[name].extend(piece, done / total, name.endswith("offsets"))
    return {name: column.finish() for name, column in joined.items()}


class _GrowingArray:
    def __init__(self) -> None:
        self._data: npt.NDArray[Any] = np.empty(0)
        self._length = 0

    def extend(self, piece: npt.NDArray[Any], progress: float, offsets: bool) -> None:
        start = self._length
        if offsets and start:
            piece = piece[1:] + self._data[start - 1]
        self._length += len(piece)
        if not start:
            # Untouched pages cost nothing, so guess the final size generously.
            self._data = np.empty(int(1.25 * self._length / progress), piece.dtype)
        elif self._length > len(self._data):
            self._data.resize(int(1.125 * self._length), refcheck=False)
        self._data[start : self._length] = piece

    def finish(self) -> npt.NDArray[Any]:
        self._data.resize(self._length, refcheck=False)
        return self._data
