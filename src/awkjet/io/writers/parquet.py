"""Parquet, with one column for the jets and one for each kept branch."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import awkward as ak

from awkjet.io.readers.parquet import read_metadata
from awkjet.io.writers import Rows, name_is_taken

__all__ = ["columns_to_keep", "read_metadata", "write_jets"]

DEFAULT_NAME = "jets"
FORMAT_VERSION = 1


def columns_to_keep(
    wanted: list[str], types: Mapping[str, str], name: str
) -> list[str]:
    for column in wanted:
        if column.partition(".")[0] == name:
            raise name_is_taken(column)
        if types[column].endswith("decimal"):
            raise ValueError(f"cannot keep {column}: its decimals would be rounded")
    return wanted


def write_jets(
    path: Path, chunks: Iterable[Rows], name: str, metadata: Mapping[str, object]
) -> None:
    """Write each chunk of entries as it arrives."""

    def as_records(rows: Rows) -> ak.Array:
        jets = ak.with_name(rows.jets, "Momentum4D")
        return ak.Array({name: jets, **rows.kept}, attrs={"awkjet": metadata})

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
