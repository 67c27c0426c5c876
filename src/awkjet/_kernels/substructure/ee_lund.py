"""The Lund plane of an e+e- event (arXiv:2103.16526), in a tree that is ordered by angle.

The event's last merge joins its two *sides*, and is no splitting. The harder branch is that
with the larger |p|. Azimuths are built up from the angles between the planes of splittings.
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
    first_place,
    inline,
    kernel,
    longest_list,
    new,
    outline,
    share,
    take,
)
from awkjet._kernels.compiler.simd import copysign, sqrt
from awkjet._kernels.elementary import atan2, scaled_log
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.kinematics import Momentum, p_squared, signed_mass, wrapped
from awkjet._kernels.sorting import new_sorter
from awkjet._kernels.substructure.reclustered import hardest_jet
from awkjet._kernels.triples import Triple, Triples, cross, dot, new_triples

EE_VARIABLES = ("eta", "kt", "z", "kappa", "psi", "mass")
_NO_SPLITTING = -1


class EESplittings(Struct):
    """They are stored as they are met, and ``order`` has each list's by falling kt."""

    offsets: Ints
    order: Indices
    eta: Floats
    kt: Floats
    z: Floats
    kappa: Floats
    psi: Floats
    mass: Floats
    depth: Indices
    side: Indices


class _Walk(Struct):
    event: EventHistory
    found: EESplittings
    max_depth: int
    start: int  # of this event's splittings
    count: int
    normals: Triples  # of those, in any length
    waiting: Indices  # softer branches, with the splittings that they come from
    origins: Indices

    @outline
    def through(self, top: int, side: int) -> None:
        """The top splitting of the first side is the reference for that of the second."""
        found, n_waiting = self.found, 1
        self.waiting[0] = top
        self.origins[0] = self.start if self.count > self.start else _NO_SPLITTING
        while n_waiting:
            n_waiting -= 1
            node, before = self.waiting[n_waiting], self.origins[n_waiting]
            depth = 0 if node == top else found.depth[before] + 1
            while node >= self.event.n_inputs:
                found.depth[self.count], found.side[self.count] = depth, side
                node, softer = self._describe(node, before)
                before, self.count = self.count, self.count + 1
                self.waiting[n_waiting], self.origins[n_waiting] = softer, before
                n_waiting += depth != self.max_depth and softer >= self.event.n_inputs

    @inline
    def _describe(self, node: int, before: int) -> tuple[int, int]:
        event, found, at = self.event, self.found, self.count
        harder = event.first[node - event.n_inputs]
        softer = event.second[node - event.n_inputs]
        if p_squared(event.momentum(softer)) > p_squared(event.momentum(harder)):
            harder, softer = softer, harder
        a, b = _spatial(event.momentum(harder)), _spatial(event.momentum(softer))
        size_a, size_b = sqrt(dot(a, a)), sqrt(dot(b, b))
        a, b = _unit(a, size_a), _unit(b, size_b)
        normal, cosine = cross(a, b), dot(a, b)
        sine = sqrt(dot(normal, normal))
        found.z[at] = z = size_b / (size_a + size_b) if size_b else 0.0
        found.kt[at], found.kappa[at] = size_b * sine, z * sine
        # 1/tan(θ/2) is (1 + cos θ)/sin θ, and also sin θ/(1 - cos θ).
        eta = scaled_log(1.0, 1.0 + abs(cosine), sine) if sine > 1e-300 else math.inf
        found.eta[at] = copysign(eta, cosine)
        found.mass[at] = signed_mass(event.momentum(node))
        found.psi[at] = 0.0
        self.normals.put(at - self.start, normal, 3)
        if before != _NO_SPLITTING:
            other = self.normals.at(before - self.start)
            across = cross(other, normal)
            turn = atan2(sqrt(dot(across, across)), dot(other, normal))
            turn = turn if dot(across, a) > 0.0 else -turn
            found.psi[at] = wrapped(found.psi[before] + found.side[at] * turn)
        return harder, softer


@inline
def _spatial(p: Momentum) -> Triple:
    return Triple(p.px, p.py, p.pz)


@inline
def _unit(p: Triple, size: float) -> Triple:
    """A particle at rest points along +z."""
    return Triple(p.a / size, p.b / size, p.c / size) if size else Triple(0.0, 0.0, 1.0)


@kernel
def list_ee_splittings(
    scratch: Scratch, history: History, max_depth: int, found: EESplittings
) -> None:
    walk = new(scratch, _Walk)
    event = new(scratch, EventHistory)
    room = longest_list(history.offsets)
    walk.event, walk.found, walk.max_depth = event, found, max_depth
    walk.waiting = take(scratch, room + 1, np.int32)
    walk.origins = take(scratch, room + 1, np.int32)
    walk.normals, sorter = new_triples(scratch, room), new_sorter(scratch, room)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        walk.start = walk.count = first_place(found.offsets, number, event.offset)
        step = hardest_jet(event) - event.n_inputs
        if step >= 0:
            forward, backward = event.first[step], event.second[step]
            if event.momentum(backward).pz > event.momentum(forward).pz:
                forward, backward = backward, forward
            walk.through(forward, 1)
            walk.through(backward, -1)
        for at in range(walk.start, walk.count):
            found.order[at], sorter.keys[at - walk.start] = at, -found.kt[at]
        sorter.sort(found.order[walk.start : walk.count])
        found.offsets[number + 1] = walk.count
