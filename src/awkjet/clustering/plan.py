"""From a definition and a strategy's name to the kernel calls that make histories."""

from __future__ import annotations

from typing import Any

from awkjet import definitions
from awkjet._arrays.particle_lists import ParticleLists
from awkjet._checks import check_choice
from awkjet._kernels import measures, merge_loop, recombination
from awkjet._kernels.compiler import Scratch
from awkjet._kernels.history import History
from awkjet._kernels.strategies import Strategy
from awkjet._kernels.strategies.brute import Brute
from awkjet._kernels.strategies.tiled import Tiled
from awkjet._parallel import Chunk, split_by_cost

MOST_PARTICLES = 10_000_000
_MOST_FOR_BRUTE = 5_000
_STRATEGIES: dict[str, Strategy] = {"auto": Tiled(), "brute": Brute(), "tiled": Tiled()}
_EVENT_COST = 2  # in particles


class Plan:
    def __init__(self, definition: definitions.Definition, strategy: str) -> None:
        self.definition = definition
        self._strategy = _STRATEGIES[check_choice("strategy", strategy, _STRATEGIES)]
        self._measure = _measure(definition)
        self._scheme = recombination.Scheme()

    def chunks(self, lists: ParticleLists, threads: int) -> list[Chunk]:
        """Share out the work, or refuse it if an event is too large."""
        lists.refuse_above(MOST_PARTICLES, f"the limit is {MOST_PARTICLES:,}")
        costs = lists.counts + _EVENT_COST
        if isinstance(self._strategy, Brute):
            reason = f"strategy 'brute' takes at most {_MOST_FOR_BRUTE:,}: use 'tiled'"
            lists.refuse_above(_MOST_FOR_BRUTE, reason)
            costs += lists.counts**3 // 400
        return split_by_cost(costs, threads)

    def history(self, scratch: Scratch, lists: ParticleLists, chunk: Chunk) -> History:
        offsets, particles = lists.read(chunk.start, chunk.stop)
        history = History.allocate(offsets)
        scratch.run(
            merge_loop.cluster_events,
            self._measure,
            self._scheme,
            self._strategy,
            particles,
            history,
        )
        return history


def _measure(definition: Any) -> measures.Measure:
    return measures.GenKt(
        radius=definition.R, power=definition.p, scale=1 / definition.R**2
    )
