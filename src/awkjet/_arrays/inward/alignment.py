"""Lining up a second array, of ghosts, densities or jets, with the lists of particles."""

from __future__ import annotations

from typing import Any, NamedTuple

import awkward as ak
import numpy as np
import numpy.typing as npt
from awkward.contents import Content, ListArray, NumpyArray
from awkward.index import Index64

from awkjet._arrays.inward.normalise import in_a_list
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.layouts import broadcast, like, lists_of, offsets_of, records_of
from awkjet._arrays.structure import Structure
from awkjet._kernels.compiler import Floats, Ints


class Pairs(NamedTuple):
    """Values and the number of the list or item that each belongs to, where both exist."""

    structure: Structure  # of the pairs, inside one more list
    numbers: Ints
    values: npt.NDArray[Any]


def pair_up(
    lists: ParticleLists, values: Any, name: str, *, spread: bool, items: bool = False
) -> Pairs:
    """With ``spread``, one value may serve many lists; otherwise a list may have many values.

    With ``items``, it is the items of all lists in a row that are numbered.
    """
    numbers = NumpyArray(np.arange(lists.counts.sum() if items else len(lists.counts)))
    numbers = lists.enclose(
        lists_of(offsets_of(lists.counts), numbers) if items else numbers
    )
    pair = [ak.from_regular(x, None) for x in (numbers, ak.Array(in_a_list(values)))]
    mismatch = f"{name} must be for the same events as the particles or jets"
    if pair[0].ndim != pair[1].ndim and (pair[0].ndim < pair[1].ndim) == spread:
        msg = f"{mismatch}, but is nested {'more' if spread else 'less'} deeply"
        raise ValueError(msg)

    def zipped(number: Content, value: Content) -> Content:
        return records_of({"number": number, "value": value})

    try:
        pairs = broadcast(pair[0].layout, pair[1].layout, zipped)
    except ValueError:
        remedy = "leave events out with ak.mask, or with the same cut on both"
        msg = f"{mismatch}, but the lengths differ: {remedy}"
        raise ValueError(msg) from None
    structure = Structure(pairs, lambda layout: layout.is_record)
    found, given = (ak.to_numpy(structure.items[key]) for key in ("number", "value"))
    if given.dtype.kind not in "iuf":
        msg = f"{name} must hold real numbers, not {given.dtype}"
        raise TypeError(msg)
    return Pairs(structure, found.astype(np.int64), given)


def spread(
    lists: ParticleLists, values: Any, name: str, *, items: bool = False
) -> Floats:
    """A number for each list, or for each item. Those that are missing become NaN."""
    given = ak.Array(values) if np.iterable(values) else values
    _, numbers, found = pair_up(lists, given, name, spread=True, items=items)
    result = np.full(lists.counts.sum() if items else len(lists.counts), np.nan)
    result[numbers] = found
    return result


def aligned_lists(
    lists: ParticleLists, others: ParticleLists, name: str
) -> ParticleLists:
    """One of the other lists for each of ours. A missing one counts as empty."""
    if others.array.ndim == 1 < lists.array.ndim:
        # Probably one object for each event, which must not go to all of them.
        msg = f"{name} must be a list for each event: see ak.singletons"
        raise ValueError(msg)
    n_others = len(others.counts)
    theirs = ak.Array(others.enclose(NumpyArray(np.arange(n_others))))[0]
    numbers = np.nan_to_num(spread(lists, theirs, name), nan=n_others).astype(np.int64)
    starts = np.append(others.starts, 0)[numbers]
    stops = starts + np.append(others.counts, 0)[numbers]
    chosen = ListArray(Index64(starts), Index64(stops), others.content)
    return ParticleLists(like(lists.enclose(chosen), others.array)[0], summed=False)
