"""Checks on the arguments that the pile-up functions share."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sized
from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.inward.alignment import spread
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.inward.roles import event_lists
from awkjet._arrays.layouts import records_in
from awkjet._arrays.marks import are_jets
from awkjet._arrays.tracing import is_tracing
from awkjet._checks import check_number
from awkjet._kernels.areas.nodes import FARTHEST
from awkjet._kernels.compiler import Floats
from awkjet._kernels.conversion import LARGEST_MOMENTUM
from awkjet._kernels.pileup.tiles import Tiles
from awkjet.definitions.areas import Range

_BINNING_COST = 0.2  # in particles clustered
_LEAST_SPAN = 0.02
_TILE_SIZES = (0.01, 2 * np.pi)


def whole_events(particles: Any) -> ParticleLists:
    """Jets may be embedded among the particles, but cannot stand for them."""
    lists = event_lists(particles)
    if (kinds := records_in(lists.content)) and all(map(are_jets, kinds)):
        msg = (
            "these are jets, and each would count as one particle: pass the event's "
            "particles, or if that is what you mean, only the jets' four momentum fields"
        )
        raise TypeError(msg)
    return lists


def check_range(name: str, low: object, high: object) -> Range:
    """From the arguments ``min_name`` and ``max_name``. The first may be None."""
    if low is None:
        high = check_number(f"max_{name}", high, _LEAST_SPAN / 2, FARTHEST)
        return -high, high
    low = check_number(f"min_{name}", low, -FARTHEST, FARTHEST)
    high = check_number(f"max_{name}", high, -FARTHEST, FARTHEST)
    if high - low < _LEAST_SPAN and not math.isclose(high - low, _LEAST_SPAN):
        msg = f"min_{name} must be at least {_LEAST_SPAN} below max_{name}, but they are {low:g} and {high:g}"
        raise ValueError(msg)
    return low, high


def tiling_of(min_rapidity: object, max_rapidity: object, tile_size: object) -> Tiles:
    size = check_number("tile_size", tile_size, *_TILE_SIZES)
    return Tiles.create(*check_range("rapidity", min_rapidity, max_rapidity), size)


def tile_cost(
    lists: ParticleLists, tiling: Tiles, cost: float = _BINNING_COST
) -> Floats:
    """Of work that costs so much for each particle and each tile."""
    return cost * (lists.counts + tiling.n_rows * tiling.n_columns).astype(np.float64)


def check_density(
    name: str,
    given: Any,
    lists: ParticleLists,
    least: float = 0.0,
    *,
    items: bool = False,
) -> Floats:
    """The density for each list or item, with NaN where it is None or NaN."""
    if isinstance(given, Mapping):
        msg = f"{name} must be numbers, not a dict or a RhoShape, which goes in shape="
        raise TypeError(msg)
    if isinstance(given, ak.Array | ak.Record) and given.fields:
        msg = f"{name} must be numbers, not records: pass background.{name}"
        raise TypeError(msg)
    return check_values(name, given, lists, least, items=items)


def event_densities(rho: Any, lists: ParticleLists) -> Floats:
    """One for each list, none of which may be missing."""
    values = check_density("rho", rho, lists)
    refuse_missing("rho", values, lists)
    return values


def refuse_missing(name: str, values: Floats, lists: ParticleLists) -> None:
    if (missing := np.isnan(values)).any():
        msg = f"{name} is None or NaN for {lists.place(int(missing.argmax()))}"
        raise ValueError(msg)


def check_values(
    name: str, given: Any, lists: ParticleLists, least: float, *, items: bool
) -> Floats:
    """A number for each list or item, with NaN where it is None or NaN."""
    if is_tracing() and _cannot_be_partitioned(given):
        msg = (
            f"with dask-awkward, {name} must be a number or a dask-awkward array with the "
            f"same partitions, not {type(given).__name__}"
        )
        raise TypeError(msg)
    if getattr(given, "fields", None):
        msg = f"{name} must be numbers, not records"
        raise TypeError(msg)
    if isinstance(given, str) or not np.iterable(given):
        # Broadcasting would take longer than some events do.
        length = lists.counts.sum() if items else len(lists.counts)
        values = np.full(length, check_number(name, given))
    else:
        values = spread(lists, given, name, items=items)
    if (bad := (values < least) | (values > LARGEST_MOMENTUM)).any():
        msg = f"{name} must be from {least:g} to {LARGEST_MOMENTUM:g}, not {values[bad][0]:g}"
        raise ValueError(msg)
    return values


def _cannot_be_partitioned(given: object) -> bool:
    """While dask plans, what stands in for its arrays has a length of zero."""
    if isinstance(given, ak.Array):
        return len(given) > 0
    return hasattr(given, "__dask_graph__") or (
        isinstance(given, Sized) and np.iterable(given)
    )
