"""Finding each ghost's host by replaying the real history, where ghosts act alone.

That is so for passive areas, and for anti-kt's active ones: its ghosts turn to each other
only when all real particles have gone. With p <= 0, a ghost is at d = f ΔR² from a node
whose factor is f, and joins it before the first step whose distance is larger.

The distances of the steps do not always rise. But a step below the running maximum must
involve the node just made, since all other pairs were there when that maximum was the
smallest distance. So a node takes the ghosts that are nearer than the largest distance in
its life, at the "time" max(d, running maximum at its birth), and a ghost goes to the node
with the earliest time, or at equal times to the older. Each node thus paints one disc.
"""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.areas.lattice import Lattice, Patch
from awkjet._kernels.areas.nodes import FARTHEST, NO_HOST, find_lives, new_places
from awkjet._kernels.areas.sums import GhostTally
from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Scratch,
    Struct,
    inline,
    kernel,
    longest_list,
    new,
    outline,
    take,
)
from awkjet._kernels.compiler.simd import WIDTH, load, maximum, select, store
from awkjet._kernels.elementary import PI
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.kinematics import Particles, delta_r_squared
from awkjet._kernels.measures import momentum_factor
from awkjet._kernels.queries import Selection


class Disc(Struct):
    """The ghosts that one node would take."""

    node: int
    y: float
    phi: float
    factor: float
    birth: float
    limit: float


class UnhostedArea(Struct):
    """For each event, the area of the ghosts within a range of rapidity that join no node."""

    low: float = 0.0
    high: float = 0.0
    area: Floats = np.empty(0)  # empty unless it is wanted

    @inline
    def add(self, number: int, y: Floats, hosts: Indices, ghost_area: float) -> None:
        for k in range(len(hosts) if len(self.area) else 0):
            if hosts[k] == NO_HOST and self.low <= y[k] <= self.high:
                self.area[number] += ghost_area


class Canvas(Struct):
    """An event's ghosts, with the best host so far of each and the time when it joins."""

    lattice: Lattice
    first_row: int
    n_rows: int
    ghosts: Particles
    time: Floats
    hosts: Indices

    @inline
    def prepare(self, patch: Patch) -> int:
        self.first_row, self.n_rows = patch.first_row, patch.n_rows
        n_ghosts = patch.n_rows * self.lattice.n_columns
        self.lattice.write(patch, self.ghosts, 0)
        for at in range(0, n_ghosts, WIDTH):
            store(self.time, at, math.inf)
            store(self.hosts, at, NO_HOST)
        return n_ghosts

    @outline
    def paint(self, disc: Disc) -> None:
        lattice, n = self.lattice, self.lattice.n_columns
        radius = min(math.sqrt(disc.limit / disc.factor), lattice.margin)
        bottom = max(lattice.row_of(disc.y - radius) - self.first_row, 0)
        top = min(lattice.row_of(disc.y + radius) - self.first_row + 1, self.n_rows)
        left = math.floor((disc.phi + PI - radius) / lattice.width)
        right = math.floor((disc.phi + PI + radius) / lattice.width) + 1
        self._paint_columns(disc, bottom, top, max(left, 0), min(right, n))
        if left < 0:
            self._paint_columns(disc, bottom, top, max(left + n, 0), n)
        if right > n:
            self._paint_columns(disc, bottom, top, 0, min(right - n, n))

    @inline
    def _paint_columns(
        self, disc: Disc, bottom: int, top: int, left: int, right: int
    ) -> None:
        """Ghosts beside the columns do no harm, since their true distances are used."""
        ghosts, n = self.ghosts, self.lattice.n_columns
        for row in range(bottom, top):
            for at in range(row * n + left & -WIDTH, row * n + right, WIDTH):
                distance = disc.factor * delta_r_squared(
                    load(ghosts.y, at), load(ghosts.phi, at), disc.y, disc.phi
                )
                time, best = maximum(distance, disc.birth), load(self.time, at)
                taken = (distance < disc.limit) & (time < best)
                store(self.time, at, select(taken, time, best))
                store(self.hosts, at, select(taken, disc.node, load(self.hosts, at)))


@outline
def _new_canvas(scratch: Scratch, lattice: Lattice) -> Canvas:
    most_rows = 2 * int((FARTHEST + 2 * lattice.margin) / lattice.height) + 4
    length = most_rows * lattice.n_columns + WIDTH
    canvas, ghosts = new(scratch, Canvas), new(scratch, Particles)
    ghosts.px = take(scratch, length, np.float64)
    ghosts.py = take(scratch, length, np.float64)
    ghosts.pz = take(scratch, length, np.float64)
    ghosts.E = take(scratch, length, np.float64)
    ghosts.y = take(scratch, length, np.float64)
    ghosts.phi = take(scratch, length, np.float64)
    canvas.lattice, canvas.ghosts = lattice, ghosts
    canvas.time = take(scratch, length, np.float64)
    canvas.hosts = take(scratch, length, np.int32)
    return canvas


@kernel
def replay_ghosts(
    scratch: Scratch,
    history: History,
    jets: Selection,
    lattice: Lattice,
    power: float,
    scale: float,
    ghost_area: float,
    areas: GhostTally,
    unhosted: UnhostedArea,
) -> None:
    """Add the area of one set of ghosts. The history's distances are ``scale`` f ΔR²."""
    event, disc = new(scratch, EventHistory), new(scratch, Disc)
    most_nodes = 2 * longest_list(history.offsets)
    places, canvas = new_places(scratch, most_nodes), _new_canvas(scratch, lattice)
    births = take(scratch, most_nodes, np.float64)
    limits = take(scratch, most_nodes, np.float64)
    for number in range(len(history.n_steps)):
        history.open(number, event)
        n_nodes = event.n_inputs + event.n_steps
        places.locate(event, n_nodes)
        n_ghosts = canvas.prepare(
            lattice.patch_for(event, places, jets.nodes_of(number))
        )
        find_lives(event, births, limits)
        for node in range(n_nodes):
            if limits[node] > 0.0 and lattice.can_reach(places.y[node]):
                scratch.check_stop()
                disc.node, disc.y, disc.phi = node, places.y[node], places.phi[node]
                disc.factor = momentum_factor(places.pt2[node], power)
                disc.birth, disc.limit = births[node] / scale, limits[node] / scale
                canvas.paint(disc)
        areas.add_ghosts(number, canvas.ghosts, 0, canvas.hosts[0:n_ghosts], ghost_area)
        unhosted.add(number, canvas.ghosts.y, canvas.hosts[0:n_ghosts], ghost_area)
