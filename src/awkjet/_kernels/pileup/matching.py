"""The matching of constituent subtraction, without listing the pairs of particles and ghosts.

Pairs trade pt in the order of pt^α ΔR², and each trade exhausts one of the two. So only a
particle's nearest live ghost matters. Ghosts only ever vanish, so a particle's key stays a
lower bound, and it needs to search again only when that key is the smallest.

In a crowd, though, all particles want the same ghost, and all search again when it has gone.
A list that wastes too many searches so is finished by a `Chain`, which wastes none.
"""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Scratch,
    Struct,
    inline,
    new,
    outline,
    take,
)
from awkjet._kernels.compiler.simd import WIDTH, load, select, sqrt, store
from awkjet._kernels.elementary import raised
from awkjet._kernels.kinematics import (
    Angles,
    Particles,
    from_pt_angles_mass,
    positive_phi,
    pt_squared,
)
from awkjet._kernels.pileup.tiles import Survivors
from awkjet._kernels.pileup.weighted_tree import (
    NO_POINT,
    WeightedTree,
    new_weighted_tree,
)
from awkjet._kernels.tournament import Tournament, new_tournament


class Matching(Struct):
    """Which particles and ghosts may pair, and in what order."""

    # One for each round.
    max_distance: Floats
    alpha: Floats
    # Particles outside this range of sinh η are dropped.
    lowest: float = -math.inf
    highest: float = math.inf
    # Searches for each particle and ghost, before the chain takes over. It changes only the
    # time, and which of exactly tied pairs goes first.
    patience: int = 8


class Ghosts(Struct):
    """What carries the background. A ghost is live while it has pt."""

    pt: Floats
    n_live: int

    def remove(self, ghost: int) -> None:
        raise NotImplementedError

    def place(self, ghost: int) -> Angles:
        raise NotImplementedError

    def nearest(self, y: float, phi: float, limit: float) -> tuple[int, float]:
        """The nearest live ghost with ΔR² up to the limit, or NO_POINT, and that ΔR².

        φ is positive, here and in `place`.
        """
        raise NotImplementedError


class Debtors(Struct):
    """One list's particles. Those outside the acceptance have no pt."""

    count: int
    y: Floats
    phi: Floats
    pt: Floats
    weight: Floats
    ghost: Indices

    @inline
    def read(
        self, particles: Particles, first: int, stop: int, matching: Matching
    ) -> None:
        self.count = stop - first
        for at in range(0, self.count, WIDTH):
            p = particles.momenta_from(first + at)
            y, phi = particles.angles_from(first + at, p)
            pt = sqrt(pt_squared(p))
            inside = (matching.lowest * pt <= p.pz) & (p.pz <= matching.highest * pt)
            store(self.y, at, y)
            store(self.phi, at, phi)
            store(self.pt, at, select(inside, pt, 0.0))

    @inline
    def weigh(self, alpha: float) -> None:
        for at in range(0, self.count, WIDTH):
            store(self.weight, at, raised(load(self.pt, at), alpha))

    @inline
    def write(
        self, number: int, start: int, kept: Survivors, momenta: Particles
    ) -> None:
        """Append those with pt left as the list ``number``, with positions from ``start``."""
        end = kept.offsets[number]
        for at in range(self.count):
            if self.pt[at] > 0.0:
                angles = Angles(self.y[at], self.phi[at])
                momenta.set_momentum(end, from_pt_angles_mass(self.pt[at], angles, 0.0))
                momenta.y[end], kept.position[end] = angles.y, start + at
                end += 1
        kept.offsets[number + 1] = end

    @inline
    def search(self, at: int, ghosts: Ghosts, limit: float) -> float:
        """Choose a particle's next ghost, and return its key."""
        if self.pt[at] == 0.0:
            return math.inf
        ghost, distance = ghosts.nearest(self.y[at], positive_phi(self.phi[at]), limit)
        self.ghost[at] = ghost
        return math.inf if ghost == NO_POINT else self.weight[at] * distance

    @inline
    def trade(self, at: int, ghosts: Ghosts, ghost: int) -> None:
        amount = min(self.pt[at], ghosts.pt[ghost])
        self.pt[at] -= amount
        ghosts.pt[ghost] -= amount
        if amount > 0.0 and ghosts.pt[ghost] == 0.0:
            ghosts.remove(ghost)


class Chain(Struct):
    """Pairs with falling keys, each of which shares a member with the one before.

    A pair that is the best of both its members may trade at once, since no pair that goes
    before it can touch either. Following better pairs leads to such a one. After its trade
    the rest of the chain still holds, so each trade costs only a few searches.
    """

    tree: WeightedTree  # of the particles that have pt left
    particle: Indices
    ghost: Indices
    key: Floats
    length: int
    limit: float  # on ΔR²

    @outline
    def trade_all(
        self, scratch: Scratch, debtors: Debtors, ghosts: Ghosts, limit: float
    ) -> None:
        self._plant(scratch, debtors)
        self.length, self.limit, at = 0, limit, 0
        while at < debtors.count and ghosts.n_live:
            scratch.check_stop()
            if self.length:
                self._advance(debtors, ghosts)
            elif not self._extend_from_particle(debtors, at, ghosts, math.inf):
                at += 1

    @inline
    def _plant(self, scratch: Scratch, debtors: Debtors) -> None:
        tree, n_live = self.tree, 0
        for at in range(debtors.count):
            tree.y[at], tree.phi[at] = debtors.y[at], positive_phi(debtors.phi[at])
            tree.weight[at], tree.points[n_live] = debtors.weight[at], at
            n_live += debtors.pt[at] > 0.0
        tree.build(scratch, n_live)

    @inline
    def _advance(self, debtors: Debtors, ghosts: Ghosts) -> None:
        """Add a better pair than the last, or else let the last trade and drop it."""
        last = self.length - 1
        at, ghost, key = self.particle[last], self.ghost[last], self.key[last]
        if debtors.pt[at] > 0.0 and ghosts.pt[ghost] > 0.0:
            # Particles and ghosts choose in turn, and the chooser has no better pair.
            if last % 2:
                if self._extend_from_particle(debtors, at, ghosts, key):
                    return
            elif self._extend_from_ghost(ghosts, ghost, key):
                return
            debtors.trade(at, ghosts, ghost)
            if debtors.pt[at] == 0.0:
                self.tree.remove(at)
        self.length = last

    @outline
    def _extend_from_particle(
        self, debtors: Debtors, at: int, ghosts: Ghosts, below: float
    ) -> bool:
        key = debtors.search(at, ghosts, self.limit)
        return key < below and self._append(at, debtors.ghost[at], key)

    @inline
    def _extend_from_ghost(self, ghosts: Ghosts, ghost: int, below: float) -> bool:
        y, phi = ghosts.place(ghost)
        at, key = self.tree.least(y, phi, self.limit, below)
        return at != NO_POINT and self._append(at, ghost, key)

    @inline
    def _append(self, at: int, ghost: int, key: float) -> bool:
        # Each ghost is in at most two pairs, unless rounding splits a tie between ghosts.
        if self.length == len(self.key):
            return False
        self.particle[self.length], self.ghost[self.length] = at, ghost
        self.key[self.length] = key
        self.length += 1
        return True


class Matcher(Struct):
    """Read a list into ``debtors``, trade for one round or more, and write what is left."""

    debtors: Debtors
    queue: Tournament
    keys: Floats
    chain: Chain

    @inline
    def trade(
        self, scratch: Scratch, ghosts: Ghosts, matching: Matching, round_number: int
    ) -> None:
        debtors, reach = self.debtors, matching.max_distance[round_number]
        n, limit = debtors.count, reach * reach
        if not n or not ghosts.n_live:
            return
        debtors.weigh(matching.alpha[round_number])
        for at in range(n):
            self.keys[at] = debtors.search(at, ghosts, limit)
        self.queue.fill(self.keys, n, n)
        for _ in range(matching.patience * (n + ghosts.n_live)):
            scratch.check_stop()
            at, key = self.queue.top()
            if key == math.inf or not ghosts.n_live:
                return
            debtors.trade(at, ghosts, debtors.ghost[at])
            self.queue.update(at, debtors.search(at, ghosts, limit))
        self.chain.trade_all(scratch, debtors, ghosts, limit)


@outline
def _new_debtors(scratch: Scratch, capacity: int) -> Debtors:
    debtors = new(scratch, Debtors)
    debtors.y = take(scratch, capacity + WIDTH, np.float64)
    debtors.phi = take(scratch, capacity + WIDTH, np.float64)
    debtors.pt = take(scratch, capacity + WIDTH, np.float64)
    debtors.weight = take(scratch, capacity + WIDTH, np.float64)
    debtors.ghost = take(scratch, capacity, np.int32)
    return debtors


@outline
def _new_chain(scratch: Scratch, capacity: int, n_ghosts: int) -> Chain:
    chain, longest = new(scratch, Chain), 2 * n_ghosts + 2
    chain.tree = new_weighted_tree(scratch, capacity)
    chain.particle = take(scratch, longest, np.int32)
    chain.ghost = take(scratch, longest, np.int32)
    chain.key = take(scratch, longest, np.float64)
    return chain


@outline
def new_matcher(scratch: Scratch, capacity: int, n_ghosts: int) -> Matcher:
    matcher = new(scratch, Matcher)
    matcher.debtors = _new_debtors(scratch, capacity)
    matcher.queue = new_tournament(scratch, capacity)
    matcher.keys = take(scratch, capacity + 3 * WIDTH, np.float64)
    matcher.chain = _new_chain(scratch, capacity, n_ghosts)
    return matcher
