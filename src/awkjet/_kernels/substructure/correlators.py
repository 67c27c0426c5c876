"""Energy correlators: sums over all subsets of N particles, the last of them in SIMD.

A subset's particles are taken by falling index, so only angles to earlier particles are
needed. Each row of those is padded with zeros, and a zero angle makes any term vanish, so the
innermost loop needs no mask.
"""

from __future__ import annotations

import math
from typing import Any, TypeAlias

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
    outline,
    share,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    count_from,
    fma,
    load,
    minimum,
    select,
    splat,
    store,
    total,
)
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points, new_points
from awkjet._kernels.substructure.geometry import root_raised, sum_of

_State: TypeAlias = Any
_Sum: TypeAlias = Any
_Rows: TypeAlias = tuple[Floats, ...]  # the angles to the particles chosen so far


class AllAngles(Struct):
    """The product of a subset's angles, built up one angle at a time."""

    @inline
    def begin(self) -> _State:
        return 1.0

    @inline
    def include(self, state: _State, angle: Vec) -> _State:
        return state * angle

    @inline
    def product(self, state: _State) -> Vec:
        return state

    @inline
    def zero(self) -> _Sum:
        return splat(0.0)

    @inline
    def add(self, result: _Sum, term: _Sum, weight: Vec) -> _Sum:
        return fma(term, weight, result)

    @inline
    def save(self, result: _Sum, values: Floats, number: int) -> None:
        values[number] = total(result)


class EveryProduct(AllAngles):
    """Three sums at once: of all angles, of the smallest two, and of the smallest."""

    @inline
    def begin(self) -> _State:
        return 1.0, math.inf, math.inf

    @inline
    def include(self, state: _State, angle: Vec) -> _State:
        whole, two, one = state
        return whole * angle, minimum(one * angle, two), minimum(angle, one)

    @inline
    def zero(self) -> _Sum:
        return splat(0.0), splat(0.0), splat(0.0)

    @inline
    def add(self, result: _Sum, term: _Sum, weight: Vec) -> _Sum:
        return (
            fma(term[0], weight, result[0]),
            fma(term[1], weight, result[1]),
            fma(term[2], weight, result[2]),
        )

    @inline
    def save(self, result: _Sum, values: Floats, number: int) -> None:
        for k, part in enumerate(result):
            values[3 * number + k] = total(part)


class SmallestAngles(AllAngles):
    """The product of the smallest ``count`` angles, without sorting them.

    Entry t of the state is the least product of ``count - t`` of the angles so far, or
    infinite if there is none. The compiler drops the entries that cannot reach entry 0.
    """

    count: int

    @inline
    def begin(self) -> _State:
        v = self.count
        return (
            _one_if(v == 0), _one_if(v == 1), _one_if(v == 2), _one_if(v == 3), _one_if(v == 4),
            _one_if(v == 5), _one_if(v == 6), _one_if(v == 7), _one_if(v == 8), _one_if(v == 9),
        )  # fmt: skip

    @inline
    def include(self, state: _State, angle: Vec) -> _State:
        # Infinity times a zero angle is NaN, which `minimum` passes over.
        return (
            minimum(state[1] * angle, state[0]),
            minimum(state[2] * angle, state[1]),
            minimum(state[3] * angle, state[2]),
            minimum(state[4] * angle, state[3]),
            minimum(state[5] * angle, state[4]),
            minimum(state[6] * angle, state[5]),
            minimum(state[7] * angle, state[6]),
            minimum(state[8] * angle, state[7]),
            minimum(state[9] * angle, state[8]),
            minimum(math.inf * angle, state[9]),
        )

    @inline
    def product(self, state: _State) -> Vec:
        return state[0]


@inline
def _one_if(condition: bool) -> float:
    return select(condition, 1.0, math.inf)


class _Table(Struct):
    """One list's particles, with weights that sum to 1, and their angles to the power β."""

    scratch: Scratch
    points: Points
    starts: Ints  # of the rows
    angles: Floats

    @inline
    def row(self, i: int) -> Floats:
        return self.angles[self.starts[i] : self.starts[i] + _padded(i)]

    @outline
    def take_weighted(self, points: Points, start: int, stop: int) -> int:
        """Keep the particles that have a weight, and count them."""
        n, scale = 0, sum_of(points.f[start:stop])
        for at in range(start, stop):
            u, v, w, weight = points.get(at)
            self.points.put(n, Point(u, v, w, weight / scale))
            n += weight != 0.0
        store(self.points.f, n, 0.0)
        return n

    @outline
    def fill(self, geometry: Measure, beta: float, n: int) -> float:
        """Work out the rows, and return the two-point correlator."""
        result = splat(0.0)
        for i in range(1, n):
            self.scratch.check_stop()
            row, point = self.row(i), self.points.get(i)
            for at in range(0, i, WIDTH):
                others = self.points.load_from(at)
                angle = root_raised(geometry.distance(point, others), beta)
                angle = select(count_from(at) < i, angle, 0.0)
                store(row, at, angle)
                result = fma(angle, point.f * others.f, result)
        return total(result)


@inline
def _padded(length: int) -> int:
    return (length + WIDTH - 1) & -WIDTH


@inline
def _joined(rule: AllAngles, state: _State, rows: _Rows, i: int) -> _State:
    for row in rows:
        state = rule.include(state, row[i])
    return state


class TwoMore(Struct):
    """Sums over the ways to complete a subset with two of the first ``n`` particles."""

    @inline
    def sum(
        self, rule: AllAngles, table: _Table, state: _State, rows: _Rows, n: int
    ) -> _Sum:
        weights, result = table.points.f, rule.zero()
        for i in range(1, n):
            joined, own, inner = (
                _joined(rule, state, rows, i),
                table.row(i),
                rule.zero(),
            )
            for at in range(0, i, WIDTH):
                full = rule.include(joined, load(own, at))
                for row in rows:
                    full = rule.include(full, load(row, at))
                inner = rule.add(inner, rule.product(full), load(weights, at))
            result = rule.add(result, inner, weights[i])
        return result


class ThreeMore(TwoMore):
    rest: TwoMore

    @inline
    def sum(
        self, rule: AllAngles, table: _Table, state: _State, rows: _Rows, n: int
    ) -> _Sum:
        result = rule.zero()
        for i in range(2, n):
            table.scratch.check_stop()
            joined = _joined(rule, state, rows, i)
            inner = self.rest.sum(rule, table, joined, rows + (table.row(i),), i)  # noqa: RUF005
            result = rule.add(result, inner, table.points.f[i])
        return result


class FourMore(ThreeMore):
    rest: ThreeMore


class Correlations(Struct):
    """For each list e₂, which comes with the angles, and the correlator that is asked for."""

    two_point: Floats
    n_point: Floats


@kernel
def correlate(
    scratch: Scratch,
    offsets: Ints,
    points: Points,
    geometry: Measure,
    beta: float,
    rule: AllAngles,
    others: TwoMore,
    found: Correlations,
) -> None:
    """``others`` follow a subset's first particle. An empty ``n_point`` asks for e₂ alone."""
    table = _new_table(scratch, offsets, len(found.n_point) > 0)
    for number in share(len(offsets) - 1):
        n = table.take_weighted(points, offsets[number], offsets[number + 1])
        found.two_point[number] = table.fill(geometry, beta, n)
        if len(found.n_point):
            result = rule.zero()
            for i in range(2, n):
                scratch.check_stop()
                inner = others.sum(rule, table, rule.begin(), (table.row(i),), i)
                result = rule.add(result, inner, table.points.f[i])
            rule.save(result, found.n_point, number)


@outline
def _new_table(scratch: Scratch, offsets: Ints, keeps_rows: bool) -> _Table:
    """Rows that are not kept all share one place."""
    capacity = longest_list(offsets)
    table, end = new(scratch, _Table), 0
    table.scratch, table.points = scratch, new_points(scratch, capacity, True)
    table.starts = take(scratch, capacity, np.int64)
    for i in range(capacity):
        table.starts[i] = end
        end += _padded(i) * keeps_rows
    table.angles = take(scratch, end + _padded(capacity), np.float64)
    return table
