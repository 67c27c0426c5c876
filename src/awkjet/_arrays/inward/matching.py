"""Relating jets that the user hands back to the lists of particles they came from."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import NumpyArray

from awkjet._arrays.inward.alignment import Pairs, pair_up
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.layouts import lists_of, offsets_of
from awkjet._arrays.structure import Structure
from awkjet._kernels.compiler import Floats, Ints
from awkjet._kernels.kinematics import Momentum, Particles


def match_to_lists(
    lists: ParticleLists, jets: Any
) -> tuple[Structure, Ints, dict[str, Floats]]:
    """The jets' structure inside one more list, and each jet's list number and momentum."""
    if not set(Momentum._fields) <= set(getattr(jets, "fields", ())):
        msg = "expected jets as awkjet returns them, with the fields px, py, pz and E"
        raise TypeError(msg)
    pairs = {name: _by_list(lists, jets[name]) for name in Momentum._fields}
    momenta = {
        key: np.ascontiguousarray(x.values, np.float64) for key, x in pairs.items()
    }
    return pairs["px"].structure, pairs["px"].numbers, momenta


def jet_of_each_particle(lists: ParticleLists, jets: Any) -> Ints:
    """Each particle's position in its list of jets, or -1 if it is in no jet."""
    members = jets["constituent_index"]
    if members.ndim == lists.array.ndim:  # one jet for each list
        members = members[..., np.newaxis, :]
    while members.ndim > lists.array.ndim + 1:  # subjets
        members = ak.flatten(members, axis=members.ndim - 2)
    if members.ndim <= lists.array.ndim:
        msg = "the jets must be for the same events as the particles"
        raise ValueError(msg)
    _, numbers, index = _by_list(lists, members)
    if (index >= lists.counts[numbers]).any() or not _are_drawn_from(lists, jets):
        msg = (
            "the jets were clustered from other particles than these: pass the very lists "
            "that were clustered or groomed, which may be jets.constituents"
        )
        raise ValueError(msg)
    place = ak.broadcast_arrays(
        ak.local_index(members, axis=members.ndim - 2), members
    )[0]
    offsets = offsets_of(lists.counts)
    result = np.full(offsets[-1], -1)
    result[offsets[numbers] + index] = _by_list(lists, place).values
    return result


def _are_drawn_from(lists: ParticleLists, jets: Any) -> bool:
    """Whether each jet's last constituent points as the particle at its index does.

    Indices into some other lists could all be in range. Weights change no direction.
    """
    if "constituents" not in jets.fields:
        return True
    last = ParticleLists(jets["constituents"][..., -1:], summed=False)
    offsets, momenta = last.read(0, len(last.counts))
    theirs = ak.Array(last.enclose(lists_of(offsets, NumpyArray(_bearing(momenta)))))[0]
    _, numbers, index = _by_list(lists, jets["constituent_index"][..., -1:])
    ours = _bearing(lists.read_at(lists.starts[numbers] + index.astype(np.int64)))
    return np.allclose(ours, _by_list(lists, theirs).values, rtol=0, atol=1e-5)


def _bearing(p: Particles) -> Floats:
    """One number that changes smoothly with the direction."""
    size = np.sqrt(p.px**2 + p.py**2 + p.pz**2)
    return (p.px + np.e * p.py + np.pi * p.pz) / np.where(size > 0, size, 1.0)


def _by_list(lists: ParticleLists, values: Any) -> Pairs:
    return pair_up(lists, values, "the jets", spread=False)
