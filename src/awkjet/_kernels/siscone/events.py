"""The kernels: from events to their jets, or to their stable cones."""

from __future__ import annotations

from awkjet._kernels.compiler import (
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    longest_list,
    new,
    outline,
)
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import Momentum, Particles, add, pt_squared
from awkjet._kernels.siscone.allowance import Allowance
from awkjet._kernels.siscone.geometry import Geometry
from awkjet._kernels.siscone.inputs import new_inputs
from awkjet._kernels.siscone.protojets import NONE, Protojets, new_protojets
from awkjet._kernels.siscone.ranking import Ranking, new_ranking
from awkjet._kernels.siscone.search import Sweep, new_sweep
from awkjet._kernels.siscone.split_merge import Rules, next_jet
from awkjet._kernels.triples import Triple

_SAMPLED_FROM = 2_000  # particles; fewer are searched within seconds whatever they are
_SAMPLE = 61  # a prime, so as not to fall in step with a grid
_LISTED_MEMBER_STEPS = 300  # for Python's work on it, and its memory


@kernel
def cluster_cones(
    scratch: Scratch,
    geometry: Geometry,
    rules: Rules,
    allowance: Allowance,
    particles: Particles,
    history: History,
) -> None:
    """Write each jet as a chain of merges and a beam step. Other particles take no step."""
    inputs = new_inputs(scratch, allowance, longest_list(history.offsets))
    cones = new_protojets(scratch, inputs)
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
def _search_all(geometry: Geometry, sweep: Sweep, is_first: bool) -> None:
    """A large event begins with a sample of the pivots, which foretells the whole cost."""
    inputs = sweep.inputs
    is_sampled = is_first and inputs.count >= _SAMPLED_FROM
    if is_sampled:
        for slot in range(0, inputs.count, _SAMPLE):
            sweep.around(geometry, slot)
            inputs.allowance.check_sample(_SAMPLE)
    for slot in range(inputs.count):
        if inputs.is_free(slot) and not (is_sampled and slot % _SAMPLE == 0):
            sweep.around(geometry, slot)


@inline
def _search_near(geometry: Geometry, sweep: Sweep, centre: Triple) -> None:
    """Removing a jet leaves the cones that it does not touch stable. A new one must reach
    a removed particle, so its axis is within 2 R of the jet's, and its pivot within 4 R.
    """
    inputs, reach = sweep.inputs, 4.001 * geometry.radius
    start, stop = inputs.slots_near(centre, reach)
    inputs.allowance.spend(2 * (stop - start))
    for slot in range(start, stop):
        if geometry.squared(inputs.free.at(slot), centre) <= reach * reach:
            sweep.around(geometry, slot)


@outline
def _run_pass(geometry: Geometry, sweep: Sweep) -> bool:
    """Add the stable cones of the particles that are in none yet. Say if there are any."""
    cones, first = sweep.cones, sweep.cones.count
    _search_all(geometry, sweep, first == 0)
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
    cones, jet = sweep.cones, NONE
    for _ in range(rules.max_passes):
        first = cones.count
        if jet == NONE:
            _search_all(geometry, sweep, True)
        else:
            _search_near(geometry, sweep, cones.axis(geometry, jet))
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
    members: Ints  # indices in the event, in no order; empty if they are not wanted


@kernel
def list_stable_cones(
    scratch: Scratch,
    geometry: Geometry,
    max_passes: int,
    allowance: Allowance,
    offsets: Ints,
    largest_event: int,
    particles: Particles,
    found: StableCones,
) -> tuple[int, int]:
    """Return how many cones and how many members there are."""
    cones = new_protojets(scratch, new_inputs(scratch, allowance, largest_event))
    sweep, n_cones, n_members = new_sweep(scratch, cones), 0, 0
    for number in range(len(offsets) - 1):
        cones.start_event(geometry, particles, offsets[number], offsets[number + 1])
        for pass_index in range(max_passes):
            first = cones.count
            if not _run_pass(geometry, sweep):
                break
            for j in range(first, cones.count):
                slots, p = cones.members(j), Momentum(0.0, 0.0, 0.0, 0.0)
                if len(found.members):
                    allowance.spend(_LISTED_MEMBER_STEPS * len(slots))
                    allowance.check()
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
