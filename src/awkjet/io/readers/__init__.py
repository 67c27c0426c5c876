"""One module for each input format. Each is imported when a file first needs it."""

from __future__ import annotations

import importlib
from pathlib import Path

from awkjet.errors import Argument, InputError
from awkjet.io.readers.formats import format_of
from awkjet.io.readers.table import Table, reading


def open_tables(path: Path, tree: str | None = None) -> list[Table]:
    """The tables of a file, or the one that is named. Its content tells its format."""
    with reading(path):
        module = importlib.import_module(f"{__name__}.{format_of(path)}")
        tables: list[Table] = module.open_tables(path)
    chosen = [table for table in tables if tree in (None, table.name)]
    if not chosen:
        names = ", ".join(table.name for table in tables)
        problem = f"{path}: no tree {tree!r}; "
        if not names:
            raise InputError(problem, "only ROOT files have trees")
        raise InputError(problem, "choose with ", Argument("tree"), f": {names}")
    return chosen
