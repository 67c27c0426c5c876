"""The kernels: from events to their jets, or to their stable cones."""

from __future__ import annotations

import math

from awkjet._kernels.compiler import (
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    new,
    outline,
)
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import Momentum, Particles, add, pt_squared
from awkjet._kernels.siscone.geometry import Geometry
from awkjet._kernels.siscone.inputs import new_inputs
from awkjet._kernels.siscone.protojets import NONE, Protojets, new_protojets
from awkjet._kernels.siscone.ranking import Ranking, new_ranking
from awkjet._kernels.siscone.search import Sweep, new_sweep
from awkjet._kernels.siscone.split_merge import Rules, next_jet


@kernel
def cluster_cones(
    scratch: Scratch,
    geometry: Geometry,
    rules: Rules,
    particles: Particles,
    history: History,
) -> None:
    """Write each jet as a chain of merges and a beam step. Other particles take no step."""
    cones = new_protojets(scratch, new_inputs(scratch, history.largest_event()))
    sweep = new_sweep(scratch, cones)
    ranking = new_ranking(scratch, cones, rules.threshold)
    event = new(scratch, EventHistory)
    for number in range(len(history.n_steps)):
        history.open(number, event)
        start, stop = history.offsets[number], history.offsets[number + 1]
        for node in range(event.n_inputs):
            event.set_momentum(node, particles.momentum(start + node))
        cones.start_event(geometry, particles, start, stop)
        event.n_steps = ranking.count = 0
        if rules.progressive:
            _remove_progressively(geometry, rules, sweep, ranking, event)
        else:
            _split_and_merge(geometry, rules, sweep, ranking, event)
        history.n_steps[number] = event.n_steps


@outline
def _run_pass(geometry: Geometry, sweep: Sweep) -> bool:
    """Add the stable cones of the particles that are in none yet. Say if there are any."""
    cones, first = sweep.cones, sweep.cones.count
    for slot in range(sweep.inputs.count):
        if sweep.inputs.is_free(slot):
            sweep.around(geometry, slot)
    for j in range(first, cones.count):
        cones.remove_members(j)
    return cones.count > first


@inline
def _split_and_merge(
    geometry: Geometry,
    rules: Rules,
    sweep: Sweep,
    ranking: Ranking,
    event: EventHistory,
) -> None:
    for _ in range(rules.max_passes):
        if not _run_pass(geometry, sweep):
            break
    for j in range(sweep.cones.count):
        ranking.insert(geometry, j)
    while True:
        jet = next_jet(geometry, rules, ranking)
        if jet == NONE:
            break
        _record_jet(sweep.cones, jet, event)


@inline
def _remove_progressively(
    geometry: Geometry,
    rules: Rules,
    sweep: Sweep,
    ranking: Ranking,
    event: EventHistory,
) -> None:
    """Removing a jet leaves the cones that it does not touch stable. A new one must reach
    a removed particle, so its axis is within 2 R of the jet's, and its pivot within 4 R.
    """
    cones, inputs = sweep.cones, sweep.inputs
    if not inputs.count:
        return
    centre, reach = inputs.places.at(0), math.inf
    for _ in range(rules.max_passes):
        first = cones.count
        start, stop = inputs.slots_near(centre, reach)
        for slot in range(start, stop):
            if geometry.squared(inputs.free.at(slot), centre) <= reach * reach:
                sweep.around(geometry, slot)
        for j in range(first, cones.count):
            ranking.insert(geometry, j)
        jet = NONE
        while ranking.count and jet == NONE:
            leader = ranking.pop(ranking.count - 1)
            jet = leader if cones.is_intact(leader) else NONE
        if jet == NONE:
            break
        _record_jet(cones, jet, event)
        cones.remove_members(jet)
        centre, reach = cones.axis(geometry, jet), 4.001 * geometry.radius


@outline
def _record_jet(protojets: Protojets, j: int, event: EventHistory) -> None:
    slots, index = protojets.members(j), protojets.inputs.index
    node = index[slots[0]]
    p = event.momentum(node)
    for k in range(1, len(slots)):
        p = add(p, event.momentum(index[slots[k]]))
        node = event.record(node, index[slots[k]], 0.0)
        event.set_momentum(node, p)
    event.record(node, BEAM, pt_squared(p))


class StableCones(Struct):
    """Lists of cones, in the order found. Only what fits is written, but all is counted."""

    offsets: Ints
    momenta: Particles
    pass_index: Ints
    member_offsets: Ints
    members: Ints  # indices in the event, in no order


@kernel
def list_stable_cones(
    scratch: Scratch,
    geometry: Geometry,
    max_passes: int,
    offsets: Ints,
    largest_event: int,
    particles: Particles,
    found: StableCones,
) -> tuple[int, int]:
    """Return how many cones and how many members there are."""
    cones = new_protojets(scratch, new_inputs(scratch, largest_event))
    sweep, n_cones, n_members = new_sweep(scratch, cones), 0, 0
    for number in range(len(offsets) - 1):
        cones.start_event(geometry, particles, offsets[number], offsets[number + 1])
        for pass_index in range(max_passes):
            first = cones.count
            if not _run_pass(geometry, sweep):
                break
            for j in range(first, cones.count):
                slots, p = cones.members(j), Momentum(0.0, 0.0, 0.0, 0.0)
                for k in range(len(slots)):
                    index = cones.inputs.index[slots[k]]
                    p = add(p, particles.momentum(offsets[number] + index))
                    if n_members < len(found.members):
                        found.members[n_members] = index
                    n_members += 1
                if n_cones < len(found.pass_index):
                    found.momenta.set_momentum(n_cones, p)
                    found.pass_index[n_cones] = pass_index
                    found.member_offsets[n_cones + 1] = n_members
                n_cones += 1
        found.offsets[number + 1] = n_cones
    return n_cones, n_members
