"""The methods that take jets back: subjets, parents and children."""

from __future__ import annotations

from typing import Any, NamedTuple

import awkward as ak
import numpy as np

from awkjet.fastjet.clustered import UNSET, Clustered, stop_at
from awkjet.fastjet.nesting import Nesting
from awkjet.fastjet.nodes import MOMENTUM, NO_ROW, Column, lengths, owners


class _Chosen(NamedTuple):
    jets: Any  # nested, as the native sequence takes them
    nesting: Nesting
    events: Column
    rows: Column


class JetQueries(Clustered):
    """``data`` holds this sequence's own jets: one for each event, or lists of them."""

    def exclusive_subjets(
        self, data: Any, dcut: float = UNSET, nsub: int = UNSET
    ) -> ak.Array:
        """Each jet's pieces after undoing its merges down to ``dcut`` or to ``nsub`` pieces."""
        chosen = self._choose(data)
        rows, counts = self._subjets(chosen, **stop_at("nsub", nsub, dcut))
        return self._wrap(
            ak.unflatten(self._nodes.vectors(rows), counts), chosen.nesting
        )

    def exclusive_subjets_up_to(self, data: Any, nsub: int = 0) -> ak.Array:
        """``nsub`` subjets of each jet, or all its constituents if there are fewer."""
        return self.exclusive_subjets(data, nsub=nsub)

    def n_exclusive_subjets(self, data: Any, dcut: float = 0) -> Any:
        """How many subjets each jet has at ``dcut``."""
        chosen = self._choose(data)
        _, counts = self._subjets(chosen, dcut=dcut)
        return self._wrap(counts.astype(np.int32), chosen.nesting)

    def exclusive_subdmerge(self, data: Any, nsub: int = 0) -> Any:
        """The distance of each jet's merge from ``nsub + 1`` subjets to ``nsub``, or 0."""
        chosen = self._choose(data)
        rows, exists = self._merge_into(chosen, nsub)
        return self._wrap(self._nodes.distances[rows] * exists, chosen.nesting)

    def exclusive_subdmerge_max(self, data: Any, nsub: int = 0) -> Any:
        """The largest distance in the whole event up to that merge."""
        chosen = self._choose(data)
        rows, exists = self._merge_into(chosen, nsub)
        return self._wrap(self._nodes.largest_distance(rows) * exists, chosen.nesting)

    def has_parents(self, data: Any) -> Any:
        """Whether each jet is the result of a merge."""
        chosen = self._choose(data)
        return self._wrap(~self._nodes.is_input[chosen.rows], chosen.nesting)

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
        return self._wrap(self._child(chosen) != NO_ROW, chosen.nesting)

    def get_child(self, data: Any) -> ak.Array:
        """For each jet, a list of the one object that it merges into, or an empty one."""
        chosen = self._choose(data)
        return self._relatives(chosen, [self._child(chosen)])

    def jet_scale_for_algorithm(self, data: Any) -> Any:
        """The momentum factor of each jet: pt^2p, or E^2p for e+e-."""
        chosen, definition = self._choose(data), self._native.definition
        px, py, _, energy = (column[chosen.rows] for column in self._nodes.momenta)
        squared = (
            energy**2 if definition.name in ("durham", "ee_genkt") else px**2 + py**2
        )
        with np.errstate(divide="ignore", over="ignore"):
            scale = squared ** getattr(definition, "p", 1.0)
        return self._wrap(np.minimum(scale, 1e300), chosen.nesting)

    def _choose(self, data: Any) -> _Chosen:
        if not set(MOMENTUM) <= set(getattr(data, "fields", ())):
            msg = "data must be this sequence's own jets, unchanged, with the fields px, py, pz and E"
            raise TypeError(msg)
        if (
            not self._events.depth
            and isinstance(data, ak.Array)
            and data.ndim == len(data) == 1
        ):
            data = data[0]  # how the package takes the one jet of a single event
        columns = {name: data[name] for name in MOMENTUM}
        events = self._events.restore(ak.Array(np.arange(len(self._nodes.counts))))
        depth = data.ndim if isinstance(data, ak.Array) else 0
        if depth < self._events.depth or (
            self._events.depth and len(data) != len(events)
        ):
            msg = (
                "data must have an entry for each event: leave events out with ak.mask"
            )
            raise ValueError(msg)
        if depth:
            columns = {
                name: ak.from_regular(c, axis=None) for name, c in columns.items()
            }
        jets = ak.zip({**columns, "event": events}, optiontype_outside_record=True)
        nesting = Nesting(jets, depth)
        flat = nesting.flatten(jets)
        numbers = np.asarray(flat["event"], np.int64)
        return _Chosen(jets, nesting, numbers, self._rows(numbers, flat))

    def _rows(self, events: Column, jets: ak.Array) -> Column:
        objects = self._nodes.objects
        return objects.rows[objects.places(events, jets)]

    def _subjets(self, chosen: _Chosen, **stop: Any) -> tuple[Column, Column]:
        """Their rows, which rise within a jet as in FastJet, and their number in each jet."""
        subjets = chosen.nesting.flatten(
            self._native.exclusive_subjets(chosen.jets, **stop)
        )
        counts = lengths(subjets)
        rows = self._rows(np.repeat(chosen.events, counts), ak.flatten(subjets, axis=1))
        return rows[np.lexsort((rows, owners(counts)))], counts

    def _merge_into(self, chosen: _Chosen, nsub: int) -> tuple[Column, Column]:
        """The latest of ``nsub`` subjets is the one to be undone next, if there is any."""
        rows, counts = self._subjets(chosen, n_jets=nsub)
        return (rows[np.cumsum(counts) - 1] if nsub else chosen.rows), counts > 0

    def _child(self, chosen: _Chosen) -> Column:
        child = self._nodes.follow("child", chosen.rows)
        return np.where(self._nodes.is_beam_step[child], NO_ROW, child)

    def _relatives(self, chosen: _Chosen, links: list[Column]) -> ak.Array:
        rows = np.column_stack(links)
        exists = rows != NO_ROW
        relatives = ak.unflatten(self._nodes.vectors(rows[exists]), exists.sum(axis=1))
        return self._wrap(relatives, chosen.nesting)
