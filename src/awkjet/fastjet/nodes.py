"""The histories of all events as one table."""

from __future__ import annotations

import functools

import awkward as ak
import numpy as np

from awkjet._arrays.layouts import offsets_of, owners_of
from awkjet._arrays.marks import RECORD_NAME
from awkjet._arrays.outward.columns import Array

MOMENTUM = ("px", "py", "pz", "E")
NO_ROW = -1


def lengths(lists: ak.Array) -> Array:
    return np.asarray(ak.num(lists, axis=1))


class Nodes:
    """`awkjet.ClusterSequence.history`, with a row for each node of each event."""

    def __init__(self, histories: ak.Array) -> None:
        self.counts = lengths(histories)
        self.stops = np.cumsum(self.counts)
        self.starts = self.stops - self.counts
        self.records = ak.flatten(histories, axis=1)
        self.momenta = [ak.to_numpy(self.records[name]) for name in MOMENTUM]
        self.is_input = self.lacks("parent1")
        self.is_beam_step = self.lacks("parent2") & ~self.is_input

    def lacks(self, link: str) -> Array:
        return np.asarray(ak.is_none(self.records[link]))

    def event_of(self, rows: Array) -> Array:
        return np.searchsorted(self.stops, rows, side="right")

    def count(self, rows: Array) -> Array:
        """How many of these rows, which rise, each event has."""
        return np.diff(np.searchsorted(rows, self.stops), prepend=0)

    def follow(self, link: str, rows: Array) -> Array:
        """The rows that a link leads to, or NO_ROW."""
        local = ak.to_numpy(ak.fill_none(self.records[link][rows], NO_ROW))
        return np.where(
            local == NO_ROW, NO_ROW, local + self.starts[self.event_of(rows)]
        )

    def vectors(self, rows: Array) -> ak.Array:
        return ak.zip(
            {
                name: column[rows]
                for name, column in zip(MOMENTUM, self.momenta, strict=True)
            },
            with_name=RECORD_NAME,
            behavior=self.records.behavior,
        )

    def where(self, chosen: Array) -> ak.Array:
        """For each event, the vectors of its chosen rows."""
        rows = np.flatnonzero(chosen)
        return ak.unflatten(self.vectors(rows), self.count(rows))

    @property
    def events(self) -> Array:
        """The event of each row."""
        return owners_of(offsets_of(self.counts))

    @functools.cached_property
    def distances(self) -> Array:
        """Zero for the inputs."""
        return np.asarray(ak.fill_none(self.records["distance"], 0.0))

    def largest_distance(self, rows: Array) -> Array:
        """For each row, the largest distance in its event up to there."""
        # Complex numbers compare by their real parts first, so each event starts afresh.
        keyed = self.events + 1j * self.distances
        return np.ascontiguousarray(np.maximum.accumulate(keyed)[rows].imag)
