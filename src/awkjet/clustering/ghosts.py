"""Clustering ghosts together with the real particles, to see which nodes they join."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from awkjet._arrays.extra_fields import Fields
from awkjet._arrays.structure import offsets_of
from awkjet._kernels.areas import joint
from awkjet._kernels.compiler import Floats, Indices, Ints, Scratch
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.queries import Selection
from awkjet._parallel import Chunk, Columns, split_by_cost
from awkjet.clustering.plan import AnyPlan, plan_for
from awkjet.definitions import Definition


class Clustered(NamedTuple):
    """A chunk's real particles, their history, and its jets by falling pt."""

    plan: AnyPlan
    chunk: Chunk
    particles: Particles
    history: History
    jets: Selection


class Extra(Protocol):
    """Something that `cluster` adds to its jets."""

    def cost(self, counts: Ints) -> Floats | Ints:
        """What it adds to the cost of each event, given their numbers of particles."""

    def columns(self, scratch: Scratch, real: Clustered) -> Columns: ...

    def fields(self, columns: Columns) -> Fields:
        """The jets' new fields, from the columns of all chunks."""


def ghost_scale(definition: Definition) -> float:
    """A factor that makes momenta negligible, but leaves pt^(2p) within range.

    As a power of two, it changes no angle.
    """
    power = abs(getattr(definition, "p", getattr(definition, "beta", 1.0)))
    return 2.0 ** -max(round(300 / max(power, 1.0)), 60)


def with_extra_cost(
    chunks: list[Chunk], extra: Floats | Ints | float, threads: int
) -> list[Chunk]:
    """Share the work out again, now that each event costs more."""
    lengths = np.array([chunk.stop - chunk.start for chunk in chunks])
    means = np.array([chunk.cost for chunk in chunks]) / np.maximum(lengths, 1)
    return split_by_cost(np.repeat(means, lengths) + extra, threads)


class JointEvents:
    """Events with room for ghosts after their real particles. Write those, then cluster."""

    def __init__(self, real: Clustered, n_ghosts: Ints) -> None:
        self._real = real
        self.offsets = real.history.offsets + offsets_of(n_ghosts)
        self.ghost_starts = self.offsets[1:] - n_ghosts
        # The user's strategy may be far too slow for so many ghosts, so take the default.
        self._plan = plan_for(real.plan.definition)
        largest = np.diff(self.offsets).max(initial=0)
        for limit, reason in self._plan.limits:
            if largest > limit:
                msg = f"an event has {largest:,} particles and ghosts, but {reason}: use fewer ghosts"
                raise ValueError(msg)
        self.particles = Particles.allocate(int(self.offsets[-1]), angles=True)

    def cluster(self, scratch: Scratch) -> tuple[History, Indices]:
        """The joint history, and for each of its inputs the real node that hosts it."""
        particles, real = self._real.particles, self._real.history
        joint.copy_lists(
            real.offsets, particles, 1.0, self.offsets[:-1], self.particles
        )
        history = self._plan.history(
            scratch, self.offsets, self.particles, ordered=False
        )
        hosts = np.empty(self.offsets[-1], np.int32)
        scratch.run(joint.find_hosts, real, history, hosts)
        return history, hosts
