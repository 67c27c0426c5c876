"""The methods that take jets back: subjets, parents and children."""

from __future__ import annotations

from typing import Any, NamedTuple

import awkward as ak
import numpy as np

from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Array
from awkjet._engine.driver import Batch
from awkjet._engine.histories import ChosenJets
from awkjet._kernels.queries import Selection
from awkjet.fastjet.base import UNSET, SequenceBase, stop_at
from awkjet.fastjet.nodes import NO_ROW, lengths


class _Chosen(NamedTuple):
    jets: ChosenJets
    rows: Array

    def wrap(self, results: Any) -> Any:
        return self.jets.wrap(ak.to_layout(results))


class JetQueries(SequenceBase):
    """``data`` holds this sequence's own jets: one for each event, or lists of them."""

    def exclusive_subjets(
        self, data: Any, dcut: float = UNSET, nsub: int = UNSET
    ) -> ak.Array:
        """Each jet's pieces after undoing its merges down to ``dcut`` or to ``nsub`` pieces."""
        chosen = self._choose(data)
        rows, counts = self._subjets(chosen, **stop_at("nsub", nsub, dcut))
        return chosen.wrap(ak.unflatten(self._nodes.vectors(rows), counts))

    def exclusive_subjets_up_to(self, data: Any, nsub: int = 0) -> ak.Array:
        """``nsub`` subjets of each jet, or all its constituents if there are fewer."""
        return self.exclusive_subjets(data, nsub=nsub)

    def n_exclusive_subjets(self, data: Any, dcut: float = 0) -> Any:
        """How many subjets each jet has at ``dcut``."""
        chosen = self._choose(data)
        _, counts = self._subjets(chosen, dcut=dcut)
        return chosen.wrap(counts.astype(np.int32))

    def exclusive_subdmerge(self, data: Any, nsub: int = 0) -> Any:
        """The distance of each jet's merge from ``nsub + 1`` subjets to ``nsub``, or 0."""
        chosen = self._choose(data)
        rows, exists = self._merge_into(chosen, nsub)
        return chosen.wrap(self._nodes.distances[rows] * exists)

    def exclusive_subdmerge_max(self, data: Any, nsub: int = 0) -> Any:
        """The largest distance in the whole event up to that merge."""
        chosen = self._choose(data)
        rows, exists = self._merge_into(chosen, nsub)
        return chosen.wrap(self._nodes.largest_distance(rows) * exists)

    def has_parents(self, data: Any) -> Any:
        """Whether each jet is the result of a merge."""
        chosen = self._choose(data)
        return chosen.wrap(~self._nodes.is_input[chosen.rows])

    def get_parents(self, data: Any) -> ak.Array:
        """For each jet, a list of its two parents, the harder first, or an empty one."""
        chosen = self._choose(data)
        parents = [
            self._nodes.follow(link, chosen.rows) for link in ("parent1", "parent2")
        ]
        return self._relatives(chosen, parents)

    def has_child(self, data: Any) -> Any:
        """Whether each jet merges with another."""
        chosen = self._choose(data)
        return chosen.wrap(self._child(chosen) != NO_ROW)

    def get_child(self, data: Any) -> ak.Array:
        """For each jet, a list of the one object that it merges into, or an empty one."""
        chosen = self._choose(data)
        return self._relatives(chosen, [self._child(chosen)])

    def jet_scale_for_algorithm(self, data: Any) -> Any:
        """The momentum factor of each jet: pt^2p, or E^2p for e+e-."""
        chosen, definition = self._choose(data), self._histories.definition
        px, py, _, energy = (column[chosen.rows] for column in self._nodes.momenta)
        squared = px**2 + py**2 if definition.measure().ON_CYLINDER else energy**2
        with np.errstate(divide="ignore", over="ignore"):
            scale = squared**definition.power
        return chosen.wrap(np.minimum(scale, 1e300))

    def _choose(self, data: Any) -> _Chosen:
        is_one_event = self._histories.lists.is_one_list
        if is_one_event and isinstance(data, ak.Array) and data.ndim == len(data) == 1:
            data = data[0]  # how the package takes the one jet of a single event
        jets = ChosenJets(self._histories, data)
        return _Chosen(jets, self._nodes.starts[jets.events] + jets.nodes())

    def _subjets(self, chosen: _Chosen, **stop: Any) -> tuple[Array, Array]:
        """Their rows, which rise within a jet as in FastJet, and their number in each jet."""

        def nodes(_: Batch, subjets: Selection) -> columns.Column:
            return subjets.nodes

        found = ak.Array(chosen.jets.subjets(self._histories.resolution(**stop), nodes))
        rows = found + self._nodes.starts[chosen.jets.events]
        return np.asarray(ak.flatten(rows), np.int64), lengths(found)

    def _merge_into(self, chosen: _Chosen, nsub: int) -> tuple[Array, Array]:
        """The latest of ``nsub`` subjets is the one to be undone next, if there is any."""
        rows, counts = self._subjets(chosen, n_jets=nsub)
        return (rows[np.cumsum(counts) - 1] if nsub else chosen.rows), counts > 0

    def _child(self, chosen: _Chosen) -> Array:
        child = self._nodes.follow("child", chosen.rows)
        return np.where(self._nodes.is_beam_step[child], NO_ROW, child)

    def _relatives(self, chosen: _Chosen, links: list[Array]) -> ak.Array:
        rows = np.column_stack(links)
        exists = rows != NO_ROW
        relatives = ak.unflatten(self._nodes.vectors(rows[exists]), exists.sum(axis=1))
        return chosen.wrap(relatives)
