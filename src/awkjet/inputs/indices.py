"""Constituents from a stored ``constituent_index``."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.inward.alignment import pair_up
from awkjet._arrays.inward.momenta import momentum_reader
from awkjet._arrays.inward.normalise import as_one_entry
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.layouts import owners_of
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward.picking import take_lazily
from awkjet._arrays.outward.wrapping import inheriting
from awkjet._arrays.structure import Structure

_INDEX = "constituent_index"
_JETS_TO_LOOK_AT = 32
_ASTRAY = 0.5  # in φ: weights and schemes move a jet less from its constituents' sum
_REMEDY = (
    "pass the lists that the jets were made of, whole and in order. For groomed jets those are "
    "the constituents that were groomed, and for the command's jets, read(..., select='all')"
)


@lazy
def constituents_of(jets: Any, particles: Any) -> ak.Array:
    """Turn a stored ``constituent_index`` back into constituents.

    Parameters
    ----------
    jets
        A jet or a list of jets for each list of particles, with that field; or the field itself.
    particles
        The lists that the index counts in, neither cut nor sorted since.

    Returns
    -------
    A list for each jet, of the particles with all their fields.

    Raises
    ------
    ValueError
        If an index is out of range, or most jets point away from what would be their constituents.

    Examples
    --------
    >>> particles = ak.zip({"pt": [[30, 40, 10]], "eta": 0, "phi": 0, "mass": 0})
    >>> constituents_of(ak.Array([[[1, 2], [0]]]), particles).pt.tolist()
    [[[40, 10], [30]]]
    """
    lists, has_fields = (
        ParticleLists(particles, summed=False),
        _INDEX in ak.fields(jets),
    )
    index = jets[_INDEX] if has_fields else ak.Array(jets)
    if index.fields or index.ndim - lists.array.ndim not in (0, 1):
        msg = f"expected a jet or a list of jets with a {_INDEX} for each list of particles"
        raise TypeError(msg)
    structure, numbers, places = pair_up(lists, index, _INDEX, spread=False)
    if (is_beyond := (places < 0) | (places >= lists.counts[numbers])).any():
        first = int(np.argmax(is_beyond))
        msg = (
            f"{_INDEX} has {places[first]} for {lists.place(int(numbers[first]))}, which has "
            f"{lists.counts[numbers[first]]} particles: {_REMEDY}"
        )
        raise ValueError(msg)
    if len(places) and places.dtype.kind == "f":
        msg = f"{_INDEX} must hold whole numbers, not {places.dtype}"
        raise TypeError(msg)
    positions = lists.starts[numbers] + places.astype(np.int64)
    members = take_lazily(lists.content, positions, constituents=True)
    found: ak.Array = inheriting(structure.wrap(members), lists.array)[0]
    if has_fields and _are_astray(jets, found):
        msg = f"the jets point away from these particles: {_REMEDY}"
        raise ValueError(msg)
    return found


def _are_astray(jets: Any, constituents: ak.Array) -> bool:
    array = as_one_entry(jets) if isinstance(jets, ak.Record) else jets
    records = Structure(array.layout, lambda layout: layout.is_record).items
    lists = ParticleLists(constituents, summed=False)
    try:
        read = momentum_reader(records)
    except TypeError:  # the jets have no momenta to compare
        return False
    if records.length != len(lists.counts):
        return False
    count = min(records.length, _JETS_TO_LOOK_AT)
    own, (offsets, members) = read(slice(0, count)), lists.read(0, count)
    x, y = (np.bincount(owners_of(offsets), p, count) for p in (members.px, members.py))
    # Adding zero keeps a jet without pt from having the angle of -0, which is π.
    turn = np.angle((x + 1j * y) * (own.px - 1j * own.py) + 0.0)
    return bool(2 * np.count_nonzero(np.abs(turn) > _ASTRAY) > count)
