"""HepMC text, plain or compressed. It is cut into blocks of events for pyhepmc to parse."""

from __future__ import annotations

import functools
import io
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import awkward as ak
import numpy as np

from awkjet.io.extras import require
from awkjet.io.failures import UnreadableError, decoding, reading
from awkjet.io.readers import compression, hepmc_text
from awkjet.io.readers.hepmc_text import Event, mark
from awkjet.io.readers.table import (
    Columns,
    Loader,
    Table,
    first_weights,
    in_blocks,
)
from awkjet.io.storage.files import File
from awkjet.io.units import factor

_MOMENTA = {f"Particle_{name}": name.lower() for name in ("px", "py", "pz", "E")}
_CODES = {"Particle_pdgId": "pid", "Particle_status": "status"}


def open_tables(file: File) -> list[Table]:
    return [HepMCTable(file)]


class _Block(NamedTuple):
    """Consecutive events of one dialect."""

    file: File
    first_entry: int
    events: list[Event]


class HepMCTable:
    name = ""
    entries: int | None = None

    def __init__(self, file: File) -> None:
        self._file = file
        self.titles: dict[str, str] = {}
        self.metadata: dict[str, Any] = {}
        self.types = {
            **dict.fromkeys(_MOMENTA, "var * float64"),
            **dict.fromkeys(_CODES, "var * int32"),
            "event": "int64",
            "weight": "float64",
            "weights": "var * float64",
        }
        # Each event has its own unit. The others are converted to that of the first.
        with closing(self._blocks(range(1))) as blocks:
            first = next(blocks)
        _parse(first)
        self.unit: str | None = first.events[0].unit if first.events else "GeV"

    def loaders(self, names: Sequence[str], wanted: range) -> Iterator[Loader]:
        for block in self._blocks(wanted):
            entries = range(block.first_entry, block.first_entry + len(block.events))
            yield Loader(
                entries, functools.partial(_load, block, str(self.unit), names)
            )

    def _blocks(self, wanted: range) -> Generator[_Block, None, None]:
        with reading(self._file), closing(compression.lines(self._file)) as lines:
            for start, events in in_blocks(
                hepmc_text.events(self._file, lines),
                wanted,
                lambda event: len(event.text),
                lambda first, event: first.dialect == event.dialect,
            ):
                yield _Block(self._file, start, events)


def _check(file: File, entry: int, event: Event) -> None:
    if flaw := event.flaw:
        cause = f"entry {entry} has {flaw}"
    elif not event.is_whole:
        cause = (
            f"entry {entry} is damaged: it lacks something that it counts or refers to"
        )
    else:
        return
    if not event.is_closed:
        cause = f"it seems truncated, with no end line; {cause}"
    raise UnreadableError(file, cause)


def _parse(block: _Block) -> list[Any]:
    """pyhepmc's events, with None for those that have no particles."""
    pyhepmc = require("pyhepmc", "hepmc", "HepMC files")
    for entry, event in enumerate(block.events, block.first_entry):
        _check(block.file, entry, event)
    # pyhepmc takes an event without particles for the end of the file.
    texts = [event.essentials for event in block.events if event.n_particles]
    if not texts:
        return [None] * len(block.events)
    dialect = block.events[0].dialect
    text = "".join([mark(dialect, "START"), *texts, mark(dialect, "END")])
    # We report its failures ourselves.
    pyhepmc.Setup.print_errors = pyhepmc.Setup.print_warnings = False
    pyhepmc.Setup.debug_level = 0
    with decoding(block.file), pyhepmc.open(io.BytesIO(text.encode())) as reader:
        parsed = iter(list(reader))  # it stops at an event that it cannot parse
    results = [next(parsed, None) if e.n_particles else None for e in block.events]
    for place, (event, result) in enumerate(zip(block.events, results, strict=True)):
        found = 0 if result is None else len(result.numpy.particles.id)
        if found != event.n_particles:
            cause = "its vertices and particles do not fit together"
            raise UnreadableError(
                block.file, f"entry {block.first_entry + place} is damaged: {cause}"
            )
    return results


def _load(block: _Block, unit: str, names: Sequence[str]) -> Columns:
    def column(name: str) -> ak.Array:
        if name == "event":
            return ak.Array(
                np.array([event.number for event in block.events], np.int64)
            )
        if name == "weight":
            return first_weights(column("weights"))
        if name == "weights":
            return _lists([event.weights for event in block.events], np.float64)
        attribute = (_MOMENTA | _CODES)[name]
        values: list[Any] = [
            [] if event is None else getattr(event.numpy.particles, attribute)
            for event in parsed
        ]
        if name in _CODES:
            return _lists(values, np.int32)
        factors = np.array([factor(event.unit, unit) for event in block.events])
        return _lists(values, np.float64) * factors

    with reading(block.file):
        parsed = _parse(block)
        return {name: column(name) for name in names}


def _lists(lists: Sequence[Any], dtype: type) -> ak.Array:
    counts = np.array([len(values) for values in lists], np.int64)
    return ak.unflatten(np.concatenate([[], *lists]).astype(dtype), counts)
