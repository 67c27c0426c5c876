"""Interleaved flavour neutralisation (arXiv:2306.07314), as a replay of the ordinary history.

Before the softer of a pair merges, it spends its flavour on opposite ones that are nearer than
its partner, finished jets included. Each of those first does the same, with nearer ones still.
"""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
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
from awkjet._kernels.compiler.simd import WIDTH, any_of, count_from, select, splat
from awkjet._kernels.flavour.pool import Metric, Pool, new_pool
from awkjet._kernels.flavour.species import OPPOSITE, Flavours
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import pt_squared
from awkjet._kernels.queries import Selection
from awkjet._kernels.strategies import GONE
from awkjet._kernels.strategies.nearest import Nearest, best_of, improved


@kernel
def neutralise(
    scratch: Scratch,
    metric: Metric,
    history: History,
    jets: Selection,
    kinds: Ints,
    flavours: Flavours,
    found: Flavours,
) -> None:
    """Replace the jets' flavours, in the events that have opposite ones."""
    event, capacity = new(scratch, EventHistory), longest_list(history.offsets)
    pool = new_pool(scratch, metric, flavours, capacity)
    chain = take(scratch, capacity + 2, np.int32)
    limits = take(scratch, capacity + 2, np.float64)
    for number in range(len(kinds)):
        if kinds[number] != OPPOSITE:
            continue
        history.open(number, event)
        pool.take_flavoured(event, flavours)
        for step in range(event.n_steps):
            first, second = event.first[step], event.second[step]
            pool.slot_of[event.n_inputs + step] = GONE
            if second != BEAM and pool.slot_of[first] & pool.slot_of[second] != GONE:
                scratch.check_stop()
                _merge(event, step, pool, chain, limits)
        for jet in range(jets.offsets[number], jets.offsets[number + 1]):
            pool.hand.clear(0)
            pool.release(jets.nodes[jet])
            found.clear(jet)
            found.add_all(jet, pool.hand.net)


@outline
def _merge(
    event: EventHistory, step: int, pool: Pool, chain: Indices, limits: Floats
) -> None:
    softer = min(event.first[step], event.second[step])  # at equal pt, the earlier
    harder = max(event.first[step], event.second[step])
    if pt_squared(event.momentum(harder)) < pt_squared(event.momentum(softer)):
        softer, harder = harder, softer
    slot = pool.slot_of[softer]
    if slot != GONE:
        other = pool.metric.member(event.momentum(harder))
        chain[0], chain[1] = pool.slot_of[harder], slot
        limits[1] = pool.metric.distance(pool.member(slot), other)
        _spend(pool, chain, limits)
    pool.release(softer)
    pool.release(harder)
    node = event.n_inputs + step
    pool.put_if_flavoured(node, event.momentum(node))


@inline
def _spend(pool: Pool, chain: Indices, limits: Floats) -> None:
    """Each slot in the chain seeks partners that are nearer than the one before it.

    Flavours only shrink, so one that has been dealt with or passed over is not found again.
    """
    depth = 1
    while depth:
        key, slot = _nearest_opposite(pool, chain[depth], chain[depth - 1])
        if key < limits[depth]:
            depth += 1
            chain[depth], limits[depth] = slot, key
        else:
            depth -= 1
            if depth:
                _cancel(pool, chain[depth], chain[depth + 1])


@inline
def _nearest_opposite(pool: Pool, slot: int, but: int) -> Nearest:
    member, nearest = pool.member(slot), Nearest(splat(math.inf), splat(GONE))
    for at in range(0, pool.count, WIDTH):
        wanted = (
            pool.others_from(at, slot)
            & pool.opposite_from(at, slot)
            & (count_from(at) != but)
        )
        if any_of(wanted):
            distance = pool.metric.distance(member, pool.members_from(at))
            nearest = improved(
                nearest, select(wanted, distance, math.inf), count_from(at)
            )
    return best_of(nearest)


@inline
def _cancel(pool: Pool, one: int, other: int) -> None:
    """As much as they can, in each species in which they are opposite."""
    for species in range(pool.hand.n_species):
        net = pool.net[species * pool.stride : (species + 1) * pool.stride]
        a, b = net[one], net[other]
        if pool.hand.modulo_2:
            net[one], net[other] = a & ~b, b & ~a
        elif a * b < 0:
            net[one], net[other] = (a + b, 0) if abs(a) > abs(b) else (0, a + b)
