"""Event-wide constituent subtraction, without listing the pairs of particles and ghosts.

Pairs trade pt in the order of pt^α ΔR², and each trade exhausts one of the two. So only a
particle's nearest live ghost matters. Ghosts only ever vanish, so a particle's key stays a
lower bound, and it needs to search again only when that key is the smallest.

In a crowd, though, all particles want the same ghost, and all search again when it has gone.
An event that wastes too many searches so is finished by a `Chain`, which wastes none.
"""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    new,
    outline,
    take,
)
from awkjet._kernels.compiler.simd import WIDTH, select, sqrt, store
from awkjet._kernels.elementary import raised
from awkjet._kernels.kinematics import (
    Angles,
    Particles,
    delta_r_squared,
    from_pt_angles_mass,
    positive_phi,
    pt_squared,
)
from awkjet._kernels.pileup.tiles import Survivors, Tiles
from awkjet._kernels.pileup.weighted_tree import (
    NO_POINT,
    WeightedTree,
    new_weighted_tree,
)
from awkjet._kernels.tournament import Tournament, new_tournament

_NO_GHOST = -1


class Matching(Struct):
    """Which particles and ghosts may pair, and in what order."""

    largest_sinh_eta: float
    max_distance: float
    alpha: float
    # Searches for each particle and ghost, before the chain takes over. It changes only the
    # time, and which of exactly tied pairs goes first.
    patience: int = 8


class Ghosts(Struct):
    """One at the centre of each tile. Links skip the exhausted ones, around each row."""

    tiling: Tiles
    pt: Floats
    left: Indices  # a live ghost links to itself
    right: Indices
    n_in_row: Indices
    n_live: int

    @inline
    def fill(self, pt: float) -> None:
        for ghost in range(len(self.pt)):
            self.pt[ghost] = pt
            self.left[ghost] = self.right[ghost] = ghost
        for row in range(len(self.n_in_row)):
            self.n_in_row[row] = self.tiling.n_columns
        self.n_live = len(self.pt) if pt > 0.0 else 0

    @inline
    def remove(self, ghost: int) -> None:
        n = self.tiling.n_columns
        row = ghost // n
        self.left[ghost] = ghost - 1 + (n if ghost == row * n else 0)
        self.right[ghost] = ghost + 1 - (n if ghost + 1 == (row + 1) * n else 0)
        self.n_in_row[row] -= 1
        self.n_live -= 1

    @inline
    def place(self, ghost: int) -> Angles:
        tiling = self.tiling
        row = ghost // tiling.n_columns
        return Angles(
            (row + 0.5) * tiling.height - tiling.half_range,
            (ghost - row * tiling.n_columns + 0.5) * tiling.width,
        )

    @outline
    def nearest(self, y: float, phi: float, limit: float) -> tuple[int, float]:
        """The nearest live ghost with ΔR² up to the limit, and that ΔR². φ is positive."""
        tiling, n = self.tiling, self.tiling.n_columns
        own = int(
            min(max((y + tiling.half_range) / tiling.height, 0.0), tiling.n_rows - 1.0)
        )
        column = min(int(phi / tiling.width), n - 1)
        best = _NO_GHOST
        for direction in range(-1, 2, 2):
            row = own + (direction > 0)
            while 0 <= row < tiling.n_rows:
                centre = (row + 0.5) * tiling.height - tiling.half_range
                if (centre - y) * (centre - y) > limit:
                    break
                if self.n_in_row[row]:
                    for links in (self.left, self.right):
                        ghost = _first_live(links, row * n + column)
                        around = (ghost - row * n + 0.5) * tiling.width
                        distance = delta_r_squared(y, phi, centre, around)
                        best = select(distance <= limit, ghost, best)
                        limit = min(distance, limit)
                row += direction
        return best, limit


@inline
def _first_live(links: Indices, ghost: int) -> int:
    while links[ghost] != ghost:
        links[ghost] = further = links[links[ghost]]
        ghost = further
    return ghost


class Debtors(Struct):
    """An event's particles. Those outside the acceptance have no pt."""

    y: Floats
    phi: Floats
    pt: Floats
    weight: Floats
    ghost: Indices

    @inline
    def read(
        self, particles: Particles, first: int, n: int, matching: Matching
    ) -> None:
        for at in range(0, n, WIDTH):
            p = particles.momenta_from(first + at)
            y, phi = particles.angles_from(first + at, p)
            pt = sqrt(pt_squared(p))
            store(self.y, at, y)
            store(self.phi, at, phi)
            store(
                self.pt,
                at,
                select(abs(p.pz) <= matching.largest_sinh_eta * pt, pt, 0.0),
            )
            store(self.weight, at, raised(pt, matching.alpha))

    @inline
    def search(self, at: int, ghosts: Ghosts, limit: float) -> float:
        """Choose a particle's next ghost, and return its key."""
        if self.pt[at] == 0.0:
            return math.inf
        ghost, distance = ghosts.nearest(self.y[at], positive_phi(self.phi[at]), limit)
        self.ghost[at] = ghost
        return math.inf if ghost == _NO_GHOST else self.weight[at] * distance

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
        self, scratch: Scratch, debtors: Debtors, n: int, ghosts: Ghosts
    ) -> None:
        self._plant(scratch, debtors, n)
        self.length = at = 0
        while at < n and ghosts.n_live:
            scratch.check_stop()
            if self.length:
                self._advance(debtors, ghosts)
            elif not self._extend_from_particle(debtors, at, ghosts, math.inf):
                at += 1

    @inline
    def _plant(self, scratch: Scratch, debtors: Debtors, n: int) -> None:
        tree, n_live = self.tree, 0
        for at in range(n):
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


@outline
def _new_chain(scratch: Scratch, capacity: int, n_ghosts: int, limit: float) -> Chain:
    chain, longest = new(scratch, Chain), 2 * n_ghosts + 2
    chain.tree, chain.limit = new_weighted_tree(scratch, capacity), limit
    chain.particle = take(scratch, longest, np.int32)
    chain.ghost = take(scratch, longest, np.int32)
    chain.key = take(scratch, longest, np.float64)
    return chain


@inline
def _trade_in_order(
    scratch: Scratch,
    queue: Tournament,
    debtors: Debtors,
    ghosts: Ghosts,
    limit: float,
    most_searches: int,
) -> bool:
    """Whether these searches were enough to finish."""
    for _ in range(most_searches):
        scratch.check_stop()
        at, key = queue.top()
        if key == math.inf or not ghosts.n_live:
            return True
        debtors.trade(at, ghosts, debtors.ghost[at])
        queue.update(at, debtors.search(at, ghosts, limit))
    return False


@outline
def _new_ghosts(scratch: Scratch, tiling: Tiles) -> Ghosts:
    ghosts, n_ghosts = new(scratch, Ghosts), tiling.n_rows * tiling.n_columns
    ghosts.tiling = tiling
    ghosts.pt = take(scratch, n_ghosts, np.float64)
    ghosts.left = take(scratch, n_ghosts, np.int32)
    ghosts.right = take(scratch, n_ghosts, np.int32)
    ghosts.n_in_row = take(scratch, tiling.n_rows, np.int32)
    return ghosts


@outline
def _new_debtors(scratch: Scratch, capacity: int) -> Debtors:
    debtors = new(scratch, Debtors)
    debtors.y = take(scratch, capacity + WIDTH, np.float64)
    debtors.phi = take(scratch, capacity + WIDTH, np.float64)
    debtors.pt = take(scratch, capacity + WIDTH, np.float64)
    debtors.weight = take(scratch, capacity + WIDTH, np.float64)
    debtors.ghost = take(scratch, capacity, np.int32)
    return debtors


@kernel
def subtract_constituents(
    scratch: Scratch,
    tiling: Tiles,
    matching: Matching,
    offsets: Ints,
    particles: Particles,
    rho: Floats,
    starts: Ints,
    kept: Survivors,
    momenta: Particles,
) -> None:
    most, count, limit = 0, 0, matching.max_distance * matching.max_distance
    for number in range(len(rho)):
        most = max(most, offsets[number + 1] - offsets[number])
    ghosts, debtors = _new_ghosts(scratch, tiling), _new_debtors(scratch, most)
    chain = _new_chain(scratch, most, len(ghosts.pt), limit)
    queue, keys = (
        new_tournament(scratch, most),
        take(scratch, most + 3 * WIDTH, np.float64),
    )
    for number in range(len(rho)):
        n = offsets[number + 1] - offsets[number]
        ghosts.fill(rho[number] * tiling.height * tiling.width)
        debtors.read(particles, offsets[number], n, matching)
        for at in range(n):
            keys[at] = debtors.search(at, ghosts, limit)
        queue.fill(keys, n, n)
        searches = matching.patience * (n + len(ghosts.pt))
        if n and not _trade_in_order(scratch, queue, debtors, ghosts, limit, searches):
            chain.trade_all(scratch, debtors, n, ghosts)
        for at in range(n):
            if debtors.pt[at] > 0.0:
                angles = Angles(debtors.y[at], debtors.phi[at])
                momenta.set_momentum(
                    count, from_pt_angles_mass(debtors.pt[at], angles, 0.0)
                )
                momenta.y[count], kept.position[count] = angles.y, starts[number] + at
                count += 1
        kept.offsets[number + 1] = count
