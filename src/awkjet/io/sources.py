"""Finding the input files, and deciding what to read from each before reading any."""

from __future__ import annotations

import difflib
import fnmatch
import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from awkjet._checks import check_choice
from awkjet._recognition.generators import SELECTIONS
from awkjet._recognition.stated import Meanings, check_columns, check_mass
from awkjet.errors import Argument, InputError, Place
from awkjet.io.branches import Stated, listed
from awkjet.io.collections import Collection, choose_collection, find_collections
from awkjet.io.particles import Recipe
from awkjet.io.readers import open_tables
from awkjet.io.readers.table import Table, UnreadableError
from awkjet.io.units import UNITS, factor

Files: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@dataclass(frozen=True)
class Source:
    """One input file."""

    table: Table
    recipe: Recipe
    unit: str | None  # of the particles that the recipe gives

    @property
    def path(self) -> Path:
        return self.recipe.path

    def matching_columns(self, patterns: Sequence[str]) -> list[str]:
        return _matching(
            f"{self.path}: no numerical branch", patterns, self.table.types
        )


def find_files(files: Files) -> list[Path]:
    """In the order given. A name that is no file is a pattern, whose matches are sorted."""
    paths: dict[tuple[int, int], Path] = {}
    for given in [files] if isinstance(files, str | os.PathLike) else files:
        name = os.path.expanduser(given)  # noqa: PTH111
        if re.match(r"\w{2,}://", name):
            raise ValueError(f"cannot read {name}: only local files can be read")
        matches = [name] if Path(name).exists() else glob.glob(name, recursive=True)  # noqa: PTH207
        if not matches:
            raise FileNotFoundError(f"cannot read {name}: no such file")
        for path in map(Path, sorted(matches)):
            status = path.stat()
            if (identity := (status.st_dev, status.st_ino)) in paths:
                raise ValueError(f"{path} is given twice, first as {paths[identity]}")
            paths[identity] = path
    if not paths:
        raise ValueError("no files were given")
    return list(paths.values())


def open_sources(
    files: Files,
    *,
    tree: str | None,
    collection: str | None,
    columns: Meanings | None,
    mass: float | None,
    fields: Sequence[str] | None,
    weights: str | None,
    select: str | None,
    unit: str | None,
) -> list[Source]:
    """The arguments are those of `awkjet.read`."""
    unit = None if unit is None else check_choice("unit", unit, UNITS)
    select = None if select is None else check_choice("select", select, SELECTIONS)
    stated = Stated(
        None if columns is None else check_columns(columns),
        None if mass is None else check_mass(mass),
    )
    sources = []
    for path in find_files(files):
        tables = {table.name: table for table in open_tables(path, tree)}
        found = [
            group
            for table in tables.values()
            for group in find_collections(table, stated)
        ]
        with located(path):
            chosen = choose_collection(found, collection)
            table = tables[chosen.tree]
            recipe = Recipe(
                path,
                chosen,
                _fields(chosen, fields),
                None if weights is None else _weights_field(chosen, weights),
                _selection(chosen, select),
                factor(chosen.unit, unit),
            )
        sources.append(Source(table, recipe, unit or chosen.unit))
    for check in (_check_origins, _check_units, _check_collections):
        check(sources)
    return sources


@contextmanager
def located(path: Path, first_entry: int = 0) -> Iterator[None]:
    """Name the file in errors, and count a chunk's events from the start of the file."""
    try:
        yield
    except UnreadableError:
        raise
    except ValueError as error:
        pieces = error.pieces if isinstance(error, InputError) else (str(error),)
        in_file = (
            Place((first_entry + piece.indices[0], *piece.indices[1:]), "entry")
            if isinstance(piece, Place)
            else piece
            for piece in pieces
        )
        raise InputError(f"{path}: ", *in_file) from error


def _fields(chosen: Collection, patterns: Sequence[str] | None) -> tuple[str, ...]:
    if patterns is None:
        # Without a prefix, nothing says that another list is about these particles.
        return tuple(chosen.fields if chosen.parts[0].prefix else ())
    patterns = [patterns] if isinstance(patterns, str) else patterns
    return tuple(_matching(f"{chosen.name} has no field", patterns, chosen.fields))


def _matching(problem: str, patterns: Sequence[str], names: Iterable[str]) -> list[str]:
    names, matched = list(names), []
    for pattern in patterns:
        matches = [name for name in names if fnmatch.fnmatchcase(name, pattern)]
        if pattern not in names and not matches:
            close = difflib.get_close_matches(pattern, names, n=8, cutoff=0)
            raise ValueError(f"{problem} {pattern!r}; the closest are {listed(close)}")
        matched += [pattern] if pattern in names else matches
    return list(dict.fromkeys(matched))


def _weights_field(chosen: Collection, weights: str) -> str:
    name = weights.removeprefix(chosen.parts[0].prefix)
    if name not in chosen.fields:
        raise ValueError(
            f"no weights {weights!r}; {chosen.name or 'the collection'} has the fields "
            f"{listed(chosen.fields)}"
        )
    return name


def _selection(chosen: Collection, select: str | None) -> str | None:
    if select is not None:
        chosen.labels.check_can_select(select)
        return select
    if chosen.labels.status and chosen.limitation:
        raise InputError(
            f"{chosen.name} holds {chosen.limitation}, so its jets are not the event's: "
            "to use it all the same, pass ",
            Argument("select", "visible"),
        )
    if chosen.is_generator_record:
        return "visible"
    return None if chosen.labels.status else "all"


def _check_origins(sources: list[Source]) -> None:
    by_origin = {source.table.holds_our_jets: source.path for source in sources}
    if len(by_origin) > 1:
        raise ValueError(
            f"{by_origin[True]} is an output of awkjet, whose jets would be taken for "
            f"particles like those of {by_origin[False]}: leave it out of the inputs"
        )


def _check_collections(sources: list[Source]) -> None:
    by_name = {source.recipe.collection.name: source.path for source in sources}
    if len(by_name) > 1:
        (name, path), (other_name, other_path), *_ = by_name.items()
        raise ValueError(
            f"{path} has the collection {listed([name])} but {other_path} has "
            f"{listed([other_name])}: leave one out, or read them separately"
        )


def _check_units(sources: list[Source]) -> None:
    first = sources[0]
    for other in sources:
        if other.unit != first.unit:
            units = [source.unit or "no known unit" for source in (first, other)]
            raise InputError(
                f"{first.path} is in {units[0]} but {other.path} in {units[1]}: choose with ",
                Argument("unit"),
                ", which converts known units and declares unknown ones",
            )
