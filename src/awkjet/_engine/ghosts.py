"""Clustering ghosts together with the real particles, to see which nodes they join."""

from __future__ import annotations

import numpy as np

from awkjet._arrays.layouts import offsets_of
from awkjet._engine.driver import Batch
from awkjet._engine.plan import plan_for
from awkjet._kernels.areas import joint
from awkjet._kernels.compiler import Indices, Ints
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Particles
from awkjet.definitions import Definition


def ghost_scale(definition: Definition) -> float:
    """A factor that makes momenta negligible, but leaves pt^(2p) within range.

    As a power of two, it changes no angle.
    """
    return 2.0 ** -max(round(300 / max(abs(definition.power), 1.0)), 60)


class JointEvents:
    """Events with room for ghosts after their real particles. Write those, then cluster.

    An event without ghosts is left empty.
    """

    def __init__(self, real: Batch, definition: Definition, n_ghosts: Ints) -> None:
        self._real, self._n_real = real, np.diff(real.offsets) * (n_ghosts > 0)
        self.offsets = offsets_of(self._n_real + n_ghosts)
        self.ghost_starts = self.offsets[1:] - n_ghosts
        # The user's strategy may be far too slow for so many ghosts, so take the default.
        self._plan = plan_for(definition)
        largest = np.diff(self.offsets).max(initial=0)
        for limit, reason in self._plan.limits:
            if largest > limit:
                msg = f"an event has {largest:,} particles and ghosts, but {reason}: use fewer ghosts"
                raise ValueError(msg)
        self.particles = Particles.allocate(int(self.offsets[-1]), angles=True)

    def cluster(self) -> tuple[History, Indices]:
        """The joint history, and for each of its inputs the real node that hosts it."""
        real = self._real
        joint.copy_lists(
            real.particles,
            real.offsets,
            self._n_real,
            1.0,
            self.particles,
            self.offsets,
        )
        history = self._plan.history(real.scratch, self.offsets, self.particles)
        hosts = np.empty(self.offsets[-1], np.int32)
        real.run(joint.find_hosts, real.history, history, hosts)
        return history, hosts
