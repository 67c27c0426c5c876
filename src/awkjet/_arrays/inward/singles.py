"""One momentum for each event, such as a beam or a scattered lepton."""

from __future__ import annotations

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
    return isinstance(given, dict | ak.Record | vector.VectorObject4D) or (
        isinstance(given, list | tuple | np.ndarray)
        and len(given) == 4
        and np.isscalar(given[0])
    )


def single_momenta(name: str, given: Any) -> Floats:
    """Rows of px, py, pz, E: one for each event, or one for all. A missing one is zero."""
    try:
        array = _as_array(given)
        if array.ndim != 1:
            raise TypeError(
                "it must be one momentum for each event, and not a list: see ak.firsts"
            )
        lists = ParticleLists(array[:, np.newaxis], summed=False)
        momenta = lists.read(0, len(lists.counts))[1]
    except InvalidMomentumError as error:
        raise ValueError(
            f"{name} of event {error.location[0]} {error.problem}"
        ) from None
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from None
    return np.column_stack(list(momenta.columns().values()))


def _as_array(given: Any) -> ak.Array:
    if isinstance(given, vector.VectorObject4D):
        given = given.x, given.y, given.z, given.t
    if isinstance(given, dict | ak.Record):
        return as_records(as_one_entry(given))
    if is_constant(given):
        given = np.array([given], np.float64)
    if isinstance(given, np.ndarray) and given.shape[1:] == (4,):
        return zip_block(
            given, Momentum._fields
        )  # unchecked, since a photon is spacelike
    return as_records(given)
