"""Parquet, whose row groups are streamed, however large they are."""

from __future__ import annotations

import bisect
import collections
import functools
import itertools
import json
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from awkjet.io.failures import UnreadableError, damaged, decoding, reading
from awkjet.io.readers import arrow, table
from awkjet.io.readers.table import Columns, Loader, Table
from awkjet.io.storage.files import File


def open_tables(file: File) -> list[Table]:
    return [ParquetTable(file)]


def _open(file: File, footer: Any = None) -> Any:
    with decoding(file):
        return pyarrow.parquet.ParquetFile(
            file.location.path
            if file.location.is_local
            else file.stream(in_order=False),
            metadata=footer,
            buffer_size=1 << 20,
            pre_buffer=False,
            page_checksum_verification=True,
        )


@functools.lru_cache(maxsize=4)
def _footer(file: File) -> Any:
    with _open(file) as reader:
        return reader.metadata


class ParquetTable:
    name = ""

    def __init__(self, file: File) -> None:
        self._file = file
        with _open(file, _footer(file)) as reader, decoding(file):
            attrs = json.loads(
                (reader.metadata.metadata or {}).get(b"AWKWARD_ATTRS", "{}")
            )
            self.entries: int | None = reader.metadata.num_rows
            self._schema = reader.schema_arrow
            self._paths = [column.path for column in reader.schema]
        self.metadata = dict(attrs.get("awkjet", {}))
        self.unit: str | None = attrs.get("awkjet", attrs).get("unit")
        self.titles: dict[str, str] = {}
        found = [
            column
            for column in arrow.columns(self._schema)
            # Decimals may be momenta. One for each entry could only be kept, and rounded.
            if column.type.lstrip("?") != "decimal"
        ]
        self._columns = {".".join(column.fields): column for column in found}
        self._uses = collections.Counter(".".join(column.fields) for column in found)
        self.types = {name: column.type for name, column in self._columns.items()}

    def loaders(self, names: Sequence[str], wanted: range) -> Iterator[Loader]:
        for name in names:
            if self._uses[name] > 1:
                raise UnreadableError(self._file, f"it has several columns {name!r}")
        fields = {name: self._columns[name].fields for name in names}
        wanted = table.existing(wanted, self.entries or 0)
        start = wanted.start
        for batch in self._batches(names, wanted):
            entries = range(start, start + len(batch))
            yield Loader(entries, functools.partial(_load, self._file, batch, fields))
            start = entries.stop
        # No checksum covers the counts, and Arrow stops quietly where the pages do.
        if start != wanted.stop:
            raise damaged(self._file, f"it has {start} of {self.entries} entries")

    def _batches(self, names: Sequence[str], wanted: range) -> Iterator[Any]:
        stored = [number for name in names for number in self._columns[name].stored]
        paths = list(dict.fromkeys(self._paths[number] for number in stored))
        footer = _footer(self._file)
        with _open(self._file, footer) as reader, decoding(self._file):
            groups = [footer.row_group(k) for k in range(footer.num_row_groups)]
            edges = [0, *itertools.accumulate(group.num_rows for group in groups)]
            if edges[-1] != self.entries:
                raise ValueError(f"it has {edges[-1]} of {self.entries} entries")
            if not wanted:
                empty = [pa.nulls(0, field.type) for field in self._schema]
                yield pa.record_batch(empty, schema=self._schema)
                return
            size = 4 * sum(group.column(stored[0]).num_values for group in groups)
            usual = max(table.CHUNK_BYTES * edges[-1] // (size or 1), 1)
            first = bisect.bisect_right(edges, wanted.start) - 1
            needed = range(first, bisect.bisect_left(edges, wanted.stop))
            start = edges[first]
            for batch in reader.iter_batches(
                min(usual, wanted.stop - start), needed, paths, use_threads=False
            ):
                batch.validate()
                if len(
                    part := batch[max(wanted.start - start, 0) : wanted.stop - start]
                ):
                    yield part
                if (start := start + len(batch)) >= wanted.stop:
                    return


def _load(file: File, batch: Any, fields: dict[str, tuple[str, ...]]) -> Columns:
    with reading(file):
        return {name: arrow.extract(batch, inner) for name, inner in fields.items()}
