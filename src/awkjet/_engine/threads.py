"""Cutting events into chunks, and running work on them on threads.

The threads are Python's and last for one call, so calls are safe from other threads and
after a fork. Numba's own thread pools are neither.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple, TypeVar

import numpy as np
import numpy.typing as npt

from awkjet._kernels.compiler import Scratch

T = TypeVar("T")

# Costs are in units of one particle's clustering, about 100 ns.
_CHUNK_COST = 60_000  # stays in the cache
_LARGEST_CHUNK_COST = 150_000  # in large batches, so that Python seldom holds the GIL
LEAST_CHUNK_COST = 10_000  # less does not repay starting a thread
_UNINTERRUPTED_COST = 200_000
_SMALL_SCRATCH = 1 << 20  # bytes: NumPy makes a system call for a large block
_RESULTS_AHEAD = 16  # per thread, so that one slow chunk does not idle the others


class Chunk(NamedTuple):
    """Consecutive events."""

    start: int
    stop: int
    cost: float


def split_by_cost(
    costs: npt.NDArray[Any], threads: int, largest: float | None = None
) -> list[Chunk]:
    """At least one chunk, and enough of them for the threads to finish together."""
    reached = costs.cumsum()
    total = float(reached[-1]) if len(reached) else 0.0
    if largest is None:
        largest = min(max(total / 16, _CHUNK_COST), _LARGEST_CHUNK_COST)
    chunks, start, before = [], 0, 0
    while start < len(costs):
        # Chunks shrink towards the end, where a thread would otherwise wait for a large one.
        share = (total - before) / (3 * threads) if threads > 1 else total
        target = min(max(share, LEAST_CHUNK_COST), largest)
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
    if len(chunks) == 1 and chunks[0].cost < LEAST_CHUNK_COST:
        yield work(Scratch.create(stop, _SMALL_SCRATCH), chunks[0])
        return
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
