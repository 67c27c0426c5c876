"""Relating jets that the user hands back to the lists of particles they came from."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content, NumpyArray, RegularArray

from awkjet._arrays.jets import lists_of, unless
from awkjet._arrays.particle_lists import ParticleLists
from awkjet._arrays.structure import Structure, offsets_of
from awkjet._kernels.compiler import Floats, Ints
from awkjet._kernels.kinematics import Momentum, Particles

_OTHER_EVENTS = (
    "the jets must be for the same events as the particles: "
    "leave events out with ak.mask, or with the same cut on both"
)


def match_to_lists(
    lists: ParticleLists, jets: Any
) -> tuple[Structure, Ints, dict[str, Floats]]:
    """The jets' structure inside one more list, and each jet's list number and momentum."""
    if not set(Momentum._fields) <= set(getattr(jets, "fields", ())):
        msg = "expected jets as awkjet returns them, with the fields px, py, pz and E"
        raise TypeError(msg)
    columns = {name: enclosed(jets[name]) for name in Momentum._fields}
    structure, numbers, _ = _number_by_list(lists, columns["px"])
    momenta = {
        name: np.ascontiguousarray(_number_by_list(lists, column)[2], np.float64)
        for name, column in columns.items()
    }
    return structure, numbers, momenta


def jet_of_each_particle(lists: ParticleLists, jets: Any) -> Content:
    """Lists of each particle's position in its list of jets, None if it is in no jet."""
    members = jets["constituent_index"]
    if members.ndim < lists.array.ndim:
        raise ValueError(_OTHER_EVENTS)
    if members.ndim == lists.array.ndim:  # one jet for each list
        members = members[..., np.newaxis, :]
    while members.ndim > lists.array.ndim + 1:  # subjets
        members = ak.flatten(members, axis=members.ndim - 2)
    place = ak.broadcast_arrays(
        ak.local_index(members, axis=members.ndim - 2), members
    )[0]
    _, numbers, index = _number_by_list(lists, enclosed(members))
    if (index >= lists.counts[numbers]).any() or not _are_drawn_from(lists, jets):
        msg = (
            "the jets were clustered from other particles than these: pass the very lists "
            "that were clustered or groomed, which may be jets.constituents"
        )
        raise ValueError(msg)
    offsets = offsets_of(lists.counts)
    result = np.full(offsets[-1], -1)
    result[offsets[numbers] + index] = _number_by_list(lists, enclosed(place))[2]
    return lists_of(offsets, unless(result < 0, result))


def _are_drawn_from(lists: ParticleLists, jets: Any) -> bool:
    """Whether each jet's last constituent points as the particle at its index does.

    Indices into some other lists could all be in range. Weights change no direction.
    """
    if "constituents" not in jets.fields:
        return True
    last = ParticleLists(jets["constituents"][..., -1:], summed=False)
    offsets, momenta = last.read(0, len(last.counts))
    theirs = last.wrap(lists_of(offsets, NumpyArray(_bearing(momenta))))
    _, numbers, index = _number_by_list(
        lists, enclosed(jets["constituent_index"][..., -1:])
    )
    ours = _bearing(lists.read_at(lists.starts[numbers] + index.astype(np.int64)))
    return np.allclose(
        ours, _number_by_list(lists, enclosed(theirs))[2], rtol=0, atol=1e-5
    )


def _bearing(p: Particles) -> Floats:
    """One number that changes smoothly with the direction."""
    size = np.sqrt(p.px**2 + p.py**2 + p.pz**2)
    return (p.px + np.e * p.py + np.pi * p.pz) / np.where(size > 0, size, 1.0)


def enclosed(values: Any) -> ak.Array:
    """In a list of one, so that even a single value is an array."""
    if not isinstance(values, ak.Array):
        return ak.Array([values])
    layout = RegularArray(values.layout, len(values), 1)
    return ak.Array(layout.to_ListOffsetArray64(start_at_zero=True))


def _number_by_list(
    lists: ParticleLists, values: ak.Array
) -> tuple[Structure, Ints, Any]:
    """The structure of enclosed values, and their list numbers and themselves, flat."""
    numbers = enclosed(lists.wrap(NumpyArray(np.arange(len(lists.counts)))))
    if values.ndim < numbers.ndim:
        raise ValueError(_OTHER_EVENTS)
    try:
        pairs = ak.zip(
            [ak.from_regular(numbers, None), ak.from_regular(values, None)],
            optiontype_outside_record=True,
        )
    except ValueError:
        raise ValueError(_OTHER_EVENTS) from None
    structure = Structure(pairs.layout, lambda layout: layout.is_record)
    flat = ak.Array(structure.items)
    return structure, ak.to_numpy(flat["0"]).astype(np.int64), ak.to_numpy(flat["1"])
