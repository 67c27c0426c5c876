"""`ClusterSequence`, with the methods that ask about whole events."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.lazy import lazy, reads_no_data
from awkjet._arrays.outward.columns import Array
from awkjet.fastjet.base import UNSET, stop_at
from awkjet.fastjet.definitions import JetDefinition
from awkjet.fastjet.jet_queries import JetQueries
from awkjet.fastjet.substructure import Substructure
from awkjet.fastjet.traversal import unique_order


@lazy
class ClusterSequence(JetQueries, Substructure):
    """The clustering of each list of particles, with the ``fastjet`` package's methods.

    Jets come in FastJet's order, which is not by pt, and constituents follow their jets.

    Parameters
    ----------
    data
        Particles, as for `awkjet.cluster`.
    jetdef
        A `JetDefinition`. Changing it later does not change the sequence.
    threads
        As in `awkjet.cluster`.
    """

    @reads_no_data
    def jet_def(self) -> JetDefinition:
        """The definition that was given."""
        return self._jetdef

    def inclusive_jets(self, min_pt: float = 0) -> ak.Array:
        """The objects that went to the beam, the last first."""
        return self._wrap(self._inclusive(min_pt))

    def constituents(self, min_pt: float = 0) -> ak.Array:
        """The input records in each inclusive jet."""
        return self._wrap(self._inclusive(min_pt, "constituents"))

    def constituent_index(self, min_pt: float = 0) -> ak.Array:
        """The positions of `constituents` in their event."""
        return self._wrap(self._inclusive(min_pt, "constituent_index"))

    def exclusive_jets(self, n_jets: int = UNSET, dcut: float = UNSET) -> ak.Array:
        """The objects alive when clustering stops at ``n_jets`` or at ``dcut``."""
        return self._wrap(self._exclusive(**stop_at("n_jets", n_jets, dcut)))

    def exclusive_jets_up_to(self, n_jets: int = UNSET) -> ak.Array:
        """``n_jets`` exclusive jets, or all particles if there are fewer."""
        return self._wrap(self._exclusive(n_jets=n_jets))

    def exclusive_jets_ycut(self, ycut: float = UNSET) -> ak.Array:
        """The exclusive jets at dcut = ``ycut`` Q²."""
        return self._wrap(self._exclusive(ycut=ycut))

    def exclusive_jets_constituents(self, njets: int = 10) -> ak.Array:
        """The input records in each exclusive jet."""
        return self._wrap(self._exclusive("constituents", n_jets=njets))

    def exclusive_jets_constituent_index(self, njets: int = 10) -> ak.Array:
        """The positions of `exclusive_jets_constituents` in their event."""
        return self._wrap(self._exclusive("constituent_index", n_jets=njets))

    exclusive_jets_constituents_index = exclusive_jets_constituent_index

    def n_exclusive_jets(self, dcut: float = 0) -> Any:
        """How many exclusive jets there are at ``dcut``."""
        counts = self._histories.counts(self._histories.resolution(dcut=dcut))
        return self._wrap(counts.data.astype(np.int32))

    def exclusive_dmerge(self, njets: int = 10) -> Any:
        """The distance of the step from ``njets + 1`` objects to ``njets``, or 0 without one."""
        return self._scales(njets, running_max=False, relative=False)

    def exclusive_dmerge_max(self, njets: int = 10) -> Any:
        """The largest distance up to that step."""
        return self._scales(njets, running_max=True, relative=False)

    def exclusive_ymerge(self, njets: int = 10) -> Any:
        """`exclusive_dmerge` over Q²."""
        return self._scales(njets, running_max=False, relative=True)

    def exclusive_ymerge_max(self, njets: int = 10) -> Any:
        """`exclusive_dmerge_max` over Q²."""
        return self._scales(njets, running_max=True, relative=True)

    def Q(self) -> Any:
        """The sum of the energies."""
        return self._wrap(self._total_energy())

    def Q2(self) -> Any:
        """The square of `Q`."""
        return self._wrap(self._total_energy() ** 2)

    def n_particles(self) -> Any:
        """The length of the input list."""
        inputs = np.flatnonzero(self._nodes.is_input)
        return self._wrap(self._nodes.count(inputs).astype(np.int32))

    def jets(self) -> ak.Array:
        """The inputs, and then the result of each merge."""
        return self._wrap(self._nodes.where(~self._nodes.is_beam_step))

    def unclustered_particles(self) -> ak.Array:
        """The inputs that are in no jet: a zero vector for each that was zero or missing."""
        return self._wrap(
            self._nodes.where(self._nodes.is_input & self._nodes.lacks("child"))
        )

    childless_pseudojets = unclustered_particles

    def unique_history_order(self) -> ak.Array:
        """An order of the history's nodes that depends on its trees, not on the steps' order."""
        nodes = self._nodes
        local = unique_order(nodes) - np.repeat(nodes.starts, nodes.counts)
        return self._wrap(ak.unflatten(local.astype(np.int32), nodes.counts))

    def _total_energy(self) -> Array:
        nodes = self._nodes
        energies = nodes.momenta[-1] * nodes.is_input
        return np.bincount(nodes.events, energies, len(nodes.counts)).astype(np.float64)

    def _scales(self, njets: int, **kind: bool) -> Any:
        return self._wrap(np.nan_to_num(self._histories.scales(njets, **kind).data))
