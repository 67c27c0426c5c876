"""Finding all stable cones, by turning a circle around each particle in turn.

Take a stable cone, and as *pivot* the particle nearest to its edge, inside or out. Slide
the cone straight towards or away from the pivot until that is on the edge: no other
particle crosses. So the cone's other members are those of a circle through the pivot,
and its axis lies in the direction of that circle's centre.

As the circle turns, each neighbour enters once and leaves once. Between two crossings is
an *arc* of directions with the same members. An arc is a candidate only if the axis of
its members, with or without the pivot, lies in that very arc. This test is lenient by
more than any rounding, and the few that pass are decided by `stability`.

Points on a common circle need no special case: whatever their order, they add only arcs
of no length. Points that coincide with the pivot count as part of it.
"""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.angular import (
    LABEL_MASK,
    TURN,
    AngleSorter,
    angle_of,
    key_of,
    new_angle_sorter,
    pseudo_angle,
)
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
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    any_of,
    bitmask,
    count_bits,
    count_from,
    deinterleave,
    fma,
    load,
    lowest_bit,
    maximum,
    minimum,
    select,
    smallest,
    splat,
    sqrt,
    store,
)
from awkjet._kernels.siscone.geometry import SIZE, Components, Geometry, components_of
from awkjet._kernels.siscone.inputs import Inputs
from awkjet._kernels.siscone.protojets import Protojets
from awkjet._kernels.siscone.stability import add_if_stable
from awkjet._kernels.triples import Triple, Triples, new_triples

_COINCIDENT = 1e-12**2
_LEAST_ARC = 1e-10  # keeps a tangent neighbour's entry before its exit
# A running sum is made afresh when it falls to this fraction of its peak. So each
# crossing moves its axis by a rounding error of at most a few 1e-16 / 1e-3.
_FALL = 1e-3
_ERROR_PER_CROSSING = 1e-12
_PIVOT_STEPS, _NEIGHBOUR_STEPS, _ARC_STEPS = 400, 18, 50


class Sweep(Struct):
    """A crossing's label is twice the neighbour's slot, plus 1 if it leaves."""

    inputs: Inputs
    cones: Protojets
    sorter: AngleSorter  # whose keys are all entries, and then all exits
    n_near: int
    near: Indices
    near_places: Triples
    pivot_row: Floats
    sums: Floats  # a row for the arc after each crossing, without the pivot
    set_bits: Indices  # for each byte, the positions of its set bits

    @outline
    def around(self, geometry: Geometry, slot: int) -> None:
        """Add the stable cones that have this particle nearest to their edge."""
        self.cones.check_limits()
        pivot = self.inputs.places.at(slot)
        self._find_neighbours(geometry, pivot)
        self.inputs.allowance.spend(_PIVOT_STEPS + _NEIGHBOUR_STEPS * self.n_near)
        slack = _ERROR_PER_CROSSING * (2 * self.n_near + WIDTH) * geometry.cancellation
        nearest = self._find_crossings(geometry, pivot)
        if nearest > geometry.radius - slack:
            # Alone, though perhaps with others at exactly R, as happens on a grid.
            add_if_stable(geometry, self.cones, pivot)
        if self.n_near:
            self.inputs.allowance.spend(self.sorter.sort(2 * self.n_near))
            self._add_up_arcs()
            self._test_arcs(geometry, pivot, slack)

    @inline
    def _find_neighbours(self, geometry: Geometry, pivot: Triple) -> None:
        inputs, near, count, own = self.inputs, self.near, 0, splat(0.0)
        start, stop = inputs.slots_near(pivot, 2.0 * geometry.radius)
        steps = (stop - start) // 4
        for at in range(start, stop, WIDTH):
            squared = geometry.squared(inputs.free.starting_at(at), pivot)
            twins = bitmask(squared < _COINCIDENT)
            bits = bitmask(squared < geometry.nearby) & ~twins
            store(near, count, load(self.set_bits, WIDTH * bits) + at)
            count += count_bits(bits)
            while twins:
                own += inputs.row(at + lowest_bit(twins))
                twins, steps = twins & (twins - 1), steps + 1
        inputs.allowance.spend(steps)
        self.n_near = count
        store(self.pivot_row, 0, own)
        for k in range(count):
            self.near_places.put(k, inputs.places.at(near[k]), geometry.DIMENSIONS)

    @inline
    def _find_crossings(self, geometry: Geometry, pivot: Triple) -> float:
        """Write the keys, and return a lower bound on the distance to any neighbour."""
        keys, n, least = self.sorter.keys, self.n_near, splat(math.inf)
        exits = self.sorter.in_order
        for at in range(0, n, WIDTH):
            place, is_real = self.near_places.starting_at(at), count_from(at) < n
            s, t = geometry.chart(pivot, place)
            squared = fma(s, s, t * t)
            least = minimum(select(is_real, squared, math.inf), least)
            # The tangent of the angle between the neighbour and either circle's centre.
            tangent = maximum(sqrt((1.0 - squared) / squared), _LEAST_ARC)
            ds, dt, label = tangent * t, tangent * s, load(self.near, at) << 1
            store(keys, at, key_of(pseudo_angle(s + ds, t - dt), label))
            store(exits, at, key_of(pseudo_angle(s - ds, t + dt), label | 1))
        for at in range(0, n, WIDTH):
            store(keys, n + at, load(exits, at))
        beyond_edge = sqrt(smallest(least)) - geometry.chart_radius
        return geometry.radius + beyond_edge / geometry.chart_stretch

    @inline
    def _sum_after(self, key: int) -> Vec:
        """The sum of the members just after a crossing, made without subtraction."""
        keys, n, row = self.sorter.keys, self.n_near, splat(0.0)
        self.inputs.allowance.spend(n // 2)
        for at in range(0, n, WIDTH):
            enters, leaves = load(keys, at), load(keys, n + at)
            is_in = (enters <= key) ^ (leaves <= key) ^ (leaves < enters)
            bits = bitmask(is_in & (count_from(at) < n))
            while bits:
                row += self.inputs.row(self.near[at + lowest_bit(bits)])
                bits &= bits - 1
        return row

    @outline
    def _add_up_arcs(self) -> None:
        crossings, sums, inputs = self.sorter.in_order, self.sums, self.inputs
        is_bound = count_from(0) >= SIZE
        row = self._sum_after(-1)
        floor = _FALL * row
        for arc in range(2 * self.n_near):
            label = crossings[arc] & LABEL_MASK
            row += (1.0 - 2.0 * (label & 1)) * inputs.row(label >> 1)
            floor = maximum(floor, _FALL * row)
            if any_of((row < floor) & is_bound):
                row = self._sum_after(crossings[arc])
                floor = _FALL * row
            store(sums, WIDTH * arc, row)

    @inline
    def _test_arcs(self, geometry: Geometry, pivot: Triple, slack: float) -> None:
        crossings, n_arcs = self.sorter.in_order, 2 * self.n_near
        crossings[n_arcs] = crossings[0]
        own = components_of(load(self.pivot_row, 0))
        chart_slack = slack * geometry.chart_stretch
        inner = max(geometry.chart_radius - chart_slack, 0.0)
        outer = geometry.chart_radius + chart_slack
        for at in range(0, n_arcs, WIDTH):
            start = angle_of(load(crossings, at))
            length = _turn_between(start, angle_of(load(crossings, at + 1)))
            p, is_real = _columns(self.sums, at), count_from(at) < n_arcs
            s, t = geometry.chart(pivot, geometry.axis(p))
            passes = _is_in_arc(s, t, start, length, chart_slack) & is_real
            without = bitmask(passes & (fma(s, s, t * t) >= inner * inner))
            s, t = geometry.chart(pivot, geometry.axis(_plus(p, own)))
            passes = _is_in_arc(s, t, start, length, chart_slack) & is_real
            bits = (
                without | bitmask(passes & (fma(s, s, t * t) <= outer * outer)) << WIDTH
            )
            while bits:
                bit = lowest_bit(bits)
                self._try_arc(geometry, pivot, at + bit % WIDTH, bit >= WIDTH, slack)
                bits &= bits - 1

    @outline
    def _try_arc(
        self, geometry: Geometry, pivot: Triple, arc: int, has_pivot: bool, slack: float
    ) -> None:
        """Drop it if a neighbour at either end is on the wrong side, or a better pivot."""
        self.inputs.allowance.spend(_ARC_STEPS)
        own = select(has_pivot, load(self.pivot_row, 0), 0.0)
        axis = geometry.axis(components_of(load(self.sums, WIDTH * arc) + own))
        margin = abs(geometry.distance(pivot, axis) - geometry.radius) - 2.0 * slack
        for end in range(2):
            label = self.sorter.in_order[arc + end] & LABEL_MASK
            place = self.inputs.places.at(label >> 1)
            depth = geometry.radius - geometry.distance(place, axis)
            if select(label & 1 == end, depth, -depth) < margin:
                return
        row = self._sum_after(self.sorter.in_order[arc]) + own
        add_if_stable(geometry, self.cones, geometry.axis(components_of(row)))


@inline
def _turn_between(start: Vec, stop: Vec) -> Vec:
    return select(stop < start, stop - start + TURN, stop - start)


@inline
def _is_in_arc(s: Vec, t: Vec, start: Vec, length: Vec, slack: float) -> Vec:
    """Whether a point of the chart is within ``slack`` of lying in an arc's directions."""
    turned, size = _turn_between(start, pseudo_angle(s, t)), abs(s) + abs(t)
    outside = minimum(turned - length, TURN - turned)
    return (outside * size <= 4.0 * slack) | (size == 0.0)


@inline
def _plus(p: Components, q: Components) -> Components:
    return Components(p.px + q.px, p.py + q.py, p.third + q.third, p.fourth + q.fourth)


@inline
def _columns(rows: Floats, first: int) -> Components:
    """The four-momenta of WIDTH rows, transposed."""
    px_a, py_a, third_a, fourth_a = _half_columns(rows, WIDTH * first)
    px_b, py_b, third_b, fourth_b = _half_columns(rows, WIDTH * (first + 4))
    return Components(
        deinterleave(px_a, px_b)[0],
        deinterleave(py_a, py_b)[0],
        deinterleave(third_a, third_b)[0],
        deinterleave(fourth_a, fourth_b)[0],
    )


@inline
def _half_columns(rows: Floats, at: int) -> tuple[Vec, Vec, Vec, Vec]:
    even_a, odd_a = deinterleave(load(rows, at), load(rows, at + WIDTH))
    even_b, odd_b = deinterleave(load(rows, at + 2 * WIDTH), load(rows, at + 3 * WIDTH))
    px, third = deinterleave(even_a, even_b)
    py, fourth = deinterleave(odd_a, odd_b)
    return px, py, third, fourth


@outline
def new_sweep(scratch: Scratch, cones: Protojets) -> Sweep:
    sweep, capacity = new(scratch, Sweep), len(cones.inputs.index)
    sweep.inputs, sweep.cones = cones.inputs, cones
    sweep.sorter = new_angle_sorter(scratch, 2 * capacity)
    sweep.near = take(scratch, capacity + WIDTH, np.int32)
    sweep.near_places = new_triples(scratch, capacity)
    sweep.pivot_row = take(scratch, WIDTH, np.float64)
    sweep.sums = take(scratch, WIDTH * (2 * capacity + WIDTH), np.float64)
    sweep.set_bits = take(scratch, WIDTH << WIDTH, np.int32)
    for byte in range(1 << WIDTH):
        bits = byte
        for k in range(WIDTH):
            sweep.set_bits[WIDTH * byte + k] = lowest_bit(bits)
            bits &= bits - 1
    return sweep
