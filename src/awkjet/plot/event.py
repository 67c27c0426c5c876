"""The event display: particles, jets and the jets' areas in rapidity and azimuth."""

from __future__ import annotations

import math
from typing import Any

import awkward as ak
import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, NoNorm

from awkjet._checks import check_number
from awkjet.clustering import ClusterSequence, cluster
from awkjet.definitions import Definition, SISCone, SphericalSISCone, definition
from awkjet.plot.nodes import NO_NODE, Floats, Ints, nodes_of
from awkjet.plot.style import N_COLORS, NO_JET, axes_or_current, jet_colors

# Ghosts go on beyond the picture, so that its edge is not the edge of their carpet.
_MARGIN = 1.0
# As a fraction of a cell: enough to break the grid's ties, too little to fray an outline.
_JITTER = 0.05
# In points²: the largest dot, and the least that can still be seen.
_LARGEST_DOT, _SMALLEST_DOT = 90.0, 1.0


def event_display(
    particles: Any,
    algorithm: str | Definition = "antikt",
    *,
    R: float | None = None,
    p: float | None = None,
    min_pt: float = 0.0,
    n_jets: int | None = None,
    dcut: float | None = None,
    ycut: float | None = None,
    recombination: str | None = None,
    max_rapidity: float = 4.0,
    ghost_area: float | None = None,
    ax: Axes | None = None,
    threads: int | None = None,
) -> Axes:
    """Cluster one event, and draw its particles, jets and active areas in y and φ.

    A dot's area grows with its particle's pt. Each jet has a colour and a cross on its
    axis, and the nine hardest are labelled with their pt. Particles in no jet are grey.

    Parameters
    ----------
    particles
        One list of particles, such as ``particles[0]``.
    algorithm, R, p, min_pt, n_jets, dcut, ycut, recombination, threads
        As for `awkjet.cluster`.
    max_rapidity
        Show rapidities up to this, from 0.1 to 20. All particles are clustered.
    ghost_area
        The size of the cells that areas are painted in, from 1e-4 to 1. By default
        0.0025, or 0.01 for SISCone.
    ax
        Where to draw; by default the current axes.

    Returns
    -------
    The axes. Their image holds the index of the jet that owns each cell.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> particles = ak.zip({"pt": [30, 20], "eta": [0, 1], "phi": [1, -2], "mass": 0})
    >>> ax = event_display(particles, R=0.6, ax=Figure().subplots())
    >>> [label.get_text() for label in ax.texts]
    ['30', '20']
    """
    chosen = definition(algorithm, R=R, p=p, recombination=recombination)
    if (
        ghost_area is None
    ):  # a finer grid has so many stable cones that it takes a minute
        ghost_area = 0.01 if isinstance(chosen, SISCone | SphericalSISCone) else 0.0025
    reach = check_number("max_rapidity", max_rapidity, 0.1, 20)
    side = math.sqrt(check_number("ghost_area", ghost_area, 1e-4, 1))
    # The history has the particles as float64 px, py, pz, E, whatever form they came in.
    nodes = nodes_of(ClusterSequence(particles, threads=threads))
    inputs = np.flatnonzero((nodes.parent1 == NO_NODE) & (nodes.child != NO_NODE))

    n_phi, n_y = math.ceil(2 * math.pi / side), math.ceil(2 * (reach + _MARGIN) / side)
    jets = cluster(
        particles,
        chosen,
        min_pt=min_pt,
        n_jets=n_jets,
        dcut=dcut,
        ycut=ycut,
        constituents=True,
        ghosts={"cells": _ghost_grid(n_phi, n_y, reach + _MARGIN)},
        threads=threads,
    )

    ax = axes_or_current(ax)
    owners = _owners(jets.cells_index, n_phi * n_y).reshape(n_phi, n_y)
    _draw_areas(ax, owners, len(jets), reach + _MARGIN)
    owners = _owners(jets.constituent_index, len(nodes.child))
    _draw_particles(ax, nodes.momenta[inputs], owners[inputs], reach)
    _draw_jets(ax, jets)
    ax.set(
        xlim=(-reach, reach), ylim=(-math.pi, math.pi), xlabel="$y$", ylabel=r"$\phi$"
    )
    ax.set_yticks([-math.pi, 0, math.pi], [r"$-\pi$", "0", r"$\pi$"])
    return ax


def _ghost_grid(n_phi: int, n_y: int, reach: float) -> ak.Array:
    """A massless ghost in each cell, in rows of equal φ."""
    random = np.random.default_rng(0)
    cells = np.indices((n_phi, n_y)).reshape(2, -1)
    row, column = cells + 0.5 + random.uniform(-_JITTER, _JITTER, cells.shape)
    return ak.zip(
        {
            "pt": random.uniform(0.9, 1.1, len(row)),
            "eta": reach * (2 * column / n_y - 1),
            "phi": math.pi * (2 * row / n_phi - 1),
            "mass": 0.0,
        }
    )


def _owners(members: ak.Array, size: int) -> Ints:
    """For each of ``size`` objects, which list of ``members`` has it."""
    owners = np.full(size, NO_JET)
    counts = ak.to_numpy(ak.num(members))
    owners[ak.to_numpy(ak.flatten(members))] = np.repeat(np.arange(len(counts)), counts)
    return owners


def _coordinates(momenta: ak.Array) -> tuple[Floats, Floats, Floats]:
    """Rapidity, azimuth and pt. Unlike vector's, this rapidity allows for m² < 0."""
    px, py, pz, E = (ak.to_numpy(momenta[name]) for name in ("px", "py", "pz", "E"))
    pt = np.hypot(px, py)
    mt2 = np.maximum(pt**2, (E + pz) * (E - pz))
    with np.errstate(divide="ignore", invalid="ignore"):  # along the beam, out of sight
        y = np.copysign(0.5 * np.log((E + abs(pz)) ** 2 / mt2), pz)
    return y, np.arctan2(py, px), pt


def _draw_areas(ax: Axes, owners: Ints, n_jets: int, reach: float) -> None:
    ax.imshow(
        np.ma.masked_equal(owners, NO_JET),
        cmap=ListedColormap(jet_colors(np.arange(max(n_jets, 1)))),
        norm=NoNorm(),
        alpha=0.35,
        extent=(-reach, reach, -math.pi, math.pi),
        origin="lower",
        interpolation="nearest",
        aspect="equal",
    )


def _draw_particles(ax: Axes, momenta: ak.Array, owners: Ints, reach: float) -> None:
    y, phi, pt = _coordinates(momenta)
    shown = np.flatnonzero(abs(y) <= reach)
    shown = shown[np.argsort(-pt[shown], kind="stable")]  # small dots on top of large
    relative = pt[shown] / (pt[shown].max(initial=0) or 1)
    ax.scatter(
        y[shown],
        phi[shown],
        s=_SMALLEST_DOT + _LARGEST_DOT * relative,
        c=jet_colors(owners[shown]),
        linewidths=0,
    )


def _draw_jets(ax: Axes, jets: ak.Array) -> None:
    y, phi, pt = _coordinates(jets)
    ax.scatter(y, phi, s=20, c="black", marker="+", linewidths=0.7)
    inks = 0.6 * jet_colors(np.arange(N_COLORS))[:, :3]
    for rank in range(min(len(jets), N_COLORS)):
        ax.annotate(
            f"{pt[rank]:.0f}" if pt[rank] >= 10 else f"{pt[rank]:.2g}",
            (y[rank], phi[rank]),
            # Towards the middle, so that the label stays inside the frame.
            xytext=(0, -13 if phi[rank] > 0 else 13),
            color=inks[rank],
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize="small",
            path_effects=[patheffects.withStroke(linewidth=2, foreground="white")],
        )
