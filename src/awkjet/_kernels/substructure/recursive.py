"""Groomers that look at many splittings of a C/A tree, in the E scheme."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    longest_list,
    new,
    share,
    take,
)
from awkjet._kernels.compiler.simd import sqrt
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import Momentum, add, pt_squared
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure.geometry import root_raised
from awkjet._kernels.substructure.reclustered import hardest_jet, select_one
from awkjet._kernels.substructure.soft_drop import Splittings, mass_drop_of

ENDLESS = -1


class Split(NamedTuple):
    harder: int
    softer: int
    z: float
    angle2: float  # ΔR²


class Hardness(Struct):
    """A splitting passes if z > z_cut (ΔR / R0)^β."""

    z_cut: float
    beta: float
    R0: float
    unit: float  # turns the history's distances into ΔR²

    @inline
    def passes(self, split: Split, R0_squared: float) -> bool:
        return split.z > self.z_cut * root_raised(split.angle2 / R0_squared, self.beta)


@inline
def split_of(event: EventHistory, node: int, unit: float) -> Split:
    step = node - event.n_inputs
    harder, softer = event.parents_by_pt(step)
    a = sqrt(pt_squared(event.momentum(harder)))
    b = sqrt(pt_squared(event.momentum(softer)))
    return Split(harder, softer, b / (a + b) if b else 0.0, event.distance[step] * unit)


class Recursion(Struct):
    n_passes: int  # or ENDLESS
    # Whether they count along each path from the root, and not over the whole tree.
    is_depth: bool
    is_dynamical: bool  # below a splitting that passes, its ΔR is R0


class _Held(Struct):
    """The branches that may yet be split, and the sum of those that may not."""

    count: int
    node: Indices
    depth: Indices
    R0_squared: Floats
    kept: Floats

    @inline
    def put(
        self, event: EventHistory, node: int, depth: int, R0_squared: float
    ) -> None:
        if node < event.n_inputs or depth == 0:
            self.keep(event.momentum(node))
        else:
            at, self.count = self.count, self.count + 1
            self.node[at], self.depth[at], self.R0_squared[at] = node, depth, R0_squared

    @inline
    def keep(self, p: Momentum) -> None:
        self.kept[0], self.kept[1], self.kept[2], self.kept[3] = add(self.total(), p)

    @inline
    def total(self) -> Momentum:
        return Momentum(self.kept[0], self.kept[1], self.kept[2], self.kept[3])

    @inline
    def widest(self, event: EventHistory) -> int:
        """Not the latest merge, since ΔR need not fall on the way down."""
        best, widest = 0, -1.0
        for at in range(self.count):
            distance = event.distance[self.node[at] - event.n_inputs]
            if distance > widest:
                best, widest = at, distance
        return best

    @inline
    def remove(self, at: int) -> tuple[int, int, float]:
        found = int(self.node[at]), int(self.depth[at]), self.R0_squared[at]
        self.count = last = self.count - 1
        self.node[at], self.depth[at] = self.node[last], self.depth[last]
        self.R0_squared[at] = self.R0_squared[last]
        return found


@kernel
def drop_recursively(
    scratch: Scratch,
    history: History,
    hardness: Hardness,
    recursion: Recursion,
    jets: Selection,
    splittings: Splittings,
) -> None:
    """The history is changed, so that its root has only what is left."""
    event = new(scratch, EventHistory)
    held = new(scratch, _Held)
    room = longest_list(history.offsets)
    held.node, held.depth = take(scratch, room, np.int32), take(scratch, room, np.int32)
    held.R0_squared = take(scratch, room, np.float64)
    held.kept = take(scratch, 4, np.float64)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        root = hardest_jet(event)
        at = select_one(jets, number, root)
        splittings.z[at] = splittings.angle[at] = splittings.mu[at] = math.nan
        if root >= event.n_inputs:
            held.kept[0] = held.kept[1] = held.kept[2] = held.kept[3] = 0.0
            depth = recursion.n_passes if recursion.is_depth else ENDLESS
            held.put(event, root, depth, hardness.R0 * hardness.R0)
            _split_held(event, held, hardness, recursion, splittings, at)
            event.set_momentum(root, held.total())


@inline
def _split_held(
    event: EventHistory,
    held: _Held,
    hardness: Hardness,
    recursion: Recursion,
    first: Splittings,
    at: int,
) -> None:
    most, n_passed = ENDLESS if recursion.is_depth else recursion.n_passes, 0
    while held.count and n_passed != most:
        # The order matters only if it decides which splittings are reached.
        node, depth, R0_squared = held.remove(
            held.count - 1 if most == ENDLESS else held.widest(event)
        )
        split = split_of(event, node, hardness.unit)
        if hardness.passes(split, R0_squared):
            if not n_passed:
                a, b = event.momentum(split.harder), event.momentum(split.softer)
                first.z[at], first.angle[at] = split.z, sqrt(split.angle2)
                first.mu[at] = mass_drop_of(event.momentum(node), a, b)
            n_passed, depth = n_passed + 1, depth - 1
            R0_squared = split.angle2 if recursion.is_dynamical else R0_squared
            held.put(event, split.softer, depth, R0_squared)
        else:  # the node now has only its harder parent
            step = node - event.n_inputs
            event.first[step], event.second[step] = split.harder, BEAM
        held.put(event, split.harder, depth, R0_squared)
    while held.count:
        held.keep(event.momentum(held.remove(held.count - 1)[0]))


@kernel
def count_passing(
    scratch: Scratch,
    history: History,
    hardness: Hardness,
    least_angle: float,
    counts: Ints,
) -> None:
    """Iterated soft drop: the primary splittings that pass, up to the first narrow one."""
    event = new(scratch, EventHistory)
    for number in share(len(counts)):
        history.open(number, event)
        node, counts[number] = hardest_jet(event), 0
        while node >= event.n_inputs:
            split = split_of(event, node, hardness.unit)
            if split.angle2 < least_angle * least_angle:
                break
            counts[number] += hardness.passes(split, hardness.R0 * hardness.R0)
            node = split.harder


class Hardest(Struct):
    """For each groomed jet, its splitting with the largest κ, or NaN."""

    z_g: Floats
    R_g: Floats
    kt_g: Floats
    kappa: Floats


@kernel
def select_by_kappa(
    scratch: Scratch,
    history: History,
    unit: float,
    a: float,
    R0: float,
    jets: Selection,
    found: Hardest,
) -> None:
    """Dynamical grooming: of the primary splittings, that with most z (1 - z) pt (ΔR / R0)^a."""
    event = new(scratch, EventHistory)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        root = best = node = hardest_jet(event)
        most = -1.0
        while node >= event.n_inputs:
            split = split_of(event, node, unit)
            kappa = split.z * (1.0 - split.z) * sqrt(pt_squared(event.momentum(node)))
            kappa *= root_raised(split.angle2 / (R0 * R0), a)
            if kappa > most:
                best, most = node, kappa
            node = split.harder
        at = select_one(jets, number, best)
        found.z_g[at] = found.R_g[at] = found.kt_g[at] = found.kappa[at] = math.nan
        if most >= 0.0:
            split = split_of(event, best, unit)
            found.z_g[at], found.R_g[at] = split.z, sqrt(split.angle2)
            found.kt_g[at] = sqrt(
                pt_squared(event.momentum(split.softer)) * split.angle2
            )
            pt = sqrt(pt_squared(event.momentum(root)))
            found.kappa[at] = most / pt if pt else math.nan
