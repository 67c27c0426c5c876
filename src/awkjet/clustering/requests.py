"""Which jets the user asks for, and their columns from one chunk's history."""

from __future__ import annotations

from typing import Any

import numpy as np

from awkjet._arrays.extra_fields import Fields, with_fields
from awkjet._arrays.jets import jet_records, lists_of
from awkjet._arrays.particle_lists import ParticleLists
from awkjet._checks import check_count, check_flag, check_number
from awkjet._kernels import queries
from awkjet._kernels.compiler import Scratch
from awkjet._kernels.exclusive import ANY_NUMBER, Resolution, select_exclusive
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.queries import Selection
from awkjet._parallel import Chunk, Columns


def resolution_of(
    n_jets: int | None, dcut: float | None, ycut: float | None
) -> Resolution | None:
    options = {"n_jets": n_jets, "dcut": dcut, "ycut": ycut}
    given = [name for name, value in options.items() if value is not None]
    if len(given) > 1:
        msg = f"{' and '.join(given)} each say where to stop clustering: give only one"
        raise ValueError(msg)
    if not given:
        return None
    if n_jets is not None:
        return Resolution(n_jets=check_count("n_jets", n_jets), cut=0.0, relative=False)
    cut = check_number(given[0], options[given[0]], least=0)
    return Resolution(n_jets=ANY_NUMBER, cut=cut, relative=ycut is not None)


class JetRequest:
    """Inclusive jets, or exclusive ones if there is a resolution."""

    def __init__(
        self, resolution: Resolution | None, min_pt: float, constituents: bool
    ) -> None:
        self.resolution = resolution
        self.min_pt = check_number("min_pt", min_pt, least=0)
        self.constituents = check_flag("constituents", constituents)

    def select(self, scratch: Scratch, history: History) -> Selection:
        jets = Selection.allocate(history)
        if self.resolution is None:
            scratch.run(queries.select_inclusive, history, self.min_pt, jets)
        else:
            scratch.run(select_exclusive, history, self.resolution, self.min_pt, jets)
        return jets

    def answer(
        self, scratch: Scratch, lists: ParticleLists, chunk: Chunk, history: History
    ) -> Columns:
        jets = self.select(scratch, history)
        return jet_columns(
            scratch, lists, chunk, history, jets, constituents=self.constituents
        )


def wrap_jets(
    lists: ParticleLists, columns: Columns, extras: Fields | None = None
) -> Any:
    records = with_fields(jet_records(columns, lists.content), extras or {})
    return lists.wrap(lists_of(columns["offsets"], records))


def jet_columns(
    scratch: Scratch,
    lists: ParticleLists,
    chunk: Chunk,
    history: History,
    jets: Selection,
    *,
    constituents: bool,
) -> Columns:
    """Sort the selection by falling pt, and read what `jet_records` needs."""
    n_jets = int(jets.offsets[-1])
    momenta = Particles.allocate(n_jets)
    scratch.run(queries.sort_and_read, history, jets, momenta)
    columns: Columns = {**momenta.columns()}
    columns["offsets"] = jets.offsets
    if constituents:
        n_inputs = len(history.first)
        found = queries.Constituents(
            offsets=np.zeros(n_jets + 1, np.int64),
            index=np.empty(n_inputs, np.int32),
            position=np.empty(n_inputs, np.int64),
        )
        starts = np.ascontiguousarray(lists.starts[chunk.start : chunk.stop])
        scratch.run(queries.list_constituents, history, jets, starts, found)
        total = found.offsets[-1]
        columns["constituent_offsets"] = found.offsets
        columns["constituent_index"] = found.index[:total]
        columns["constituent_position"] = found.position[:total]
    return columns
