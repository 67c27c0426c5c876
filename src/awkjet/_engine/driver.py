"""The one driver under every feature. It alone knows about chunks and threads.

A feature says what each list costs, and gives a function from a `Batch` of lists to a
typed column. The driver shares out the lists, reads and clusters them, joins the columns,
and gives the result the structure of the input.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

import awkward as ak
import numpy as np
import numpy.typing as npt
from awkward.contents import Content

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.outward.columns import Buffer, Column, buffers_of, layout_of, whole
from awkjet._arrays.outward.wrapping import wrap
from awkjet._cores import thread_count
from awkjet._engine.plan import AnyPlan
from awkjet._engine.threads import LEAST_CHUNK_COST, Chunk, map_chunks, split_by_cost
from awkjet._kernels.compiler import Floats, Ints, Scratch
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Particles

P = ParamSpec("P")
T = TypeVar("T")


class Batch:
    """Consecutive lists, in the hands of one thread."""

    history: History  # if the driver has a plan
    wishes: frozenset[Hashable] = frozenset()  # of all the work that shares the batch
    _momenta: tuple[Ints, Particles] | None = None

    def __init__(self, scratch: Scratch, lists: ParticleLists, own: slice) -> None:
        self.scratch, self.lists = scratch, lists
        self.own = own  # its part of any array that has an entry for each list
        self.known: dict[Hashable, Any] = {}  # results that other work can use

    def __len__(self) -> int:
        return int(self.own.stop - self.own.start)

    @property
    def offsets(self) -> Ints:
        """Of the lists in `particles`, and in each of the `fields`."""
        return self._read()[0]

    @property
    def particles(self) -> Particles:
        return self._read()[1]

    @property
    def starts(self) -> Ints:
        """Of the lists in the content of the user's array."""
        return np.ascontiguousarray(self.lists.starts[self.own])

    @property
    def kept(self) -> Ints | None:
        """If a groomer has left only some of the lists' particles, the places of those."""
        return None

    def fields(self) -> dict[str, npt.NDArray[Any]]:
        """The further columns that the lists were asked for, as float64 or int64."""
        return self.lists.read_fields(self.own.start, self.own.stop)

    def run(
        self,
        kernel: Callable[Concatenate[Scratch, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Call a kernel whose first argument is the scratch memory."""
        return self.scratch.run(kernel, *args, **kwargs)

    def numbers(self, kernel: Callable[..., None], *args: Any) -> Floats:
        """As `run`, for a kernel that writes a number for each list to its last argument."""
        values = np.empty(len(self))
        self.scratch.run(kernel, *args, values)
        return values

    def _read(self) -> tuple[Ints, Particles]:
        if self._momenta is None:
            self._momenta = self.lists.read(self.own.start, self.own.stop)
        return self._momenta


Work: TypeAlias = Callable[[Batch], Column]


class Driver:
    """Lists that have been shared out. With a plan, every batch comes with its history.

    ``cost`` is that of each list besides the plan's, in units of one particle's clustering.
    Without ``clusters``, the plan gives only its limits and its cost.
    """

    def __init__(
        self,
        lists: ParticleLists,
        threads: int | None,
        plan: AnyPlan | None = None,
        cost: Any = 0,
        *,
        clusters: bool = True,
    ) -> None:
        self.lists = lists
        self._plan = plan if clusters else None
        if plan:
            cost = cost + plan.cost(lists.counts)
        total = float(np.add.reduce(cost))
        if total < LEAST_CHUNK_COST:  # no limit is near, and no thread would pay
            self._threads = thread_count(1 if threads is None else threads)
            self._chunks = [Chunk(0, len(cost), total)]
        else:
            for limit, reason in plan.limits if plan else ():
                lists.refuse_above(limit, reason)
            self._threads = thread_count(threads)
            self._chunks = split_by_cost(cost, self._threads)
        self._kept: dict[Chunk, History] = {}

    def keep_histories(self) -> None:
        """Cluster now, once for all later work."""
        histories = self._map(lambda batch: batch.history)
        self._kept = dict(zip(self._chunks, histories, strict=True))

    def run(self, work: Work, *other_inputs: ak.Array) -> Any:
        """An array shaped as the input, from work that gives one result for each list."""
        return wrap(self.lists, self.run_flat(work), *other_inputs)

    def run_flat(self, work: Work) -> Content:
        """The results of all batches in a row."""
        if len(self._chunks) == 1:
            (only,) = self._map(work)
            return whole(only)
        with contextlib.closing(self._map(work)) as columns:
            return _join(columns, self._chunks)

    def _map(self, work: Callable[[Batch], T]) -> Any:
        def on_chunk(scratch: Scratch, chunk: Chunk) -> T:
            batch = Batch(scratch, self.lists, slice(chunk.start, chunk.stop))
            if self._kept:
                batch.history = self._kept[chunk]
            elif self._plan:
                batch.history = self._plan.history(
                    scratch, batch.offsets, batch.particles
                )
            return work(batch)

        return map_chunks(on_chunk, self._chunks, self._threads)


def _join(columns: Iterator[Column], chunks: Iterable[Chunk]) -> Content:
    """Join each buffer as the chunks arrive, so as never to hold the whole of it twice."""
    done = np.cumsum([chunk.cost for chunk in chunks])
    joined: list[_GrowingArray] = []
    for column, progress in zip(columns, done / done[-1], strict=True):
        buffers = list(buffers_of(column))
        joined = joined or [_GrowingArray(buffer, progress) for buffer in buffers]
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
        self._data[start : self._length] = buffer.values
        if buffer.span is not None:
            self._data[start : self._length] += self._shift
            self._shift += buffer.span

    def finish(self) -> npt.NDArray[Any]:
        self._data.resize(self._length, refcheck=False)
        return self._data
