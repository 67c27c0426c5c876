"""The Lund plane (arXiv:1807.04758) of one jet, or its density over many."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np
from matplotlib.axes import Axes

from awkjet.plot.nodes import Floats
from awkjet.plot.style import axes_or_current

# A few very soft or collinear photons would otherwise squeeze the plane into a corner.
_TAIL = 0.005


def lund_plane(
    declusterings: ak.Array,
    *,
    bins: Any = 20,
    colorbar: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw declusterings in ln(1/Δ) and ln kt.

    Those of one jet are points, joined in their order. Those of many are a density: the
    mean number for each jet in a unit of the plane's area. Both can share one ``ax``.

    Parameters
    ----------
    declusterings
        The result of `awkjet.lund`, or any part of it. A missing list is not counted as a
        jet, and an empty one is.
    bins
        For the density, as in `numpy.histogram2d`: a number, or the edges in ln(1/Δ) and
        in ln kt. A number of bins leaves out the softest and the narrowest 0.5%.
    colorbar
        Put a colour bar beside the density.
    ax
        Where to draw; by default the current axes.

    Returns
    -------
    The axes.

    Examples
    --------
    >>> import awkjet
    >>> from matplotlib.figure import Figure
    >>> particles = ak.zip({"pt": [30, 10], "eta": [0, 0.1], "phi": 1, "mass": 0})
    >>> ax = lund_plane(awkjet.lund(particles), ax=Figure().subplots())
    >>> np.exp(ax.lines[0].get_xydata()).round(6).tolist()  # 1/Δ and kt
    [[10.0, 1.0]]
    """
    fields = declusterings.fields if isinstance(declusterings, ak.Array) else []
    if not {"Delta", "kt"} <= set(fields):
        msg = (
            "lund_plane takes an Awkward Array of declusterings, with Delta and kt: "
            "pass awkjet.lund(jets.constituents)"
        )
        raise TypeError(msg)
    Delta, kt = (
        ak.to_numpy(ak.flatten(declusterings[name], axis=None))
        for name in ("Delta", "kt")
    )
    finite = (Delta > 0) & (kt > 0)
    x, y = -np.log(Delta[finite]), np.log(kt[finite])

    ax = axes_or_current(ax)
    if declusterings.ndim == 1:
        ax.plot(x, y, marker="o", markeredgecolor="white", linewidth=1)
    else:
        n_jets = ak.count(ak.num(declusterings.kt, axis=-1), axis=None)
        counts, x_edges, y_edges = np.histogram2d(x, y, bins, _bulk(x, y))
        density = counts / np.outer(np.diff(x_edges), np.diff(y_edges)) / max(n_jets, 1)
        mesh = ax.pcolormesh(
            x_edges, y_edges, np.ma.masked_equal(density.T, 0), cmap="YlOrRd", vmin=0
        )
        if colorbar:
            ax.figure.colorbar(mesh, ax=ax, label="emissions per jet and unit area")
    ax.set(xlabel=r"$\ln(1/\Delta)$", ylabel=r"$\ln k_t$")
    return ax


def _bulk(x: Floats, y: Floats) -> list[tuple[float, float]] | None:
    """The ranges that hold all but the collinear and the soft tail."""
    if len(x) == 0:
        return None
    return [
        (x.min(), np.quantile(x, 1 - _TAIL, method="higher")),
        (np.quantile(y, _TAIL, method="lower"), y.max()),
    ]
