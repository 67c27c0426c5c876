"""Parquet, whose row groups are streamed, however large they are."""

from __future__ import annotations

import collections
import functools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from awkjet.io.readers import arrow, table
from awkjet.io.readers.table import (
    Columns,
    Loader,
    Table,
    UnreadableError,
    damaged,
    decoding,
    reading,
)


def open_tables(path: Path) -> list[Table]:
    return [ParquetTable(path)]


def read_metadata(path: Path) -> dict[str, Any]:
    """What awkjet recorded in a file that it wrote."""
    return dict(_attrs(path).get("awkjet", {}))


def _attrs(path: Path) -> Any:
    with _open(path) as file, decoding(path):
        return json.loads((file.metadata.metadata or {}).get(b"AWKWARD_ATTRS", "{}"))


def _open(path: Path) -> Any:
    with decoding(path):
        return pyarrow.parquet.ParquetFile(
            path, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
        )


class ParquetTable:
    name = ""

    def __init__(self, path: Path) -> None:
        self._path = path
        attrs = _attrs(path)
        self.unit: str | None = attrs.get("awkjet", attrs).get("unit")
        self.holds_our_jets = "awkjet" in attrs
        self.titles: dict[str, str] = {}
        with _open(path) as file, decoding(path):
            self.entries: int | None = file.metadata.num_rows
            self._schema = file.schema_arrow
            self._paths = [column.path for column in file.schema]
        found = [
            column
            for column in arrow.columns(self._schema)
            # Decimals may be momenta. One for each entry could only be kept, and rounded.
            if column.type.lstrip("?") != "decimal"
        ]
        self._columns = {".".join(column.fields): column for column in found}
        self._uses = collections.Counter(".".join(column.fields) for column in found)
        self.types = {name: column.type for name, column in self._columns.items()}

    def loaders(self, names: Sequence[str], step: int | None) -> Iterator[Loader]:
        for name in names:
            if self._uses[name] > 1:
                raise UnreadableError(self._path, f"it has several columns {name!r}")
        fields = {name: self._columns[name].fields for name in names}
        first_entry = 0
        for batch in self._batches(names, step):
            yield Loader(
                first_entry, functools.partial(_load, self._path, batch, fields)
            )
            first_entry += len(batch)
        # No checksum covers the counts, and Arrow stops quietly where the pages do.
        if first_entry != self.entries:
            raise damaged(self._path, f"it has {first_entry} of {self.entries} entries")

    def _batches(self, names: Sequence[str], step: int | None) -> Iterator[Any]:
        stored = [number for name in names for number in self._columns[name].stored]
        paths = list(dict.fromkeys(self._paths[number] for number in stored))
        is_empty = True
        with _open(self._path) as file, decoding(self._path):
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            size = 4 * sum(group.column(stored[0]).num_values for group in groups)
            usual = max(table.CHUNK_BYTES * file.metadata.num_rows // (size or 1), 1)
            for batch in file.iter_batches(
                step or usual, columns=paths, use_threads=False
            ):
                batch.validate()
                is_empty = False
                yield batch
        if is_empty:
            empty = [pa.nulls(0, field.type) for field in self._schema]
            yield pa.record_batch(empty, schema=self._schema)


def _load(path: Path, batch: Any, fields: dict[str, tuple[str, ...]]) -> Columns:
    with reading(path):
        return {name: arrow.extract(batch, inner) for name, inner in fields.items()}
