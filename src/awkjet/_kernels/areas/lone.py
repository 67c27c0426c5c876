"""Finding the hosts of a few ghosts from the real history alone.

A lone ghost joins the node with the earliest time, as `replay.py` explains. That is its host
among other ghosts too, unless two of them are nearer than the time at which the first leaves.
"""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.areas.nodes import NO_HOST, find_lives, momenta_from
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
    outline,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    any_of,
    count_from,
    load,
    maximum,
    minimum,
    select,
    smallest,
    splat,
    store,
)
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.kinematics import Particles, angles_of, is_zero
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points, new_points
from awkjet._kernels.strategies.nearest import Nearest, improved

MOST_GHOSTS = 200  # in a list: with more, clustering them is quicker


class Hosts(Struct):
    """The nodes of one real event."""

    count: int
    points: Points
    births: Floats
    limits: Floats

    @outline
    def describe(
        self, measure: Measure, event: EventHistory, inputs: Particles, offset: int
    ) -> None:
        self.count = event.n_inputs + event.n_steps
        _locate(measure, inputs, offset, event.n_inputs, self.points)
        for node in range(event.n_inputs, self.count, WIDTH):
            p = momenta_from(event, node)
            self.points.store_from(node, measure.locate(p, angles_of(p)))
        find_lives(event, self.births, self.limits)
        store(self.points.u, self.count, math.nan)

    @inline
    def end(self) -> float:
        """The time by which all have gone."""
        return self.births[self.count - 1] if self.count else 0.0

    @inline
    def host_of(self, measure: Measure, ghost: Point) -> tuple[float, int]:
        """When a ghost leaves, and for which node."""
        beam = measure.scale * measure.beam_distance(ghost)
        first = Nearest(splat(beam), splat(NO_HOST))
        for at in range(0, self.count, WIDTH):
            distance = measure.scale * measure.distance(
                ghost, self.points.load_from(at)
            )
            time = maximum(distance, load(self.births, at))
            time = select(distance < load(self.limits, at), time, math.inf)
            first = improved(first, time, count_from(at))
        time = smallest(first.key)
        return time, smallest(select(first.key == time, first.partner, self.count))


@outline
def _locate(
    measure: Measure, particles: Particles, offset: int, count: int, points: Points
) -> None:
    for start in range(0, count, WIDTH):
        p = particles.momenta_from(offset + start)
        u, v, w, f = measure.locate(p, particles.angles_from(offset + start, p))
        live = ~is_zero(p) & (count_from(start) < count)
        points.store_from(start, Point(select(live, u, math.nan), v, w, f))


@inline
def _any_meet(measure: Measure, ghosts: Points, times: Floats, count: int) -> bool:
    for k in range(count):
        for at in range(0, k, WIDTH):
            apart = measure.scale * measure.distance(
                ghosts.get(k), ghosts.load_from(at)
            )
            meet = apart <= minimum(load(times, at), times[k])
            if any_of(meet & (count_from(at) < k)):
                return True
    return False


@kernel
def find_hosts(
    scratch: Scratch,
    measure: Measure,
    inputs: Particles,
    history: History,
    offsets: Ints,
    ghosts: Particles,
    hosts: Indices,
    left: Ints,
) -> None:
    """``left`` counts the ghosts of each list. It becomes 0 where their hosts are found.

    There is a list for each event, and then again for each further collection.
    """
    event, nodes = new(scratch, EventHistory), new(scratch, Hosts)
    most_nodes, n_events = 2 * longest_list(history.offsets), len(history.n_steps)
    nodes.points = new_points(scratch, most_nodes, measure.USES_W)
    nodes.births = take(scratch, most_nodes + WIDTH, np.float64)
    nodes.limits = take(scratch, most_nodes + WIDTH, np.float64)
    points = new_points(scratch, MOST_GHOSTS, measure.USES_W)
    times = take(scratch, MOST_GHOSTS + WIDTH, np.float64)
    for number in range(n_events):
        history.open(number, event)
        is_described = False
        for own in range(number, len(left), n_events):
            if not 0 < left[own] <= MOST_GHOSTS:
                continue
            if not is_described:
                nodes.describe(measure, event, inputs, history.offsets[number])
                is_described = True
            _locate(measure, ghosts, offsets[own], left[own], points)
            for k in range(left[own]):
                scratch.check_stop()
                time, hosts[offsets[own] + k] = nodes.host_of(measure, points.get(k))
                # Ghosts that meet after the real particles have gone do no harm.
                times[k] = min(time, nodes.end())
            if not _any_meet(measure, points, times, left[own]):
                left[own] = 0
