"""A list of particles as one jet, in its history."""

from __future__ import annotations

from awkjet._kernels.compiler import Scratch, first_place, inline, kernel, new, share
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import pt_squared
from awkjet._kernels.queries import Selection
from awkjet._kernels.tree import NO_NODE

DISCARDED = -1.0  # the distance of a beam step that makes no jet


@inline
def hardest_jet(event: EventHistory) -> int:
    """Its node, or NO_NODE. At the largest R, only particles along the beam make others."""
    best, best_pt2 = NO_NODE, -1.0
    for step in range(event.n_steps):
        if event.second[step] == BEAM and event.distance[step] != DISCARDED:
            pt2 = pt_squared(event.momentum(event.first[step]))
            if pt2 > best_pt2:
                best, best_pt2 = event.first[step], pt2
    return best


@inline
def select_one(jets: Selection, number: int, node: int) -> int:
    """Make a node the only jet of a list, which stays empty for NO_NODE. Return its place."""
    at = first_place(jets.offsets, number, number)
    jets.nodes[at], jets.offsets[number + 1] = node, at + (node != NO_NODE)
    return at


@kernel
def select_hardest(scratch: Scratch, history: History, jets: Selection) -> None:
    event = new(scratch, EventHistory)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        select_one(jets, number, hardest_jet(event))
