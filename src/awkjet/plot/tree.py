"""The clustering tree: which objects merged, and at what distance."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from awkjet._checks import check_choice, check_number
from awkjet.clustering import ClusterSequence
from awkjet.definitions import Definition
from awkjet.plot.nodes import NO_NODE, EventNodes, Floats, Ints, nodes_of
from awkjet.plot.style import NO_JET, axes_or_current, jet_colors

# In points: a branch with none of its jet's energy, and one with all of it.
_THINNEST, _THICKEST = 0.5, 4.0
# Beyond these, a distance stands for zero or infinity, as for a particle along the beam.
_LEAST, _MOST = 1e-250, 1e250


def clustering_tree(
    particles: Any,
    algorithm: str | Definition = "antikt",
    *,
    R: float | None = None,
    p: float | None = None,
    min_pt: float = 0.0,
    recombination: str | None = None,
    height: str = "distance",
    ax: Axes | None = None,
    threads: int | None = None,
) -> Axes:
    """Cluster one list of particles, and draw the merges of each jet as a tree.

    Particles are along the bottom. Jets go from left to right by falling pt, as do the two
    branches of each merge. A branch's width grows with its share of the jet's energy, and
    a dot marks the jet's step to the beam.

    Parameters
    ----------
    particles
        One list of particles, such as ``particles[0]`` or ``jets.constituents[0, 0]``.
    algorithm, R, p, min_pt, recombination, threads
        As for `awkjet.cluster`.
    height
        Draw each step at its ``"distance"``, on a logarithmic axis, or at its number,
        ``"step"``. Distances can fall from one step to the next, and often do in anti-kt.
    ax
        Where to draw; by default the current axes.

    Returns
    -------
    The axes.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> particles = ak.zip({"pt": [30, 10, 20], "eta": [0, 0.1, 0.7], "phi": 1, "mass": 0})
    >>> ax = clustering_tree(particles, "kt", R=1.0, ax=Figure().subplots())
    >>> len(ax.collections[0].get_segments())  # three particles and two merged objects
    5
    """
    by_step = check_choice("height", height, ("distance", "step")) == "step"
    min_pt = check_number("min_pt", min_pt, 0)
    sequence = ClusterSequence(
        particles, algorithm, R=R, p=p, recombination=recombination, threads=threads
    )
    nodes = nodes_of(sequence)
    pt, energy = ak.to_numpy(nodes.momenta.pt), abs(ak.to_numpy(nodes.momenta.E))
    is_root = (nodes.parent1 != NO_NODE) & (nodes.parent2 == NO_NODE)
    roots = np.flatnonzero(is_root & (pt >= min_pt))
    roots = roots[np.argsort(-pt[roots], kind="stable")]

    x, rank = _arrange(nodes, roots)
    branches = np.flatnonzero((rank != NO_JET) & ~is_root)
    y, limits = _heights(nodes, rank, by_step=by_step)
    ends = nodes.child[branches]
    corners = [(x[branches], y[branches]), (x[branches], y[ends]), (x[ends], y[ends])]
    share = energy[branches] / np.maximum(energy[roots[rank[branches]]], 1e-300)

    ax = axes_or_current(ax)
    if by_step:
        ax.set_ylabel("step")
        ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        ax.set(yscale="log", ylabel="distance $d$")
    ax.set_ylim(limits)
    lines = LineCollection(
        list(np.transpose(corners, (2, 0, 1))),
        colors=jet_colors(rank[branches]),
        linewidths=np.interp(share, (0, 1), (_THINNEST, _THICKEST)),
    )
    ax.add_collection(lines)
    ax.scatter(x[roots], y[roots], c=jet_colors(rank[roots]), zorder=3)
    ax.set(xticks=[], xlabel="particles")
    return ax


def _arrange(nodes: EventNodes, roots: Ints) -> tuple[Floats, Ints]:
    """Each node's place along the bottom, and the rank of its jet among ``roots``."""
    x, rank = np.zeros(len(nodes.child)), np.full(len(nodes.child), NO_JET)
    n_leaves = 0
    for number, root in enumerate(roots):
        waiting = [root]  # not by recursion: an anti-kt tree is as deep as it is wide
        while waiting:
            node = waiting.pop()
            rank[node] = number
            parents = (nodes.parent2[node], nodes.parent1[node])
            waiting += [parent for parent in parents if parent != NO_NODE]
            if nodes.parent1[node] == NO_NODE:
                x[node] = n_leaves
                n_leaves += 1
    # Parents come before their child, so their places are known.
    for node in np.flatnonzero(nodes.parent1 != NO_NODE):
        first, second = nodes.parent1[node], nodes.parent2[node]
        x[node] = x[first] if second == NO_NODE else (x[first] + x[second]) / 2
    return x, rank


def _heights(
    nodes: EventNodes, rank: Ints, *, by_step: bool
) -> tuple[Floats, tuple[float, float]]:
    """Each node's height, and the limits of the axis. Particles are at the lower one."""
    shown, distance = rank != NO_JET, nodes.distance
    if by_step:
        steps = np.cumsum(nodes.parent1 != NO_NODE, dtype=np.float64)
        return steps, (0.0, 1.05 * steps[shown].max(initial=1))
    usual = distance[shown & (distance > _LEAST) & (distance < _MOST)]
    bottom, top = (usual.min() / 3, usual.max() * 4) if len(usual) else (0.1, 10.0)
    return np.minimum(np.fmax(distance, bottom), top), (bottom, top)
