"""Lining up a second array, of ghosts or of densities, with the lists of particles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import awkward as ak
import numpy as np
import numpy.typing as npt
from awkward.contents import ListArray, NumpyArray
from awkward.index import Index64

from awkjet._arrays.behavior import jet_behavior
from awkjet._arrays.jets import lists_of
from awkjet._arrays.matching import enclosed
from awkjet._arrays.particle_lists import ParticleLists
from awkjet._arrays.structure import offsets_of
from awkjet._kernels.compiler import Floats


def aligned_lists(
    lists: ParticleLists, others: ParticleLists, name: str
) -> ParticleLists:
    """One of the other lists for each of ours. A missing one counts as empty."""
    if others.array.ndim == 1 < lists.array.ndim:
        # Probably one object for each event, which must not go to all of them.
        msg = f"{name} must be a list for each event: see ak.singletons"
        raise ValueError(msg)
    n_others = len(others.counts)
    numbers = _spread(
        _list_numbers(lists), len(lists.counts), _list_numbers(others), n_others, name
    )
    starts = np.append(others.starts, 0)[numbers]
    stops = starts + np.append(others.counts, 0)[numbers]
    return ParticleLists(
        lists.wrap(ListArray(Index64(starts), Index64(stops), others.content)),
        summed=False,
    )


def inheriting(result: ak.Array, inputs: Sequence[ak.Array]) -> ak.Array:
    """The result with the behaviours and attributes of all inputs. The earliest win."""
    behavior: dict[Any, Any] = {}
    attrs: dict[str, Any] = {}
    for given in reversed(inputs):
        behavior.update(given.behavior or {})
        attrs.update(given.attrs)
    return ak.Array(
        result.layout, behavior=jet_behavior(behavior or None), attrs=attrs or None
    )


def value_of_each_list(lists: ParticleLists, values: Any, name: str) -> Floats:
    """Broadcast numbers to the lists. Those that are missing become NaN."""
    return _spread(_list_numbers(lists), len(lists.counts), values, np.nan, name)


def value_of_each_item(lists: ParticleLists, values: Any, name: str) -> Floats:
    """As `value_of_each_list`, for the items of all lists in a row."""
    offsets = offsets_of(lists.counts)
    numbers = lists.wrap(lists_of(offsets, NumpyArray(np.arange(offsets[-1]))))
    return _spread(numbers, int(offsets[-1]), values, np.nan, name)


def _list_numbers(lists: ParticleLists) -> Any:
    return lists.wrap(NumpyArray(np.arange(len(lists.counts))))


def _spread(
    numbers: Any, length: int, values: Any, missing: float, name: str
) -> npt.NDArray[Any]:
    """The value that broadcasts to each of the numbers 0 to length - 1."""
    numbers = enclosed(numbers)
    values = enclosed(ak.Array(values) if np.iterable(values) else values)
    result = np.full(length, missing)
    mismatch = f"{name} must be for the same events as the particles or jets"
    if values.ndim > numbers.ndim:
        msg = f"{mismatch}, but is nested more deeply"
        raise ValueError(msg)
    try:
        pairs = ak.zip(
            [ak.from_regular(numbers, None), ak.from_regular(values, None)],
            optiontype_outside_record=True,
        )
    except ValueError:
        msg = f"{mismatch}, but the lengths differ"
        raise ValueError(msg) from None
    places, found = (ak.to_numpy(ak.flatten(pairs[k], axis=None)) for k in ("0", "1"))
    if found.dtype.kind not in "iuf":
        msg = f"{name} must hold real numbers, not {found.dtype}"
        raise TypeError(msg)
    result[places.astype(np.int64)] = found
    return result
