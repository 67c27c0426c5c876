"""Exact thrust, by turning a plane around each particle in turn.

The most of Σ|p·n| over unit vectors n is the longest of the sums Σ ±p, and the best signs
are those of the two sides of a plane. That plane can be tilted until it holds a particle,
the pivot. As it then makes half a turn around the pivot, every other particle changes
sides once. That gives N² sums in all, for N sorts.

Every sum that is tried is a valid choice of signs, so ties and rounding can never make
the result too large. Particles along the pivot are on one side or the other with it.

One such turn gives the major axis. For the thrust axis, `thrust_cells` is nearly always quicker.
"""

from __future__ import annotations

import math

from awkjet._kernels.angular import (
    LABEL_MASK,
    TURN,
    AngleSorter,
    key_of,
    new_angle_sorter,
    pseudo_angle,
)
from awkjet._kernels.compiler import (
    Floats,
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    longest_list,
    new,
    outline,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    copysign,
    count_from,
    fma,
    select,
    splat,
    sqrt,
    store,
    total,
)
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.thrust_cells import new_cell_search
from awkjet._kernels.triples import (
    Triple,
    Triples,
    cross,
    dot,
    moved,
    new_triples,
    perpendiculars,
    scaled,
)

N_AXES = 3  # thrust, major and minor
_ALONG_PIVOT = 1e-10**2
_LAST_ANGLE = math.nextafter(2 * TURN, 0.0)
_UNDERFLOW = 1e-280
# Sorting is eight times slower if most particles are at one angle around the pivot.
_MOST_CROWDING = 30 * 10**9  # about the nanoseconds that this may add to an event
_SAMPLED_FROM, _SAMPLES = 20_000, 64  # fewer particles cannot reach that
_TOO_CROWDED = (
    "an event has more than 20,000 particles, many of them in one plane or along one "
    "line, and its thrust would take minutes: use transverse_thrust if that plane is "
    "pz = 0, or take the thrust of small jets in place of particles"
)


class Shapes(Struct):
    """N_AXES entries for each event. The values are NaN where it has no momentum."""

    value: Floats
    x: Floats
    y: Floats
    z: Floats

    @inline
    def put(self, index: int, value: float, axis: Triple) -> None:
        self.value[index] = value
        self.x[index], self.y[index], self.z[index] = axis


class _Event(Struct):
    count: int
    momenta: Triples  # and zeros after them
    turned: Triples  # each with the sign that it has before it is crossed
    sorter: AngleSorter
    crowding: int  # what it added to the last sort

    @outline
    def fill(self, particles: Particles, start: int, stop: int, flat: bool) -> float:
        """Take the momenta, in a unit that keeps their squares in range. Return Σ|p|."""
        self.count, largest, lengths = stop - start, 0.0, splat(0.0)
        for at in range(start, stop):
            px, py, pz, _ = particles.momentum(at)
            largest = max(largest, abs(px), abs(py), 0.0 if flat else abs(pz))
        for at in range(0, self.count, WIDTH):
            px, py, pz, _ = particles.momenta_from(start + at)
            is_real = count_from(at) < self.count
            p = Triple(
                select(is_real, px / largest, 0.0),
                select(is_real, py / largest, 0.0),
                select(is_real & (not flat), pz / largest, 0.0),
            )
            self.momenta.store_from(at, p)
            lengths += sqrt(dot(p, p))
        return total(lengths)

    @outline
    def longest_around(self, pivot: Triple, lift: float) -> Triple:
        """The longest sum as a plane turns around a unit vector.

        Components along the pivot count ``lift`` times: 1, or 0 to project them away.
        """
        first, second = perpendiculars(pivot)
        keys, turned = self.sorter.keys, self.turned
        start = along = Triple(splat(0.0), splat(0.0), splat(0.0))
        for at in range(0, self.count, WIDTH):
            p = self.momenta.starting_at(at)
            s, t, height = dot(p, first), dot(p, second), dot(p, pivot)
            is_along = fma(s, s, t * t) <= _ALONG_PIVOT * lift * height * height
            p, sign = Triple(s, t, lift * height), copysign(1.0, t)
            along = moved(along, select(is_along, copysign(1.0, height), 0.0), p)
            p = scaled(select(is_along, 0.0, sign), p)
            start = moved(start, 1.0, p)
            turned.store_from(at, p)
            # Stretch the half turn to a whole one, which the sorter's buckets cover.
            angle = 2.0 * pseudo_angle(sign * s, abs(t)) - TURN
            angle = select(
                is_along, TURN, select(angle < 2.0 * TURN, angle, _LAST_ANGLE)
            )
            store(keys, at, key_of(angle, count_from(at)))
        self.crowding = self.sorter.sort(self.count)
        running, own = _total(start), _total(along)
        best, longest, in_order = running, -math.inf, self.sorter.in_order
        for k in range(self.count):
            running = moved(running, -2.0, turned.at(in_order[k] & LABEL_MASK))
            length = fma(2.0, abs(dot(running, own)), dot(running, running))
            if length > longest:
                best, longest = running, length
        best = moved(best, copysign(1.0, dot(best, own)), own)
        return moved(moved(scaled(best.a, first), best.b, second), best.c, pivot)

    @outline
    def projected_on(self, axis: Triple) -> float:
        """Σ|p·n|"""
        lengths = splat(0.0)
        for at in range(0, self.count, WIDTH):
            lengths += abs(dot(self.momenta.starting_at(at), axis))
        return total(lengths)


@kernel
def find_thrust(
    scratch: Scratch,
    transverse: bool,
    offsets: Ints,
    particles: Particles,
    shapes: Shapes,
) -> None:
    """If ``transverse``, the first axis is the beam, so the major is the transverse thrust."""
    event, largest_event = new(scratch, _Event), longest_list(offsets)
    event.momenta = new_triples(scratch, largest_event)
    event.turned = new_triples(scratch, largest_event)
    event.sorter = new_angle_sorter(scratch, largest_event)
    cells = new_cell_search(scratch, 0 if transverse else largest_event)
    for number in range(len(offsets) - 1):
        norm = event.fill(particles, offsets[number], offsets[number + 1], transverse)
        axis = Triple(0.0, 0.0, 1.0)
        if not transverse:
            is_found = cells.longest_sum(event.momenta, event.count)
            axis = (
                _direction(cells.best.at(0))
                if is_found
                else _thrust_axis(scratch, event)
            )
        major = _direction_across(axis, event.longest_around(axis, 0.0))
        for k, each in enumerate((axis, major, cross(axis, major))):
            # Rounding could take a pencil-like event just past 1.
            value = event.projected_on(each) / norm
            shapes.put(N_AXES * number + k, select(value > 1.0, 1.0, value), each)


@outline
def _refuse_if_crowded(event: _Event) -> None:
    """Foretell the cost from a few pivots."""
    crowding = 0
    for sample in range(_SAMPLES):
        p = event.momenta.at(sample * event.count // _SAMPLES)
        if dot(p, p) > _UNDERFLOW:
            event.longest_around(_direction(p), 1.0)
            crowding += event.crowding
    if crowding * event.count > _MOST_CROWDING * _SAMPLES:
        raise ValueError(_TOO_CROWDED)


@inline
def _thrust_axis(scratch: Scratch, event: _Event) -> Triple:
    if event.count > _SAMPLED_FROM:
        _refuse_if_crowded(event)
    best = Triple(0.0, 0.0, 0.0)
    for k in range(event.count):
        scratch.check_stop()
        p = event.momenta.at(k)
        if dot(p, p) > _UNDERFLOW:
            longest = event.longest_around(_direction(p), 1.0)
            if dot(longest, longest) > dot(best, best):
                best = longest
    return _direction(best)


@outline
def _direction(p: Triple) -> Triple:
    """The unit vector along ±p whose z, or if that is 0 whose y, or else x, is positive."""
    leading = p.c if p.c != 0.0 else p.b if p.b != 0.0 else p.a
    return scaled(copysign(1.0, leading) / sqrt(dot(p, p)), p)


@inline
def _direction_across(axis: Triple, p: Triple) -> Triple:
    """If no momentum is across the axis, any perpendicular is as good as another."""
    return _direction(p if dot(p, p) > _UNDERFLOW else perpendiculars(axis)[0])


@inline
def _total(p: Vec) -> Triple:
    return Triple(total(p.a), total(p.b), total(p.c))
