"""Parquet, with one column for each collection and for each kept branch."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import awkward as ak

from awkjet.io.writers import Rows, check_alike, name_is_taken

DEFAULT_NAME = "jets"
FORMAT_VERSION = 1


def columns_to_keep(
    wanted: list[str], types: Mapping[str, str], collections: Collection[str]
) -> list[str]:
    for column in wanted:
        if column.partition(".")[0] in collections:
            raise name_is_taken(column)
        if types[column].endswith("decimal"):
            raise ValueError(f"cannot keep {column}: its decimals would be rounded")
    return wanted


def write_rows(
    path: Path, chunks: Iterable[Rows], metadata: Mapping[str, object]
) -> None:
    """Write each chunk of entries as it arrives."""
    first: dict[str, Any] = {}

    def as_records(rows: Rows) -> ak.Array:
        columns = {name: x.layout for name, x in (rows.collections | rows.kept).items()}
        records = ak.Array(columns)
        if not first:
            first.update({name: records[name].type.content for name in columns})
        # Arrow's types say how the values were laid out in memory, and must not vary.
        packed = _in_one_layout(records)
        check_alike(first, {name: records[name].type.content for name in columns})
        return ak.Array(packed, attrs={"awkjet": metadata})

    try:
        ak.to_parquet_row_groups(
            map(as_records, chunks),
            path,
            parquet_extra_options={"write_page_checksum": True},
        )
    except RuntimeError as error:
        # After a failed write, closing the file fails too and hides the cause.
        if isinstance(error.__context__, OSError):
            raise error.__context__ from None
        raise


def _in_one_layout(records: ak.Array) -> Any:
    def with_plain_mask(layout: Any, continuation: Any, **_: Any) -> Any:
        layout = continuation()
        return (
            layout.to_ByteMaskedArray(valid_when=True) if layout.is_option else layout
        )

    return ak.transform(with_plain_mask, ak.to_packed(records), highlevel=False)
