"""HepMC text, plain or compressed. It is cut into blocks of events for pyhepmc to parse."""

from __future__ import annotations

import functools
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import awkward as ak
import fsspec
import numpy as np

from awkjet.io.extras import require
from awkjet.io.readers import table
from awkjet.io.readers.table import Columns, Loader, Table, UnreadableError, reading
from awkjet.io.units import factor

_START, _END = "START_EVENT_LISTING", "END_EVENT_LISTING"
_MOMENTA = {f"Particle_{name}": name.lower() for name in ("px", "py", "pz", "E")}
_CODES = {"Particle_pdgId": "pid", "Particle_status": "status"}
_UNITS = {"GEV": "GeV", "MEV": "MeV"}
_TEXT_PER_CHUNK_BYTE = 4
# HepMC's parser takes whatever it can from such a line, and reports nothing.
_MALFORMED_PARTICLE = re.compile(
    r"\n(P(?!(?: [-+]?+(?:[\d.]++(?:[eE][-+]?+\d++)?+|(?i:nan|inf)))++\n).*)"
)


def open_tables(path: Path) -> list[Table]:
    with _open(path) as file:
        if not re.search(f"^HepMC::.*{_START}", file.read(4096), re.MULTILINE):
            cause = "it is damaged, or not a ROOT, Parquet or HepMC file"
            raise UnreadableError(path, cause)
    return [HepMCTable(path)]


@contextmanager
def _open(path: Path) -> Iterator[TextIO]:
    decompress = fsspec.compression.compr[fsspec.utils.infer_compression(path.name)]
    with (
        path.open("rb") as raw,
        io.TextIOWrapper(decompress(raw, mode="rb"), "utf-8-sig", "replace") as text,
    ):
        yield text


class _Block(NamedTuple):
    """Some events, as the text of a file of their own."""

    path: Path
    first_entry: int
    entries: int
    text: str


class HepMCTable:
    name = ""
    entries: int | None = None
    holds_our_jets = False

    def __init__(self, path: Path) -> None:
        self._path = path
        self.titles: dict[str, str] = {}
        self.types = {
            **dict.fromkeys(_MOMENTA, "var * float64"),
            **dict.fromkeys(_CODES, "var * int32"),
            "event": "int64",
            "weights": "var * float64",
        }
        # Each event has its own unit. The others are converted to that of the first.
        units = [_unit_of(event) for event in _parse(next(self._blocks(1)))]
        self.unit: str | None = units[0] if units else "GeV"

    def loaders(self, names: Sequence[str], step: int | None) -> Iterator[Loader]:
        for block in self._blocks(step):
            load = functools.partial(_load, block, str(self.unit), names)
            yield Loader(block.first_entry, load)

    def _blocks(self, step: int | None) -> Iterator[_Block]:
        limit = _TEXT_PER_CHUNK_BYTE * table.CHUNK_BYTES
        start, size, events, previous = 0, 0, list[str](), ""

        def block() -> _Block:
            return _Block(self._path, start, len(events), previous + "".join(events))

        with reading(self._path), _open(self._path) as file:
            for header, event in self._events(file):
                is_full = len(events) == step if step else size > limit
                if events and (is_full or header != previous):
                    yield block()
                    start, size, events = start + len(events), 0, []
                events.append(event)
                size, previous = size + len(event), header
        yield block()

    def _events(self, file: TextIO) -> Iterator[tuple[str, str]]:
        """The header and text of each event. Files joined by cat have several listings."""
        header, lines, is_open = "", list[str](), False
        for line in (text + "\n" for text in map(str.rstrip, file) if text):
            if not line.startswith(("E ", "HepMC::")):
                lines.append(line)
                continue
            text, lines = "".join(lines), [line]
            if text.startswith("E "):
                if line.startswith("HepMC::") and _END not in line:
                    break
                yield header, text
            elif _START in text:
                header = text
            is_open = _END not in line
        if is_open:
            cause = f"it is truncated (a listing of events has no {_END})"
            raise UnreadableError(self._path, cause)


def _unit_of(event: Any) -> str:
    return _UNITS[event.momentum_unit.name]


def _parse(block: _Block) -> list[Any]:
    pyhepmc = require("pyhepmc", "hepmc", "HepMC files")
    if not block.entries:
        return []
    if bad := _MALFORMED_PARTICLE.search(block.text):
        entry = block.first_entry + block.text.count("\nE ", 0, bad.start()) - 1
        cause = (
            f"entry {entry} has a particle that is not numbers between single spaces"
        )
        raise UnreadableError(block.path, f"{cause}: {bad[1][:200]!r}")
    # We report its failures ourselves.
    pyhepmc.Setup.print_errors = pyhepmc.Setup.print_warnings = False
    pyhepmc.Setup.debug_level = 0
    footer = block.text.partition("\n")[0].replace(_START, _END)
    with pyhepmc.open(io.BytesIO(f"{block.text}\n{footer}\n".encode())) as file:
        events = list(file)
    if len(events) != block.entries:  # it stops at an event that it cannot parse
        cause = f"entry {block.first_entry + len(events)} is damaged"
        raise UnreadableError(block.path, cause)
    return events


def _load(block: _Block, unit: str, names: Sequence[str]) -> Columns:
    with reading(block.path):
        events = _parse(block)

    def column(name: str) -> ak.Array:
        if name == "event":
            return ak.Array(
                np.array([event.event_number for event in events], np.int64)
            )
        if name == "weights":
            return _lists([event.weights for event in events], np.float64)
        attribute = (_MOMENTA | _CODES)[name]
        values = [getattr(event.numpy.particles, attribute) for event in events]
        if name in _CODES:
            return _lists(values, np.int32)
        factors = np.array([factor(_unit_of(event), unit) for event in events])
        return _lists(values, np.float64) * factors

    return {name: column(name) for name in names}


def _lists(lists: list[Any], dtype: type) -> ak.Array:
    counts = np.array([len(values) for values in lists], np.int64)
    return ak.unflatten(np.concatenate([[], *lists]).astype(dtype), counts)
