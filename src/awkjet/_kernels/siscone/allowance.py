"""A limit on the work for one event.

Its size says little about that: the radius, clumps and symmetry change the time a
thousandfold. So the loops count *steps*, weighted to take about a nanosecond each. Unlike
a clock, the count refuses the same events under any load.
"""

from __future__ import annotations

from awkjet._kernels.compiler import Ints, Struct, inline


class OverspentError(Exception):
    pass


class Allowance(Struct):
    steps: int
    first_search: int  # the most of them for finding the first pass's cones
    event_size: Ints  # one item, which tells Python what was refused
    spent: int = 0

    @inline
    def start_event(self, size: int) -> None:
        self.spent, self.event_size[0] = 0, size

    @inline
    def spend(self, steps: int) -> None:
        self.spent += steps

    @inline
    def check(self) -> None:
        if self.spent > self.steps:
            raise OverspentError

    @inline
    def check_sample(self, one_in: int) -> None:
        """Refuse early if the work so far is this share of too long a first search."""
        if self.spent * one_in > self.first_search:
            raise OverspentError
