"""Les Houches event files, plain or compressed. Blocks of their events go to pylhe.

pylhe alone would take a truncated file for a shorter one, and stop at the text that is no XML
in many generators' headers.
"""

from __future__ import annotations

import functools
import html
import operator
import re
from collections.abc import Container, Generator, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import awkward as ak
import numpy as np

from awkjet.io.extras import require
from awkjet.io.failures import UnreadableError, damaged, reading
from awkjet.io.readers import compression, table
from awkjet.io.readers.table import Columns, Loader, Table
from awkjet.io.storage.files import File

# Our columns, and pylhe's attributes.
_REALS = {
    "px": "px",
    "py": "py",
    "pz": "pz",
    "E": "e",
    "lifetime": "lifetime",
    "spin": "spin",
}
_WHOLE = {"pdgId": "id"} | {
    name: name for name in ("status", "mother1", "mother2", "color1", "color2")
}
_OF_PARTICLES = {f"Particle_{name}": x for name, x in (_REALS | _WHOLE).items()}
_OF_EVENTS = {
    "weight": "weight",
    "process": "pid",
    "scale": "scale",
    "alpha_qed": "aqed",
    "alpha_qcd": "aqcd",
}

_START = re.compile(r"<event[\s>]")
_END, _END_OF_FILE = "</event>", "</LesHouchesEvents>"
_DECLARED = re.compile(
    r"""<weight(?:\s[^>]*?\bid|info\s[^>]*?\bname)\s*=\s*["']([^"']*)"""
)
_GIVEN = re.compile(r"""<wgt\s[^>]*?\bid\s*=\s*["']([^"']*)""")
_UNNAMED = re.compile(
    r"<weight[\s>]|#new weight"
)  # older ways, which pylhe passes over
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_WEIGHTS = re.compile(r"<(rwgt|weights)[\s>].*?</\1>", re.DOTALL)
_FORTRAN_EXPONENT = re.compile(r"(?<=[\d.])[dD](?=[-+]?\d+[\s<])")
_FRAME = """<LesHouchesEvents version="3.0"><header><initrwgt>{}</initrwgt></header><init>
0 0 0 0 0 0 0 0 0 0
</init>{}</LesHouchesEvents>"""


def open_tables(file: File) -> list[Table]:
    return [LHETable(file)]


class _Block(NamedTuple):
    file: File
    first_entry: int
    events: list[str]  # each from its opening tag to just before its closing one
    weight_ids: list[str]


class LHETable:
    name = ""
    entries: int | None = None
    unit: str | None = "GeV"

    def __init__(self, file: File) -> None:
        self._file = file
        self.titles: dict[str, str] = {}
        self.metadata: dict[str, Any] = {}
        with closing(_texts(file)) as texts:
            header, first = next(texts), next(texts, None)
        # Some generators give weights that they do not declare.
        ids = _DECLARED.findall(header) + _GIVEN.findall(first or "")
        self._ids = list(dict.fromkeys(map(html.unescape, ids)))
        self.types = {
            **{f"Particle_{name}": "var * float64" for name in _REALS},
            **{f"Particle_{name}": "var * int32" for name in _WHOLE},
            **dict.fromkeys(_OF_EVENTS, "float64"),
            "process": "int32",
            "weights": "var * float64",
            **{f"weight_{name}": "float64" for name in self._ids},
        }
        _load(_Block(file, 0, [first] if first else [], []), {"weight": "float64"})

    def loaders(self, names: Sequence[str], wanted: range) -> Iterator[Loader]:
        types = {name: self.types[name] for name in names}
        with reading(self._file), closing(_texts(self._file)) as texts:
            next(texts)
            for start, events in table.in_blocks(texts, wanted, len):
                block = _Block(self._file, start, events, self._ids)
                entries = range(start, start + len(events))
                yield Loader(entries, functools.partial(_load, block, types))


def _texts(file: File) -> Generator[str, None, None]:
    """All up to the end of the init block, then each event."""
    with closing(compression.pieces(file)) as pieces:
        text = ""
        for piece in pieces:
            text += piece
            if "</init>" in text[-len(piece) - len("</init>") :]:
                break
        header, found, text = text.partition("</init>")
        if not found:
            raise damaged(file, "it has no whole init block")
        yield header
        entry = 0
        while True:
            *whole, text = text.split(_END)
            for part in (_COMMENT.sub("", x) if "<!--" in x else x for x in whole):
                starts = [match.start() for match in _START.finditer(part)]
                if len(starts) != 1:
                    raise damaged(
                        file, f"entry {entry} lacks its opening or closing tag"
                    )
                yield part[starts[0] :]
                entry += 1
            if not (piece := next(pieces, "")):
                break
            text += piece
    if _START.search(text) or _END_OF_FILE not in text:
        cause = f"it is truncated: it has {entry:,} whole events, and then no {_END_OF_FILE}"
        raise UnreadableError(file, cause)


def _essentials(event: str, with_weights: bool) -> str:
    """Its numbers and weights. Generators' own remarks and tags need not be valid XML."""
    numbers = event.partition(">")[2].partition("<")[0].partition("#")[0]
    if "D" in numbers or "d" in numbers:
        numbers = _FORTRAN_EXPONENT.sub("E", numbers)
    lines = "\n".join(filter(str.strip, numbers.splitlines()))
    weights = "".join(x[0] for x in _WEIGHTS.finditer(event)) if with_weights else ""
    return f"<event>{lines}{_FORTRAN_EXPONENT.sub('E', weights)}</event>"


def _parse(block: _Block, *, with_weights: bool) -> Iterator[Any]:
    """pylhe's events."""
    pylhe = require("pylhe", "lhe", "Les Houches files")
    declared = "".join(f'<weight id="{html.escape(x)}"/>' for x in block.weight_ids)
    events = "".join(_essentials(event, with_weights) for event in block.events)
    text, entry = _FRAME.format(declared, events), block.first_entry
    try:
        for event in pylhe.LHEFile.fromstring(text, with_weights).events:
            counted, found = event.eventinfo.nparticles, len(event.particles)
            if counted != found:
                raise ValueError(f"it counts {counted} particles, but lists {found}")
            yield event
            entry += 1
        if entry < block.first_entry + len(block.events):
            raise ValueError("it is not valid XML")
    except (IndexError, KeyError, OverflowError, RuntimeWarning, ValueError) as error:
        cause = "a line has too few numbers" if isinstance(error, IndexError) else error
        raise UnreadableError(
            block.file, f"entry {entry} is damaged: {cause}"
        ) from error


def _check_all_weights_known(block: _Block) -> None:
    known = set(block.weight_ids)
    for entry, event in enumerate(block.events, block.first_entry):
        unknown = set(map(html.unescape, set(_GIVEN.findall(event)) - known)) - known
        if unknown or _UNNAMED.search(event) or (not known and "</weights>" in event):
            raise UnreadableError(
                block.file,
                f"entry {entry} has weights that the header does not declare, which the "
                "list weights would lack: declare them in <initrwgt>, or do not keep it",
            )


def _check_ids_differ(block: _Block, wanted: Container[str]) -> None:
    """pylhe would keep only the last weight of each id."""
    for entry, event in enumerate(block.events, block.first_entry):
        ids = _GIVEN.findall(event)
        for name in ids if len(set(ids)) < len(ids) else ():
            is_wanted = "weights" in wanted or f"weight_{html.unescape(name)}" in wanted
            if is_wanted and ids.count(name) > 1:
                cause = f"entry {entry} has several weights with the id {name!r}"
                raise UnreadableError(block.file, f"{cause}: keep others by name")


def _load(block: _Block, types: dict[str, str]) -> Columns:
    # At least two of each, so that their getters give tuples.
    per_particle = [
        "px",
        "py",
        *(_OF_PARTICLES[x] for x in types if x in _OF_PARTICLES),
    ]
    per_particle = list(dict.fromkeys(per_particle))
    per_event = ["nparticles", *_OF_EVENTS.values()]
    of_particle, of_event = (operator.attrgetter(*x) for x in (per_particle, per_event))
    ids = [] if types.keys() <= {*_OF_PARTICLES, *_OF_EVENTS} else block.weight_ids
    if ids:
        _check_ids_differ(block, types)
    if "weights" in types:
        _check_all_weights_known(block)
    # Only the numbers are held. With the objects, most time would go on collecting garbage.
    particle_numbers, event_numbers = list[float](), list[float]()
    with reading(block.file):
        for event in _parse(block, with_weights=bool(ids)):
            for particle in event.particles:
                particle_numbers += of_particle(particle)
            event_numbers += of_event(event.eventinfo)
            event_numbers += [event.weights.get(key, np.nan) for key in ids]
    particles = np.reshape(particle_numbers, (-1, len(per_particle))).T
    events = np.reshape(event_numbers, (-1, len(per_event) + len(ids))).T
    weights = events[len(per_event) :]

    def column(name: str, dtype: str) -> ak.Array:
        if name in _OF_PARTICLES:
            values = particles[per_particle.index(_OF_PARTICLES[name])]
            return ak.unflatten(values.astype(dtype), events[0].astype(np.int64))
        if name in _OF_EVENTS:
            return ak.Array(events[per_event.index(_OF_EVENTS[name])].astype(dtype))
        if name == "weights":
            return ak.unflatten(weights.T.ravel(), np.full(len(block.events), len(ids)))
        return ak.Array(weights[ids.index(name.removeprefix("weight_"))].copy())

    return {name: column(name, kind.split()[-1]) for name, kind in types.items()}
