"""Reading jets and their constituents from a history, in time linear in its size."""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Indices,
    Ints,
    Scratch,
    Struct,
    first_place,
    inline,
    kernel,
    longest_list,
    new,
    share,
    take,
    xp,
)
from awkjet._kernels.compiler.simd import select
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import Particles, pt_squared
from awkjet._kernels.sorting import new_sorter

_TINY = 12  # steps: cutting on them all beats a second loop, whose end is mispredicted


class Selection(Struct):
    """Lists of jets, as nodes of a history. No two jets of an event may overlap."""

    offsets: Ints  # of the lists in ``nodes``, one list for each event
    nodes: Indices

    @classmethod
    def allocate(cls, history: History) -> Selection:
        arrays, n_offsets = xp(), len(history.offsets)
        # Room for every input, or for an entry from each list, and for one that is overwritten.
        nodes = arrays.empty(len(history.first) + n_offsets, np.int32)
        return cls.unchecked(offsets=arrays.zeros(n_offsets, np.int64), nodes=nodes)

    @inline
    def nodes_of(self, number: int) -> Indices:
        return self.nodes[self.offsets[number] : self.offsets[number + 1]]


@kernel
def select_inclusive(
    scratch: Scratch, history: History, min_pt: float, jets: Selection
) -> None:
    event = new(scratch, EventHistory)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        count = first = first_place(jets.offsets, number, event.offset)
        if event.n_steps <= _TINY:
            for step in range(event.n_steps):
                jets.nodes[count] = node = event.first[step]
                count += (event.second[step] == BEAM) & _passes(event, node, min_pt)
        else:
            for step in range(event.n_steps):
                jets.nodes[count] = event.first[step]
                count += event.second[step] == BEAM
            count = cut_on_pt(event, jets.nodes, first, count, min_pt)
        jets.offsets[number + 1] = count


@inline
def cut_on_pt(
    event: EventHistory, nodes: Indices, start: int, stop: int, min_pt: float
) -> int:
    """Close up the nodes that pass, and return where they end."""
    end = start
    for k in range(start, stop):
        nodes[end] = node = nodes[k]
        end += _passes(event, node, min_pt)
    return end


@inline
def _passes(event: EventHistory, node: int, min_pt: float) -> bool:
    return bool(pt_squared(event.momentum(node)) >= min_pt * min_pt)


@kernel
def cut_on_energy(
    scratch: Scratch, history: History, min_E: float, jets: Selection, kept: Selection
) -> None:
    event = new(scratch, EventHistory)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        count = first_place(kept.offsets, number, event.offset)
        for k in range(jets.offsets[number], jets.offsets[number + 1]):
            kept.nodes[count] = node = jets.nodes[k]
            count += min_E <= event.momentum(node).E
        kept.offsets[number + 1] = count


@kernel
def sort_jets(
    scratch: Scratch, history: History, by_energy: bool, jets: Selection
) -> None:
    """Order each list by falling pt or energy."""
    event = new(scratch, EventHistory)
    sorter = new_sorter(scratch, longest_list(history.offsets))
    for number in share(len(history.n_steps)):
        history.open(number, event)
        nodes = jets.nodes_of(number)
        if len(nodes) < 2:
            continue
        for k in range(len(nodes)):
            p = event.momentum(nodes[k])
            sorter.keys[k] = -p.E if by_energy else -pt_squared(p)
        sorter.sort(nodes)


@kernel
def read_momenta(
    scratch: Scratch, history: History, jets: Selection, momenta: Particles
) -> None:
    event = new(scratch, EventHistory)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        for k in range(jets.offsets[number], jets.offsets[number + 1]):
            momenta.set_momentum(k, event.momentum(jets.nodes[k]))


class Constituents(Struct):
    """A list for each jet. The arrays have room for all inputs."""

    offsets: Ints
    index: Indices  # into the event
    position: Ints  # into the content of the user's lists


@kernel
def list_constituents(
    scratch: Scratch,
    history: History,
    jets: Selection,
    starts: Ints,
    found: Constituents,
) -> None:
    """List each jet's inputs in rising order, by a counting sort."""
    event = new(scratch, EventHistory)
    owner = take(scratch, 2 * longest_list(history.offsets), np.int32)
    cursor = take(scratch, longest_list(history.offsets) + 1, np.int64)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        nodes = jets.nodes_of(number)
        total = first = first_place(found.offsets, jets.offsets[number], event.offset)
        find_owners(event, nodes, owner)
        for jet in range(len(nodes) + 1):
            cursor[jet] = 0
        for node in range(event.n_inputs):
            cursor[owner[node]] += 1
        for jet in range(1, len(nodes) + 1):
            cursor[jet], total = total, total + cursor[jet]
            found.offsets[jets.offsets[number] + jet] = total
        # To spare a branch, the inputs of no jet go after the others, to be overwritten.
        cursor[0] = total
        for node in range(event.n_inputs):
            found.index[cursor[owner[node]]] = node
            cursor[owner[node]] += 1
        for k in range(first, total):
            found.position[k] = starts[number] + found.index[k]


@inline
def find_owners(event: EventHistory, nodes: Indices, owner: Indices) -> None:
    """For each node, the place from 1 of the jet that it is part of, or 0."""
    for node in range(event.n_inputs + event.n_steps):
        owner[node] = 0
    for jet in range(len(nodes)):
        owner[nodes[jet]] = jet + 1
    for step in range(event.n_steps - 1, -1, -1):
        first, second = event.first[step], event.second[step]
        jet = owner[event.n_inputs + step]
        owner[first] |= jet
        owner[select(second == BEAM, first, second)] |= jet
