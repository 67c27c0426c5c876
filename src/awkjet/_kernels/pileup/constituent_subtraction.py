"""Event-wide constituent subtraction, with a regular grid of ghosts, in one round or more."""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Ints,
    Scratch,
    inline,
    kernel,
    longest_list,
    new,
    outline,
    take,
)
from awkjet._kernels.compiler.simd import select
from awkjet._kernels.kinematics import (
    Angles,
    Particles,
    delta_r_squared,
)
from awkjet._kernels.pileup.matching import Ghosts, Matching, new_matcher
from awkjet._kernels.pileup.modulation import Modulation
from awkjet._kernels.pileup.tiles import Survivors, Tiles
from awkjet._kernels.pileup.weighted_tree import NO_POINT


class GridGhosts(Ghosts):
    """One at the centre of each tile. Links skip the exhausted ones, around each row."""

    tiling: Tiles
    share: Floats  # its pt at first, or 0 once it is discarded
    flow: Floats  # for each column
    left: Indices  # a live ghost links to itself
    right: Indices
    n_in_row: Indices

    @inline
    def fill(self, rho: float, modulation: Modulation, number: int) -> None:
        tiling, n = self.tiling, self.tiling.n_columns
        for column in range(n):
            self.flow[column] = modulation.around(number, self.place(column).phi)
        for first in range(0, len(self.pt), n):
            pt = rho * tiling.height * tiling.width
            pt *= modulation.along(self.place(first).y)
            for column in range(n):
                self.pt[first + column] = pt * self.flow[column]
                self.share[first + column] = self.pt[first + column]
        self._link()

    @inline
    def share_out(self, discards: bool) -> None:
        """Spread the pt that is left in the first shape, perhaps over the emptied ones only."""
        unused = total = 0.0
        for ghost in range(len(self.pt)):
            discarded = discards & (self.pt[ghost] > 0.0)
            self.share[ghost] = select(discarded, 0.0, self.share[ghost])
            unused, total = unused + self.pt[ghost], total + self.share[ghost]
        factor = unused / total if total > 0.0 else 0.0
        for ghost in range(len(self.pt)):
            self.pt[ghost] = factor * self.share[ghost]
        self._link()

    @outline
    def _link(self) -> None:
        for ghost in range(len(self.pt)):
            self.left[ghost] = self.right[ghost] = ghost
        for row in range(len(self.n_in_row)):
            self.n_in_row[row] = self.tiling.n_columns
        self.n_live = len(self.pt)
        for ghost in range(len(self.pt)):
            if self.pt[ghost] == 0.0:
                self.remove(ghost)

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
            (row + 0.5) * tiling.height + tiling.low,
            (ghost - row * tiling.n_columns + 0.5) * tiling.width,
        )

    @outline
    def nearest(self, y: float, phi: float, limit: float) -> tuple[int, float]:
        tiling, n = self.tiling, self.tiling.n_columns
        own = int(min(max((y - tiling.low) / tiling.height, 0.0), tiling.n_rows - 1.0))
        column = min(int(phi / tiling.width), n - 1)
        best = NO_POINT
        for direction in range(-1, 2, 2):
            row = own + (direction > 0)
            while 0 <= row < tiling.n_rows:
                centre = (row + 0.5) * tiling.height + tiling.low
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


@outline
def _new_ghosts(scratch: Scratch, tiling: Tiles) -> GridGhosts:
    ghosts, n_ghosts = new(scratch, GridGhosts), tiling.n_rows * tiling.n_columns
    ghosts.tiling = tiling
    ghosts.pt = take(scratch, n_ghosts, np.float64)
    ghosts.share = take(scratch, n_ghosts, np.float64)
    ghosts.flow = take(scratch, tiling.n_columns, np.float64)
    ghosts.left = take(scratch, n_ghosts, np.int32)
    ghosts.right = take(scratch, n_ghosts, np.int32)
    ghosts.n_in_row = take(scratch, tiling.n_rows, np.int32)
    return ghosts


@kernel
def subtract_in_events(
    scratch: Scratch,
    tiling: Tiles,
    matching: Matching,
    discards: bool,
    offsets: Ints,
    particles: Particles,
    starts: Ints,
    rho: Floats,
    modulation: Modulation,
    kept: Survivors,
    momenta: Particles,
) -> None:
    ghosts = _new_ghosts(scratch, tiling)
    matcher = new_matcher(scratch, longest_list(offsets), len(ghosts.pt))
    for number in range(len(rho)):
        scratch.check_stop()
        ghosts.fill(rho[number], modulation, number)
        matcher.debtors.read(particles, offsets[number], offsets[number + 1], matching)
        for round_number in range(len(matching.alpha)):
            if round_number:
                ghosts.share_out(discards)
            matcher.trade(scratch, ghosts, matching, round_number)
        matcher.debtors.write(number, starts[number], kept, momenta)
