"""Strategies: ways to find the smallest distance. They differ only in time and in ties."""

from __future__ import annotations

from awkjet._kernels.compiler import Scratch, Struct
from awkjet._kernels.history import EventHistory
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point, Points

GONE = -1  # the slot of a node that has been removed
UNKNOWN = -2  # a partner: the search stopped short, and the key is only a lower bound


class Finder(Struct):
    """Holds the live particles of one event at a time."""

    def input_points(self) -> Points:
        """Where the merge loop writes the next event's points, in the order of the nodes."""
        raise NotImplementedError

    def start(self, measure: Measure, event: EventHistory, n_live: int) -> bool:
        """Take up the event, or return False to leave it to another strategy."""
        raise NotImplementedError

    def pop(self, measure: Measure) -> tuple[int, int, float]:
        """Remove the nodes of the next step, and return them with their distance.

        The second may be BEAM.
        """
        raise NotImplementedError

    def insert(self, measure: Measure, node: int, point: Point) -> None:
        """Add what the two nodes just removed have become."""
        raise NotImplementedError


class Strategy(Struct):
    def new_finder(self, scratch: Scratch, measure: Measure, capacity: int) -> Finder:
        """A finder for events of up to ``capacity`` inputs."""
        raise NotImplementedError
