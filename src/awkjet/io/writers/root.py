"""A ROOT tree of flat branches, as in NanoAOD."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import awkward as ak
import numpy as np
import uproot

from awkjet.io.readers.root import METADATA_KEY, read_metadata
from awkjet.io.readers.table import has_options, tightened
from awkjet.io.writers import Rows

__all__ = ["columns_to_keep", "read_metadata", "write_jets"]

DEFAULT_NAME = "Jet"
FORMAT_VERSION = 1

# coffea opens no tree without these.
_IDENTIFIERS = ("run", "luminosityBlock", "event")


def columns_to_keep(
    wanted: list[str], types: Mapping[str, str], name: str
) -> list[str]:
    """With the event's identifiers, and the counters of lists, where the input has them."""
    for column in wanted:
        if column.partition("_")[0].removeprefix("n") in _collections(name):
            raise ValueError(f"cannot keep {column}: give the jets another --name")
        if "var" in types[column] and types[column].count("*") > 1:
            raise ValueError(
                f"cannot keep {column} in a ROOT tree: it has nested lists"
            )
    counters = [_shared_counter(column) for column in wanted if "var" in types[column]]
    scalars = [c for c in (*_IDENTIFIERS, *counters) if "*" not in types.get(c, "*")]
    return list(dict.fromkeys([*scalars, *wanted]))


def write_jets(
    path: Path, chunks: Iterable[Rows], name: str, metadata: Mapping[str, object]
) -> None:
    """Write each chunk of entries as it arrives."""
    with (
        path.open("w+b") as raw,
        uproot.recreate(raw, compression=uproot.ZSTD(1)) as file,
    ):
        file[METADATA_KEY] = json.dumps(metadata)
        tree, entries = None, 0
        for rows in chunks:
            branches, counters = _branches(rows, name, entries)
            if tree is None:
                types = {key: values.type.content for key, values in branches.items()}
                tree = file.mktree("Events", types, counter_name=counters.__getitem__)
            if len(rows.jets):
                tree.extend(branches)
            entries += len(rows.jets)


def _collections(name: str) -> tuple[str, str]:
    return name, f"{name}Constituent"


def _shared_counter(column: str) -> str:
    return "n" + column.partition("_")[0]


def _branches(
    rows: Rows, name: str, first_entry: int
) -> tuple[dict[str, ak.Array], dict[str, str]]:
    """The branches, and the name of the counter of each that is a list."""
    entries = np.arange(first_entry, first_entry + len(rows.jets), dtype=np.uint64)
    ones = np.ones(len(entries), np.uint32)
    branches = dict(
        zip(_IDENTIFIERS, map(ak.Array, (ones, ones, entries)), strict=True)
    )
    counters = {}
    for column, values in rows.kept.items():
        branches[column] = tightened(values)
        if has_options(branches[column]):
            raise ValueError(f"cannot keep {column} in a ROOT tree: values are missing")
        if isinstance(branches[column].type.content, ak.types.ListType):
            shared = _shared_counter(column)
            counters[column] = shared if shared in rows.kept else f"n{column}"
    for collection, fields in zip(_collections(name), _flat(rows.jets), strict=True):
        for field, values in fields.items():
            branches[f"{collection}_{field}"] = values
            counters[f"{collection}_{field}"] = f"n{collection}"
    for counter in counters.values():  # uproot fills these itself
        branches.pop(counter, None)
    return branches, counters


def _flat(jets: ak.Array) -> tuple[dict[str, ak.Array], dict[str, ak.Array]]:
    """The jets' own fields, and an index table of their constituents."""
    fields = {field: jets[field] for field in jets.fields}
    members = fields.pop("constituent_index", None)
    if members is None:
        return fields, {}
    counts = ak.num(members, axis=2)
    fields["nConstituents"] = ak.values_astype(counts, np.int32)
    index = ak.flatten(members, axis=2)
    places = ak.to_numpy(ak.flatten(ak.local_index(counts))).astype(np.int32)
    owners = np.repeat(places, ak.to_numpy(ak.flatten(counts)))
    return fields, {"jetIdx": ak.unflatten(owners, ak.num(index)), "candIdx": index}
