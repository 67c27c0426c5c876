"""What the functions of a jet's constituents share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from awkjet._arrays.inward.roles import constituent_lists
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._checks import check_flag
from awkjet._engine.driver import Batch, Driver, Work
from awkjet._engine.plan import Plan
from awkjet._engine.selections import jet_records
from awkjet._kernels.compiler import Floats
from awkjet._kernels.compiler.simd import WIDTH
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure.geometry import locate_all


def per_jet(
    particles: Any,
    threads: int | None,
    work: Work,
    plan: Plan | None = None,
    fields: Sequence[str] = (),
) -> Any:
    """Do work that is about linear in each jet's constituents, reclustered by any plan."""
    lists = constituent_lists(particles, fields)
    return Driver(lists, threads, plan, 0 if plan else lists.counts + 1).run(work)


def groom(
    particles: Any,
    threads: int | None,
    select: Callable[[Batch, Selection], Mapping[str, Floats] | None],
    plan: Plan,
    constituents: bool,
) -> Any:
    """The jet or None that ``select`` leaves of each list. It may return further fields."""
    constituents = check_flag("constituents", constituents)

    def work(batch: Batch) -> Column:
        jets = Selection.allocate(batch.history)
        further = select(batch, jets) or {}
        fields = {name: columns.optional(values) for name, values in further.items()}
        return columns.at_most_one(
            jets.offsets, jet_records(batch, jets, constituents, fields)
        )

    return per_jet(particles, threads, work, plan)


def points_of(geometry: Measure, particles: Particles) -> Points:
    room = len(particles.px) + WIDTH
    points = Points(**{name: np.empty(room) for name in Point._fields})
    locate_all(geometry, particles, points)
    return points


def one_or_several(asked: object, values: Mapping[str, Floats]) -> Column:
    """Records if a sequence was asked for, even of one, and otherwise plain numbers."""
    fields = {name: columns.optional(column) for name, column in values.items()}
    return columns.records(fields) if np.iterable(asked) else fields.popitem()[1]
