"""Opening the input files, and deciding what to read from each before reading any."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from awkjet._checks import check_choice
from awkjet._recognition.generators import SELECTIONS
from awkjet._recognition.kinds import names_jets
from awkjet._recognition.stated import Meanings, check_columns, check_mass
from awkjet.errors import Argument, InputError
from awkjet.io.branches import Stated
from awkjet.io.collections import Collection, choose_collection, find_collections
from awkjet.io.counters import counter_of
from awkjet.io.failures import located
from awkjet.io.naming import listed, matching, spelled
from awkjet.io.particles import Recipe
from awkjet.io.pipeline import in_background
from awkjet.io.readers import open_tables
from awkjet.io.readers.table import Table
from awkjet.io.storage.files import File
from awkjet.io.storage.finding import Found, find_files
from awkjet.io.storage.locations import StorageOptions
from awkjet.io.units import UNITS, factor

_OPENERS = 4  # of remote files, which is mostly waiting


class Input(NamedTuple):
    file: File
    tables: list[Table]


class Wanted(NamedTuple):
    """Which particles. These are arguments of `awkjet.read`."""

    collection: str | None = None
    columns: Meanings | None = None
    mass: float | None = None
    counter: str | None = None
    fields: Sequence[str] | None = ()
    weights: str | None = None
    select: str | None = None
    unit: str | None = None


@dataclass(frozen=True)
class Source:
    """One collection of one input file."""

    table: Table
    recipe: Recipe
    unit: str | None  # of the particles that the recipe gives

    @property
    def file(self) -> File:
        return self.recipe.file

    @property
    def is_our_jets(self) -> bool:
        said = self.table.metadata
        return self.recipe.collection.name in said.get(
            "jet_collections", [said.get("name")]
        )

    @property
    def is_jets(self) -> bool:
        chosen = self.recipe.collection
        return self.is_our_jets or names_jets(chosen.name, fields=chosen.fields)


def open_inputs(
    files: Any, tree: str | None = None, storage_options: StorageOptions = None
) -> list[Input]:
    found = find_files(files, storage_options)
    threads = 1 if all(file.location.is_local for file, _ in found) else _OPENERS
    tasks = (functools.partial(_open, item, tree) for item in found)
    return list(in_background(tasks, threads))


def _open(found: Found, tree: str | None) -> Input:
    tables = open_tables(found.file, found.tree or tree)
    if found.tree and tree:
        allowed = [table.name for table in open_tables(found.file, tree)]
        if not (tables := [table for table in tables if table.name in allowed]):
            raise InputError(
                f"{found.file} is given with the tree {found.tree}, but also with ",
                Argument("tree", tree),
            )
    return Input(found.file, tables)


def choose_sources(inputs: Iterable[Input], wanted: Wanted) -> list[Source]:
    unit, select = wanted.unit, wanted.select
    unit = None if unit is None else check_choice("unit", unit, UNITS)
    select = None if select is None else check_choice("select", select, SELECTIONS)
    stated = Stated(
        None if wanted.columns is None else check_columns(wanted.columns),
        None if wanted.mass is None else check_mass(wanted.mass),
    )
    sources = []
    for file, tables in inputs:
        found = [group for table in tables for group in find_collections(table, stated)]
        with located(file):
            chosen = choose_collection(found, wanted.collection)
            table = next(table for table in tables if table.name == chosen.tree)
            recipe = Recipe(
                file,
                chosen,
                _fields(chosen, wanted.fields),
                None
                if wanted.weights is None
                else _weights_field(chosen, wanted.weights),
                _selection(chosen, select),
                factor(chosen.unit, unit),
                counter_of(chosen, table.types, wanted.counter),
            )
        sources.append(Source(table, recipe, unit or chosen.unit))
    for check in (_check_origins, _check_units, _check_collections):
        check(sources)
    return sources


def kept_columns(
    sources: list[Source],
    patterns: Sequence[str],
    complete: Callable[[list[str], dict[str, str]], list[str]] = lambda names, _: names,
) -> list[str]:
    """Those that patterns pick, and any that ``complete`` adds. All files must agree."""

    def types(source: Source) -> dict[str, str]:
        known = source.table.types
        wanted = matching(f"{source.file}: no numerical branch", patterns, known)
        return {column: known[column] for column in complete(wanted, known)}

    first, *others = map(types, sources)
    for source, other in zip(sources[1:], others, strict=True):
        if differences := first.items() ^ other.items():
            column = min(differences)[0]
            raise ValueError(
                f"{column} is {first.get(column, 'absent')} in {sources[0].file} but "
                f"{other.get(column, 'absent')} in {source.file}: "
                "read them separately, or write one output for each input"
            )
    return list(first)


def _fields(chosen: Collection, patterns: Sequence[str] | None) -> tuple[str, ...]:
    if patterns is None:
        # Without a prefix, nothing says that another list is about these particles.
        return tuple(chosen.fields if chosen.parts[0].prefix else ())
    return tuple(matching(f"{chosen.name} has no field", patterns, chosen.fields))


def _weights_field(chosen: Collection, weights: str) -> str:
    prefix = chosen.parts[0].prefix
    fields = {start + x: x for start in (prefix, "") for x in chosen.shared_fields}
    name = spelled(weights, fields)
    if name not in fields:
        raise ValueError(
            f"no weights {weights!r}; all of {chosen.name or 'the collection'} has the "
            f"fields {listed(chosen.shared_fields)}"
        )
    return fields[name]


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
    by_origin = {source.is_our_jets: source.file for source in sources}
    if len(by_origin) > 1:
        raise ValueError(
            f"{by_origin[True]} is an output of awkjet, whose jets would be taken for "
            f"particles like those of {by_origin[False]}: leave it out of the inputs"
        )


def _check_collections(sources: list[Source]) -> None:
    by_name = {source.recipe.collection.name: source.file for source in sources}
    if len(by_name) > 1:
        (name, file), (other_name, other_file), *_ = by_name.items()
        raise ValueError(
            f"{file} has the collection {listed([name])} but {other_file} has "
            f"{listed([other_name])}: leave one out, or read them separately"
        )


def _check_units(sources: list[Source]) -> None:
    first = sources[0]
    for other in sources:
        if other.unit != first.unit:
            units = [source.unit or "no known unit" for source in (first, other)]
            raise InputError(
                f"{first.file} is in {units[0]} but {other.file} in {units[1]}: choose with ",
                Argument("unit"),
                ", which converts known units and declares unknown ones",
            )
