"""Grouping columns named like ``Particle_pt`` or ``Track.PT``, and finding their momenta."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from awkjet._recognition.coordinates import (
    GEOMETRICAL,
    SPELLINGS,
    NoMomentumError,
    coordinate_of,
    is_reserved,
)
from awkjet._recognition.generators import find_labels
from awkjet._recognition.kinds import names_vertices
from awkjet._recognition.stated import Meanings, interpret

POSITION = "which are a position"
_SEPARATOR = "[_.:]"
_AUXILIARY = "Aux(Dyn)?[.:]+"  # xAOD's static and dynamic columns
_BOOKKEEPING = ("fBits", "fUniqueID")  # of every ROOT object
_COORDINATE = re.compile(
    rf"(?P<prefix>|.*?{_SEPARATOR})"
    rf"((?i:{'|'.join(map(re.escape, SPELLINGS))})|{'|'.join(GEOMETRICAL)})"
)


class Stated(NamedTuple):
    """What the user said of the columns."""

    columns: Meanings | None = None
    mass: float | None = None


@dataclass(frozen=True)
class Part:
    """List columns that share a prefix."""

    prefix: str
    momentum: dict[str, str]  # columns by the coordinate that they hold
    others: dict[str, str]  # the remaining columns, by field
    constants: dict[str, float] = field(default_factory=dict)  # fields without a column
    is_guess: bool = False  # the names are those of a position too
    needs_check: bool = False  # the values have to bear the names out
    problem: str | None = None  # why there is no momentum

    @property
    def name(self) -> str:
        return _name_of(self.prefix)

    @property
    def first_column(self) -> str:
        return next(iter(self.momentum.values()), "")

    def fit(self) -> int:
        """The length of the prefix, if the whole momentum has it."""
        shared = all(name.startswith(self.prefix) for name in self.momentum.values())
        return len(self.prefix) if shared and not self.problem else -1

    def __str__(self) -> str:
        names = (column.removeprefix(self.prefix) for column in self.momentum.values())
        return f"{self.prefix.lstrip('.')}{{{','.join(names)}}}"


def _name_of(prefix: str) -> str:
    return plain_name(re.sub(rf"{_AUXILIARY}$|.$", "", prefix, count=1))


def plain_name(name: str) -> str:
    """As in a TTree: where xAOD has a dot, its RNTuple has a colon."""
    return re.sub(_AUXILIARY, lambda match: f"Aux{match[1] or ''}.", name)


def size_of(kind: str) -> str | None:
    """Of a list of numbers: "var", or a fixed size."""
    return kind.partition(" *")[0].lstrip("?") if kind.count("*") == 1 else None


def find_prefixes(lists: list[str], stated: Stated) -> list[str]:
    """Those before a coordinate's name, or before a name that the user gave."""
    found = [match["prefix"] for match in map(_COORDINATE.fullmatch, lists) if match]
    for name in _names_in(stated.columns):
        ending = re.compile(rf"(|.*{_SEPARATOR}){re.escape(name)}")
        for column in filter(ending.fullmatch, lists):
            found += [re.sub("[^_.:]*$", "", column), column.removesuffix(name)]
    return list(dict.fromkeys(found))


def _names_in(columns: Meanings | None) -> list[str]:
    return (
        [*columns, *columns.values()]
        if isinstance(columns, Mapping)
        else [*(columns or ())]
    )


def find_part(prefix: str, lists: list[str], stated: Stated) -> Part:
    """The columns under a prefix, with a `Part.problem` unless they hold one momentum."""
    own = {name.removeprefix(prefix): name for name in lists if name.startswith(prefix)}
    own |= {
        name: name
        for name in _names_in(stated.columns)
        if name in lists and not name.startswith(prefix)
    }
    try:
        reading, renamed = interpret(
            list(own),
            _without(prefix, stated.columns),
            has_mass=stated.mass is not None,
            ordered=False,
        )
    except NoMomentumError as error:
        shown = {name: column for name, column in own.items() if is_reserved(name)}
        return Part(prefix, shown, {}, problem=str(error))
    momentum = {key: own[name] for key, name in reading.by_coordinate().items()}
    first = reading.columns[0]
    is_position = first in GEOMETRICAL or first.endswith("fCoordinates.fX")
    if is_position and stated.columns is None and names_vertices(_name_of(prefix)):
        return Part(prefix, momentum, {}, problem=POSITION)
    others = {
        name: column
        for name, column in (_beside(prefix, momentum, lists) | own).items()
        if name not in (*reading.columns, *renamed, *_BOOKKEEPING)
        and not is_reserved(name)
    }
    others |= {new: own[old] for old, new in renamed.items()}
    constants = {} if stated.mass is None else {"mass": stated.mass}
    return Part(
        prefix, momentum, others, constants, reading.is_guess, reading.needs_check
    )


def _without(prefix: str, columns: Meanings | None) -> Meanings | None:
    """Users may give whole names or only their ends."""
    if isinstance(columns, Mapping):
        return {
            k.removeprefix(prefix): v.removeprefix(prefix) for k, v in columns.items()
        }
    return columns and [name.removeprefix(prefix) for name in columns]


def _beside(prefix: str, momentum: dict[str, str], lists: list[str]) -> dict[str, str]:
    """Columns of the same particles under another prefix, by field."""
    name, found = _name_of(prefix), {}
    if re.search(f"{_AUXILIARY}$", prefix):
        start = re.compile(re.escape(name) + _AUXILIARY)
        found = {c[match.end() :]: c for c in lists if (match := start.match(c))}
    if any(re.search(r"\.(fCoordinates|fP)\.", column) for column in momentum.values()):
        # A list of ROOT's vectors can hold nothing else, so `Gen_charge` goes with `Gen.`.
        # TreeMaker flattens nested lists, such as `Jets_x`, and counts them in `Jets_xCounts`.
        nested = tuple(
            column.removesuffix("Counts")
            for column in lists
            if column.endswith("Counts")
        )
        found = {
            column.removeprefix(f"{name}_"): column
            for column in lists
            if column.startswith(f"{name}_") and not column.startswith(nested)
        }
    # A status must not be missed, be it `GenStatus`, or `Gen_status` beside `Gen_p4_px`.
    stems = [*filter(None, (name, re.sub(f"{_SEPARATOR}[^_.:]*$", "", name)))]
    if not any(
        map(coordinate_of, lists)
    ):  # no other particles can claim a bare `status`
        stems.append("")
    for stem in stems:
        start = re.compile(rf"{re.escape(stem)}(AuxDyn|Aux)?{_SEPARATOR}*")
        near = {c[match.end() :]: c for c in lists if (match := start.match(c))}
        labels = find_labels(tuple(filter(None, near)))
        if labels.status and not find_labels(tuple(found)).status:
            found |= {label: near[label] for label in labels if label}
    return found
