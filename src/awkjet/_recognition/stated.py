"""The arguments ``columns`` and ``mass``, by which users say what their columns mean."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from awkjet._checks import check_number
from awkjet._recognition.coordinates import (
    GEOMETRICAL,
    NoMomentumError,
    Reading,
    coordinate_of,
    read_names,
    read_stated,
)

Meanings: TypeAlias = Sequence[str] | Mapping[str, str]


def check_columns(columns: object) -> list[str] | dict[str, str]:
    """A list of names, or a dict from meanings to names."""
    if isinstance(columns, str):
        columns = columns.replace(",", " ").split()
    if isinstance(columns, Mapping):
        checked: list[str] | dict[str, str] = dict(columns)
        groups = [list(columns), list(columns.values())]
    else:
        checked = list(columns) if isinstance(columns, Iterable) else []
        groups = [checked]
    for names in groups:
        if not names or not all(isinstance(name, str) for name in names):
            msg = f"columns must be a list of names or a dict of them, not {columns!r}"
            raise TypeError(msg)
        if repeated := [name for name in names if names.count(name) > 1]:
            msg = f"columns has {repeated[0]!r} twice"
            raise ValueError(msg)
    return checked


def check_mass(mass: object) -> float:
    return check_number("mass", mass, least=0)


def interpret(
    names: Sequence[str], columns: Meanings | None, *, has_mass: bool
) -> tuple[Reading, dict[str, str]]:
    """The momentum among some names, and new names for those that ``columns`` gives any."""
    if columns is None and not has_mass:
        return read_names(tuple(names)), {}
    meanings = _meanings(names, columns or {})
    coordinates: dict[str, str] = {}
    renamed = {}
    for meaning, name in meanings.items():
        coordinate = _coordinate(meaning, meanings)
        if coordinate is None:
            renamed[name] = meaning
        elif coordinates.setdefault(coordinate, name) != name:
            problem = f"of which {coordinates[coordinate]} and {name} cannot both be {coordinate}"
            raise NoMomentumError(problem)
    return read_stated(names, coordinates, has_mass=has_mass), renamed


def _coordinate(meaning: str, meanings: Iterable[str]) -> str | None:
    """Geometrical names count where the momentum's own do not take their place."""
    if coordinate := coordinate_of(meaning):
        return coordinate
    said = set(map(coordinate_of, meanings))
    if meaning.lower() == "y" and "x" not in meanings and "px" not in said:
        return None if said & {"pz", "eta", "theta", "rapidity"} else "rapidity"
    rivals = {
        "z": {"pz", "eta", "theta", "rapidity"},
        **dict.fromkeys(("x", "y", "rho"), {"px", "pt"}),  # noqa: RUF024
        **dict.fromkeys(("t", "tau"), {"E", "mass"}),  # noqa: RUF024
    }
    if meaning == "z" and "y" in meanings and "x" not in meanings:
        return None  # beside a rapidity
    return None if said & rivals.get(meaning, said) else GEOMETRICAL.get(meaning)


def _meanings(names: Sequence[str], columns: Meanings) -> dict[str, str]:
    """The name of the column that has each meaning."""
    if isinstance(columns, Mapping):
        if not set(columns.values()) <= set(names) and columns.keys() <= set(names):
            return {meaning: name for name, meaning in columns.items()}  # as in pandas
        found = {key: _find(name, names) for key, name in columns.items()}
        asked = list(columns.values())
    else:
        found = {meaning: _find(meaning, names) for meaning in columns}
        asked = list(columns)
        if None in found.values() and _can_rename(names, columns):
            return dict(zip(columns, names, strict=True))
    for wanted, name in zip(asked, found.values(), strict=True):
        if name is None:
            problem = f"without the {wanted} that the columns name"
            raise NoMomentumError(problem)
    return {meaning: name for meaning, name in found.items() if name}


def _find(wanted: str, names: Sequence[str]) -> str | None:
    """The column of that name, or else the one that spells the same coordinate."""
    if wanted in names:
        return wanted
    coordinate = coordinate_of(wanted)
    alike = [name for name in names if coordinate and coordinate_of(name) == coordinate]
    return alike[0] if len(alike) == 1 else None


def _can_rename(names: Sequence[str], columns: Sequence[str]) -> bool:
    """Whether there is a meaning for each name in turn, and none goes against its name."""
    return len(names) == len(columns) and all(
        coordinate_of(name) in (None, coordinate_of(meaning))
        and (name == meaning or name not in columns)
        for name, meaning in zip(names, columns, strict=True)
    )
