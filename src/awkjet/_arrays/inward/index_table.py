"""Lists of lists from a table of (jet, candidate) index pairs."""

from __future__ import annotations

import awkward as ak
import numpy as np
from awkward.contents import Content, IndexedArray
from awkward.index import Index64

from awkjet._arrays.layouts import lists_of, offsets_of
from awkjet._arrays.structure import Structure
from awkjet._kernels.compiler import Ints


def gather(
    n_jets: ak.Array, candidates: ak.Array, jet: ak.Array, candidate: ak.Array
) -> Content:
    """For each event and jet, its candidates in the table's order. No column is loaded."""
    columns = [n_jets, candidates, jet, candidate]
    zipped = ak.zip(columns, depth_limit=1, optiontype_outside_record=True)
    structure = Structure(zipped.layout, lambda layout: layout.is_record)
    n_jets, candidates, jet, candidate = ak.unzip(ak.Array(structure.items))

    event = np.repeat(np.arange(len(jet)), ak.to_numpy(ak.num(jet)))
    jet, candidate = (_flat(column) for column in (jet, candidate))
    # NanoAOD marks with -1 the rows whose jet or candidate it did not store.
    stored = (jet >= 0) & (candidate >= 0)
    event, jet, candidate = event[stored], jet[stored], candidate[stored]

    lists = Structure(candidates.layout, lambda layout: layout.is_list).items
    lists = lists.to_ListOffsetArray64(start_at_zero=False)
    jet_offsets = offsets_of(ak.to_numpy(n_jets))
    owners = _flat_index("jet", structure, event, jet, jet_offsets)
    members = _flat_index(
        "candidate", structure, event, candidate, np.asarray(lists.offsets.data)
    )
    index = Index64(members[np.argsort(owners, kind="stable")])
    grouped = lists_of(
        offsets_of(np.bincount(owners, minlength=jet_offsets[-1])),
        IndexedArray.simplified(index, lists.content),
    )
    return structure.wrap(lists_of(jet_offsets, grouped))


def _flat(column: ak.Array) -> Ints:
    values = ak.to_numpy(ak.fill_none(ak.flatten(column), -1))
    if len(values) and values.dtype.kind not in "iu":
        msg = f"the table's indices must be whole numbers, not {values.dtype}"
        raise TypeError(msg)
    return np.asarray(values, np.int64)


def _flat_index(
    kind: str, events: Structure, event: Ints, index: Ints, offsets: Ints
) -> Ints:
    counts = np.diff(offsets)[event]
    if (beyond := index >= counts).any():
        row = np.argmax(beyond)
        msg = (
            f"the table refers to {kind} {index[row]} of event "
            f"{events.locate(int(event[row]))[0]}, which has {counts[row]}: "
            f"pass the {kind}s as they are in the file, and cut the result"
        )
        raise ValueError(msg)
    return offsets[event] + index
