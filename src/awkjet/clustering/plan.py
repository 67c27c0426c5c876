"""From a definition and a strategy's name to the kernel calls that make histories."""

from __future__ import annotations

from awkjet._arrays.particle_lists import ParticleLists
from awkjet._checks import check_choice
from awkjet._kernels import merge_loop, recombination, tree
from awkjet._kernels.compiler import Ints, Scratch
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.strategies import Strategy
from awkjet._kernels.strategies.brute import Brute
from awkjet._kernels.strategies.tiled import Tiled
from awkjet._parallel import Chunk, split_by_cost
from awkjet.clustering.translation import (
    has_equal_beam_distances,
    measure_of,
    scheme_of,
)
from awkjet.definitions import Definition

MOST_PARTICLES = 10_000_000
_MOST_OFF_CYLINDER = 200_000
_MOST_FOR_BRUTE = 5_000
_STRATEGIES: dict[str, Strategy] = {"auto": Tiled(), "brute": Brute(), "tiled": Tiled()}
_EVENT_COST = 2  # in particles


class Plan:
    def __init__(self, definition: Definition, strategy: str = "auto") -> None:
        self.definition = definition
        self._strategy = _STRATEGIES[check_choice("strategy", strategy, _STRATEGIES)]
        self._measure = measure_of(definition)
        self._scheme = scheme_of(definition)

    def chunks(self, lists: ParticleLists, threads: int) -> list[Chunk]:
        """Share out the work, or refuse it if an event is too large."""
        lists.refuse_above(MOST_PARTICLES, f"the limit is {MOST_PARTICLES:,}")
        costs = lists.counts + _EVENT_COST
        if not self._measure.ON_CYLINDER:
            reason = f"the limit for {self.definition.name} is {_MOST_OFF_CYLINDER:,}"
            lists.refuse_above(_MOST_OFF_CYLINDER, reason)
            costs += lists.counts**2 // 200
        if isinstance(self._strategy, Brute):
            reason = f"strategy 'brute' takes at most {_MOST_FOR_BRUTE:,}: use 'tiled'"
            lists.refuse_above(_MOST_FOR_BRUTE, reason)
            costs += lists.counts**3 // 400
        return split_by_cost(costs, threads)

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
        scratch.run(
            merge_loop.cluster_events,
            self._measure,
            self._scheme,
            self._strategy,
            particles,
            history,
        )
        if ordered and has_equal_beam_distances(self.definition):
            scratch.run(tree.order_final_jets, history)
        return history
