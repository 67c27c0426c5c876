"""The history as users see it: one row for each node, and nodes found by their momenta."""

from __future__ import annotations

import math

import numpy as np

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
    share,
    take,
)
from awkjet._kernels.compiler.simd import to_bits
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import Momentum, Particles, are_equal, pt_squared
from awkjet._kernels.queries import Selection
from awkjet._kernels.sorting import new_sorter

NO_NODE = -1


class Tree(Struct):
    """Columns with a row for each node. What a node lacks is NO_NODE or NaN."""

    offsets: Ints
    parent1: Indices  # the harder
    parent2: Indices
    child: Indices
    distance: Floats
    momenta: Particles


@kernel
def unfold(scratch: Scratch, history: History, tree: Tree) -> None:
    event = new(scratch, EventHistory)
    for number in range(len(history.n_steps)):
        history.open(number, event)
        base = tree.offsets[number]
        for node in range(event.n_inputs + event.n_steps):
            row, step = base + node, node - event.n_inputs
            harder, softer, source, distance = NO_NODE, NO_NODE, node, math.nan
            if step >= 0:
                harder, softer = event.parents_by_pt(step)
                distance = event.distance[step]
                tree.child[base + harder] = node
                if softer == BEAM:
                    source = harder
                else:
                    tree.child[base + softer] = node
            tree.parent1[row], tree.parent2[row] = harder, softer
            tree.child[row], tree.distance[row] = NO_NODE, distance
            tree.momenta.set_momentum(row, event.momentum(source))


@kernel
def order_final_jets(scratch: Scratch, history: History) -> None:
    """Where all beam distances are equal, as in C/A, send the softest jet to the beam first."""
    event = new(scratch, EventHistory)
    sorter = new_sorter(scratch, longest_list(history.offsets))
    for number in share(len(history.n_steps)):
        history.open(number, event)
        start = event.n_steps
        while start and event.second[start - 1] == BEAM:
            start -= 1
        jets = event.first[start : event.n_steps]
        for k in range(len(jets)):
            sorter.keys[k] = pt_squared(event.momentum(jets[k]))
        sorter.sort(jets)


@kernel
def sort_by_step(
    scratch: Scratch, history: History, jets: Selection, last_first: bool
) -> None:
    """Order each list by the steps that consume its jets, and a step's two by their nodes."""
    event = new(scratch, EventHistory)
    sorter = new_sorter(scratch, longest_list(history.offsets))
    rank = take(scratch, 2 * longest_list(history.offsets), np.int64)
    for number in range(len(history.n_steps)):
        history.open(number, event)
        for step in range(event.n_steps):
            first, second = event.first[step], event.second[step]
            rank[first] = 2 * step + (second < first)
            if second != BEAM:
                rank[second] = 2 * step + (first < second)
        nodes = jets.nodes_of(number)
        for k in range(len(nodes)):
            sorter.keys[k] = -rank[nodes[k]] if last_first else rank[nodes[k]]
        sorter.sort(nodes)


@kernel
def find_nodes(
    scratch: Scratch,
    history: History,
    offsets: Ints,
    momenta: Particles,
    nodes: Indices,
) -> None:
    """For each event's list of momenta, the latest node with just that momentum, or NO_NODE."""
    event = new(scratch, EventHistory)
    table = take(scratch, 4 * longest_list(history.offsets) + 1, np.int32)
    for number in range(len(history.n_steps)):
        history.open(number, event)
        places = table[0 : 4 * event.n_inputs + 1]
        for place in range(len(places)):
            places[place] = NO_NODE
        # Every object is consumed by some step, and a node by a later step than its parents.
        for step in range(event.n_steps):
            for node in (event.first[step], event.second[step]):
                if node != BEAM:
                    places[_place_of(event, places, event.momentum(node))] = node
        for k in range(offsets[number], offsets[number + 1]):
            nodes[k] = places[_place_of(event, places, momenta.momentum(k))]


@inline
def _place_of(event: EventHistory, places: Indices, p: Momentum) -> int:
    """A hash table with linear probing: the place that holds p, or an empty one."""
    mixed = (
        to_bits(p.px + 0.0)
        + 3 * to_bits(p.py + 0.0)
        + 7 * to_bits(p.pz + 0.0)
        + 11 * to_bits(p.E + 0.0)
    )
    mixed = (mixed ^ mixed >> 32) * 0x2545F4914F6CDD1D
    place = (mixed >> 32 & 0xFFFFFFFF) * len(places) >> 32
    while places[place] != NO_NODE and not are_equal(event.momentum(places[place]), p):
        place = place + 1 if place + 1 < len(places) else 0
    return place
