"""A range of entries that runs through several files."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from awkjet._checks import check_count
from awkjet.errors import Argument, InputError
from awkjet.io.readers.table import Loader, Table


def entry_range(entry_start: Any, entry_stop: Any) -> range:
    start = 0 if entry_start is None else check_count("entry_start", entry_start)
    stop = sys.maxsize if entry_stop is None else check_count("entry_stop", entry_stop)
    if stop < start:
        raise InputError(
            Argument("entry_stop", stop), " is before ", Argument("entry_start", start)
        )
    return range(start, stop)


def loaders_in(
    tables: Iterable[tuple[Table, Sequence[str]]], wanted: range
) -> Iterator[tuple[int, Loader]]:
    """Each with the number of its table. If no entry is wanted, one is left for the types."""
    before, spare, is_empty = 0, None, True
    for number, (table, names) in enumerate(tables):
        own = range(max(wanted.start - before, 0), wanted.stop - before)
        for loader in table.loaders(list(dict.fromkeys(names)), own):
            if loader.entries:
                is_empty = False
                yield number, loader
            else:
                spare = number, loader
        before += loader.entries.stop
        if before >= wanted.stop:
            break
    if is_empty and spare:
        yield spare
