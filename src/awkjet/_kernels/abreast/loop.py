"""Choosing the short lists, and taking them through the merge loop's steps in groups."""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.abreast.finder import MOST_INPUTS, LaneFinder, new_lane_finder
from awkjet._kernels.abreast.histories import LaneHistories
from awkjet._kernels.compiler import (
    Ints,
    Scratch,
    inline,
    kernel,
    longest_list,
    new,
    outline,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    all_of,
    bitmask,
    count_bits,
    count_from,
    largest,
    minimum,
    select,
)
from awkjet._kernels.history import HELD, History
from awkjet._kernels.kinematics import Particles, is_zero
from awkjet._kernels.measures import Measure
from awkjet._kernels.merge_loop import take_step
from awkjet._kernels.points import Point
from awkjet._kernels.recombination import Scheme


@kernel
def choose_short_lists(
    scratch: Scratch, longest: int, particles: Particles, history: History, chosen: Ints
) -> int:
    """List those with at most ``longest`` live particles, by rising number, and count them.

    Each gets that number as its ``n_steps``. Empty lists are then done, and are left out.
    """
    starts = take(scratch, longest + 2, np.int64)
    for n_live in range(longest + 2):
        starts[n_live] = 0
    for number in range(len(history.n_steps)):
        if history.n_steps[number] == HELD:
            continue
        start, stop = history.offsets[number], history.offsets[number + 1]
        n_live = _count_live(particles, start, stop, longest)
        if n_live <= longest and stop - start <= MOST_INPUTS:
            history.n_steps[number] = n_live
            starts[n_live + 1] += n_live > 0
    for n_live in range(longest + 1):
        starts[n_live + 1] += starts[n_live]
    for number in range(len(history.n_steps)):
        n_live = history.n_steps[number]
        if n_live > 0:
            chosen[starts[n_live]] = number
            starts[n_live] += 1
        elif n_live == 0:
            for at in range(
                8 * history.offsets[number], 8 * history.offsets[number + 1]
            ):
                history.momenta[at] = 0.0
    return starts[longest + 1]


@inline
def _count_live(particles: Particles, start: int, stop: int, enough: int) -> int:
    count = 0
    while start < stop and count <= enough:
        live = ~is_zero(particles.momenta_from(start)) & (count_from(start) < stop)
        count, start = count + count_bits(bitmask(live)), start + WIDTH
    return count


@kernel
def cluster_abreast(
    scratch: Scratch,
    measure: Measure,
    scheme: Scheme,
    particles: Particles,
    history: History,
    chosen: Ints,
) -> None:
    """Fill in the histories of the lists from `choose_short_lists`."""
    capacity = min(longest_list(history.offsets), MOST_INPUTS)
    events = new(scratch, LaneHistories)
    events.history = history
    finder: LaneFinder = new_lane_finder(scratch, events, measure.USES_W)
    scheme.reserve(scratch, WIDTH * (capacity + WIDTH))
    for first in range(0, len(chosen), WIDTH):
        scratch.check_stop()
        # Spare lanes repeat the last list, and write the same history for it.
        places = minimum(count_from(first), len(chosen) - 1)
        lists, events.base = chosen[places], (places - first) * (2 * capacity + WIDTH)
        events.open(lists)
        finder.n_live = history.n_steps[lists]
        finder.end = WIDTH * largest(finder.n_live)
        _load_inputs(measure, scheme, particles, events, finder)
        finder.find_first_keys(measure)
        scale = measure.veto_scale(events)
        while True:
            take_step(measure, scheme, finder, events, scale)
            if all_of(finder.is_done):
                break
            finder.settle(measure)
            if finder.is_sparse():
                finder.close_up(measure)


@outline
def _load_inputs(
    measure: Measure,
    scheme: Scheme,
    particles: Particles,
    events: LaneHistories,
    finder: LaneFinder,
) -> None:
    """Write the inputs to the histories, and the live ones' points to the finder."""
    finder.clear()
    slot, beyond = count_from(0), count_from(finder.end)
    for node in range(largest(events.n_inputs)):
        # A list that has ended repeats its last input, as an empty place.
        own, has_ended = minimum(node, events.n_inputs - 1), node >= events.n_inputs
        p = particles.momentum(events.offset + own)
        angles = particles.angles_at(events.offset + own, p)
        events.set_momentum(own, p)
        scheme.note_inputs(events.base + own, angles)
        u, v, w, f = measure.locate(p, angles)
        is_empty = has_ended | is_zero(p)
        finder.take_up(
            slot, node, Point(select(is_empty, math.nan, u), v, w, f), measure.USES_W
        )
        slot = minimum(slot + select(has_ended | ~is_empty, WIDTH, 0), beyond)
