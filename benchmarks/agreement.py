"""Decide whether two sets of jets are the same."""

from __future__ import annotations

import awkward as ak
import numpy as np
from support.fastjet_cpp import MOMENTUM

# On each component of the momentum, as a fraction of the jet's energy.
TOLERANCE = 1e-9


def disagreement(ours: ak.Array, theirs: ak.Array) -> str | None:
    """Say how our jets differ from the reference, or return ``None`` if they do not.

    Both have ``px, py, pz, E`` and a rising ``constituent_index``.
    """
    if len(ours) != len(theirs):
        return f"{len(ours)} events in place of {len(theirs)}"
    if problem := _complaint(ak.num(ours) == ak.num(theirs), "jet counts differ"):
        return problem

    pt = np.hypot(ours["px"], ours["py"])
    # The slack allows for the rounding of this pt, and for nothing more.
    falling = pt[:, 1:] <= pt[:, :-1] * (1 + 1e-14)
    if problem := _complaint(falling, "jets are not by falling pt"):
        return problem

    ours, theirs = _by_first_constituent(ours), _by_first_constituent(theirs)
    our_index, their_index = ours["constituent_index"], theirs["constituent_index"]
    same_size = ak.num(our_index, axis=2) == ak.num(their_index, axis=2)
    if problem := _complaint(same_size, "constituent counts differ"):
        return problem
    if problem := _complaint(our_index == their_index, "constituents differ"):
        return problem

    for name in MOMENTUM:
        close = abs(ours[name] - theirs[name]) <= TOLERANCE * abs(theirs["E"])
        if problem := _complaint(close, f"{name} differs"):
            return problem
    return None


def _by_first_constituent(jets: ak.Array) -> ak.Array:
    # Back-to-back jets tie in pt, so their order by pt cannot pair them up.
    first = ak.fill_none(ak.firsts(jets["constituent_index"], axis=2), -1)
    return jets[ak.argsort(first, axis=1)]


def _complaint(passes: ak.Array, what: str) -> str | None:
    while passes.ndim > 1:
        passes = ak.all(passes, axis=-1)
    failed = np.flatnonzero(~ak.to_numpy(passes))
    if len(failed) == 0:
        return None
    return f"{what} in {len(failed)} of {len(passes)} events, first in {failed[0]}"
