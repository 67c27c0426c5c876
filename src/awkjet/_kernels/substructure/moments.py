"""Sums of pt^κ ΔR^β around axes: N-subjettiness and the angularities."""

from __future__ import annotations

import math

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
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    count_from,
    load_up_to_end,
    minimum,
    select,
    splat,
    total,
)
from awkjet._kernels.elementary import raised
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.kinematics import Angles, p_squared
from awkjet._kernels.points import Points, new_points
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure.axes import Axes, nearest_axis
from awkjet._kernels.substructure.geometry import (
    EnergyAndChord,
    angle_of_chord,
    part_of,
    root_raised,
    sum_of,
)


class Moment(Struct):
    kappa: float
    beta: float
    R_cutoff: float  # ΔR counts as no more than this
    normalized: bool  # pt is a fraction of the list's scalar sum


@kernel
def sum_around_axes(
    scratch: Scratch,
    offsets: Ints,
    points: Points,
    axes: Axes,
    moment: Moment,
    sums: Floats,
) -> None:
    """NaN for a normalised moment of a list without pt."""
    for number in share(len(offsets) - 1):
        pt, y, phi = part_of(points, offsets[number], offsets[number + 1])
        axis_y, axis_phi = axes.of_list(number)
        terms, norm = splat(0.0), sum_of(pt) if moment.normalized else 1.0
        for at in range(0, len(pt), WIDTH):
            z = load_up_to_end(pt, at) / norm
            distance, _ = nearest_axis(
                axis_y,
                axis_phi,
                load_up_to_end(y, at),
                load_up_to_end(phi, at),
                moment.R_cutoff,
            )
            term = raised(z, moment.kappa) * root_raised(distance, moment.beta)
            terms = terms + select(z > 0.0, term, 0.0)
        sums[number] = total(terms) if norm else math.nan


@kernel
def sum_around_subjets(
    scratch: Scratch,
    history: History,
    subjets: Selection,
    winner_takes_all: bool,
    points: Points,
    moment: Moment,
    sums: Floats,
) -> None:
    """The same on the sphere, with energies and θ, around the directions of subjets."""
    event, sphere = new(scratch, EventHistory), new(scratch, EnergyAndChord)
    axes = new_points(scratch, longest_list(history.offsets), True)
    for number in share(len(sums)):
        history.open(number, event)
        nodes, start = subjets.nodes_of(number), event.offset
        for k in range(len(nodes)):
            axis = _winner(event, nodes[k]) if winner_takes_all else nodes[k]
            # An input's own point, which is at exactly no distance from itself.
            merged = sphere.locate(event.momentum(axis), Angles(0.0, 0.0))
            axes.put(k, points.get(start + axis) if axis < event.n_inputs else merged)
        terms, stop = splat(0.0), start + event.n_inputs
        for at in range(start, stop, WIDTH):
            block, nearest = points.load_from(at), splat(4.0)
            for k in range(len(nodes)):
                nearest = minimum(sphere.distance(block, axes.get(k)), nearest)
            theta = minimum(angle_of_chord(nearest), moment.R_cutoff)
            term = block.f * root_raised(theta * theta, moment.beta)
            terms = terms + select(count_from(at) < stop, term, 0.0)
        norm = sum_of(points.f[start:stop]) if moment.normalized else 1.0
        sums[number] = total(terms) / norm if norm else math.nan


@inline
def _winner(event: EventHistory, node: int) -> int:
    """The input with its direction: a merged momentum's rounding would show at small β."""
    while node >= event.n_inputs:
        step = node - event.n_inputs
        a = min(event.first[step], event.second[step])
        b = max(event.first[step], event.second[step])
        node = b if p_squared(event.momentum(b)) > p_squared(event.momentum(a)) else a
    return node
