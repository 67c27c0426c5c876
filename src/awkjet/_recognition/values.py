"""Whether numbers bear out the guess that they are px, py, pz and E."""

from __future__ import annotations

import numpy as np
import numpy.typing as npt

from awkjet._recognition.generators import COMMON_CODES

_SAMPLE = 2048
_GOLDEN_RATIO = (5**0.5 - 1) / 2
_LARGEST_RAPIDITY = 20.0
# Among fewer, momenta that all point along +x and are slow may be chance.
_FEWEST_TO_LOOK_POLAR = 12


def sample_of(length: int) -> npt.NDArray[np.int64]:
    """Positions that are spread evenly, but with no period that padding could match."""
    if length <= _SAMPLE:
        return np.arange(length)
    return (np.arange(_SAMPLE) * _GOLDEN_RATIO % 1 * length).astype(np.int64)


def doubt_about(rows: npt.NDArray[np.float64]) -> str | None:
    """Why rows of four numbers are probably something else, if they are."""
    # Padding has one value in all columns. That, and NaN, say nothing of their order.
    rows = rows[(rows != rows[:, :1]).any(axis=1) & (np.abs(rows) < 1e100).all(axis=1)]
    px, py, pz, energy = rows.T
    size = np.sqrt(px * px + py * py + pz * pz)
    # With the energy first, as in (E, px, py, pz), particles near the beam would be only
    # a little faster than light. They show by being physical in that other order.
    energy_first = px * px > 0.999 * (py * py + pz * pz + energy * energy)
    in_that_order = energy_first & (px > 0) & (energy < (1 - 1e-9) * px)
    spacelike = in_that_order | (np.abs(energy) < 0.8 * size)
    if 2 * np.count_nonzero(spacelike) > len(rows):
        return "most would be far faster than light"
    looks_polar = (
        len(rows)
        and px.min() >= 0
        and np.abs(py).max() <= _LARGEST_RAPIDITY
        and np.abs(pz).max() <= 2.001 * np.pi
        and 2 * np.count_nonzero(np.abs(energy - size) > 1e-3 * size) > len(rows)
    )
    if looks_polar and (
        len(rows) >= _FEWEST_TO_LOOK_POLAR
        or (np.isin(np.abs(energy), COMMON_CODES).all() and (rows % 1).any())
    ):
        return "the first three look like pt, a rapidity and phi"
    return None
