"""One momentum for each event, such as a beam or a scattered lepton."""

from __future__ import annotations

import numbers
from typing import Any

import awkward as ak
import numpy as np
import vector

from awkjet._arrays.inward.normalise import as_one_entry, as_records, zip_block
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._kernels.compiler import Floats
from awkjet._kernels.kinematics import Momentum
from awkjet.errors import InvalidMomentumError


def is_constant(given: Any) -> bool:
    if isinstance(given, dict):
        return not any(map(np.iterable, given.values()))
    if isinstance(given, np.ndarray):
        return given.shape == (4,) and not given.dtype.names
    if isinstance(given, list | tuple):
        return len(given) == 4 and isinstance(given[0], numbers.Real)
    return isinstance(given, ak.Record | vector.VectorObject4D)


def single_momenta(name: str, given: Any, *, is_particle: bool = False) -> Floats:
    """Rows of px, py, pz, E: one for each event, or one for all. A missing one is zero.

    Columns without names must look like those of a particle only if ``is_particle``, since a
    photon is spacelike.
    """
    try:
        array = _as_array(given, is_particle)
        if array.ndim != 1:
            raise TypeError(
                "it must be one momentum for each event, and not a list: see ak.firsts"
            )
        lists = ParticleLists(array[:, np.newaxis], summed=False)
        momenta = lists.read(0, len(lists.counts))[1]
    except InvalidMomentumError as error:
        which = f" of event {error.location[0]}" * (not is_constant(given))
        raise ValueError(f"{name}{which} {error.problem}") from None
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from None
    return np.column_stack(list(momenta.columns().values()))


def _as_array(given: Any, is_particle: bool) -> ak.Array:
    if isinstance(given, vector.VectorObject4D):
        given = given.x, given.y, given.z, given.t
    if isinstance(given, dict | ak.Record) and is_constant(given):
        return as_records(as_one_entry(given))
    if is_constant(given):
        given = np.array([given], np.float64)
    if isinstance(given, np.ndarray) and given.shape[1:] == (4,) and not is_particle:
        return zip_block(given, Momentum._fields)
    if not np.iterable(given) or (
        isinstance(given, list | tuple)
        and any(isinstance(x, numbers.Real) for x in given[:1])
    ):
        raise TypeError(
            f"a momentum must be four numbers, px, py, pz and E, not {given}"
        )
    return as_records(given)
