"""The arguments ``columns`` and ``mass``, by which users say what their columns mean."""

from __future__ import annotations

import os
import re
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
from awkjet._recognition.generators import find_labels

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
    names: Sequence[str],
    columns: Meanings | None,
    *,
    has_mass: bool,
    ordered: bool = True,
) -> tuple[Reading, dict[str, str]]:
    """The momentum among some names, and the new names of other columns.

    Only if the names are ``ordered`` can a list give the meaning of each in turn.
    """
    if columns is None and not has_mass:
        return read_names(tuple(names)), {}
    meanings = _meanings(names, columns or {}, ordered)
    coordinates: dict[str, str] = {}
    renamed = {}
    for meaning, name in meanings.items():
        coordinate = _coordinate(meaning, meanings)
        if coordinate is None:
            renamed[name] = meaning
        elif coordinates.setdefault(coordinate, name) != name:
            problem = f"of which {coordinates[coordinate]} and {name} cannot both be {coordinate}"
            raise NoMomentumError(problem)
    reading = read_stated(names, coordinates, has_mass=has_mass)
    return reading, _labels_renamed(names, reading, renamed) | renamed


def _labels_renamed(
    names: Sequence[str], reading: Reading, stated: Mapping[str, str]
) -> dict[str, str]:
    """A status or a code that the user named displaces others. One that shares the
    momentum's prefix, as ``part_status`` does beside ``part_px``, must not be missed.
    """
    prefix = re.sub("[pP]$", "", os.path.commonprefix(reading.columns))  # noqa: RUF071
    alike = tuple(
        name.removeprefix(prefix) for name in names if name.startswith(prefix)
    )
    renamed: dict[str, str] = {}
    for kind, said in enumerate(find_labels(tuple(stated.values()))):
        rivals = [name for name in names if find_labels((name,))[kind]]
        if said:
            renamed |= {name: f"{name}_" for name in rivals}
        elif not rivals and (found := find_labels(alike)[kind]):
            renamed[prefix + found] = found
    return renamed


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


def _meanings(names: Sequence[str], columns: Meanings, ordered: bool) -> dict[str, str]:
    """The name of the column that has each meaning."""
    if not isinstance(columns, Mapping):
        is_in_turn = ordered and _can_rename(names, columns)
        columns = dict(zip(columns, names if is_in_turn else columns, strict=True))
    elif _is_reversed(names, columns):
        columns = {meaning: name for name, meaning in columns.items()}
    return {meaning: _find(name, names) for meaning, name in columns.items()}


def _kind_of(name: str) -> str | None:
    """The coordinate or the label that a name spells."""
    status, code = find_labels((name,))
    return coordinate_of(name) or (status and "status") or (code and "code")


def _is_reversed(names: Sequence[str], columns: Mapping[str, str]) -> bool:
    """Whether a dict can only go from names to meanings, as pandas' ``rename`` takes it."""
    return (
        columns.keys() <= set(names)
        and not set(columns.values()) <= set(names)
        and any(map(_kind_of, columns.values()))
        and all(_kind_of(key) in (None, _kind_of(to)) for key, to in columns.items())
    )


def _find(wanted: str, names: Sequence[str]) -> str:
    """The column of that name, or else the one that spells the same thing."""
    if wanted in names:
        return wanted
    kind = _kind_of(wanted)
    alike = [name for name in names if kind and _kind_of(name) == kind]
    if kind == "rapidity" and not alike and "x" not in names:
        alike = [name for name in names if name == "y"]
    if len(alike) != 1:
        problem = f"without the {wanted} that the columns name"
        raise NoMomentumError(problem)
    return alike[0]


def _can_rename(names: Sequence[str], columns: Sequence[str]) -> bool:
    """Whether there is a meaning for each name in turn, and the names say nothing else."""
    return len(names) == len(columns) and all(
        name not in columns
        and not coordinate_of(name)
        and {coordinate_of(word) for word in re.split(r"[\W_]", name)}
        <= {None, coordinate_of(meaning)}
        for name, meaning in zip(names, columns, strict=True)
    )
