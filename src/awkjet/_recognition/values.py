"""Whether numbers bear out the guess that they are px, py, pz and E."""

from __future__ import annotations

import itertools

import numpy as np
import numpy.typing as npt

from awkjet._recognition.generators import COMMON_CODES

Floats = npt.NDArray[np.float64]

_SAMPLE = 2048
_GOLDEN_RATIO = (5**0.5 - 1) / 2
_LARGEST_RAPIDITY, _TURN = 20.0, 2.001 * np.pi
# Among fewer, momenta that all point along +x and are slow may be chance.
_FEWEST_TO_LOOK_POLAR = 12


def sample_of(length: int) -> npt.NDArray[np.int64]:
    """Positions that are spread evenly, but with no period that padding could match."""
    if length <= _SAMPLE:
        return np.arange(length)
    return (np.arange(_SAMPLE) * _GOLDEN_RATIO % 1 * length).astype(np.int64)


def doubt_about(rows: Floats, *, are_named: bool) -> str | None:
    """Why rows of four numbers are probably something else, if they are.

    Columns that have names may be a position, but are in no other order.
    """
    # Padding has one value in all columns. That, and NaN, say nothing of their order.
    rows = rows[(rows != rows[:, :1]).any(axis=1) & (np.abs(rows) < 1e100).all(axis=1)]
    px, py, pz, energy = rows.T
    size = np.sqrt(px * px + py * py + pz * pz)
    # With the energy first, as in (E, px, py, pz), particles near the beam would be only
    # a little faster than light. They show by being physical in that other order.
    energy_first = (px > 0) & (px * px > 0.999 * (py * py + pz * pz + energy * energy))
    if _mostly(
        (energy_first & (energy < (1 - 1e-9) * px)) | (np.abs(energy) < 0.8 * size)
    ):
        return "most would be far faster than light"
    excess = np.abs(energy - size)
    if are_named or not _mostly(excess > 1e-6 * size):
        return None
    if _has_polar_energy(rows, excess):
        return "the last looks like the energy of a pt and a rapidity"
    if not _mostly(excess > 1e-3 * size):
        return None
    is_label = np.isin(np.abs(energy), COMMON_CODES).all() or (energy == 1).all()
    if is_label and len(rows) > 1 and (rows % 1).any():
        return "the last looks like a particle code or a mask"
    in_range = (px >= 0) & (np.abs(py) <= _LARGEST_RAPIDITY) & (np.abs(pz) <= _TURN)
    if len(rows) >= _FEWEST_TO_LOOK_POLAR and in_range.all():
        return "the first three look like pt, a rapidity and phi"
    return None


def _mostly(holds: npt.NDArray[np.bool_]) -> bool:
    return bool(2 * np.count_nonzero(holds) > len(holds))


def _has_polar_energy(rows: Floats, excess: Floats) -> bool:
    """Whether pt cosh η, from any two columns, is far nearer to the last than |p| is."""
    cosh = np.cosh(np.minimum(np.abs(rows), _LARGEST_RAPIDITY))
    return any(
        _mostly(10 * np.abs(rows[:, 3] - rows[:, pt] * cosh[:, eta]) < excess)
        for pt, eta in itertools.permutations(range(3), 2)
    )
