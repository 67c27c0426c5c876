"""What the groups of `ClusterSequence`'s methods share: one native sequence."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

import awkjet
from awkjet.fastjet.definitions import JetDefinition, to_native
from awkjet.fastjet.nesting import Nesting
from awkjet.fastjet.nodes import Column, Finder, Nodes, lengths, owners
from awkjet.fastjet.unsupported import NO_LOOPS

UNSET = -1  # the package's default for an argument that is not given


class Clustered:
    """Methods work on a flat array of events, and `_wrap` restores the input's nesting."""

    def __init__(
        self, data: Any, jetdef: JetDefinition, *, threads: int | None = None
    ) -> None:
        if isinstance(data, list | tuple):
            raise NotImplementedError(NO_LOOPS)
        self._jetdef, self._threads = jetdef, threads
        self._native = awkjet.ClusterSequence(data, to_native(jetdef), threads=threads)
        history = self._native.history
        self._events = Nesting(history, history.ndim - 1)
        self._nodes = Nodes(self._events.flatten(history))

    def _wrap(self, results: Any, nesting: Nesting | None = None) -> Any:
        like = self._nodes.records
        results = ak.Array(results, behavior=like.behavior, attrs=like.attrs or None)
        return (nesting or self._events).restore(results)

    def _inclusive(self, min_pt: float, field: str | None = None) -> ak.Array:
        jets = self._native.inclusive_jets(min_pt, constituents=field is not None)
        return self._ordered(self._events.flatten(jets), self._nodes.inclusive, field)

    def _exclusive(self, field: str | None = None, **stop: Any) -> ak.Array:
        jets = self._native.exclusive_jets(**stop, constituents=field is not None)
        jets = self._events.flatten(jets)
        return self._ordered(jets, self._nodes.exclusive(lengths(jets)), field)

    @staticmethod
    def _ordered(jets: ak.Array, finder: Finder, field: str | None) -> ak.Array:
        """Each event's jets, or one field of them, in the order of the finder's rows."""
        counts, flat = lengths(jets), ak.flatten(jets, axis=1)
        order: Column = np.argsort(finder.places(owners(counts), flat), kind="stable")
        return ak.unflatten(
            ak.to_packed(flat[order]) if field is None else flat[field][order], counts
        )


def stop_at(count_name: str, count: int, dcut: float) -> dict[str, Any]:
    """The native argument for whichever of the two is given."""
    if (count == UNSET) == (dcut == UNSET):
        msg = f"give either {count_name} or dcut"
        raise ValueError(msg)
    return {"dcut": dcut} if count == UNSET else {"n_jets": count}
