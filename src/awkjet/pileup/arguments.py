"""Checks on the arguments that the pile-up functions share."""

from __future__ import annotations

from typing import Any

import numpy as np

from awkjet._arrays.inward.alignment import spread
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._checks import check_number
from awkjet._kernels.areas.nodes import FARTHEST
from awkjet._kernels.compiler import Floats
from awkjet._kernels.conversion import LARGEST_MOMENTUM
from awkjet._kernels.pileup.tiles import Tiles

_BINNING_COST = 0.2  # in particles clustered
_LEAST_RANGE = 0.01
_TILE_SIZES = (0.01, 2 * np.pi)


def check_range(name: str, value: object) -> float:
    return check_number(name, value, _LEAST_RANGE, FARTHEST)


def tiling_of(max_rapidity: object, tile_size: object) -> Tiles:
    size = check_number("tile_size", tile_size, *_TILE_SIZES)
    return Tiles.create(check_range("max_rapidity", max_rapidity), size)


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
    if getattr(given, "fields", None):
        msg = f"{name} must be numbers, not records: pass background.{name}"
        raise TypeError(msg)
    if isinstance(given, str) or not np.iterable(given):
        given = check_number(name, given)
    values = spread(lists, given, name, items=items)
    if (bad := (values < least) | (values > LARGEST_MOMENTUM)).any():
        msg = f"{name} must be from {least:g} to {LARGEST_MOMENTUM:g}, not {values[bad][0]:g}"
        raise ValueError(msg)
    return values
