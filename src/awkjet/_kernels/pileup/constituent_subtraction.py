"""Event-wide constituent subtraction, without listing the pairs of particles and ghosts.

Pairs trade pt in the order of pt^α ΔR², and each trade exhausts one of the two. So only a
particle's nearest live ghost matters. Ghosts only ever vanish, so a particle's key stays a
lower bound, and it needs to search again only when that key is the smallest.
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
    pt_squared,
)
from awkjet._kernels.pileup.tiles import Survivors, Tiling, positive_phi
from awkjet._kernels.tournament import new_tournament

_NO_GHOST = -1


class Matching(Struct):
    """Which particles and ghosts may pair, and in what order."""

    largest_sinh_eta: float
    max_distance: float
    alpha: float


class Ghosts(Struct):
    """One at the centre of each tile. Links skip the exhausted ones, around each row."""

    tiling: Tiling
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
    def trade(self, at: int, ghosts: Ghosts) -> None:
        ghost = self.ghost[at]
        amount = min(self.pt[at], ghosts.pt[ghost])
        self.pt[at] -= amount
        ghosts.pt[ghost] -= amount
        if amount > 0.0 and ghosts.pt[ghost] == 0.0:
            ghosts.remove(ghost)


@outline
def _new_ghosts(scratch: Scratch, tiling: Tiling) -> Ghosts:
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
    tiling: Tiling,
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
        while n and ghosts.n_live:
            scratch.check_stop()
            at, key = queue.top()
            if key == math.inf:
                break
            debtors.trade(at, ghosts)
            queue.update(at, debtors.search(at, ghosts, limit))
        for at in range(n):
            if debtors.pt[at] > 0.0:
                angles = Angles(debtors.y[at], debtors.phi[at])
                momenta.set_momentum(
                    count, from_pt_angles_mass(debtors.pt[at], angles, 0.0)
                )
                momenta.y[count], kept.position[count] = angles.y, starts[number] + at
                count += 1
        kept.offsets[number + 1] = count
