"""A ROOT tree of flat branches, as in NanoAOD."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import awkward as ak
import numpy as np
import uproot

from awkjet.io.readers.root import METADATA_KEY, read_metadata
from awkjet.io.readers.table import has_options, tightened
from awkjet.io.writers import Rows, name_is_taken

__all__ = ["columns_to_keep", "read_metadata", "write_jets"]

DEFAULT_NAME = "Jet"
FORMAT_VERSION = 1

# coffea opens no tree without these.
_IDENTIFIERS = ("run", "luminosityBlock", "event")
_STORABLE = re.compile(r"bool|u?int\d+|float(32|64)")
# The keys of the metadata that differ among outputs which belong in one chain.
_INCIDENTAL = ("format_version", "version", "keep", "inputs")


def columns_to_keep(
    wanted: list[str], types: Mapping[str, str], name: str
) -> list[str]:
    """With the event's identifiers, and the counters of lists, where the input has them."""
    taken = {start + ours for ours in _collections(name) for start in ("", "n")}
    for column in wanted:
        if column.partition("_")[0] in taken:
            raise name_is_taken(column)
        if obstacle := _obstacle(column, types[column]):
            raise ValueError(
                f"cannot keep {column} in a ROOT tree: {obstacle}; write Parquet instead"
            )
    counters = ["n" + c.partition("_")[0] for c in wanted if "var" in types[c]]
    scalars = [c for c in (*_IDENTIFIERS, *counters) if "*" not in types.get(c, "*")]
    storable = [column for column in scalars if not _obstacle(column, types[column])]
    return list(dict.fromkeys([*storable, *wanted]))


def _obstacle(column: str, kind: str) -> str | None:
    if "var" in kind and kind.count("*") > 1:
        return "it has nested lists"
    if not _STORABLE.fullmatch(item := kind.rsplit(maxsplit=1)[-1].lstrip("?")):
        return f"it holds {item}"
    if not re.fullmatch(r"[^\[\]/]+", column):
        return "a branch's name cannot be empty, or have brackets or a slash"
    return None


def write_jets(
    path: Path, chunks: Iterable[Rows], name: str, metadata: Mapping[str, object]
) -> None:
    """Write each chunk of entries as it arrives."""
    with (
        path.open("w+b") as raw,
        uproot.recreate(raw, compression=uproot.ZSTD(1)) as file,
    ):
        file[METADATA_KEY] = json.dumps(metadata)
        tree, entries, tag = None, 0, _tag(metadata)
        for rows in chunks:
            branches, counters = _branches(rows, name, tag, entries)
            if tree is None:
                types = {key: values.type.content for key, values in branches.items()}
                tree = file.mktree("Events", types, counter_name=counters.__getitem__)
            if len(rows.jets):
                tree.extend(branches)
            entries += len(rows.jets)


def _collections(name: str) -> tuple[str, str]:
    return name, f"{name}Constituent"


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
    rows: Rows, name: str, tag: str, first_entry: int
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
    for collection, fields in zip(_collections(name), _flat(rows.jets), strict=True):
        for field, values in fields.items():
            if (counter := f"n{collection}") not in branches:  # coffea needs this name
                branches[counter] = ak.values_astype(ak.num(values), np.int32)
            branches[f"{collection}_{field}"] = values
            counters[f"{collection}_{field}"] = f"{counter}_{tag}"
    # uproot fills the counters. Only all the entries could tell whether a kept nB counts
    # B_v, so every kept list has a counter of its own, by a name that is free.
    for column in rows.kept:
        if isinstance(branches[column].type.content, ak.types.ListType):
            counter = f"n{column}"
            while counter in branches or counter in counters.values():
                counter += "_"
            counters[column] = counter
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
