"""Exclusive jets, merging scales and subjets: a history stopped, or undone, part of the way."""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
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
)
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.queries import Selection, cut_on_pt

ANY_NUMBER = -1


class Resolution(Struct):
    """Where to stop: at ``n_jets`` objects or, with ANY_NUMBER, at a distance."""

    n_jets: int
    cut: float = 0.0
    relative: bool = False  # the cut is in units of the squared total energy
    fewest: int = 0  # objects that remain, however large the cut

    @inline
    def steps_taken(self, event: EventHistory) -> int:
        if self.n_jets != ANY_NUMBER:
            return max(event.n_steps - self.n_jets, 0)
        cut = self.cut * _q_squared(event) if self.relative else self.cut
        # Distances need not rise: the first one above the cut ends the clustering.
        most = max(event.n_steps - self.fewest, 0)
        for step in range(most):
            if event.distance[step] > cut:
                return step
        return most


@inline
def _q_squared(event: EventHistory) -> float:
    energy = event.total_momentum().E
    return energy * energy


@kernel
def select_exclusive(
    scratch: Scratch,
    history: History,
    resolution: Resolution,
    min_pt: float,
    jets: Selection,
) -> None:
    event = new(scratch, EventHistory)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        count = first = first_place(jets.offsets, number, event.offset)
        taken = resolution.steps_taken(event)
        # The objects alive are the earlier nodes that the remaining steps consume.
        for step in range(taken, event.n_steps):
            for node in (event.first[step], event.second[step]):
                if BEAM < node < event.n_inputs + taken:
                    jets.nodes[count], count = node, count + 1
        jets.offsets[number + 1] = cut_on_pt(event, jets.nodes, first, count, min_pt)


@kernel
def count_exclusive(
    scratch: Scratch, history: History, resolution: Resolution, counts: Ints
) -> None:
    event = new(scratch, EventHistory)
    for number in range(len(history.n_steps)):
        history.open(number, event)
        counts[number] = event.n_steps - resolution.steps_taken(event)


@kernel
def merging_scales(
    scratch: Scratch,
    history: History,
    n_jets: int,
    running_max: bool,
    relative: bool,
    scales: Floats,
) -> None:
    """The distance of the step from n + 1 objects to n, or NaN if there is none."""
    event = new(scratch, EventHistory)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        last = event.n_steps - n_jets - 1
        scale = event.distance[last] if last >= 0 else math.nan
        for step in range(last if running_max else 0):
            scale = max(scale, event.distance[step])
        if relative:
            q_squared = _q_squared(event)
            scale = scale / q_squared if q_squared else math.nan
        scales[number] = scale


@kernel
def select_subjets(
    scratch: Scratch,
    history: History,
    jets: Selection,
    resolution: Resolution,
    subjets: Selection,
    owners: Indices,
) -> bool:
    """Undo the merges of some jets, latest first. Return False if two of them overlap.

    ``owners`` gets, for each node of the history, the place in ``jets.nodes`` of its jet.
    """
    event, count = new(scratch, EventHistory), 0
    is_piece = take(scratch, 2 * longest_list(history.offsets), np.int8)
    n_pieces = take(scratch, len(jets.nodes), np.int64)
    for number in range(len(history.n_steps)):
        history.open(number, event)
        n_nodes = event.n_inputs + event.n_steps
        owner = owners[2 * history.offsets[number] : 2 * history.offsets[number + 1]]
        for node in range(n_nodes):
            owner[node], is_piece[node] = -1, 0
        for jet in range(jets.offsets[number], jets.offsets[number + 1]):
            owner[jets.nodes[jet]], is_piece[jets.nodes[jet]], n_pieces[jet] = jet, 1, 1
        by_number = resolution.n_jets != ANY_NUMBER
        kept = 0 if by_number else resolution.steps_taken(event)
        for step in range(event.n_steps - 1, -1, -1):
            node = event.n_inputs + step
            jet = owner[node]
            if jet < 0:
                continue
            undo = is_piece[node] and (
                n_pieces[jet] < resolution.n_jets if by_number else step >= kept
            )
            for parent in (event.first[step], event.second[step]):
                if owner[parent] >= 0:
                    return False
                owner[parent], is_piece[parent] = jet, undo
            if undo:
                is_piece[node] = 0
                n_pieces[jet] += 1
        for node in range(n_nodes if resolution.n_jets else 0):
            if is_piece[node]:
                subjets.nodes[count] = node
                count += 1
        subjets.offsets[number + 1] = count
    return True
