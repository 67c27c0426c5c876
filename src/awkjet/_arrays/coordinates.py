"""From flat Cartesian momenta to the coordinates that users know."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import vector

from awkjet._kernels.compiler import Floats, beside, to_host


def coordinate(name: str, momenta: Mapping[str, Floats]) -> Floats:
    """As vector computes it from px, py, pz and E, unless ``momenta`` has it already."""
    if name in momenta:
        return momenta[name]
    if name == "pt":  # vector squares them, which underflows for the softest ghosts
        return np.hypot(momenta["px"], momenta["py"])
    vectors = vector.array(
        {key: to_host(momenta[key]) for key in ("px", "py", "pz", "E")}
    )
    with np.errstate(all="ignore"):
        values: Floats = np.ascontiguousarray(getattr(vectors, name))
    values = np.nan_to_num(values, posinf=np.inf, neginf=-np.inf)  # for a zero vector
    return beside(values, momenta["px"])
