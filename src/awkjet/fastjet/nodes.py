"""The histories of all events as one table, from which FastJet's orders are read."""

from __future__ import annotations

import functools
from typing import Any, TypeAlias

import awkward as ak
import numpy as np
import numpy.typing as npt

Column: TypeAlias = npt.NDArray[Any]

MOMENTUM = ("px", "py", "pz", "E")
NO_ROW = -1


def owners(counts: Column) -> Column:
    """For each item of lists with these lengths, the number of its list."""
    return np.repeat(np.arange(len(counts)), counts)


def lengths(lists: ak.Array) -> Column:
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

    def lacks(self, link: str) -> Column:
        return np.asarray(ak.is_none(self.records[link]))

    def event_of(self, rows: Column) -> Column:
        return np.searchsorted(self.stops, rows, side="right")

    def count(self, rows: Column) -> Column:
        """How many of these rows, which rise, each event has."""
        return np.diff(np.searchsorted(rows, self.stops), prepend=0)

    def follow(self, link: str, rows: Column) -> Column:
        """The rows that a link leads to, or NO_ROW."""
        local = ak.to_numpy(ak.fill_none(self.records[link][rows], NO_ROW))
        return np.where(
            local == NO_ROW, NO_ROW, local + self.starts[self.event_of(rows)]
        )

    def parents(self, rows: Column) -> tuple[Column, Column]:
        """In FastJet's order: the earlier first, and NO_ROW last."""
        a, b = self.follow("parent1", rows), self.follow("parent2", rows)
        swap = (b < a) & (b != NO_ROW)
        return np.where(swap, b, a), np.where(swap, a, b)

    def vectors(self, rows: Column) -> ak.Array:
        return ak.zip(
            {
                name: column[rows]
                for name, column in zip(MOMENTUM, self.momenta, strict=True)
            },
            with_name=ak.parameters(self.records)["__record__"],
            behavior=self.records.behavior,
        )

    def where(self, chosen: Column) -> ak.Array:
        """For each event, the vectors of its chosen rows."""
        rows = np.flatnonzero(chosen)
        return ak.unflatten(self.vectors(rows), self.count(rows))

    @functools.cached_property
    def distances(self) -> Column:
        """Zero for the inputs."""
        return np.asarray(ak.fill_none(self.records["distance"], 0.0))

    def largest_distance(self, rows: Column) -> Column:
        """For each row, the largest distance in its event up to there."""
        # Complex numbers compare by their real parts first, so each event starts afresh.
        keyed = owners(self.counts) + 1j * self.distances
        return np.ascontiguousarray(np.maximum.accumulate(keyed)[rows].imag)

    @functools.cached_property
    def objects(self) -> Finder:
        """Inputs and merged objects. Of two equal ones the later is found."""
        return Finder(self, np.flatnonzero(~self.is_beam_step)[::-1])

    @functools.cached_property
    def inclusive(self) -> Finder:
        """FastJet lists inclusive jets from the last step to the first."""
        rows = np.flatnonzero(self.is_beam_step)
        counts = self.count(rows)
        mirror = np.repeat(2 * np.cumsum(counts) - counts - 1, counts)
        return Finder(self, rows[mirror - np.arange(len(rows))])

    def exclusive(self, n_jets: Column) -> Finder:
        """FastJet lists exclusive jets as the steps that remain would consume them."""
        steps = np.repeat(self.stops - np.cumsum(n_jets), n_jets) + np.arange(
            n_jets.sum()
        )
        parents = np.column_stack(self.parents(steps))
        first_step = np.repeat(self.stops - n_jets, n_jets)[:, np.newaxis]
        return Finder(self, parents[(parents != NO_ROW) & (parents < first_step)])


class Finder:
    """Finds jets among some rows, by their event and their exact momentum."""

    def __init__(self, nodes: Nodes, rows: Column) -> None:
        self.rows = rows
        self._columns = [
            nodes.event_of(rows),
            *(column[rows] for column in nodes.momenta),
        ]
        keys = _hash(self._columns)
        self._order = np.argsort(keys, kind="stable")
        self._keys = keys[self._order]

    def places(self, events: Column, jets: ak.Array) -> Column:
        """For each jet, the first place in ``rows`` that holds it."""
        wanted = [events, *(np.asarray(jets[name], np.float64) for name in MOMENTUM)]
        keys = _hash(wanted)
        at = np.searchsorted(self._keys, keys)
        pending = np.arange(len(keys))
        while len(pending):  # more than once only if hashes collide
            tried = at[pending]
            if (
                tried.max() == len(self._keys)
                or (self._keys[tried] != keys[pending]).any()
            ):
                msg = (
                    "a jet is not in its event's history: pass this sequence's own jets, "
                    "neither scaled nor boosted"
                )
                raise ValueError(msg)
            places = self._order[tried]
            differs = [
                have[places] != want[pending]
                for have, want in zip(self._columns, wanted, strict=True)
            ]
            pending = pending[np.any(differs, axis=0)]
            at[pending] += 1
        return self._order[at]


def _hash(columns: list[Column]) -> Column:
    """The event leads, so that keys are nearly sorted and look-ups stay in the cache."""
    events, *momenta = columns
    mixed = np.zeros(len(events), np.uint64)
    for column in momenta:
        mixed ^= (column + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
        mixed ^= mixed >> np.uint64(29)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
    return events.astype(np.uint64) << np.uint64(32) | mixed >> np.uint64(32)
