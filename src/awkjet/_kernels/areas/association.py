"""Listing the ghosts of each jet, given their hosts."""

from __future__ import annotations

import numpy as np

from awkjet._kernels.areas.nodes import NO_HOST
from awkjet._kernels.compiler import (
    Indices,
    Ints,
    Scratch,
    kernel,
    longest_list,
    new,
    take,
)
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.queries import Selection, find_owners


@kernel
def find_jets_of_hosts(
    scratch: Scratch, history: History, jets: Selection, offsets: Ints, hosts: Indices
) -> None:
    """Replace each host by the place in ``jets.nodes`` of its jet, or by NO_HOST.

    There is a list of hosts for each event, and then again for each further collection.
    """
    event, n_events = new(scratch, EventHistory), len(history.n_steps)
    owner = take(scratch, 2 * longest_list(history.offsets), np.int32)
    for number in range(n_events):
        history.open(number, event)
        find_owners(event, jets.nodes_of(number), owner)
        for own in range(number, len(offsets) - 1, n_events):
            for k in range(offsets[own], offsets[own + 1]):
                if hosts[k] != NO_HOST:
                    place = owner[hosts[k]]
                    hosts[k] = jets.offsets[number] + place - 1 if place else NO_HOST
