"""Several tasks on one batch, which is read once and reclustered once for each plan."""

from __future__ import annotations

import functools
from collections.abc import Hashable

import numpy as np
import numpy.typing as npt

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.outward import columns
from awkjet._arrays.residents import resident
from awkjet._engine.driver import Batch
from awkjet._engine.per_jet import Task, groomed_jets, sums_of
from awkjet._engine.plan import Plan
from awkjet._engine.selections import find_constituents
from awkjet._kernels import queries
from awkjet._kernels.compiler import Floats, Ints, Scratch, placed, xp
from awkjet._kernels.kinematics import Particles


class SharedBatch(Batch):
    def __init__(
        self,
        scratch: Scratch,
        lists: ParticleLists,
        own: slice,
        wishes: frozenset[Hashable],
    ) -> None:
        super().__init__(scratch, lists, own)
        self.wishes = wishes

    def numbers_of(self, task: Task) -> dict[str, Floats]:
        """A task's numbers by their fields, or its only one under the empty name."""
        if task.work not in self.known:
            self.recluster(task.plan)
            layout = columns.whole(task.work(self))
            names = layout.fields if layout.is_record else [""]
            parts = layout.contents if layout.is_record else [layout]
            if not all(part.is_numpy for part in parts):
                msg = f"an observable must give numbers for each list, not {layout.form.type}"
                raise TypeError(msg)
            self.known[task.work] = {
                name: placed(resident(part.data), np.float64)
                for name, part in zip(names, parts, strict=True)
            }
        return dict(self.known[task.work])

    def groomed(self, groomer: Task) -> GroomedBatch:
        if groomer.select not in self.known:
            self.known[groomer.select] = GroomedBatch(self, groomer)
        found: GroomedBatch = self.known[groomer.select]
        return found

    def recluster(self, plan: Plan | None) -> None:
        if plan:
            if plan not in self.known:
                self.known[plan] = plan.history(
                    self.scratch, self.offsets, self.particles
                )
            self.history = self.known[plan]

    @functools.cached_property
    def jets(self) -> dict[str, Floats]:
        """The momentum of each list, and any further fields of it as a jet."""
        return sums_of(self).columns()


class GroomedBatch(SharedBatch):
    """What a groomer leaves of each list. Its particles are gathered only if they are needed."""

    def __init__(self, whole: SharedBatch, groomer: Task) -> None:
        super().__init__(whole.scratch, whole.lists, whole.own, whole.wishes)
        assert groomer.select
        whole.recluster(groomer.plan)
        self._jets, further = groomed_jets(whole, groomer.select)
        # Not `whole` itself, which holds this batch: a cycle would keep both in memory.
        self._source = Batch(whole.scratch, whole.lists, whole.own)
        self._source.history, self._source._momenta = whole.history, whole._read()
        count = int(self._jets.offsets[-1])
        momenta = Particles.allocate(count)
        self.run(queries.read_momenta, whole.history, self._jets, momenta)
        self.exists = np.diff(self._jets.offsets) > 0
        self.jets = {}
        for name, values in {**momenta.columns(), **further}.items():
            self.jets[name] = xp().zeros(len(self))
            self.jets[name][self.exists] = values[:count]

    @functools.cached_property
    def _members(self) -> tuple[Ints, Ints]:
        found = find_constituents(self._source, self._jets, self._source.offsets)
        return found.offsets[self._jets.offsets], found.position[
            : int(found.offsets[-1])
        ]

    @property
    def kept(self) -> Ints:
        return self._members[1]

    def fields(self) -> dict[str, npt.NDArray[np.generic]]:
        return {name: column[self.kept] for name, column in super().fields().items()}

    def _read(self) -> tuple[Ints, Particles]:
        if self._momenta is None:
            given = vars(self._source.particles).items()
            kept = {name: x[self.kept] for name, x in given if len(x)}
            self._momenta = (
                self._members[0],
                Particles.unchecked(**(dict(given) | kept)),
            )
        return self._momenta
