"""The merge loop that all sequential algorithms and strategies share."""

from __future__ import annotations

import math

from awkjet._kernels.compiler import (
    Ints,
    Scratch,
    inline,
    kernel,
    longest_list,
    new,
    outline,
    share,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    all_of,
    bitmask,
    count_bits,
    count_from,
    select,
)
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import Angles, Particles, angles_of, is_zero
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points
from awkjet._kernels.recombination import Scheme
from awkjet._kernels.strategies import Finder, Strategy


@kernel
def cluster_events(
    scratch: Scratch,
    measure: Measure,
    scheme: Scheme,
    strategy: Strategy,
    particles: Particles,
    history: History,
    chosen: Ints,
) -> None:
    """Fill in the history of each chosen event that the strategy accepts."""
    finder = strategy.new_finder(scratch, measure, longest_list(history.offsets))
    scheme.reserve(scratch, longest_list(history.offsets))
    event = new(scratch, EventHistory)
    for k in share(len(chosen)):
        number = chosen[k]
        history.open(number, event)
        offset = history.offsets[number]
        n_live = load_inputs(
            measure, scheme, particles, offset, event, finder.input_points()
        )
        if n_live and not finder.start(measure, event, n_live):
            continue
        history.n_steps[number], event.n_steps = n_live, 0
        scale = measure.veto_scale(event)
        for _ in range(n_live):
            scratch.check_stop()
            take_step(measure, scheme, finder, event, scale)


@kernel
def merge_nothing(scratch: Scratch, particles: Particles, history: History) -> None:
    """Send each input to the beam."""
    event = new(scratch, EventHistory)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        event.n_steps = 0
        for node in range(event.n_inputs):
            p = particles.momentum(history.offsets[number] + node)
            event.set_momentum(node, p)
            if not is_zero(p):
                event.record(node, BEAM, 0.0)
        history.n_steps[number] = event.n_steps


@outline
def load_inputs(
    measure: Measure,
    scheme: Scheme,
    particles: Particles,
    offset: int,
    event: EventHistory,
    points: Points,
) -> int:
    """Write an event's inputs to its history and its points. Count those that take part."""
    n_live = 0
    for start in range(0, event.n_inputs, WIDTH):
        p = particles.momenta_from(offset + start)
        live = ~is_zero(p) & (count_from(start) < event.n_inputs)
        angles = particles.angles_from(offset + start, p)
        scheme.note_inputs(count_from(start), angles)
        u, v, w, f = measure.locate(p, angles)
        points.store_from(start, Point(select(live, u, math.nan), v, w, f))
        n_live += count_bits(bitmask(live))
    for node in range(event.n_inputs):
        event.set_momentum(node, particles.momentum(offset + node))
    return n_live


@inline
def take_step(
    measure: Measure, scheme: Scheme, finder: Finder, event: EventHistory, scale: Vec
) -> None:
    """For one event, or for one in each lane, with the finder and the history of `abreast`."""
    first, second, distance = finder.pop(measure)
    leaving, partner, distance = measure.decide(event, first, second, distance, scale)
    node = event.record(leaving, partner, distance)
    if all_of(second == BEAM):
        return
    other = select(second == BEAM, first, second)
    p, angles = scheme.merge(event, first, other, node)
    event.set_momentum(node, p)
    if measure.VETOES:  # then the other of the pair goes on as it was
        vetoed = partner != second
        node = select(vetoed, first + other - leaving, node)
        p = event.momentum(node)
        y, phi = angles_of(p)
        angles = Angles(select(vetoed, y, angles.y), select(vetoed, phi, angles.phi))
    finder.insert(measure, node, measure.locate(p, angles))
