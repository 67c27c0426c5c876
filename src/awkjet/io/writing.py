"""`write`: jets, other collections and event columns, to a ROOT or Parquet file."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.layouts import records_in
from awkjet._arrays.marks import JET, ROLE
from awkjet._arrays.residents import refuse_residents
from awkjet._checks import check_flag
from awkjet._version import __version__
from awkjet.io.storage.atomic import atomic_output
from awkjet.io.storage.locations import Name, StorageOptions, locate
from awkjet.io.writers import Rows, as_stored_jets, writer_for


def write(
    file: Name,
    data: Any,
    *,
    overwrite: bool = False,
    metadata: Any = None,
    storage_options: StorageOptions = None,
) -> None:
    """Write collections and event columns to a file that appears whole or not at all.

    Parameters
    ----------
    file
        A path or a URL that ends in ``.root`` or ``.parquet``.
    data
        A dict of arrays with one item for each event, or an array of such records. To write
        more than fits in memory, pass an iterable of them, such as a generator.
    overwrite
        Replace the file if it exists.
    metadata
        Anything that JSON can hold. It is stored under the key ``user`` of awkjet's metadata.
    storage_options
        For fsspec to open a URL with.

    Examples
    --------
    >>> import awkjet, tempfile
    >>> events = awkjet.read("data/dijet.root", keep=["event"], entry_stop=5)
    >>> jets = awkjet.cluster(events.particles, R=0.8, min_pt=100)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write(f"{folder}/out.root", {"AK8": jets, "event": events.event})
    ...     awkjet.read(f"{folder}/out.root").fields
    ['pt', 'phi', 'eta', 'mass']
    """
    output = locate(file, storage_options)
    writer = writer_for(output)
    try:
        users = {} if metadata is None else {"user": json.loads(json.dumps(metadata))}
    except TypeError as error:
        raise TypeError(
            f"metadata must be something that JSON can hold: {error}"
        ) from None
    with atomic_output(output, overwrite=check_flag("overwrite", overwrite)) as scratch:
        is_one = isinstance(data, Mapping | ak.Array) or not isinstance(data, Iterable)
        chunks = map(_checked, [data] if is_one or _is_lazy(data) else data)
        if (first := next(chunks, None)) is None:
            raise ValueError("there is nothing to write: data gave no chunk")
        said = {
            "format_version": writer.FORMAT_VERSION,
            "version": __version__,
            "jet_collections": [name for name, x in first.items() if _are_our_jets(x)],
            "unit": _unit_of(first.values()),
            **users,
        }
        writer.write_rows(scratch, _rows(first, chunks), said)


def _is_lazy(array: Any) -> bool:
    return hasattr(array, "npartitions")


def _checked(chunk: Any) -> dict[str, ak.Array]:
    if isinstance(chunk, ak.Array) and chunk.fields and chunk.ndim == 1:
        chunk = {name: chunk[name] for name in chunk.fields}
    if any(map(_is_lazy, chunk.values() if isinstance(chunk, Mapping) else [chunk])):
        raise TypeError(
            "cannot write dask arrays: compute() them, or one partition at a time"
        )
    if not (isinstance(chunk, Mapping) and chunk):
        raise TypeError("data must give each array a name, as in {'Jet': jets}")
    columns = {}
    for name, values in chunk.items():
        if not (isinstance(name, str) and name):
            raise TypeError(f"the names in data must be strings, not {name!r}")
        if isinstance(values, str | ak.Record) or not isinstance(values, Iterable):
            raise TypeError(f"{name} must be an array with one item for each event")
        if hasattr(values, "_fields"):  # such as `Padded`
            parts = ", ".join(values._fields)
            raise TypeError(
                f"{name} has the parts {parts}: give each array its own name"
            )
        refuse_residents("write", (values,), {})
        columns[name] = ak.Array(_in_native_order(values))
    lengths = {len(values): name for name, values in columns.items()}
    if len(lengths) > 1:
        found = " but ".join(
            f"{name} has {n:,}" for n, name in list(lengths.items())[:2]
        )
        raise ValueError(f"all arrays must have one item for each event: {found}")
    return columns


def _in_native_order(values: Any) -> Any:
    if not isinstance(values, np.ndarray):
        return values
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def _are_our_jets(array: ak.Array) -> bool:
    return any(records.parameter(ROLE) == JET for records in records_in(array.layout))


def _with_stored_jets(records: ak.Array) -> ak.Array:
    """Also those within other records, such as subjets. A missing jet stays missing."""

    def convert(layout: Any, continuation: Any, **_: Any) -> Any:
        if layout.is_record and layout.parameter(ROLE) == JET:
            return as_stored_jets(ak.Array(continuation())).layout
        return None

    return ak.transform(convert, ak.to_packed(records))


def _unit_of(arrays: Iterable[ak.Array]) -> str | None:
    units = {array.attrs.get("unit") for array in arrays if array.fields} - {None}
    if len(units) > 1:
        found = " and ".join(sorted(units))
        raise ValueError(f"a file has one unit, but these collections are in {found}")
    return next(iter(units), None)


def _rows(
    first: dict[str, ak.Array], rest: Iterator[dict[str, ak.Array]]
) -> Iterator[Rows]:
    for chunk in itertools.chain([first], rest):
        _unit_of([*first.values(), *chunk.values()])
        yield Rows(
            {
                name: _with_stored_jets(values)
                for name, values in chunk.items()
                if values.fields
            },
            {name: values for name, values in chunk.items() if not values.fields},
        )
