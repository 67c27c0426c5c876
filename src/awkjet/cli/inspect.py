"""Show what can be clustered in a file."""

import argparse
import contextlib
import textwrap

from awkjet.io.branches import Stated
from awkjet.io.collections import Collection, choose_collection, find_collections
from awkjet.io.readers import open_tables
from awkjet.io.readers.table import Table
from awkjet.io.storage.finding import Found, find_files

_MOST_NAMES = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="files, URLs or patterns"
    )


def run(arguments: argparse.Namespace) -> None:
    for found in find_files(arguments.files):
        _show_file(found)


def _show_file(given: Found) -> None:
    found = {table: find_collections(table, Stated()) for table in open_tables(*given)}
    default = None
    with contextlib.suppress(ValueError):
        default = choose_collection([c for some in found.values() for c in some], None)
    print(given.file)
    for table, collections in found.items():
        complete = [collection for collection in collections if not collection.problem]
        print(f"  {_describe(table, complete)}")
        for collection in complete:
            _show_collection(collection, is_default=collection is default)
        for collection in [] if complete else collections:
            print(f"    incomplete: {collection}, {collection.problem}")
        scalars = [name for name, kind in table.types.items() if "*" not in kind]
        if complete and scalars:
            _show_names("to keep", scalars)


def _describe(table: Table, complete: list[Collection]) -> str:
    facts = (
        [f"{table.entries:,} entries"]
        if table.entries is not None
        else ["entries not counted"]
    )
    if complete:
        facts += filter(None, [complete[0].format, complete[0].unit or "no known unit"])
    else:
        facts.append("no four-vectors")
    return (f"tree {table.name}: " if table.name else "") + ", ".join(facts)


def _show_collection(collection: Collection, *, is_default: bool) -> None:
    notes = " (default)" * is_default + " (generator)" * collection.is_generator_record
    print(f"    {collection.name or repr('')}{notes}: {collection}")
    if collection.limitation:
        print(f"      holds {collection.limitation}")
    if collection.fields:
        _show_names("fields", collection.fields, indent=6)


def _show_names(label: str, names: list[str], indent: int = 4) -> None:
    more = len(names) - _MOST_NAMES
    text = ", ".join(names[:_MOST_NAMES]) + (f" and {more:,} more" if more > 0 else "")
    print(textwrap.indent(f"{label}: {text}", " " * indent))
