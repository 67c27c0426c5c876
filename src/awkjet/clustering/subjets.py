"""Exclusive subjets of jets that the user hands back."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.jets import jet_records, lists_of
from awkjet._arrays.matching import match_to_lists
from awkjet._arrays.particle_lists import ParticleLists
from awkjet._arrays.structure import offsets_of, positions
from awkjet._kernels import exclusive, tree
from awkjet._kernels.compiler import Indices, Ints, Scratch
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.queries import Selection
from awkjet._parallel import Chunk, Columns
from awkjet.clustering.requests import jet_columns


class ChosenJets:
    def __init__(
        self,
        lists: ParticleLists,
        jets: Any,
        resolution: exclusive.Resolution,
        constituents: bool,
    ) -> None:
        self._lists, self._resolution, self._constituents = (
            lists,
            resolution,
            constituents,
        )
        self._structure, self._numbers, self._momenta = match_to_lists(lists, jets)

    def subjet_columns(
        self, scratch: Scratch, chunk: Chunk, history: History
    ) -> Columns:
        """The subjets by event, and in ``order`` their places in the list of each jet."""
        events, nodes = self._find(scratch, chunk, history)
        # A jet may be chosen twice, as in pairs of jets, but is taken apart only once.
        bases = 2 * history.offsets
        distinct, which = np.unique(bases[events] + nodes, return_inverse=True)
        offsets = np.searchsorted(distinct, bases)
        local = distinct - np.repeat(bases[:-1], np.diff(offsets))
        jets = Selection(offsets=offsets, nodes=local.astype(np.int32))

        subjets, owners = Selection.allocate(history), np.empty(bases[-1], np.int32)
        if not scratch.run(
            exclusive.select_subjets, history, jets, self._resolution, subjets, owners
        ):
            msg = "one of the jets is part of another: ask for their subjets in separate calls"
            raise ValueError(msg)
        columns = jet_columns(
            scratch,
            self._lists,
            chunk,
            history,
            subjets,
            constituents=self._constituents,
        )

        n_subjets = subjets.offsets[-1]
        owner = owners[
            np.repeat(bases[:-1], np.diff(subjets.offsets)) + subjets.nodes[:n_subjets]
        ]
        grouped = offsets_of(np.bincount(owner, minlength=len(distinct)))
        columns["offsets"] = offsets_of(np.diff(grouped)[which])
        order = np.argsort(owner, kind="stable")[
            positions(grouped[which], columns["offsets"])
        ]
        return {
            **columns,
            "order": order,
            "n_ordered": np.array([len(order)]),
            "n_subjets": subjets.offsets[-1:],
        }

    def wrap(self, columns: Columns) -> ak.Array:
        chunk_starts = offsets_of(columns["n_subjets"])[:-1]
        order = columns["order"] + np.repeat(chunk_starts, columns["n_ordered"])
        subjets = jet_records(columns, self._lists.content)[order]
        return self._lists.to_array(
            self._structure.wrap(lists_of(columns["offsets"], subjets))
        )[0]

    def _find(
        self, scratch: Scratch, chunk: Chunk, history: History
    ) -> tuple[Ints, Indices]:
        """The event in the chunk, and the node, of each of its chosen jets."""
        offsets = np.searchsorted(self._numbers, np.arange(chunk.start, chunk.stop + 1))
        mine = slice(offsets[0], offsets[-1])
        momenta = Particles(
            **{name: column[mine] for name, column in self._momenta.items()}
        )
        nodes = np.empty(len(momenta.px), np.int32)
        scratch.run(tree.find_nodes, history, offsets - offsets[0], momenta, nodes)
        if (nodes == tree.NO_NODE).any():
            number = int(self._numbers[mine][np.argmin(nodes)])
            msg = (
                f"a jet of {self._lists.place(number)} is not in its history: "
                "pass this sequence's own jets, neither scaled nor boosted"
            )
            raise ValueError(msg)
        return self._numbers[mine] - chunk.start, nodes
