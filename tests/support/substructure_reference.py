"""Substructure by its definitions, in plain NumPy, for one list of rows of px, py, pz, E."""

import itertools
from typing import NamedTuple

import numpy as np

import awkjet

from .reference import delta_r, distances, inclusive_jets, pt


class Node(NamedTuple):
    p: np.ndarray
    members: list
    harder: "Node | None" = None
    softer: "Node | None" = None


def mass_squared(p):
    return (p[3] + p[2]) * (p[3] - p[2]) - pt(p) ** 2


def angle(a, b):
    return delta_r(np.array([a, b]))[0, 1]


def subjets(event, algorithm, n, is_vetoed=lambda *_: False):
    """Recluster until there are n trees."""
    definition = awkjet.definition(algorithm, R=1000)
    live = [Node(p, [index]) for index, p in enumerate(event) if p.any()]
    while len(live) > n:
        d = distances(definition, np.array([node.p for node in live]))
        np.fill_diagonal(d, np.inf)
        i, j = sorted(np.unravel_index(np.argmin(d), d.shape))
        softer, harder = sorted([live.pop(j), live.pop(i)], key=lambda node: pt(node.p))
        merged = Node(
            harder.p + softer.p, sorted(harder.members + softer.members), harder, softer
        )
        live.append(harder if is_vetoed(harder.p, softer.p) else merged)
    return live


def splittings(node):
    """The nodes along the harder branch, each with its Δ and z."""
    while node.harder:
        a, b = node.harder.p, node.softer.p
        yield node, angle(a, b), pt(b) / (pt(a) + pt(b))
        node = node.harder


def soft_drop(event, z_cut, beta):
    (node,) = subjets(event, "cambridge", 1)
    for parent, delta, z in splittings(node):
        if z > z_cut * delta**beta:
            return parent.members
        node = parent.harder
    return node.members


def keep_subjets(event, definition, pt_fraction, n_hardest):
    least = pt_fraction * pt(event.sum(axis=0))
    hard = [
        jet
        for jet in inclusive_jets(definition, event)
        if pt(event[jet].sum(axis=0)) >= least
    ]
    return sorted(itertools.chain(*hard[:n_hardest])) or None


def prune(event, algorithm, z_cut, R_cut_factor):
    jet = event.sum(axis=0)
    R_cut = R_cut_factor * 2 * np.sqrt(abs(mass_squared(jet))) / pt(jet)

    def is_vetoed(a, b):
        return angle(a, b) > R_cut and pt(b) < z_cut * pt(a + b)

    return subjets(event, algorithm, 1, is_vetoed)[0].members


def moment(event, axes, kappa, beta):
    event = event[event.any(axis=1)]
    nearest = delta_r(np.concatenate([axes, event]))[: len(axes), len(axes) :].min(
        axis=0
    )
    return np.sum((pt(event) / pt(event).sum()) ** kappa * nearest**beta)


def correlator(event, n_points, n_angles, beta):
    z, angles = pt(event) / pt(event).sum(), delta_r(event) ** beta
    return sum(
        np.prod(z[list(subset)])
        * np.prod(
            sorted(angles[pair] for pair in itertools.combinations(subset, 2))[
                :n_angles
            ]
        )
        for subset in itertools.combinations(range(len(event)), n_points)
    )
