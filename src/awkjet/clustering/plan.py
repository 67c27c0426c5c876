"""From a definition and a strategy's name to the kernel calls that make histories."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from awkjet._arrays.particle_lists import ParticleLists
from awkjet._kernels import merge_loop, recombination, tree
from awkjet._kernels.compiler import Ints, Scratch
from awkjet._kernels.history import PENDING, History
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.measures import Measure
from awkjet._parallel import Chunk, split_by_cost
from awkjet.clustering.cone_plan import ConePlan
from awkjet.clustering.strategies import choose_strategy
from awkjet.clustering.translation import (
    has_equal_beam_distances,
    measure_of,
    scheme_of,
)
from awkjet.definitions import Cone, Definition

_SCRATCH_PER_PARTICLE = 170  # bytes, for the tiled strategy


class Plan:
    def __init__(
        self,
        definition: Definition,
        strategy: str = "auto",
        *,
        measure: Measure | None = None,  # one that adds a veto to the definition's
    ) -> None:
        self.definition = definition
        self._measure = measure or measure_of(definition)
        self._scheme = scheme_of(definition)
        self._choice = choose_strategy(strategy, definition, self._measure)
        self.limits = self._choice.limits

    def chunks(self, lists: ParticleLists, threads: int) -> list[Chunk]:
        """Share out the work, or refuse it if an event is too large."""
        for limit, reason in self.limits:
            lists.refuse_above(limit, reason)
        return split_by_cost(self._choice.cost(lists.counts), threads)

    def history(
        self,
        scratch: Scratch,
        offsets: Ints,
        particles: Particles,
        *,
        ordered: bool = True,
    ) -> History:
        """Cluster some events. Unless ``ordered``, tied beam steps come in any order."""
        scheme = self.definition.recombination
        if scheme in ("pt", "pt2", "Et", "Et2"):
            given, particles = (
                particles,
                Particles.allocate(len(particles.px), angles=True),
            )
            recombination.make_massless(scheme.startswith("Et"), given, particles)
        history = History.allocate(offsets)
        scratch.expect(_SCRATCH_PER_PARTICLE * int(np.diff(offsets).max(initial=0)))
        for strategy in self._choice.strategies:
            arguments = self._measure, self._scheme, strategy, particles, history
            scratch.run(merge_loop.cluster_events, *arguments)
            if PENDING not in history.n_steps:
                break
        if ordered and has_equal_beam_distances(self.definition):
            scratch.run(tree.order_final_jets, history)
        return history


AnyPlan: TypeAlias = Plan | ConePlan


def plan_for(definition: Definition, strategy: str = "auto") -> AnyPlan:
    if isinstance(definition, Cone):
        return ConePlan(definition, strategy)
    return Plan(definition, strategy)
