"""From one chunk's history to the columns of its jets, and from those to an array."""

from __future__ import annotations

import numpy as np

from awkjet._arrays.particle_lists import ParticleLists
from awkjet._kernels import queries
from awkjet._kernels.compiler import Scratch
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Momentum, Particles
from awkjet._kernels.queries import Selection
from awkjet._parallel import Chunk, Columns


def jet_columns(
    scratch: Scratch,
    lists: ParticleLists,
    chunk: Chunk,
    history: History,
    jets: Selection,
    *,
    constituents: bool,
) -> Columns:
    n_jets = int(jets.offsets[-1])
    momenta = Particles.allocate(n_jets)
    scratch.run(queries.sort_and_read, history, jets, momenta)
    columns: Columns = {name: getattr(momenta, name) for name in Momentum._fields}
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
