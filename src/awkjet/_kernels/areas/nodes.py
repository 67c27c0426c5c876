"""Where the nodes of an event's history are on the cylinder, and how long they live."""

from __future__ import annotations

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
from awkjet._kernels.compiler.simd import WIDTH, deinterleave, load_up_to_end, store
from awkjet._kernels.history import BEAM, EventHistory
from awkjet._kernels.kinematics import Momentum, angles_of, pt_squared

NO_HOST = -1
# Beyond this rapidity E - |pz| is lost in rounding, so that sums have no definite place.
FARTHEST = 20.0


class Places(Struct):
    """A row for each node. Those of steps to the beam hold nothing."""

    y: Floats
    phi: Floats
    pt2: Floats
    owner: Indices  # room to note each node's jet

    @outline
    def locate(self, event: EventHistory, n_nodes: int) -> None:
        for node in range(0, n_nodes, WIDTH):
            p = momenta_from(event, node)
            y, phi = angles_of(p)
            store(self.y, node, y)
            store(self.phi, node, phi)
            store(self.pt2, node, pt_squared(p))


@outline
def new_places(scratch: Scratch, n_nodes: int) -> Places:
    places = new(scratch, Places)
    places.y = take(scratch, n_nodes + WIDTH, np.float64)
    places.phi = take(scratch, n_nodes + WIDTH, np.float64)
    places.pt2 = take(scratch, n_nodes + WIDTH, np.float64)
    places.owner = take(scratch, n_nodes, np.int32)
    return places


@inline
def find_lives(event: EventHistory, births: Floats, limits: Floats) -> None:
    """For each node, the running maximum at its birth and the largest distance in its life."""
    for node in range(event.n_inputs + event.n_steps):
        births[node] = limits[node] = 0.0
    running = 0.0
    for step in range(event.n_steps):
        distance, made = event.distance[step], event.n_inputs + step
        births[made] = running = max(running, distance)
        for node in (event.first[step], event.second[step]):
            if node != BEAM:
                limits[node] = distance if node == made - 1 else running


@inline
def momenta_from(event: EventHistory, node: int) -> Momentum:
    """The momenta of WIDTH nodes, which the history keeps in rows."""
    rows, at, end = event.momenta, 4 * node, len(event.momenta)
    xz_low, ye_low = deinterleave(
        load_up_to_end(rows, at), load_up_to_end(rows, min(at + WIDTH, end))
    )
    xz_high, ye_high = deinterleave(
        load_up_to_end(rows, min(at + 2 * WIDTH, end)),
        load_up_to_end(rows, min(at + 3 * WIDTH, end)),
    )
    px, pz = deinterleave(xz_low, xz_high)
    py, energy = deinterleave(ye_low, ye_high)
    return Momentum(px, py, pz, energy)
