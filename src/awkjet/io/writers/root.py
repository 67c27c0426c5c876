"""A ROOT tree of flat branches, as in NanoAOD."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np
import uproot

from awkjet.io.readers.root import METADATA_KEY
from awkjet.io.writers import Rows, check_alike, flat, name_is_taken

DEFAULT_NAME = "Jet"
FORMAT_VERSION = 1

# coffea opens no tree without these.
_IDENTIFIERS = ("run", "luminosityBlock", "event")
# The keys of the metadata that differ among outputs which belong in one chain.
_INCIDENTAL = (
    "format_version",
    "version",
    "keep",
    "inputs",
    "entry_start",
    "entry_stop",
)


def columns_to_keep(
    wanted: list[str], types: Mapping[str, str], collections: Collection[str]
) -> list[str]:
    """With the event's identifiers, and the counters of lists, where the input has them."""
    taken = {
        start + name + table
        for name in collections
        for start in ("", "n")
        for table in ("", flat.table_name("constituents"))
    }
    for column in wanted:
        if column.partition("_")[0] in taken:
            raise name_is_taken(column)
        if cause := flat.obstacle(column, types[column]):
            raise flat.refusal("keep", column, cause)
    counters = ["n" + c.partition("_")[0] for c in wanted if "var" in types[c]]
    scalars = [c for c in (*_IDENTIFIERS, *counters) if "*" not in types.get(c, "*")]
    storable = [
        column for column in scalars if not flat.obstacle(column, types[column])
    ]
    return list(dict.fromkeys([*storable, *wanted]))


def write_rows(path: Path, chunks: Iterable[Rows], metadata: Mapping[str, Any]) -> None:
    """Write each chunk of entries as it arrives."""
    with (
        path.open("w+b") as raw,
        uproot.recreate(raw, compression=uproot.ZSTD(1)) as file,
    ):
        file[METADATA_KEY] = json.dumps(metadata)
        tree, entry, tag = None, metadata.get("entry_start", 0), _tag(metadata)
        for rows in chunks:
            branches, counters = _branches(rows, tag, entry)
            types = {
                key: ak.without_parameters(values).type.content
                for key, values in branches.items()
            }
            if tree is None:
                first = types
                tree = file.mktree("Events", types, counter_name=counters.__getitem__)
            check_alike(first, types)
            if rows.length:
                tree.extend(branches)
            entry += rows.length


def _tag(metadata: Mapping[str, object]) -> str:
    """What ends the names of the jets' counters.

    ROOT looks for the counter of a friend's list by name, in the main tree first and then in
    each friend. So ours must differ from NanoAOD's nJet, and from that of other jets of ours.
    A chain needs one name in all its files, so the tag follows from the options alone.
    """
    options = {
        key: value
        for key, value in metadata.items()
        if key not in _INCIDENTAL and value is not None
    }
    return hashlib.sha256(json.dumps(options, sort_keys=True).encode()).hexdigest()[:8]


def _branches(
    rows: Rows, tag: str, first_entry: int
) -> tuple[dict[str, ak.Array], dict[str, str]]:
    """The branches, and the name of the counter of each that is a list."""
    entries = np.arange(first_entry, first_entry + rows.length, dtype=np.uint64)
    ones = np.ones(len(entries), np.uint32)
    branches = dict(
        zip(_IDENTIFIERS, map(ak.Array, (ones, ones, entries)), strict=True)
    )
    branches |= {name: flat.storable(name, x) for name, x in rows.kept.items()}
    counters = {}

    def add(name: str, values: ak.Array) -> None:
        # Such as the nConstituents of stored jets that have been given their constituents.
        if name in branches and not ak.array_equal(
            branches[name], values, dtype_exact=False, check_parameters=False
        ):
            raise flat.clash(name)
        branches[name] = values

    for owner, records in rows.collections.items():
        counted = set()
        for name, values, collection in flat.branches_of(owner, records):
            if collection and collection not in counted:  # coffea needs this name
                add(f"n{collection}", ak.values_astype(ak.num(values), np.int32))
                counted.add(collection)
            add(name, values)
            if collection:
                counters[name] = f"n{collection}_{tag}"
    # uproot fills the counters. Only all the entries could tell whether a kept nB counts
    # B_v, so every kept list has a counter of its own, by a name that is free.
    for column, values in branches.items():
        if column not in counters and isinstance(
            values.type.content, ak.types.ListType
        ):
            counter = f"n{column}"
            while counter in branches or counter in counters.values():
                counter += "_"
            counters[column] = counter
    return branches, counters
