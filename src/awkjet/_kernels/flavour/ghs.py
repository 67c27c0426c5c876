"""Flavour dressing (arXiv:2208.11138, after its erratum): a second clustering, beside the jets.

Each particle has an *owner*: the jet that it is in, or none. By rising distance u,

- two objects merge if they cancel, or if they have one owner and are not both flavoured;
- an object gives its flavour to the jet that owns it;
- an object without an owner goes to the beam.
"""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.compiler import (
    Indices,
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
    count_from,
    load,
    select,
    splat,
    sqrt,
    total,
)
from awkjet._kernels.elementary import exp
from awkjet._kernels.flavour.pool import Member, Metric, Pool, new_pool
from awkjet._kernels.flavour.species import OPPOSITE, Flavours
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import is_zero
from awkjet._kernels.measures import Measure
from awkjet._kernels.merge_loop import take_step
from awkjet._kernels.points import Point
from awkjet._kernels.queries import Selection, find_owners
from awkjet._kernels.recombination import Scheme
from awkjet._kernels.strategies import GONE, Finder
from awkjet._kernels.strategies.nearest import Nearest, best_of, improved

_NO_OWNER = 0  # jets count from 1


class DressingFinder(Finder):
    scratch: Scratch
    pool: Pool
    jets: Pool
    event: EventHistory  # of this clustering
    found: Flavours
    first_jet: int  # in ``found``
    owners: Indices  # of the inputs
    n_flavoured: Indices  # of each owner's inputs
    n_owned: int  # flavoured objects in jets: without any, the jets' flavours are final
    new_owner: int  # of the pair that is merging

    @outline
    def take_up(
        self, ordinary: EventHistory, jets: Indices, flavours: Flavours
    ) -> None:
        find_owners(ordinary, jets, self.owners)
        self.jets.clear(0)
        self.n_flavoured[_NO_OWNER] = self.n_owned = self.event.n_steps = 0
        for jet in range(len(jets)):
            self.jets.put(jet, ordinary.momentum(jets[jet]))
            self.found.clear(self.first_jet + jet)
            self.n_flavoured[jet + 1] = 0
        for node in range(ordinary.n_inputs):
            if flavours.is_flavoured(ordinary.offset + node):
                self.n_flavoured[self.owners[node]] += 1
                self.n_owned += self.owners[node] != _NO_OWNER
        self.pool.clear(ordinary.n_inputs)
        for node in range(ordinary.n_inputs if self.n_owned else 0):
            # Unflavoured objects matter only by moving the flavoured ones of their owner.
            if self.n_flavoured[self.owners[node]] and not is_zero(
                ordinary.momentum(node)
            ):
                self.event.set_momentum(node, ordinary.momentum(node))
                self.pool.hand.add_all(0, flavours.of(ordinary.offset + node))
                self._put(node, self.owners[node])

    @outline
    def pop(self, measure: Measure) -> tuple[int, int, float]:
        pool = self.pool
        key, slot = pool.least_key()
        while pool.partner[slot] != BEAM and pool.slot_of[pool.partner[slot]] == GONE:
            self._search(slot)
            key, slot = pool.least_key()
        first, second = int(pool.node[slot]), int(pool.partner[slot])
        owner = self._release(first)
        if second != BEAM:
            self.new_owner = owner if self._release(second) == owner else _NO_OWNER
            return first, second, key
        if owner != _NO_OWNER:
            self.found.add_all(self.first_jet + owner - 1, pool.hand.net)
        pool.hand.clear(0)
        return first, BEAM, key

    @inline
    def insert(self, measure: Measure, node: int, point: Point) -> None:
        self.n_owned += self.new_owner != _NO_OWNER and self.pool.hand.is_flavoured(0)
        self._put(node, self.new_owner)

    @inline
    def _release(self, node: int) -> int:
        slot = self.pool.slot_of[node]
        owner = self.pool.owner[slot]
        self.n_owned -= owner != _NO_OWNER and self.pool.is_flavoured(slot)
        self.pool.release(node)
        return owner

    @inline
    def _put(self, node: int, owner: int) -> None:
        slot = self.pool.put(node, self.event.momentum(node))
        self.pool.owner[slot] = owner
        self._search(slot)

    @outline
    def _search(self, slot: int) -> None:
        self.scratch.check_stop()
        pool, owner, member = self.pool, self.pool.owner[slot], self.pool.member(slot)
        is_flavoured = pool.is_flavoured(slot)
        if owner == _NO_OWNER:
            alone = self._beam_distance(member)
        else:
            alone = pool.metric.distance(member, self.jets.member(owner - 1))
        nearest = Nearest(splat(min(alone, 1e307)), splat(BEAM))
        for at in range(0, pool.count, WIDTH):
            wanted = load(pool.owner, at) == owner
            if is_flavoured:
                wanted = wanted & pool.unflavoured_from(at) | pool.cancelling_from(
                    at, slot
                )
            wanted = wanted & pool.others_from(at, slot)
            distance = select(
                wanted, pool.metric.distance(member, pool.members_from(at)), math.inf
            )
            nearest = improved(nearest, distance, load(pool.node, at))
        pool.key[slot], pool.partner[slot] = best_of(nearest)

    @inline
    def _beam_distance(self, member: Member) -> float:
        """As to an object with the pt that the jets have, as seen from the nearer beam."""
        forward = backward = splat(0.0)
        for at in range(0, self.jets.count, WIDTH):
            jets, exists = self.jets.members_from(at), count_from(at) < self.jets.count
            pt = sqrt(jets.pt2)
            faded = pt * exp(-abs(jets.y - member.y))
            forward = forward + select(
                exists, select(jets.y < member.y, faded, pt), 0.0
            )
            backward = backward + select(
                exists, select(jets.y > member.y, faded, pt), 0.0
            )
        beam = min(total(forward), total(backward))
        as_harder, as_softer = self.pool.metric.powers(beam * beam)
        return max(member.as_harder, as_harder) * min(member.as_softer, as_softer)


@kernel
def dress(
    scratch: Scratch,
    metric: Metric,
    measure: Measure,
    history: History,
    jets: Selection,
    kinds: Ints,
    flavours: Flavours,
    second_history: History,
    found: Flavours,
) -> None:
    """Replace the jets' flavours, in the events that have opposite ones."""
    ordinary, capacity = new(scratch, EventHistory), longest_list(history.offsets)
    finder, scheme = new(scratch, DressingFinder), new(scratch, Scheme)
    finder.scratch = scratch
    finder.found = found
    finder.event = new(scratch, EventHistory)
    finder.pool = new_pool(scratch, metric, flavours, capacity)
    finder.jets = new_pool(scratch, metric, flavours, capacity)
    finder.owners = take(scratch, 2 * capacity, np.int32)
    finder.n_flavoured = take(scratch, capacity + 1, np.int32)
    for number in range(len(kinds)):
        if kinds[number] != OPPOSITE:
            continue
        history.open(number, ordinary)
        second_history.open(number, finder.event)
        finder.first_jet = jets.offsets[number]
        finder.take_up(ordinary, jets.nodes_of(number), flavours)
        while finder.n_owned:
            take_step(measure, scheme, finder, finder.event, 0.0)
