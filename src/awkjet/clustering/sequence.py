"""`ClusterSequence`: cluster once, keep the history, and ask it many questions."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.jets import lists_of, momentum_records, unless
from awkjet._arrays.particle_lists import ParticleLists
from awkjet._arrays.structure import offsets_of
from awkjet._checks import check_count, check_flag
from awkjet._kernels import exclusive, tree
from awkjet._kernels.compiler import Scratch
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Particles
from awkjet._lazy import lazy
from awkjet._parallel import Chunk, Columns, collect, map_chunks, thread_count
from awkjet.clustering.plan import Plan
from awkjet.clustering.requests import JetRequest, resolution_of, wrap_jets
from awkjet.clustering.subjets import ChosenJets
from awkjet.definitions import Definition, definition


@lazy
class ClusterSequence:
    """The clustering history of each list of particles, at 80 bytes for each particle.

    The arguments are those of `awkjet.cluster`, as are the arguments and the jets of the
    methods. No method clusters again. One that finds no step to report gives ``None``.

    Examples
    --------
    >>> particles = ak.zip(
    ...     {"pt": [[30, 10, 20]], "eta": [[0, 0.1, 0.7]], "phi": [[1, 1, 1]], "mass": 0}
    ... )
    >>> sequence = ClusterSequence(particles, "kt", R=1.0)
    >>> sequence.exclusive_jets(n_jets=2, constituents=True).constituent_index.tolist()
    [[[0, 1], [2]]]
    >>> round(float(sequence.exclusive_dmerge(2)[0]), 6)
    1.0
    """

    def __init__(
        self,
        particles: Any,
        algorithm: str | Definition = "antikt",
        *,
        R: float | None = None,
        p: float | None = None,
        recombination: str | None = None,
        strategy: str = "auto",
        threads: int | None = None,
    ) -> None:
        self.definition = definition(algorithm, R=R, p=p, recombination=recombination)
        plan = Plan(self.definition, strategy)
        self._threads = thread_count(threads)
        self._lists = lists = ParticleLists(particles)
        chunks = plan.chunks(lists, self._threads)

        def work(scratch: Scratch, chunk: Chunk) -> History:
            return plan.history(scratch, *lists.read(chunk.start, chunk.stop))

        self._histories = dict(
            zip(chunks, map_chunks(work, chunks, self._threads), strict=True)
        )

    def __repr__(self) -> str:
        return f"<ClusterSequence of {len(self._lists.counts):,} lists with {self.definition}>"

    def inclusive_jets(
        self, min_pt: float = 0.0, *, constituents: bool = False
    ) -> ak.Array:
        """The objects that went to the beam."""
        return self._jets(JetRequest(None, min_pt, constituents))

    def exclusive_jets(
        self,
        n_jets: int | None = None,
        *,
        dcut: float | None = None,
        ycut: float | None = None,
        min_pt: float = 0.0,
        constituents: bool = False,
    ) -> ak.Array:
        """The objects alive when clustering stops at ``n_jets``, ``dcut`` or ``ycut``."""
        return self._jets(
            JetRequest(self._resolution(n_jets, dcut, ycut), min_pt, constituents)
        )

    def n_exclusive_jets(
        self, dcut: float | None = None, *, ycut: float | None = None
    ) -> ak.Array:
        """How many exclusive jets there are at ``dcut`` or ``ycut``."""
        resolution = self._resolution(None, dcut, ycut, "dcut or ycut")

        def count(scratch: Scratch, _: Chunk, history: History) -> Columns:
            counts = np.empty(len(history.n_steps), np.int64)
            scratch.run(exclusive.count_exclusive, history, resolution, counts)
            return {"counts": counts}

        return self._lists.wrap(ak.contents.NumpyArray(self._ask(count)["counts"]))

    def exclusive_dmerge(self, n_jets: int) -> ak.Array:
        """The distance of the step from ``n_jets + 1`` objects to ``n_jets``."""
        return self._scales(n_jets, running_max=False, relative=False)

    def exclusive_dmerge_max(self, n_jets: int) -> ak.Array:
        """The largest distance up to that step: the least ``dcut`` for at most ``n_jets``."""
        return self._scales(n_jets, running_max=True, relative=False)

    def exclusive_ymerge(self, n_jets: int) -> ak.Array:
        """`exclusive_dmerge` over the squared total energy. ``n_jets=2`` gives y₂₃."""
        return self._scales(n_jets, running_max=False, relative=True)

    def exclusive_ymerge_max(self, n_jets: int) -> ak.Array:
        """`exclusive_dmerge_max` over the squared total energy."""
        return self._scales(n_jets, running_max=True, relative=True)

    def exclusive_subjets(
        self,
        jets: Any,
        n_jets: int | None = None,
        *,
        dcut: float | None = None,
        ycut: float | None = None,
        constituents: bool = False,
    ) -> ak.Array:
        """A list of subjets for each jet, from undoing its merges, latest first.

        ``jets`` are any of this sequence's jets, for all of its events: say ``jets[:, :2]``
        or ``ak.firsts(jets)``. They are recognised by their momenta, so must be unchanged.
        Undoing stops at ``n_jets`` pieces, or at the steps that `exclusive_jets` would take
        for ``dcut`` or ``ycut``.
        """
        resolution = self._resolution(n_jets, dcut, ycut)
        chosen = ChosenJets(
            self._lists, jets, resolution, check_flag("constituents", constituents)
        )
        return chosen.wrap(self._ask(chosen.subjet_columns))

    @functools.cached_property
    def history(self) -> ak.Array:
        """A list of nodes for each event: its inputs, and then one for each step.

        Nodes are momenta with the fields ``parent1`` (the harder), ``parent2``, ``child``
        and ``distance``. The first three index the event's list, and each is ``None``
        where there is none. A step to the beam has only ``parent1``, and repeats that
        jet's momentum. Inputs that are ``None`` or zero keep their place and have no child.
        """
        columns = self._ask(_unfold)
        links = {name: unless(columns[name] < 0, columns[name]) for name in _LINKS}
        distance = unless(np.isnan(columns["distance"]), columns["distance"])
        nodes = momentum_records(columns, {**links, "distance": distance})
        return self._lists.wrap(lists_of(columns["offsets"], nodes))

    def _ask(self, query: Callable[[Scratch, Chunk, History], Columns]) -> Columns:
        def work(scratch: Scratch, chunk: Chunk) -> Columns:
            return query(scratch, chunk, self._histories[chunk])

        return collect(work, list(self._histories), self._threads)

    def _jets(self, request: JetRequest) -> ak.Array:
        def answer(scratch: Scratch, chunk: Chunk, history: History) -> Columns:
            return request.answer(scratch, self._lists, chunk, history)

        return wrap_jets(self._lists, self._ask(answer))

    def _scales(self, n_jets: int, *, running_max: bool, relative: bool) -> ak.Array:
        n_jets = self._resolution(
            check_count("n_jets", n_jets), None, None, depth=4
        ).n_jets

        def read(scratch: Scratch, _: Chunk, history: History) -> Columns:
            scales = np.empty(len(history.n_steps))
            scratch.run(
                exclusive.merging_scales, history, n_jets, running_max, relative, scales
            )
            return {"scales": scales}

        scales = self._ask(read)["scales"]
        return self._lists.wrap(unless(np.isnan(scales), scales))

    def _resolution(
        self,
        n_jets: int | None,
        dcut: float | None,
        ycut: float | None,
        choices: str = "n_jets, dcut or ycut",
        depth: int = 3,
    ) -> exclusive.Resolution:
        resolution = resolution_of(n_jets, dcut, ycut)
        if resolution is None:
            msg = f"say where to stop clustering: give {choices}"
            raise ValueError(msg)
        if not self.definition.has_exclusive_jets:
            msg = f"exclusive queries have no physical meaning for {self.definition}"
            warnings.warn(msg, stacklevel=depth)
        return resolution


_LINKS = ("parent1", "parent2", "child")


def _unfold(scratch: Scratch, _: Chunk, history: History) -> Columns:
    offsets = offsets_of(np.diff(history.offsets) + history.n_steps)
    links = {name: np.empty(offsets[-1], np.int32) for name in _LINKS}
    distance, momenta = np.empty(offsets[-1]), Particles.allocate(offsets[-1])
    nodes = tree.Tree(offsets=offsets, distance=distance, momenta=momenta, **links)
    scratch.run(tree.unfold, history, nodes)
    return {"offsets": offsets, "distance": distance, **links, **momenta.columns()}
