"""Asking for memory before it is needed, in events too large for the cache.

Consecutive steps happen at unrelated places, so each would wait for a chain of cache misses.
But the queue knows roughly who is next: the winners of its largest subtrees. The last
few are remembered, and a strategy follows their chains side by side.
"""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Indices,
    Scratch,
    Struct,
    inline,
    new,
    outline,
    prefetch,
    take,
)
from awkjet._kernels.compiler.simd import WIDTH, store
from awkjet._kernels.history import EventHistory
from awkjet._kernels.tournament import Tournament

BATCH = WIDTH
_SUBTREES = 128  # so a contender is noted about a hundred steps before its turn


class Lookahead(Struct):
    event: EventHistory
    slots: Indices
    count: int
    last: int  # the slot that was last at the top
    is_on: bool

    @inline
    def restart(self, is_on: bool) -> None:
        self.count, self.last, self.is_on = 0, 0, is_on
        store(self.slots, 0, 0)

    @inline
    def note(self, queue: Tournament, top: int) -> None:
        """Note who has replaced the last top in its subtree."""
        self.count += 1
        self.slots[self.count & (BATCH - 1)] = queue.winner_near(self.last, _SUBTREES)
        self.last = top

    @inline
    def noted(self, steps_ago: int) -> int:
        return self.slots[(self.count - steps_ago) & (BATCH - 1)]

    @inline
    def prefetch_node(self, slot_of: Indices, node: int) -> None:
        prefetch(slot_of, node)
        prefetch(self.event.momenta, 4 * node)


@outline
def new_lookahead(scratch: Scratch) -> Lookahead:
    lookahead = new(scratch, Lookahead)
    lookahead.slots = take(scratch, BATCH, np.int32)
    return lookahead
