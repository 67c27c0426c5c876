"""What the functions of a jet's constituents share."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.inward.roles import constituent_lists
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._checks import check_flag
from awkjet._engine.driver import Batch, Driver, Work
from awkjet._engine.plan import Plan
from awkjet._engine.selections import jet_records
from awkjet._kernels.compiler import Floats, xp
from awkjet._kernels.compiler.simd import WARP_SIZE
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure.geometry import locate_all, sum_momenta

Select: TypeAlias = Callable[[Batch, Selection], Mapping[str, Floats] | None]


class Task(NamedTuple):
    """What a function of a jet's constituents does, apart from reading them."""

    work: Work
    plan: Plan | None = None
    fields: Sequence[str] = ()
    cost: Callable[[ParticleLists], Any] | None = None  # which may refuse long lists
    # Results that other tasks might find together with their own.
    wishes: frozenset[Hashable] = frozenset()
    select: Select | None = None  # of a groomer
    is_users: bool = False  # from `per_list`

    def cost_besides_plan(self, lists: ParticleLists) -> Any:
        if self.cost:
            return self.cost(lists)
        return 0 if self.plan else lists.counts + 1


@dataclass(frozen=True)
class Planning:
    """Given to a function in place of these particles, it gets the `Task` and no result."""

    particles: Any


def per_jet(
    particles: Any,
    threads: int | None,
    device: str | None,
    work: Work,
    plan: Plan | None = None,
    **more: Any,
) -> Any:
    """Run a `Task` on each list."""
    chosen = Task(work, plan, **more)
    if isinstance(particles, Planning):
        return chosen
    lists = constituent_lists(particles, chosen.fields)
    cost = chosen.cost_besides_plan(lists)
    return Driver(lists, threads, chosen.plan, cost, device=device).run(chosen.work)


def groom(
    particles: Any,
    threads: int | None,
    device: str | None,
    select: Select,
    plan: Plan,
    constituents: bool,
) -> Any:
    """The jet or None that ``select`` leaves of each list. It may return further fields."""
    constituents = check_flag("constituents", constituents)

    def work(batch: Batch) -> Column:
        jets, further = groomed_jets(batch, select)
        return columns.at_most_one(
            jets.offsets, jet_records(batch, jets, constituents, further)
        )

    return per_jet(particles, threads, device, work, plan, select=select)


def groomed_jets(
    batch: Batch, select: Select
) -> tuple[Selection, Mapping[str, Floats]]:
    jets = Selection.allocate(batch.history)
    further = select(batch, jets) or {}
    batch.close_up(jets.offsets, jets.nodes, *further.values(), one_each=True)
    return jets, further


def sums_of(batch: Batch) -> Particles:
    """The total momentum of each list."""
    sums = Particles.allocate(len(batch))
    sum_momenta(batch.offsets, batch.particles, sums)
    return sums


def points_of(geometry: Measure, batch: Batch) -> Points:
    if (points := batch.known.get(type(geometry))) is None:
        room = len(batch.particles.px) + WARP_SIZE  # the widest vector
        points = Points.unchecked(**{name: xp().empty(room) for name in Point._fields})
        locate_all(geometry, batch.particles, points)
        batch.known[type(geometry)] = points
    return cast("Points", points)


def one_or_several(asked: object, values: Mapping[str, Floats]) -> Column:
    """Records if a sequence was asked for, even of one, and otherwise plain numbers."""
    return (
        columns.records(values) if np.iterable(asked) else next(iter(values.values()))
    )
