"""Axes in y and φ: from subjets, from a whole list, and moved towards a minimum of τ."""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    longest_list,
    new,
    share,
    take,
    xp,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    fma,
    load,
    load_up_to_end,
    select,
    splat,
    sqrt,
    store,
    total,
)
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.kinematics import (
    Particles,
    angles_of,
    delta_r_squared,
    wrapped,
)
from awkjet._kernels.points import Points
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure.geometry import part_of, root_raised

# As in the Nsubjettiness contrib: results depend on just where the iteration stops.
PRECISION = 1e-4
MOST_ITERATIONS = 1000


class Axes(Struct):
    """The same number of axes for each list. One that does not exist has y = NaN."""

    per_list: int
    y: Floats
    phi: Floats

    @classmethod
    def allocate(cls, n_lists: int, per_list: int) -> Axes:
        y, phi = xp().full((2, n_lists * per_list), math.nan)
        return cls(per_list=per_list, y=y, phi=phi)

    @inline
    def of_list(self, number: int) -> tuple[Floats, Floats]:
        start, stop = number * self.per_list, (number + 1) * self.per_list
        return self.y[start:stop], self.phi[start:stop]


@inline
def nearest_axis(
    axis_y: Floats, axis_phi: Floats, y: Vec, phi: Vec, R_cutoff: float
) -> tuple[Vec, Vec]:
    """For each particle ΔR² and the axis, or R_cutoff² and -1 if none is nearer than that."""
    best, which = splat(R_cutoff * R_cutoff), splat(-1)
    for k in range(len(axis_y)):
        distance = delta_r_squared(y, phi, axis_y[k], axis_phi[k])
        nearer = distance < best
        best, which = select(nearer, distance, best), select(nearer, k, which)
    return best, which


@kernel
def along_subjets(
    scratch: Scratch,
    history: History,
    subjets: Selection,
    winner_takes_all: bool,
    axes: Axes,
) -> None:
    """The directions of each list's first subjets."""
    event = new(scratch, EventHistory)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        nodes, (y, phi) = subjets.nodes_of(number), axes.of_list(number)
        for k in range(min(len(nodes), len(y))):
            node = nodes[k]
            # The winner itself: the rounding of a merged momentum would show at small β.
            while winner_takes_all and node >= event.n_inputs:
                node = event.parents_by_pt(node - event.n_inputs)[0]
            y[k], phi[k] = angles_of(event.momentum(node))


@kernel
def along_sums(sums: Particles, axes: Axes) -> None:
    for number in share(len(sums.px)):
        axes.y[number], axes.phi[number] = angles_of(sums.momentum(number))


class _Pulls(Struct):
    """One list's particles, padded to whole vectors with pt = 0."""

    count: int
    pt: Floats
    y: Floats
    phi: Floats
    axis: Ints  # the nearest
    weight: Floats  # in that axis's mean

    @inline
    def take_up(self, pt: Floats, y: Floats, phi: Floats) -> None:
        self.count = len(pt)
        for at in range(0, self.count, WIDTH):
            store(self.pt, at, load_up_to_end(pt, at))
            store(self.y, at, load_up_to_end(y, at))
            store(self.phi, at, load_up_to_end(phi, at))

    @inline
    def assign(
        self, axis_y: Floats, axis_phi: Floats, beta: float, R_cutoff: float
    ) -> None:
        for at in range(0, self.count, WIDTH):
            y, phi = load(self.y, at), load(self.phi, at)
            distance, which = nearest_axis(axis_y, axis_phi, y, phi, R_cutoff)
            pull = root_raised(distance + PRECISION * PRECISION, beta - 2.0)
            store(self.axis, at, which)
            store(self.weight, at, load(self.pt, at) * pull)

    @inline
    def mean_offset(
        self, axis: int, axis_y: float, axis_phi: float
    ) -> tuple[float, float]:
        weights = dy = dphi = splat(0.0)
        for at in range(0, self.count, WIDTH):
            weight = select(load(self.axis, at) == axis, load(self.weight, at), 0.0)
            weights = weights + weight
            dy = fma(weight, load(self.y, at) - axis_y, dy)
            dphi = fma(weight, wrapped(load(self.phi, at) - axis_phi), dphi)
        norm = total(weights)
        return (total(dy) / norm, total(dphi) / norm) if norm > 0.0 else (0.0, 0.0)


@kernel
def minimise(
    scratch: Scratch,
    offsets: Ints,
    points: Points,
    beta: float,
    R_cutoff: float,
    axes: Axes,
) -> None:
    """One pass of Lloyd's algorithm (arXiv:1108.2701): iterate to the nearest local minimum."""
    pulls, room = new(scratch, _Pulls), longest_list(offsets) + WIDTH
    pulls.pt, pulls.weight = (
        take(scratch, room, np.float64),
        take(scratch, room, np.float64),
    )
    pulls.y, pulls.phi = (
        take(scratch, room, np.float64),
        take(scratch, room, np.float64),
    )
    pulls.axis = take(scratch, room, np.int64)
    for number in share(len(offsets) - 1):
        pt, y, phi = part_of(points, offsets[number], offsets[number + 1])
        pulls.take_up(pt, y, phi)
        axis_y, axis_phi = axes.of_list(number)
        for _ in range(MOST_ITERATIONS):
            scratch.check_stop()
            pulls.assign(axis_y, axis_phi, beta, R_cutoff)
            moved = 0.0
            for k in range(len(axis_y)):
                dy, dphi = pulls.mean_offset(k, axis_y[k], axis_phi[k])
                axis_y[k], axis_phi[k] = axis_y[k] + dy, wrapped(axis_phi[k] + dphi)
                moved += sqrt(dy * dy + dphi * dphi)
            if moved <= PRECISION * len(axis_y):
                break
