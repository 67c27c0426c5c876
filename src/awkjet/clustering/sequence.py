"""`ClusterSequence`: cluster once, keep the history, and ask it many questions."""

from __future__ import annotations

import functools
from typing import Any

import awkward as ak

from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.outward.wrapping import wrap
from awkjet._engine.driver import Batch
from awkjet._engine.histories import ChosenJets, Histories, node_lists
from awkjet._engine.selections import JetRequest, jet_records
from awkjet._kernels.queries import Selection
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
        self._histories = Histories(particles, self.definition, strategy, threads)

    def __repr__(self) -> str:
        return f"<ClusterSequence of {len(self._histories.lists.counts):,} lists with {self.definition}>"

    def inclusive_jets(
        self,
        min_pt: float = 0.0,
        *,
        min_E: float = 0.0,
        order: str = "pt",
        constituents: bool = False,
    ) -> ak.Array:
        """The objects that went to the beam."""
        request = JetRequest(None, min_pt, constituents, min_E=min_E, order=order)
        return self._histories.run(request.answer)

    def exclusive_jets(
        self,
        n_jets: int | None = None,
        *,
        dcut: float | None = None,
        ycut: float | None = None,
        min_pt: float = 0.0,
        min_E: float = 0.0,
        order: str = "pt",
        constituents: bool = False,
    ) -> ak.Array:
        """The objects alive when clustering stops at ``n_jets``, ``dcut`` or ``ycut``."""
        request = JetRequest(
            self._histories.resolution(n_jets=n_jets, dcut=dcut, ycut=ycut),
            min_pt,
            constituents,
            min_E=min_E,
            order=order,
        )
        return self._histories.run(request.answer)

    def n_exclusive_jets(
        self, dcut: float | None = None, *, ycut: float | None = None
    ) -> ak.Array:
        """How many exclusive jets there are at ``dcut`` or ``ycut``."""
        resolution = self._histories.resolution("dcut or ycut", dcut=dcut, ycut=ycut)
        return wrap(self._histories.lists, self._histories.counts(resolution))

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
        order: str = "pt",
        constituents: bool = False,
    ) -> ak.Array:
        """A list of subjets for each jet, from undoing its merges, latest first.

        ``jets`` are any of this sequence's jets, for all of its events: say ``jets[:, :2]``
        or ``ak.firsts(jets)``. They are recognised by their momenta, so must be unchanged.
        Undoing stops at ``n_jets`` pieces, or at the steps that `exclusive_jets` would take
        for ``dcut`` or ``ycut``.
        """
        resolution = self._histories.resolution(n_jets=n_jets, dcut=dcut, ycut=ycut)
        request = JetRequest(constituents=constituents, order=order)

        def in_order(batch: Batch, subjets: Selection) -> Column:
            request.sort(batch, subjets)
            return jet_records(batch, subjets, constituents)

        chosen = ChosenJets(self._histories, jets)
        return chosen.wrap(chosen.subjets(resolution, in_order))

    @functools.cached_property
    def history(self) -> ak.Array:
        """A list of nodes for each event, with its inputs and then one for each step.

        Nodes are momenta with the fields ``parent1`` (the harder), ``parent2``, ``child``
        and ``distance``. The first three index the event's list, and each is ``None``
        where there is none. A step to the beam has only ``parent1``, and repeats that
        jet's momentum. Inputs that are ``None`` or zero keep their place and have no child.
        """
        return self._histories.run(node_lists)

    def _scales(self, n_jets: int, **kind: bool) -> ak.Array:
        return wrap(self._histories.lists, self._histories.scales(n_jets, **kind))
