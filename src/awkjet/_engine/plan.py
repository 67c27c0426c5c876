"""From a definition and a strategy's name to the kernel calls that make histories."""

from __future__ import annotations

import functools
from typing import TypeAlias

import numpy as np

from awkjet._engine.cone_plan import ConePlan
from awkjet._engine.strategies import choose_strategy
from awkjet._kernels import merge_loop, recombination, tree
from awkjet._kernels.abreast import loop as abreast
from awkjet._kernels.compiler import Ints, Scratch
from awkjet._kernels.compiler.placement import current_warps
from awkjet._kernels.history import PENDING, History
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.measures import Measure
from awkjet.definitions import Cone, Definition

_SCRATCH_PER_PARTICLE = 170  # bytes, for the tiled strategy


class Plan:
    def __init__(
        self,
        definition: Definition,
        strategy: str = "auto",
        *,
        measure: Measure | None = None,  # one that adds a veto to the definition's
        ordered: bool = True,  # or else tied steps to the beam come in any order
    ) -> None:
        self.definition = definition
        self.measure = measure or definition.measure()
        self._scheme = definition.scheme()
        self._orders_jets = ordered and definition.has_equal_beam_distances
        self._strategies, self._longest_abreast, self.limits, self.cost = (
            choose_strategy(strategy, definition, self.measure)
        )

    def history(self, scratch: Scratch, offsets: Ints, particles: Particles) -> History:
        """Cluster some events."""
        history = History.allocate(offsets)
        self.complete(scratch, particles, history)
        return history

    def complete(
        self, scratch: Scratch, particles: Particles, history: History
    ) -> None:
        """Cluster the events of a new history, but for those that are held."""
        particles = as_clustered(self.definition, particles)
        if current_warps() is None:
            self._cluster(scratch, particles, history)
        else:
            from awkjet._engine.gpu import cluster_on_warps  # noqa: PLC0415

            rules = self.measure, self._scheme
            cluster_on_warps(scratch, rules, self._longest_abreast, particles, history)
        if self._orders_jets:
            scratch.run(tree.order_final_jets, history)

    def _cluster(
        self, scratch: Scratch, particles: Particles, history: History
    ) -> None:
        rules, offsets = (self.measure, self._scheme), history.offsets
        short, n_short = np.empty(len(offsets) - 1, np.int64), 0
        if self._longest_abreast:
            given = self._longest_abreast, particles, history, short
            n_short = scratch.run(abreast.choose_short_lists, *given)
        if n_short:
            scratch.run(
                abreast.cluster_abreast, *rules, particles, history, short[:n_short]
            )
        for strategy in self._strategies if n_short < len(short) else ():
            pending = np.flatnonzero(history.n_steps == PENDING)
            if not len(pending):
                break
            scratch.expect(_SCRATCH_PER_PARTICLE * int(np.diff(offsets).max()))
            scratch.run(
                merge_loop.cluster_events, *rules, strategy, particles, history, pending
            )


class InputsAsJets(Plan):
    """What any algorithm would give at R = 0."""

    def history(self, scratch: Scratch, offsets: Ints, particles: Particles) -> History:
        history = History.allocate(offsets)
        scratch.run(merge_loop.merge_nothing, particles, history)
        return history


def as_clustered(definition: Definition, particles: Particles) -> Particles:
    """Some recombination schemes begin by making their inputs massless."""
    scheme = definition.recombination
    if scheme not in ("pt", "pt2", "Et", "Et2"):
        return particles
    massless = Particles.allocate(len(particles.px), angles=True)
    recombination.make_massless(scheme.startswith("Et"), particles, massless)
    return massless


AnyPlan: TypeAlias = Plan | ConePlan


@functools.lru_cache(maxsize=64)
def reclustering_plan(definition: Definition) -> Plan:
    return Plan(definition)


@functools.lru_cache(maxsize=64)
def plan_for(
    definition: Definition, strategy: str = "auto", *, ordered: bool = False
) -> AnyPlan:
    if isinstance(definition, Cone):
        return ConePlan(definition, strategy)
    return Plan(definition, strategy, ordered=ordered)
