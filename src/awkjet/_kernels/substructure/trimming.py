"""Trimming and filtering: a jet made of some of the inclusive subjets."""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Indices,
    Scratch,
    inline,
    kernel,
    longest_list,
    new,
    share,
    take,
)
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import add, pt_squared
from awkjet._kernels.queries import Selection
from awkjet._kernels.sorting import new_sorter
from awkjet._kernels.substructure.reclustered import select_one
from awkjet._kernels.tree import NO_NODE


@kernel
def join_subjets(
    scratch: Scratch,
    history: History,
    pt_fraction: float,
    n_hardest: int,
    jets: Selection,
) -> None:
    """Select the sum of the hardest subjets that have a fraction of the total pt.

    The history is changed to have that sum as a node, so it has constituents like any other.
    """
    event = new(scratch, EventHistory)
    sorter = new_sorter(scratch, longest_list(history.offsets))
    steps = take(scratch, longest_list(history.offsets), np.int32)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        least = pt_fraction * pt_fraction * pt_squared(event.total_momentum())
        count = 0
        for step in range(event.n_steps):
            if event.second[step] == BEAM:
                pt2 = pt_squared(event.momentum(event.first[step]))
                steps[count], sorter.keys[count] = step, -pt2
                count += pt2 >= least
        if count > n_hardest:
            sorter.sort(steps[0:count])
            count = n_hardest
            for k in range(count):
                sorter.keys[k] = steps[k]
            sorter.sort(steps[0:count])
        select_one(jets, number, _merge_instead(event, steps[0:count]))


@inline
def _merge_instead(event: EventHistory, steps: Indices) -> int:
    """Turn rising beam steps, after the first, into merges with the sum so far."""
    if not len(steps):
        return NO_NODE
    node = event.first[steps[0]]
    for k in range(1, len(steps)):
        step = steps[k]
        merged = add(event.momentum(node), event.momentum(event.first[step]))
        event.second[step], node = node, event.n_inputs + step
        event.set_momentum(node, merged)
    return node
