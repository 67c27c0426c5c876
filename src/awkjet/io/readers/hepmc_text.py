"""Cutting HepMC text into events, and checking that each is whole.

HepMC's own parser takes whatever it can from a line or an event, and reports little.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from awkjet.io.failures import UnreadableError, damaged
from awkjet.io.storage.files import File

HEPMC3, HEPMC2 = "Asciiv3", "IO_GenEvent"

_MARK = re.compile(r"HepMC::(\S*)-(START|END)_EVENT_LISTING")
_INTEGER = r" [-+]?+\d++"
_REAL = r" [-+]?+(?:(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+|(?i:nan|inf))"
_PARTICLE = {
    HEPMC3: rf"(?:{_INTEGER}){{3}}(?:{_REAL}){{5}}{_INTEGER}",
    HEPMC2: rf"(?:{_INTEGER}){{2}}(?:{_REAL}){{5}}{_INTEGER}(?:{_REAL}){{2}}(?:{_INTEGER}){{2,}}+",
}
_MALFORMED_PARTICLE = {
    dialect: re.compile(rf"\n(P(?!{numbers}\n).*)", re.ASCII)
    for dialect, numbers in _PARTICLE.items()
}
_MALFORMED_UNIT = re.compile(r"\n(U(?! [GM]EV [MC]M\n).*)")
# All but the event's own line, its unit, vertices and particles. The parser would stop at
# attributes and names of weights that it does not like, and we have no use for them.
_UNUSED = re.compile(r"\n(?![UVP] ).+")
_WEIGHTS = re.compile(r"\nW (.*)")
_VERTEX = re.compile(r"\nV (.*)")
_INCOMING = re.compile(r"\nV -\d++ \S++ \[([\d,]*+)\]")
_END_VERTEX = re.compile(r"\nP(?: \S++){10} (\S+)")


@dataclass(frozen=True)
class Event:
    dialect: str
    text: str
    is_closed: bool  # whether another event or the end line follows

    @property
    def number(self) -> int:
        return int(self._words()[1])

    @functools.cached_property
    def unit(self) -> str:
        return "MeV" if "\nU MEV " in self.text else "GeV"

    @functools.cached_property
    def n_particles(self) -> int:
        return self.text.count("\nP ")

    @property
    def essentials(self) -> str:
        return _UNUSED.sub("", self.text)

    @property
    def weights(self) -> list[float]:
        if self.dialect == HEPMC3:
            return list(map(float, " ".join(_WEIGHTS.findall(self.text)).split()))
        words = self._words()
        return list(map(float, words[13 + int(words[11]) :]))  # after the random states

    @property
    def flaw(self) -> str | None:
        if "\0" in self.text:
            return "null bytes"
        if bad := _MALFORMED_PARTICLE[self.dialect].search(self.text):
            return f"a particle that is not its numbers between single spaces: {bad[1][:200]!r}"
        if bad := _MALFORMED_UNIT.search(self.text):
            return f"units other than GEV or MEV, and MM or CM: {bad[1][:200]!r}"
        return None

    @property
    def is_whole(self) -> bool:
        """Whether it has all that it counts or refers to. The parser may crash if not."""
        try:
            is_new = self.dialect == HEPMC3
            return self._is_whole_hepmc3() if is_new else self._is_whole_hepmc2()
        except (IndexError, ValueError):
            return False

    def _is_whole_hepmc3(self) -> bool:
        lists = _INCOMING.findall(self.text)
        last = max(map(int, " ".join(lists).replace(",", " ").split()), default=0)
        return len(lists) == self.text.count(
            "\nV "
        ) and last <= self.n_particles == int(self._words()[3])

    def _is_whole_hepmc2(self) -> bool:
        words = self._words()
        vertices = [line.split() for line in _VERTEX.findall(self.text)]
        # Each vertex counts the incoming and the outgoing particles that follow it.
        announced = sum(int(vertex[6]) + int(vertex[7]) for vertex in vertices)
        ends = set(_END_VERTEX.findall(self.text)) - {"0"}
        return (
            int(words[8]) == len(vertices)
            and int(words[12 + int(words[11])]) == len(self.weights)
            and all(len(vertex) == 9 + int(vertex[8]) for vertex in vertices)  # weights
            and announced == self.n_particles
            and ends <= {vertex[0] for vertex in vertices}
        )

    def _words(self) -> list[str]:
        return self.text[: self.text.index("\n")].split()


def mark(dialect: str, which: str) -> str:
    return f"HepMC::{dialect}-{which}_EVENT_LISTING\n"


def events(file: File, lines: Iterable[str]) -> Iterator[Event]:
    """Files joined by cat have several listings, and any may lack its end line."""
    dialect, event, line, is_open = "", list[str](), "\n", False
    for line in lines:
        text = line.rstrip()
        if event and text[:1] == "P":  # as nearly all are
            event.append(text)
            continue
        if not text.startswith(("E ", "HepMC::")):
            if event:
                if text:
                    event.append(text)
            elif text.startswith(("P ", "V ")) or "\0" in text:
                raise damaged(file, f"{text[:40]!r} is outside any event")
            continue
        found = _MARK.match(text)
        is_open = not (found and found[2] == "END")
        if event:
            is_closed = text.startswith("E ") or not is_open
            yield Event(dialect, "\n".join([*event, ""]), is_closed)
        event = [text] if text.startswith("E ") else []
        if "\0" in text:
            raise damaged(file, "it has null bytes")
        if event and not dialect:
            raise damaged(file, f"{text[:40]!r} is outside any listing")
        if found and found[2] == "START":
            dialect = found[1]
            if dialect not in (HEPMC3, HEPMC2):
                cause = f"it is HepMC of the kind {dialect}, which is not supported"
                raise UnreadableError(file, cause)
    # Only the end of a line shows that its last number is whole.
    is_end_line = line.startswith("HepMC::") or "HepMC::".startswith(line)
    if line.strip() and not line.endswith("\n") and not is_end_line and is_open:
        cause = f"it is truncated: it ends within the line {line[:200]!r}"
        raise UnreadableError(file, cause)
    if event:
        yield Event(dialect, "\n".join([*event, ""]), is_closed=False)
