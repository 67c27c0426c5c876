"""Recognising four-vectors among columns named like ``Particle_pt`` or ``Track.PT``."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

# A four-vector needs one spelling from each row, and the first that is there wins.
# Momentum names come first because x, y, z and t are often a vertex beside them.
_SPELLINGS = (
    (("px", "py"), ("pt", "phi"), ("x", "y"), ("rho", "phi")),
    (("pz",), ("eta",), ("theta",), ("z",)),
    (("E",), ("mass",), ("t",), ("tau",)),
)
_GEOMETRIC = ("x", "y", "z", "t", "rho", "tau")
# In lower case, and best first.
_ALIASES = {
    **{name: name for name in ("px", "py", "pz", "pt", "eta", "theta", "phi", "mass")},
    "e": "E",
    "energy": "E",
    "m": "mass",
    **{f"momentum.{axis}": f"p{axis}" for axis in "xyz"},  # EDM4hep
    **{f"fcoordinates.f{axis}": f"p{axis}" for axis in "xyz"},  # ROOT::Math
    **{f"fcoordinates.f{name}": name for name in ("pt", "eta", "phi")},
    "fcoordinates.ft": "E",
    "fcoordinates.fe": "E",
    "fcoordinates.fm": "mass",
}
# Vector would take any further field of these names for a coordinate too.
_RESERVED = {*_GEOMETRIC, *_ALIASES, "E", "M"}
_BOOKKEEPING = ("fBits", "fUniqueID")  # of every ROOT object
_COORDINATE = re.compile(
    rf"(?P<prefix>|.*?[_.:])(?P<name>(?i:{'|'.join(map(re.escape, _ALIASES))})"
    rf"|{'|'.join(_GEOMETRIC)})"
)


@dataclass(frozen=True)
class Part:
    """List columns that share a prefix."""

    prefix: str
    momentum: dict[str, str]  # columns by the coordinate that they hold
    others: dict[str, str]  # the remaining columns, by field
    constants: dict[str, int] = field(default_factory=dict)  # fields without a column

    @property
    def name(self) -> str:
        return self.prefix[:-1].removesuffix("AuxDyn").removesuffix("Aux")

    @property
    def is_four_vector(self) -> bool:
        return len({*self.momentum, *self.constants.keys() & {"mass"}}) == 4

    def __str__(self) -> str:
        names = (column.removeprefix(self.prefix) for column in self.momentum.values())
        return f"{self.prefix.lstrip('.')}{{{','.join(names)}}}"


def find_parts(types: Mapping[str, str]) -> list[Part]:
    """Group list columns by prefix, keeping incomplete groups for error messages."""
    lists = [name for name, kind in types.items() if is_list(kind)]
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for column in lists:
        if match := _COORDINATE.fullmatch(column):
            found[match["prefix"]].setdefault(match["name"].lower(), column)
    parts = [
        Part(prefix, _without_redundancy(columns), _others(prefix, lists, columns))
        for prefix, columns in found.items()
    ]
    return [part for part in parts if part.momentum]


def is_list(kind: str) -> bool:
    return kind.count("*") == 1 and "var" in kind


def listed(names: Iterable[str]) -> str:
    # Columns without a prefix are chosen with an empty name, as a shell spells it.
    return ", ".join(name or "''" for name in dict.fromkeys(names)) or "none"


def _others(prefix: str, lists: list[str], momenta: dict[str, str]) -> dict[str, str]:
    fields = {
        column.removeprefix(prefix): column
        for column in lists
        if column.startswith(prefix) and column not in momenta.values()
    }
    unwanted = {*_RESERVED, *_BOOKKEEPING}
    return {name: column for name, column in fields.items() if name not in unwanted}


def _without_redundancy(columns: dict[str, str]) -> dict[str, str]:
    available = {name: columns[name] for name in _GEOMETRIC if name in columns}
    for spelling, coordinate in _ALIASES.items():
        if spelling in columns:
            available.setdefault(coordinate, columns[spelling])
    chosen: list[str] = []
    for row in _SPELLINGS:
        chosen += next((names for names in row if set(names) <= available.keys()), ())
    if chosen[:1] in (["px"], ["pt"]) and chosen[-1] in ("t", "tau"):
        chosen.pop()  # beside a momentum, these are a time or a lifetime
    return {coordinate: available[coordinate] for coordinate in chosen}
