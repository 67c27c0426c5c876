"""Selecting jets from a batch's history, and reading them out as a column."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from awkjet._arrays.marks import JET, RECORD_NAME, ROLE
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._checks import check_choice, check_count, check_flag, check_number
from awkjet._engine.driver import Batch
from awkjet._kernels import exclusive, queries
from awkjet._kernels.compiler import Ints, xp
from awkjet._kernels.exclusive import ANY_NUMBER, Resolution
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.queries import Constituents, Selection
from awkjet._kernels.substructure import reclustered


def resolution_of(
    n_jets: int | None = None, dcut: float | None = None, ycut: float | None = None
) -> Resolution | None:
    options = {"n_jets": n_jets, "dcut": dcut, "ycut": ycut}
    given = [name for name, value in options.items() if value is not None]
    if len(given) > 1:
        msg = f"{' and '.join(given)} each say where to stop clustering: give only one"
        raise ValueError(msg)
    if not given:
        return None
    if n_jets is not None:
        return Resolution(n_jets=check_count("n_jets", n_jets))
    cut = check_number(given[0], options[given[0]], least=0)
    return Resolution(n_jets=ANY_NUMBER, cut=cut, relative=ycut is not None)


class JetRequest:
    """Inclusive jets, or exclusive ones if there is a resolution."""

    def __init__(
        self,
        resolution: Resolution | None = None,
        min_pt: float = 0.0,
        constituents: bool = False,
        *,
        min_E: float = 0.0,
        order: str = "pt",
    ) -> None:
        self.resolution = resolution
        self.min_pt = check_number("min_pt", min_pt, least=0)
        self.min_E = check_number("min_E", min_E, least=0)
        self.by_energy = (
            check_choice("order", order, ("pt", "E"), {"energy": "E"}) == "E"
        )
        self.constituents = check_flag("constituents", constituents)

    def select(self, batch: Batch, *, ordered: bool = True) -> Selection:
        history, jets = batch.history, Selection.allocate(batch.history)
        if self.resolution is None:
            batch.run(queries.select_inclusive, history, self.min_pt, jets)
        else:
            batch.run(
                exclusive.select_exclusive, history, self.resolution, self.min_pt, jets
            )
        batch.close_up(jets.offsets, jets.nodes)
        if self.min_E:  # zero is no cut, even on negative energies
            uncut, jets = jets, Selection.allocate(history)
            batch.run(queries.cut_on_energy, history, self.min_E, uncut, jets)
            batch.close_up(jets.offsets, jets.nodes)
        if ordered:
            self.sort(batch, jets)
        return jets

    def sort(self, batch: Batch, jets: Selection) -> None:
        batch.run(queries.sort_jets, batch.history, self.by_energy, jets)

    def answer(self, batch: Batch) -> Column:
        """A list of jets for each list of the batch."""
        jets = self.select(batch)
        return columns.lists(jets.offsets, jet_records(batch, jets, self.constituents))


def hardest_jets(batch: Batch) -> Selection:
    """The one jet of each list that was reclustered whole, unless it is empty."""
    jets = Selection.allocate(batch.history)
    batch.run(reclustered.select_hardest, batch.history, jets)
    batch.close_up(jets.offsets, jets.nodes, one_each=True)
    return jets


def jet_records(
    batch: Batch,
    jets: Selection,
    constituents: bool,
    extras: Mapping[str, Column] | None = None,
) -> Column:
    """The selected jets in a row."""
    momenta = Particles.allocate(int(jets.offsets[-1]))
    batch.run(queries.read_momenta, batch.history, jets, momenta)
    found = find_constituents(batch, jets, batch.starts) if constituents else None
    return as_jet_records(batch, momenta, found, extras or {})


def find_constituents(batch: Batch, jets: Selection, starts: Ints) -> Constituents:
    """Their positions count from the given start of each list."""
    n_inputs = len(batch.history.first)
    found = Constituents(
        offsets=xp().zeros(int(jets.offsets[-1]) + 1, np.int64),
        index=xp().empty(n_inputs, np.int32),
        position=xp().empty(n_inputs, np.int64),
    )
    batch.run(queries.list_constituents, batch.history, jets, starts, found)
    batch.close_up(found.offsets, found.index, found.position, groups=jets.offsets)
    return found


def as_jet_records(
    batch: Batch,
    momenta: Particles,
    found: Constituents | None,
    extras: Mapping[str, Column],
) -> Column:
    fields: dict[str, Column] = {**momenta.columns()}
    if found:
        members = columns.picks(batch.lists.content, found.position, constituents=True)
        fields["constituents"] = columns.lists(found.offsets, members)
        fields["constituent_index"] = columns.lists(found.offsets, found.index)
    return columns.records({**fields, **extras}, {"__record__": RECORD_NAME, ROLE: JET})
