"""Parquet, whose row groups are streamed, however large they are."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import awkward as ak
import pyarrow as pa
import pyarrow.parquet

from awkjet.io.readers import table
from awkjet.io.readers.table import Columns, Loader, Table, reading

# The levels that Parquet puts between a list and its items.
_LIST_LEVELS = re.compile(r"\.list\.(item|element)(?=\.|$)")


def open_tables(path: Path) -> list[Table]:
    return [ParquetTable(path)]


def read_metadata(path: Path) -> dict[str, Any]:
    """What awkjet recorded in a file that it wrote."""
    return dict(_attrs(path).get("awkjet", {}))


def _attrs(path: Path) -> Any:
    with _open(path) as file:
        return json.loads((file.metadata.metadata or {}).get(b"AWKWARD_ATTRS", "{}"))


def _open(path: Path) -> Any:
    return pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)


class ParquetTable:
    name = ""

    def __init__(self, path: Path) -> None:
        self._path = path
        attrs = _attrs(path)
        self.unit: str | None = attrs.get("awkjet", attrs).get("unit")
        self.holds_our_jets = "awkjet" in attrs
        self.titles: dict[str, str] = {}
        with _open(path) as file:
            self.entries: int | None = file.metadata.num_rows
            self._empty = file.schema_arrow.empty_table()
            self._stored = {
                _LIST_LEVELS.sub("", column.path): (number, column.path)
                for number, column in enumerate(file.schema)
            }
        found = table.leaves(_as_awkward(self._empty).type.content)
        self._leaves = {".".join(leaf.fields): leaf for leaf in found}
        self.types = {name: leaf.type for name, leaf in self._leaves.items()}

    def loaders(self, names: Sequence[str], step: int | None) -> Iterator[Loader]:
        fields = {name: self._leaves[name].fields for name in names}
        first_entry = 0
        for batch in self._batches(names, step) if self.entries else [self._empty]:
            yield Loader(first_entry, functools.partial(_columns, batch, fields))
            first_entry += len(batch)

    def _batches(self, names: Sequence[str], step: int | None) -> Iterator[Any]:
        with reading(self._path), _open(self._path) as file:
            number = self._stored[names[0]][0]
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            size = 4 * sum(group.column(number).num_values for group in groups)
            usual = max(table.CHUNK_BYTES * file.metadata.num_rows // (size or 1), 1)
            paths = [self._stored[name][1] for name in names]
            yield from file.iter_batches(
                step or usual, columns=paths, use_threads=False
            )


def _as_awkward(batch: Any) -> ak.Array:
    # With masks even where nothing is missing, so that every chunk has the same form.
    array = ak.from_arrow(batch.replace_schema_metadata(), generate_bitmasks=True)
    # Awkward saves an array that is no record as one column without a name.
    return ak.Array({"": array}) if batch.schema.names == [""] else array


def _columns(batch: pa.RecordBatch, fields: dict[str, tuple[str, ...]]) -> Columns:
    array = _as_awkward(batch)
    return {name: table.pick(array, path) for name, path in fields.items()}
