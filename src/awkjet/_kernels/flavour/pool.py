"""Objects with their flavours, in columns for SIMD scans, and the distance between them."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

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
    count_from,
    load,
    maximum,
    minimum,
    select,
    splat,
    sqrt,
)
from awkjet._kernels.elementary import exp, raised
from awkjet._kernels.flavour.species import Flavours
from awkjet._kernels.history import EventHistory
from awkjet._kernels.kinematics import Momentum, angles_of, pt_squared
from awkjet._kernels.strategies import GONE
from awkjet._kernels.strategies.nearest import Nearest, best_of, improved

_LARGEST_EXPONENT = 200.0  # so that Ω² is finite even along the beam


class Member(NamedTuple):
    """An object, with all the functions of it alone that a distance needs."""

    y: Vec
    phi: Vec
    pt2: Vec
    rising: Vec  # exp(ωy)
    falling: Vec  # exp(-ωy)
    cosine: Vec
    sine: Vec
    as_harder: Vec  # pt^α
    as_softer: Vec  # pt^(2-α)


_N_COLUMNS = len(Member._fields)


class Metric(Struct):
    """u = max(pt)^α min(pt)^(2-α) Ω², where Ω² = 2 [(cosh ωΔy - 1)/ω² + 1 - cos Δφ]."""

    alpha: float  # above 0, and at most 2
    omega: float

    @outline
    def member(self, p: Momentum) -> Member:
        (y, phi), pt2 = angles_of(p), pt_squared(p)
        rising = exp(max(min(self.omega * y, _LARGEST_EXPONENT), -_LARGEST_EXPONENT))
        inverse = 1.0 / sqrt(pt2)
        cosine, sine = (p.px * inverse, p.py * inverse) if pt2 > 0.0 else (1.0, 0.0)
        harder, softer = self.powers(pt2)
        return Member(y, phi, pt2, rising, 1.0 / rising, cosine, sine, harder, softer)

    @inline
    def powers(self, pt2: float) -> tuple[float, float]:
        if self.alpha == 1.0:
            return sqrt(pt2), sqrt(pt2)
        return raised(pt2, 0.5 * self.alpha), raised(pt2, 1.0 - 0.5 * self.alpha)

    @inline
    def omega_squared(self, a: Member, b: Member) -> Vec:
        """From differences, which keep their precision at small angles."""
        gap = (a.rising - b.rising) * (1.0 / self.omega)
        dx, dy = a.cosine - b.cosine, a.sine - b.sine
        return (gap * a.falling) * (gap * b.falling) + (dx * dx + dy * dy)

    @inline
    def distance(self, a: Member, b: Member) -> Vec:
        hardness = maximum(a.as_harder, b.as_harder) * minimum(a.as_softer, b.as_softer)
        return hardness * self.omega_squared(a, b)


class Pool(Struct):
    """The objects fill the first slots, in no order.

    Flavour moves through the *hand*: `release` adds an object's to it, and `put` gives all
    that it holds to a new one.
    """

    metric: Metric
    hand: Flavours
    count: int
    stride: int  # of the columns in ``members`` and ``net``
    members: Floats
    net: Indices
    node: Indices
    slot_of: Indices  # for each node so far, or GONE
    # For finders. Of any two objects, one has a key that is at most their distance.
    key: Floats
    partner: Indices
    owner: Indices

    @inline
    def clear(self, n_inputs: int) -> None:
        self.count = 0
        self.hand.clear(0)
        for node in range(n_inputs):
            self.slot_of[node] = GONE

    @outline
    def take_flavoured(self, event: EventHistory, flavours: Flavours) -> None:
        """Start again with the flavoured inputs of an event."""
        self.clear(event.n_inputs)
        for node in range(event.n_inputs):
            if flavours.is_flavoured(event.offset + node):
                self.hand.add_all(0, flavours.of(event.offset + node))
                self.put(node, event.momentum(node))

    @outline
    def put(self, node: int, p: Momentum) -> int:
        slot, member = self.count, self.metric.member(p)
        for column in range(_N_COLUMNS):
            self.members[column * self.stride + slot] = member[column]
        for species in range(self.hand.n_species):
            self.net[species * self.stride + slot] = self.hand.net[species]
        self.hand.clear(0)
        self.node[slot], self.slot_of[node], self.count = node, slot, slot + 1
        return slot

    @inline
    def put_if_flavoured(self, node: int, p: Momentum) -> int:
        """Its slot, or GONE."""
        self.slot_of[node] = GONE
        return self.put(node, p) if self.hand.is_flavoured(0) else GONE

    @outline
    def release(self, node: int) -> None:
        """Remove an object, if it is here."""
        slot, last, stride = self.slot_of[node], self.count - 1, self.stride
        if slot == GONE:
            return
        for species in range(self.hand.n_species):
            self.hand.add(0, species, self.net[species * stride + slot])
            self.net[species * stride + slot] = self.net[species * stride + last]
        for column in range(_N_COLUMNS):
            self.members[column * stride + slot] = self.members[column * stride + last]
        self.key[slot], self.partner[slot] = self.key[last], self.partner[last]
        self.node[slot], self.owner[slot] = self.node[last], self.owner[last]
        self.slot_of[self.node[slot]] = slot
        self.slot_of[node], self.count = GONE, last

    @inline
    def member(self, slot: int) -> Member:
        x, n = self.members[slot : len(self.members)], self.stride
        return Member(
            x[0],
            x[n],
            x[2 * n],
            x[3 * n],
            x[4 * n],
            x[5 * n],
            x[6 * n],
            x[7 * n],
            x[8 * n],
        )

    @inline
    def members_from(self, at: int) -> Member:
        x, n = self.members[at : len(self.members)], self.stride
        return Member(
            load(x, 0),
            load(x, n),
            load(x, 2 * n),
            load(x, 3 * n),
            load(x, 4 * n),
            load(x, 5 * n),
            load(x, 6 * n),
            load(x, 7 * n),
            load(x, 8 * n),
        )

    @inline
    def others_from(self, at: int, slot: int) -> Vec:
        return (count_from(at) < self.count) & (count_from(at) != slot)

    @inline
    def is_flavoured(self, slot: int) -> bool:
        found = 0
        for species in range(self.hand.n_species):
            found |= self.net[species * self.stride + slot]
        return found != 0

    @inline
    def unflavoured_from(self, at: int) -> Vec:
        found = splat(0)
        for species in range(self.hand.n_species):
            found = found | load(self.net, species * self.stride + at)
        return found == 0

    @inline
    def cancelling_from(self, at: int, slot: int) -> Vec:
        """Which cancel a flavoured object."""
        left, sign = splat(0), -1 if self.hand.modulo_2 else 1
        for species in range(self.hand.n_species):
            column = species * self.stride
            left = left | (load(self.net, column + at) + sign * self.net[column + slot])
        return left == 0

    @inline
    def opposite_from(self, at: int, slot: int) -> Vec:
        least, sign = splat(0), -1 if self.hand.modulo_2 else 1
        for species in range(self.hand.n_species):
            column = species * self.stride
            product = load(self.net, column + at) * (sign * self.net[column + slot])
            least = minimum(least, product)
        return least < 0

    @inline
    def least_key(self) -> Nearest:
        """With its slot. It is infinite if the pool is empty."""
        least = Nearest(splat(math.inf), splat(0))
        for at in range(0, self.count, WIDTH):
            keys = select(count_from(at) < self.count, load(self.key, at), math.inf)
            least = improved(least, keys, count_from(at))
        return best_of(least)


@outline
def new_pool(scratch: Scratch, metric: Metric, like: Flavours, capacity: int) -> Pool:
    pool, hand = new(scratch, Pool), new(scratch, Flavours)
    hand.n_species, hand.modulo_2 = like.n_species, like.modulo_2
    hand.net = take(scratch, like.n_species, np.int32)
    pool.metric, pool.hand = metric, hand
    pool.stride = stride = (capacity + WIDTH) & -WIDTH
    pool.members = take(scratch, _N_COLUMNS * stride, np.float64)
    pool.net = take(scratch, like.n_species * stride, np.int32)
    pool.node = take(scratch, stride, np.int32)
    pool.slot_of = take(scratch, 2 * capacity, np.int32)
    pool.key = take(scratch, stride, np.float64)
    pool.partner = take(scratch, stride, np.int32)
    pool.owner = take(scratch, stride, np.int32)
    return pool
