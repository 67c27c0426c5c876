"""Jet-by-jet constituent subtraction: each jet's particles meet its own area's ghosts."""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.areas.jet_ghosts import JetGhosts
from awkjet._kernels.compiler import (
    Floats,
    Ints,
    Scratch,
    inline,
    kernel,
    longest_list,
    new,
    outline,
    take,
)
from awkjet._kernels.kinematics import Angles, Particles, positive_phi
from awkjet._kernels.pileup.matching import Ghosts, Matching, new_matcher
from awkjet._kernels.pileup.modulation import Modulation
from awkjet._kernels.pileup.tiles import Survivors
from awkjet._kernels.pileup.weighted_tree import WeightedTree, new_weighted_tree


class ScatteredGhosts(Ghosts):
    """Those of one jet, as points of equal weight."""

    tree: WeightedTree

    @inline
    def fill(
        self,
        scratch: Scratch,
        found: JetGhosts,
        jet: int,
        rho: float,
        modulation: Modulation,
        number: int,
    ) -> None:
        tree, first = self.tree, found.starts[jet]
        self.n_live = 0
        for ghost in range(found.stops[jet] - first):
            y, phi = found.y[first + ghost], positive_phi(found.phi[first + ghost])
            factor = modulation.at(number, Angles(y, phi))
            self.pt[ghost] = rho * found.area[number] * factor
            tree.y[ghost], tree.phi[ghost], tree.weight[ghost] = y, phi, 1.0
            tree.points[self.n_live] = ghost
            self.n_live += self.pt[ghost] > 0.0
        tree.build(scratch, self.n_live)

    @inline
    def remove(self, ghost: int) -> None:
        self.tree.remove(ghost)
        self.n_live -= 1

    @inline
    def place(self, ghost: int) -> Angles:
        return Angles(self.tree.y[ghost], self.tree.phi[ghost])

    @inline
    def nearest(self, y: float, phi: float, limit: float) -> tuple[int, float]:
        return self.tree.least(y, phi, limit, math.inf)


@outline
def _new_ghosts(scratch: Scratch, capacity: int) -> ScatteredGhosts:
    ghosts = new(scratch, ScatteredGhosts)
    ghosts.pt = take(scratch, capacity, np.float64)
    ghosts.tree = new_weighted_tree(scratch, capacity)
    return ghosts


@kernel
def subtract_in_jets(
    scratch: Scratch,
    matching: Matching,
    found: JetGhosts,
    offsets: Ints,
    members: Particles,
    rho: Floats,
    modulation: Modulation,
    kept: Survivors,
    momenta: Particles,
) -> None:
    """``members`` has a list for each jet. The survivors' positions count within it."""
    most_ghosts = 0
    for jet in range(len(found.starts)):
        most_ghosts = max(most_ghosts, found.stops[jet] - found.starts[jet])
    ghosts = _new_ghosts(scratch, most_ghosts)
    matcher = new_matcher(scratch, longest_list(offsets), most_ghosts)
    for number in range(len(rho)):
        for jet in range(found.jets.offsets[number], found.jets.offsets[number + 1]):
            ghosts.fill(scratch, found, jet, rho[number], modulation, number)
            matcher.debtors.read(members, offsets[jet], offsets[jet + 1], matching)
            matcher.trade(scratch, ghosts, matching, 0)
            matcher.debtors.write(jet, offsets[jet], kept, momenta)
