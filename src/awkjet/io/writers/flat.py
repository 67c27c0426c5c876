"""Nested records as the flat branches of a ROOT tree, in the manner of NanoAOD."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import awkward as ak
import numpy as np

from awkjet.io.readers.table import has_options, leaves, tightened
from awkjet.io.writers import with_nan

_STORABLE = re.compile(r"bool|u?int\d+|float(32|64)")
_INDEX = "_index"
# Their names in a record, and in a tree.
_CONSTITUENTS = {"constituents": "Constituent", "constituent": "Constituent"}


class Branch(NamedTuple):
    name: str
    values: ak.Array
    collection: str | None  # whose counter it shares


def obstacle(name: str, kind: str) -> str | None:
    """Why a tree cannot hold a column of this name and type."""
    if "var" in kind and kind.count("*") > 1:
        return "it has nested lists"
    if not _STORABLE.fullmatch(item := kind.rsplit(maxsplit=1)[-1].lstrip("?")):
        return f"it holds {item}"
    if not re.fullmatch(r"[^\[\]/]+", name):
        return "a branch's name cannot be empty, or have brackets or a slash"
    return None


def refusal(verb: str, name: str, cause: str) -> ValueError:
    return ValueError(
        f"cannot {verb} {name} in a ROOT tree: {cause}; write Parquet instead"
    )


def storable(name: str, values: ak.Array) -> ak.Array:
    found = list(leaves(values.type.content))
    if not found and "unknown" in str(values.type):  # of lists that are all empty
        return storable(
            name, ak.values_astype(values, np.float64, including_unknown=True)
        )
    if cause := obstacle(name, found[0].type if found else str(values.type.content)):
        raise refusal("write", name, cause)
    if has_options(values := tightened(values)):
        raise refusal(
            "write", name, "values are missing, which ak.fill_none can replace"
        )
    return values


def branches_of(name: str, records: ak.Array) -> Iterator[Branch]:
    """For a list of records for each entry, or for one record, such as the missing momentum."""
    if records.ndim > 2:
        raise refusal("write", name, "it has nested lists")
    fields = _distinct(name, _unnested(records, records.ndim))
    if records.ndim == 1:
        for field, values in fields.items():
            yield from _column(f"{name}_{field}", values)
        return
    if ak.any(ak.is_none(records)):
        raise refusal("write", name, "some entries' lists are missing")
    tables: dict[str, list[tuple[str, ak.Array]]] = {}
    for field, values in fields.items():
        values = ak.from_regular(values, axis=1)  # noqa: PLW2901
        if values.ndim == 2:
            yield Branch(f"{name}_{field}", _numbers(f"{name}_{field}", values), name)
        elif values.fields:
            tables.setdefault(table_name(field), []).extend(_unnested(values, 3))
        else:
            column = "candIdx" if field.endswith(_INDEX) else "value"
            tables.setdefault(table_name(field), []).append((column, values))
    for table, columns in tables.items():
        yield from _index_table(name, table, _distinct(name + table, columns))


def clash(branch: str) -> ValueError:
    return ValueError(f"two different columns would be the branch {branch}: rename one")


def _distinct(
    owner: str, columns: Iterable[tuple[str, ak.Array]]
) -> dict[str, ak.Array]:
    found = {}
    for name, values in columns:
        if name in found:
            raise clash(f"{owner}_{name}")
        found[name] = values
    return found


def table_name(field: str) -> str:
    """Such as ``BHadrons`` for ``b_hadrons`` and for ``b_hadrons_index``."""
    stem = field.removesuffix(_INDEX)
    return _CONSTITUENTS.get(stem) or "".join(
        word[:1].upper() + word[1:] for word in stem.split("_")
    )


def _column(name: str, values: ak.Array) -> Iterator[Branch]:
    if values.fields:
        yield from branches_of(name, values)
    else:
        yield Branch(name, _numbers(name, values), None)


def _unnested(records: ak.Array, depth: int) -> Iterator[tuple[str, ak.Array]]:
    """The fields, and those of the records within, such as ``table_tau1``."""
    for field in records.fields:
        values = records[field]
        if values.fields and values.ndim == depth:
            yield from (
                (f"{field}_{inner}", x) for inner, x in _unnested(values, depth)
            )
        else:
            yield field, values


def _numbers(name: str, values: ak.Array) -> ak.Array:
    return storable(name, with_nan(values))


def _index_table(
    owner: str, table: str, columns: dict[str, ak.Array]
) -> Iterator[Branch]:
    """Lists within each jet, as one list for each entry that says whose each item is."""
    name = owner + table
    sizes = [ak.fill_none(ak.num(values, axis=2), 0) for values in columns.values()]
    counts = ak.drop_none(sizes[0], axis=0)
    if not all(ak.all(other == sizes[0]) for other in sizes[1:]):
        raise refusal("write", name, "its lists differ in length")
    counter = "nConstituents" if table == "Constituent" else f"n{table}"
    yield Branch(
        f"{owner}_{counter}", ak.values_astype(tightened(counts), np.int32), owner
    )
    places = ak.to_numpy(ak.flatten(ak.local_index(counts))).astype(np.int32)
    owners = np.repeat(places, ak.to_numpy(ak.flatten(counts)))
    yield Branch(
        f"{name}_jetIdx",
        ak.unflatten(owners, ak.to_numpy(ak.sum(counts, axis=1))),
        name,
    )
    for field, values in columns.items():
        flat = ak.flatten(ak.from_regular(values, axis=2), axis=2)
        yield Branch(f"{name}_{field}", _numbers(f"{name}_{field}", flat), name)
