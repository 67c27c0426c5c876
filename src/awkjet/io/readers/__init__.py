"""One module for each input format. Each is imported when a file first needs it."""

from __future__ import annotations

import importlib

from awkjet.errors import Argument, InputError
from awkjet.io.failures import reading
from awkjet.io.naming import spelled
from awkjet.io.readers.formats import format_of
from awkjet.io.readers.table import Table
from awkjet.io.storage.files import File


def open_tables(file: File, tree: str | None = None) -> list[Table]:
    """The tables of a file, or those that a tree's or a folder's name picks.

    Its content tells its format.
    """
    with reading(file):
        module = importlib.import_module(f"{__name__}.{format_of(file)}")
        tables: list[Table] = module.open_tables(file)
    if tree is None:
        return tables
    if ";" in tree and any(table.name for table in tables):
        with reading(file):
            tree = module.without_last_cycle(file, tree)
    name = spelled(tree, [table.name for table in tables])
    chosen = [x for x in tables if x.name == name or x.name.startswith(f"{name}/")]
    if not chosen:
        names = ", ".join(table.name for table in tables)
        problem = f"{file}: no tree {tree!r}; "
        if not names:
            raise InputError(problem, "only ROOT files have trees")
        raise InputError(problem, "choose with ", Argument("tree"), f": {names}")
    return chosen
