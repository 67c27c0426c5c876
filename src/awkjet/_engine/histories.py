"""Histories that are kept, and jets that the user hands back to them."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from awkward.contents import Content

from awkjet._arrays.inward.matching import match_to_lists
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.layouts import offsets_of, owners_of, positions
from awkjet._arrays.marks import RECORD_NAME
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.behavior import picklable
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.outward.wrapping import inheriting
from awkjet._checks import check_count
from awkjet._engine.driver import Batch, Driver
from awkjet._engine.plan import Plan
from awkjet._engine.selections import resolution_of
from awkjet._kernels import exclusive, tree
from awkjet._kernels.compiler import Indices, Ints
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.queries import Selection
from awkjet.definitions import Definition

_LINKS = ("parent1", "parent2", "child")


class Histories(Driver):
    """A driver that has clustered once, for all later work."""

    def __init__(
        self, particles: Any, definition: Definition, strategy: str, threads: int | None
    ) -> None:
        plan, lists = Plan(definition, strategy), ParticleLists(particles)
        lists.array = picklable(lists.array)
        super().__init__(lists, threads, plan)
        self.definition = definition
        self.keep_histories()

    def resolution(
        self, choices: str = "n_jets, dcut or ycut", **stop: Any
    ) -> exclusive.Resolution:
        """Where to stop, for a method that the user called."""
        resolution = resolution_of(**stop)
        if resolution is None:
            msg = f"say where to stop clustering: give {choices}"
            raise ValueError(msg)
        if not self.definition.has_exclusive_jets:
            msg = f"exclusive queries have no physical meaning for {self.definition}"
            warnings.warn(msg, stacklevel=_level_of_user())
        return resolution

    def counts(self, resolution: exclusive.Resolution) -> Content:
        """The number of exclusive jets in each list."""

        def work(batch: Batch) -> Column:
            counts = np.empty(len(batch), np.int64)
            batch.run(exclusive.count_exclusive, batch.history, resolution, counts)
            return counts

        return self.run_flat(work)

    def scales(self, n_jets: int, *, running_max: bool, relative: bool) -> Content:
        """For each list, the distance of the step that leaves ``n_jets`` objects, or NaN."""
        count = self.resolution(n_jets=check_count("n_jets", n_jets)).n_jets
        arguments = count, running_max, relative
        return self.run_flat(
            lambda batch: batch.numbers(
                exclusive.merging_scales, batch.history, *arguments
            )
        )


def _level_of_user() -> int:
    """For the caller's warning, the first frame outside this package."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("awkjet."):
        level, frame = level + 1, frame.f_back
    return level


def node_lists(batch: Batch) -> Column:
    """For each list, its inputs and then a node for each step."""
    offsets = offsets_of(np.diff(batch.history.offsets) + batch.history.n_steps)
    links = {name: np.empty(offsets[-1], np.int32) for name in _LINKS}
    distance, momenta = np.empty(offsets[-1]), Particles.allocate(offsets[-1])
    nodes = tree.Tree(offsets=offsets, distance=distance, momenta=momenta, **links)
    batch.run(tree.unfold, batch.history, nodes)
    fields = {
        **momenta.columns(),
        **{name: columns.optional(values) for name, values in links.items()},
        "distance": columns.optional(distance),
    }
    return columns.lists(offsets, columns.records(fields, {"__record__": RECORD_NAME}))


class ChosenJets:
    """Some jets of the driver's histories, in any structure below that of its lists."""

    def __init__(self, driver: Driver, jets: Any) -> None:
        self._driver = driver
        self._structure, self.events, self._momenta = match_to_lists(driver.lists, jets)

    def wrap(self, results: Content) -> Any:
        """Give one result for each jet the structure that the jets came in."""
        return inheriting(self._structure.wrap(results), self._driver.lists.array)[0]

    def nodes(self) -> Indices:
        """Each jet's place in the history of its event."""
        return np.asarray(
            self._driver.run_flat(lambda batch: self._find(batch)[1]).data
        )

    def subjets(
        self,
        resolution: exclusive.Resolution,
        read: Callable[[Batch, Selection], Column],
    ) -> Content:
        """A list for each jet, of what ``read`` makes of the subjets. It may reorder them."""

        def work(batch: Batch) -> Column:
            history, bases = batch.history, 2 * batch.history.offsets
            events, nodes = self._find(batch)
            # A jet may be chosen twice, as in pairs of jets, but is taken apart only once.
            distinct, which = np.unique(bases[events] + nodes, return_inverse=True)
            offsets = np.searchsorted(distinct, bases)
            local = distinct - bases[owners_of(offsets)]
            jets = Selection(offsets=offsets, nodes=local.astype(np.int32))

            pieces, owners = Selection.allocate(history), np.empty(bases[-1], np.int32)
            if not batch.run(
                exclusive.select_subjets, history, jets, resolution, pieces, owners
            ):
                msg = "one of the jets is part of another: ask for their subjets in separate calls"
                raise ValueError(msg)
            subjets, total = read(batch, pieces), int(pieces.offsets[-1])

            # The subjets are listed by event, and have to be listed by jet.
            owner = owners[bases[owners_of(pieces.offsets)] + pieces.nodes[:total]]
            grouped = offsets_of(np.bincount(owner, minlength=len(distinct)))
            offsets = offsets_of(np.diff(grouped)[which])
            order = np.argsort(owner, kind="stable")[positions(grouped[which], offsets)]
            return columns.lists(offsets, columns.reordered(order, subjets, total))

        return self._driver.run_flat(work)

    def _find(self, batch: Batch) -> tuple[Ints, Indices]:
        """The event in the batch, and the node, of each of its chosen jets."""
        offsets = np.searchsorted(
            self.events, np.arange(batch.own.start, batch.own.stop + 1)
        )
        mine = slice(offsets[0], offsets[-1])
        momenta = Particles(
            **{key: column[mine] for key, column in self._momenta.items()}
        )
        nodes = np.empty(len(momenta.px), np.int32)
        batch.run(tree.find_nodes, batch.history, offsets - offsets[0], momenta, nodes)
        if (nodes == tree.NO_NODE).any():
            place = batch.lists.place(int(self.events[mine][np.argmin(nodes)]))
            msg = (
                f"a jet of {place} is not in its history: "
                "pass this sequence's own jets, neither scaled nor boosted"
            )
            raise ValueError(msg)
        return self.events[mine] - batch.own.start, nodes
