"""What event-wide and jet-by-jet constituent subtraction share."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.outward.replacing import with_momenta
from awkjet._checks import check_number
from awkjet._kernels.compiler import Ints
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.pileup.matching import Matching
from awkjet.definitions.areas import Range

MATCHING_COST = 3.0  # of a particle or a ghost, in particles clustered
_LARGEST_ALPHA = 10.0
_MOST_ROUNDS = 10


def matching_of(
    max_distance: Any, alpha: Any, eta_range: Range = (-math.inf, math.inf)
) -> Matching:
    """Each argument has a value for each round, or one that serves them all."""
    lengths = {len(given) for given in (max_distance, alpha) if _is_sequence(given)}
    if len(lengths) > 1:
        msg = f"max_distance and alpha must have a value for each round, but have {len(max_distance)} and {len(alpha)}"
        raise ValueError(msg)
    n_rounds = lengths.pop() if lengths else 1
    if not 1 <= n_rounds <= _MOST_ROUNDS:
        msg = f"max_distance and alpha must be for 1 to {_MOST_ROUNDS} rounds, not {n_rounds}"
        raise ValueError(msg)
    distances, alphas = (
        given if _is_sequence(given) else [given] * n_rounds
        for given in (max_distance, alpha)
    )
    return Matching(
        max_distance=np.array([_check_distance(value) for value in distances]),
        alpha=np.array([_check_alpha(value) for value in alphas]),
        lowest=math.sinh(eta_range[0]),
        highest=math.sinh(eta_range[1]),
    )


def survivors(lists: ParticleLists, positions: Ints, left: Particles) -> Column:
    """The user's records, with the massless momenta that they have left."""
    known = {"eta": left.y, "rapidity": left.y, "mass": np.zeros(len(left.y))}
    momenta = left.columns() | known
    return with_momenta(lists.content, positions, momenta, drop_option=True)


def _is_sequence(value: object) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def _check_distance(value: object) -> float:
    return math.inf if value is None else check_number("max_distance", value, least=0)


def _check_alpha(value: object) -> float:
    return check_number("alpha", value, -_LARGEST_ALPHA, _LARGEST_ALPHA)
