"""Parquet, with one column for each collection and for each kept branch."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping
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
    records = _as_records(chunks)
    first = next(records)
    written: Iterable[ak.Array] = [first]
    like, wider = first[:0], list[ak.Array]()

    def while_they_fit() -> Iterator[ak.Array]:
        for chunk in records:
            if _common_type(like, chunk) != like.type.content:
                wider.append(chunk)
                return
            yield chunk

    # A column whose first missing value comes late needs another type in the whole file.
    for attempt in itertools.count():
        _write(path, like, itertools.chain(written, while_they_fit()), metadata)
        if not wider:
            return
        earlier = path.rename(path.with_suffix(f".{attempt}"))
        like = ak.enforce_type(like, _common_type(like, wider[0]))
        written = itertools.chain(_taken_from(earlier), [wider.pop()])


def _as_records(chunks: Iterable[Rows]) -> Iterator[ak.Array]:
    """With the columns in one order, and types that differ only in what may be missing."""
    first: dict[str, str] = {}
    for rows in chunks:
        columns = rows.collections | rows.kept
        types = {name: _without_options(x) for name, x in columns.items()}
        check_alike(first := first or types, types)
        yield ak.to_packed(ak.Array({name: columns[name].layout for name in first}))


def _without_options(values: ak.Array) -> str:
    def unwrap(layout: Any, continuation: Any, **_: Any) -> Any:
        return continuation().content if layout.is_option else None

    return str(ak.transform(unwrap, values[:0]).type.content)


def _common_type(like: ak.Array, chunk: ak.Array) -> Any:
    if like.type.content == chunk.type.content:
        return like.type.content
    return ak.concatenate([like, chunk[:0]]).type.content


def _taken_from(path: Path) -> Iterator[ak.Array]:
    """Its row groups. It is deleted after the last."""
    for group in range(ak.metadata_from_parquet(path)["num_row_groups"]):
        yield ak.from_parquet(path, row_groups=[group])
    path.unlink()


def _write(
    path: Path,
    like: ak.Array,
    chunks: Iterable[ak.Array],
    metadata: Mapping[str, object],
) -> None:
    def prepared(chunk: ak.Array) -> ak.Array:
        if chunk.type.content != like.type.content:
            chunk = ak.enforce_type(chunk, like.type.content)
        # Arrow's types say how the values were laid out in memory, and must not vary.
        return ak.Array(_in_one_layout(chunk), attrs={"awkjet": metadata})

    try:
        ak.to_parquet_row_groups(
            map(prepared, chunks),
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
