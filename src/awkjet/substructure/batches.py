"""What the substructure functions share: their chunks of lists, and reclustering those."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from awkjet._arrays.particle_lists import ParticleLists
from awkjet._arrays.per_jet import numbers, optional_jets, records
from awkjet._arrays.roles import constituent_lists
from awkjet._checks import check_flag
from awkjet._kernels.compiler import Scratch
from awkjet._kernels.compiler.simd import WIDTH
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure.geometry import locate_all
from awkjet._parallel import Chunk, Columns, collect, thread_count
from awkjet.clustering.plan import Plan
from awkjet.clustering.requests import jet_columns


@dataclasses.dataclass(frozen=True)
class Batch:
    """One chunk of lists, reclustered."""

    scratch: Scratch
    lists: ParticleLists
    chunk: Chunk
    particles: Particles
    history: History

    def __len__(self) -> int:
        return len(self.history.n_steps)

    def jet_columns(self, jets: Selection, *, constituents: bool) -> Columns:
        return jet_columns(
            self.scratch,
            self.lists,
            self.chunk,
            self.history,
            jets,
            constituents=constituents,
        )


def recluster(
    particles: Any, plan: Plan, query: Callable[[Batch], Columns], threads: int | None
) -> tuple[ParticleLists, Columns]:
    """Ask each chunk's history a question, and join the answers."""
    threads = thread_count(threads)
    lists = constituent_lists(particles)

    def work(scratch: Scratch, chunk: Chunk) -> Columns:
        offsets, momenta = lists.read(chunk.start, chunk.stop)
        history = plan.history(scratch, offsets, momenta)
        return query(Batch(scratch, lists, chunk, momenta, history))

    return lists, collect(work, plan.chunks(lists, threads), threads)


def groom(
    particles: Any,
    plan: Plan,
    select: Callable[[Batch, Selection], Columns | None],
    *,
    fields: Sequence[str] = (),
    constituents: bool,
    threads: int | None,
) -> Any:
    """The jet or None that ``select`` leaves of each list. It returns the further ``fields``."""
    constituents = check_flag("constituents", constituents)

    def query(batch: Batch) -> Columns:
        jets = Selection.allocate(batch.history)
        further = select(batch, jets) or {}
        return {**batch.jet_columns(jets, constituents=constituents), **further}

    lists, columns = recluster(particles, plan, query, threads)
    extras = {name: numbers(columns[name]) for name in fields}
    return lists.wrap(optional_jets(columns, lists.content, extras))


def points_of(geometry: Measure, particles: Particles) -> Points:
    room = len(particles.px) + WIDTH
    points = Points(**{name: np.empty(room) for name in Point._fields})
    locate_all(geometry, particles, points)
    return points


def one_or_several(asked: object, lists: ParticleLists, columns: Columns) -> Any:
    """Records if a sequence was asked for, even of one, and otherwise plain numbers."""
    fields = {name: numbers(column) for name, column in columns.items()}
    return lists.wrap(records(fields) if np.iterable(asked) else fields.popitem()[1])
