"""Finding each ghost's host from a *joint* history, of the real particles and the ghosts.

In a joint event the real particles come first, so they keep their numbers.
"""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.areas.nodes import NO_HOST
from awkjet._kernels.areas.sums import NodeAreas
from awkjet._kernels.compiler import (
    Indices,
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    longest_list,
    new,
    outline,
    take,
)
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import (
    Angles,
    Momentum,
    Particles,
    angles_of,
    delta_r_squared,
    rapidity,
)

_GHOSTS = -1  # a joint node with no real particle
_UNMATCHED = -1
_REAL = -(2**31)  # a count of ghosts that no number of them brings up to zero


@kernel
def copy_lists(
    source: Particles,
    origins: Ints,
    counts: Ints,
    factor: float,
    joint: Particles,
    starts: Ints,
) -> None:
    """Scale each list's momenta into the joint events, from its start onwards."""
    for number in range(len(counts)):
        for k in range(origins[number], origins[number] + counts[number]):
            at = starts[number] + k - origins[number]
            px, py, pz, energy = source.momentum(k)
            scaled = Momentum(factor * px, factor * py, factor * pz, factor * energy)
            joint.set_momentum(at, scaled)
            joint.y[at] = source.y[k] if len(source.y) else math.nan
            joint.phi[at] = source.phi[k] if len(source.y) else math.nan


class NodeMatching(Struct):
    """Relates the nodes of one joint event to those of the real one."""

    real: EventHistory
    joint: EventHistory
    child: Indices  # of each real node
    core: (
        Indices  # of each joint node: itself before it took its last ghosts, or _GHOSTS
    )
    twin: Indices  # of each core: the real node with the same particles, or _UNMATCHED
    host: Indices  # of each joint node of ghosts

    @inline
    def start(self) -> None:
        real = self.real
        for node in range(real.n_inputs + real.n_steps):
            self.child[node] = _UNMATCHED
        for step in range(real.n_steps):
            if real.second[step] != BEAM:
                self.child[real.first[step]] = real.n_inputs + step
                self.child[real.second[step]] = real.n_inputs + step
        for node in range(self.joint.n_inputs + self.joint.n_steps):
            self.core[node], self.host[node] = _GHOSTS, NO_HOST
        for node in range(real.n_inputs):
            self.core[node] = self.twin[node] = node

    @inline
    def follow(self, step: int) -> None:
        first, second = self.joint.first[step], self.joint.second[step]
        if second == BEAM:
            return
        made, one, other = (
            self.joint.n_inputs + step,
            self.core[first],
            self.core[second],
        )
        if min(one, other) != _GHOSTS:
            self.core[made] = made
            self.twin[made] = self._common_child(self.twin[one], self.twin[other])
        elif one != other:
            self.core[made] = core = max(one, other)
            ghosts = first if one == _GHOSTS else second
            if self.twin[core] == _UNMATCHED:
                core = self._nearest_matched(core, ghosts)
            self.host[ghosts] = self.twin[core]

    @inline
    def _common_child(self, one: int, other: int) -> int:
        if min(one, other) == _UNMATCHED or self.child[one] != self.child[other]:
            return _UNMATCHED
        return self.child[one]

    @outline
    def _nearest_matched(self, core: int, ghosts: int) -> int:
        """Where the histories broke a tie differently, go back to a part that they share."""
        joint = self.joint
        target = angles_of(joint.momentum(ghosts))
        while self.twin[core] == _UNMATCHED:
            step = core - joint.n_inputs
            one, other = self.core[joint.first[step]], self.core[joint.second[step]]
            nearer = self._distance(one, target) < self._distance(other, target)
            core = one if nearer else other
        return core

    @inline
    def _distance(self, node: int, target: Angles) -> float:
        y, phi = angles_of(self.joint.momentum(node))
        return delta_r_squared(y, phi, target.y, target.phi)

    @inline
    def hand_down(self) -> None:
        """Ghosts that merged with each other share their host."""
        joint = self.joint
        for step in range(joint.n_steps - 1, -1, -1):
            host = self.host[joint.n_inputs + step]
            if host != NO_HOST:
                self.host[joint.first[step]] = self.host[joint.second[step]] = host


@kernel
def find_hosts(scratch: Scratch, real: History, joint: History, hosts: Indices) -> None:
    """For each joint input, the real node that it joins as a ghost, or NO_HOST."""
    matching, most_nodes = new(scratch, NodeMatching), 2 * longest_list(joint.offsets)
    matching.real, matching.joint = (
        new(scratch, EventHistory),
        new(scratch, EventHistory),
    )
    matching.child = take(scratch, most_nodes, np.int32)
    matching.core = take(scratch, most_nodes, np.int32)
    matching.twin = take(scratch, most_nodes, np.int32)
    matching.host = take(scratch, most_nodes, np.int32)
    for number in range(len(real.n_steps)):
        real.open(number, matching.real)
        joint.open(number, matching.joint)
        if not matching.joint.n_inputs:
            continue
        matching.start()
        for step in range(matching.joint.n_steps):
            scratch.check_stop()
            matching.follow(step)
        matching.hand_down()
        for node in range(matching.joint.n_inputs):
            hosts[joint.offsets[number] + node] = matching.host[node]


@kernel
def add_empty_jets(
    scratch: Scratch,
    joint: History,
    low: float,
    high: float,
    ghost_area: float,
    weight: float,
    areas: NodeAreas,
) -> None:
    event, empty = new(scratch, EventHistory), areas.empty
    n_ghosts = take(scratch, 2 * longest_list(joint.offsets), np.int64)
    for number in range(len(joint.n_steps)):
        joint.open(number, event)
        n_real = areas.offsets[number + 1] - areas.offsets[number]
        for node in range(event.n_inputs):
            n_ghosts[node] = _REAL if node < n_real else 1
        for step in range(event.n_steps):
            first, second = event.first[step], event.second[step]
            if second != BEAM:
                n_ghosts[event.n_inputs + step] = n_ghosts[first] + n_ghosts[second]
            elif n_ghosts[first] > 0 and low <= rapidity(event.momentum(first)) <= high:
                empty.count[number] += weight
                empty.area[number] += ghost_area * n_ghosts[first]
