"""What the pictures share: their axes, and the colour of each jet."""

from __future__ import annotations

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

NO_JET = -1
_GREY = 7
# Grey is kept for what is in no jet.
_PALETTE = np.delete(mpl.colormaps["tab10"](range(10)), _GREY, axis=0)
N_COLORS = len(_PALETTE)


def axes_or_current(ax: object) -> Axes:
    if ax is None:
        return plt.gca()
    if not isinstance(ax, Axes):
        msg = f"ax must be one matplotlib Axes, not {type(ax).__name__}"
        raise TypeError(msg)
    return ax


def jet_colors(ranks: NDArray[np.int64]) -> NDArray[np.float64]:
    """RGBA for jets by their rank in pt, so that a jet has one colour in all pictures."""
    colors: NDArray[np.float64] = _PALETTE[ranks % N_COLORS]
    colors[ranks == NO_JET] = (0.55, 0.55, 0.55, 1.0)
    return colors
