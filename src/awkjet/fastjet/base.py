"""What the groups of `ClusterSequence`'s methods share: the histories."""

from __future__ import annotations

from typing import Any

import awkward as ak

from awkjet._arrays.outward import columns
from awkjet._arrays.outward.wrapping import inheriting, wrap
from awkjet._engine.driver import Batch, Work
from awkjet._engine.histories import Histories, node_lists
from awkjet._engine.selections import JetRequest, jet_records
from awkjet._kernels import tree
from awkjet.fastjet.definitions import JetDefinition, to_native
from awkjet.fastjet.nodes import Nodes
from awkjet.fastjet.unsupported import NO_LOOPS

UNSET = -1  # the package's default for an argument that is not given


class SequenceBase:
    """Methods work on a flat array of events, and `_wrap` restores the input's nesting."""

    def __init__(
        self, data: Any, jetdef: JetDefinition, *, threads: int | None = None
    ) -> None:
        if isinstance(data, list | tuple):
            raise NotImplementedError(NO_LOOPS)
        self._jetdef, self._threads = jetdef, threads
        self._histories = Histories(data, to_native(jetdef), "auto", threads)
        self._table: Nodes | None = None

    @property
    def _nodes(self) -> Nodes:
        if self._table is None:
            self._table = Nodes(self._flat(node_lists))
        return self._table

    def _flat(self, work: Work) -> ak.Array:
        return inheriting(
            self._histories.run_flat(work), self._histories.lists.array, renames=False
        )

    def _wrap(self, results: Any) -> Any:
        """With the package's record name and fields, whatever the input."""
        return wrap(self._histories.lists, ak.to_layout(results), renames=False)

    def _inclusive(self, min_pt: float, field: str | None = None) -> ak.Array:
        """FastJet lists these from the last step to the first."""
        return self._jets(JetRequest(None, min_pt), field)

    def _exclusive(self, field: str | None = None, **stop: Any) -> ak.Array:
        """FastJet lists these as the steps that remain would consume them."""
        return self._jets(JetRequest(self._histories.resolution(**stop)), field)

    def _jets(self, request: JetRequest, field: str | None) -> ak.Array:
        def work(batch: Batch) -> columns.Column:
            jets = request.select(batch, ordered=False)
            batch.run(
                tree.sort_by_step, batch.history, jets, request.resolution is None
            )
            return columns.lists(jets.offsets, jet_records(batch, jets, bool(field)))

        return self._flat(work)[field] if field else self._flat(work)


def stop_at(count_name: str, count: int, dcut: float) -> dict[str, Any]:
    """The native argument for whichever of the two is given."""
    if (count == UNSET) == (dcut == UNSET):
        msg = f"give either {count_name} or dcut"
        raise ValueError(msg)
    return {"dcut": dcut} if count == UNSET else {"n_jets": count}
