"""The one driver under every feature. It alone knows about chunks, threads and devices.

A feature says what each list costs, and gives a function from a `Batch` of lists to a
typed column. The driver shares out the lists, reads and clusters them, joins the columns,
and gives the result the structure of the input.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeAlias, TypeVar

import awkward as ak
import numpy as np
import numpy.typing as npt
from awkward.contents import Content

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.outward.columns import Column, whole
from awkjet._arrays.outward.joining import join
from awkjet._arrays.outward.wrapping import wrap
from awkjet._arrays.tracing import is_tracing
from awkjet._checks import check_device
from awkjet._cores import thread_count
from awkjet._engine.plan import AnyPlan
from awkjet._engine.threads import LEAST_CHUNK_COST, Chunk, map_chunks, split_by_cost
from awkjet._kernels.compiler import Floats, Ints, Scratch, placed, xp
from awkjet._kernels.compiler.placement import current_warps
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Particles
from awkjet.errors import Argument, InputError

if TYPE_CHECKING:
    from awkjet._engine.gpu import GpuRunner

P = ParamSpec("P")
T = TypeVar("T")


class Batch:
    """Consecutive lists, in the hands of one thread or of a GPU. Its arrays are `xp`'s."""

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
        return placed(self.lists.starts[self.own])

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
        values: Floats = xp().empty(len(self))
        self.scratch.run(kernel, *args, values)
        return values

    def close_up(
        self,
        offsets: Ints,
        *columns: npt.NDArray[Any],
        one_each: bool = False,
        groups: Ints | None = None,
    ) -> None:
        """Pack the results of a kernel that used `first_place`, in place.

        Each list's room was that of its particles, or with ``one_each``, its number. If
        ``offsets`` has several entries for each list, ``groups`` are the offsets of those.
        """
        if current_warps() is not None:
            rooms = None if one_each else self.history.offsets
            _gpu().close_up(offsets, columns, rooms, groups)

    def _read(self) -> tuple[Ints, Particles]:
        if self._momenta is None:
            offsets, particles = self.lists.read(self.own.start, self.own.stop)
            self._momenta = placed(offsets), particles
        return self._momenta


Work: TypeAlias = Callable[[Batch], Column]


def _gpu() -> Any:
    """Imported only for a call that needs it."""
    return importlib.import_module("awkjet._engine.gpu")


def refuse_on_gpu(device: object, unserved: Mapping[str, bool]) -> None:
    """Raise if the device is a GPU, and any of these things has been asked for."""
    if check_device(device) not in (None, "cpu"):
        for what in (what for what, is_asked in unserved.items() if is_asked):
            raise InputError(
                f"{what} does not run on a GPU: leave it out, or use ",
                Argument("device", "cpu"),
            )


class Driver:
    """Lists that have been shared out. With a plan, every batch comes with its history.

    ``cost`` is that of each list besides the plan's, in units of one particle's clustering.
    Without ``clusters``, the plan gives only its limits and its cost. ``n_copies`` bounds how
    many histories and sets of particles a batch holds at once, which a GPU needs room for.
    """

    def __init__(
        self,
        lists: ParticleLists,
        threads: int | None,
        plan: AnyPlan | None = None,
        cost: Any = 0,
        *,
        clusters: bool = True,
        device: object = None,
        n_copies: int = 2,
    ) -> None:
        self.lists = lists
        self._plan = plan if clusters else None
        if plan:
            cost = cost + plan.cost(lists.counts)
        total = float(np.add.reduce(cost))
        self._runner = _runner_on(device, len(cost), n_copies)
        self._kept: dict[Chunk, History] = {}
        if total < LEAST_CHUNK_COST and not self._runner:
            # No limit is near, and no thread would pay.
            self._threads = thread_count(1 if threads is None else threads)
            self._chunks = [Chunk(0, len(cost), total)]
            return
        for limit, reason in plan.limits if plan else ():
            lists.refuse_above(limit, reason)
        self._threads = thread_count(threads)
        if self._runner:
            most = _gpu().MOST_ON_GPU
            lists.refuse_above(most, f"the limit on a GPU is {most:,}")
            cost = np.maximum(cost, lists.counts + 2)  # which bounds the memory too
            self._chunks = split_by_cost(cost, 1, self._runner.chunk_cost)
        else:
            self._chunks = split_by_cost(cost, self._threads)

    def keep_histories(self) -> None:
        """Cluster now, once for all later work."""
        histories = self._map(lambda batch: batch.history)
        self._kept = dict(zip(self._chunks, histories, strict=True))

    def run(self, work: Work, *other_inputs: ak.Array) -> Any:
        """An array shaped as the input, from work that gives one result for each list."""
        return wrap(self.lists, self.run_flat(work), *other_inputs)

    def run_flat(self, work: Work) -> Content:
        """The results of all batches in a row."""
        costs = (chunk.cost for chunk in self._chunks)
        if self._runner:
            with self._runner.selected():
                return join(self._map(work), costs)
        if len(self._chunks) == 1:
            (only,) = self._map(work)
            return whole(only)
        with contextlib.closing(self._map(work)) as columns:
            return join(columns, costs)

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

        if runner := self._runner:
            return (
                runner.run(
                    self.lists.counts[chunk.start : chunk.stop],
                    functools.partial(on_chunk, chunk=chunk),
                )
                for chunk in self._chunks
            )
        return map_chunks(on_chunk, self._chunks, self._threads)


def _runner_on(device: object, n_lists: int, n_copies: int) -> GpuRunner | None:
    name = check_device(device)
    # Dask plans with empty arrays, perhaps on a machine that has no GPU.
    if name in (None, "cpu") or is_tracing():
        return None
    runner: GpuRunner = _gpu().GpuRunner(name, n_copies)
    return runner if n_lists else None
