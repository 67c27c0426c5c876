"""ROOT's TTree and RNTuple, through uproot."""

from __future__ import annotations

import functools
import itertools
import json
import queue
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import uproot

from awkjet.io.readers import root_checks, table
from awkjet.io.readers.table import (
    Columns,
    Loader,
    Table,
    UnreadableError,
    damaged,
    decoding,
    reading,
)

METADATA_KEY = "awkjet"
_Stamp = tuple[int, int, int]


def open_tables(path: Path) -> list[Table]:
    stamp = _stamp(path)
    file = _open(path.absolute(), stamp)
    if path.stat().st_size < file.file.fEND:
        raise damaged(path, "its end is missing")
    if not file.fSeekKeys:
        raise UnreadableError(path, "the program that writes it has not closed it")
    classes = file.classnames(cycle=False)
    names = [name for name, kind in classes.items() if kind in _KINDS]
    if not names:
        kinds = ", ".join(sorted(set(classes.values()))) or "nothing"
        raise UnreadableError(path, f"it has no TTree or RNTuple, but holds {kinds}")
    metadata = read_metadata(path)
    return [RootTable(path, stamp, name, metadata) for name in names]


def read_metadata(path: Path) -> dict[str, Any]:
    """What awkjet recorded in a file that it wrote."""
    file = _open(path.absolute(), _stamp(path))
    ours = file.classnames(cycle=False).get(METADATA_KEY) == "TObjString"
    with decoding(path):
        return dict(json.loads(file[METADATA_KEY])) if ours else {}


class RootTable:
    def __init__(
        self, path: Path, stamp: _Stamp, name: str, metadata: dict[str, Any]
    ) -> None:
        self.name, self.holds_our_jets = name, bool(metadata)
        self.unit: str | None = (metadata.get("unit") or "") if metadata else None
        self._key = (path.absolute(), stamp, name)
        tree = _open_tree(*self._key)
        self.entries: int | None = tree.entries
        self.types, self.titles = tree.types, tree.titles

    def loaders(self, names: Sequence[str], step: int | None) -> Iterator[Loader]:
        with reading(self._key[0]):
            tree = _open_tree(*self._key)
            edges = (
                range(0, tree.entries, step)
                if step
                else _starts(*tree.blocks(names[0]))
            )
        for start, stop in itertools.pairwise([*(edges or [0]), tree.entries]):
            yield Loader(
                start, functools.partial(_load, *self._key, names, start, stop)
            )


def _starts(edges: Sequence[int], sizes: Sequence[float]) -> list[int]:
    """Chunks of whole blocks, so that none is decompressed twice."""
    starts, size = [], float("inf")
    for start, added in zip(edges, sizes, strict=True):
        if size + added / 2 > table.CHUNK_BYTES:
            starts.append(int(start))
            size = 0
        size += added
    return starts


def _load(
    path: Path, stamp: _Stamp, tree: str, names: Sequence[str], start: int, stop: int
) -> Columns:
    with reading(path):
        if _stamp(path)[0] != stamp[0]:
            raise UnreadableError(path, "it changed while it was being read")
        columns = _open_tree(path, stamp, tree).read(names, start, stop)
        if any(len(column) != stop - start for column in columns.values()):
            raise UnreadableError(
                path, "some branches have fewer entries than the tree"
            )
        return columns


class _Tree:
    def __init__(self, path: Path, tree: Any) -> None:
        self._path = path
        self.entries = int(tree.num_entries)
        self._branches: dict[str, Any] = {}
        self.types: dict[str, str] = {}
        self._add(tree, "")
        self.titles = {name: branch.title for name, branch in self._branches.items()}

    def _add(self, parent: Any, prefix: str) -> None:
        seen = set()
        for branch in parent.branches:
            # Delphes can write two collections under one name. ROOT finds the first.
            if branch.name in seen:
                continue
            seen.add(branch.name)
            # Split classes may or may not repeat their parent's name.
            own = branch.name.startswith(prefix)
            name = branch.name if own else prefix + branch.name
            if branch.branches:
                self._add(branch, name.rstrip(".") + ".")
            elif name.endswith(".fBits"):
                continue  # longer in objects that are referred to, which uproot misreads
            elif kind := _numerical_type(branch.interpretation):
                self._branches[name], self.types[name] = branch, kind

    def blocks(self, name: str) -> tuple[Sequence[int], Sequence[float]]:
        branch = self._branches[name]
        baskets = range(branch.num_baskets if self.entries else 0)
        ratio = max(branch.member("fTotBytes") / (branch.member("fZipBytes") or 1), 1)
        sizes = [ratio * branch.basket_compressed_bytes(basket) for basket in baskets]
        return branch.entry_offsets[: len(sizes)], sizes

    def read(self, names: Sequence[str], start: int, stop: int) -> Columns:
        branches = {name: self._branches[name] for name in names}
        if any(branch.num_entries > self.entries for branch in branches.values()):
            cause = "some branches have more entries than the tree"
            raise UnreadableError(self._path, cause)
        with decoding(self._path):
            return {
                name: branch.array(entry_start=start, entry_stop=stop)
                for name, branch in branches.items()
            }


def _numerical_type(interpretation: Any) -> str | None:
    if isinstance(interpretation, uproot.AsJagged):
        inner = _numerical_type(interpretation.content)
        return inner and f"var * {inner}"
    if not isinstance(interpretation, uproot.interpretation.numerical.Numerical):
        return None
    dtype = interpretation.to_dtype
    if dtype.base.kind == "V":  # a record, or an object without members
        return None
    return " * ".join([*map(str, dtype.shape), dtype.base.name])


class _NTuple:
    def __init__(self, path: Path, ntuple: Any) -> None:
        self._path, self._ntuple = path, ntuple
        with decoding(path):
            root_checks.verify_envelopes(ntuple)
            self.entries = int(ntuple.num_entries)
            ntuple.file.source.sealed |= root_checks.sealed_pages(ntuple)
        form = ntuple.to_akform(filter_field=_is_split)[0]
        self._leaves = {
            ".".join(leaf.fields): leaf
            for leaf in table.leaves(form.type)
            # Converted trees keep their data in these, and show it again by its old names.
            if not leaf.fields[0].startswith("_collection")
        }
        self.types = {name: leaf.type for name, leaf in self._leaves.items()}
        self.titles = {
            record.field_name: record.field_desc for record in ntuple.field_records
        }

    def blocks(self, _: str) -> tuple[Sequence[int], Sequence[float]]:
        clusters = self._ntuple.cluster_summaries if self.entries else []
        # Four columns of momenta take at most the whole file.
        entry_size = self._ntuple.file.source.num_bytes / 4 / max(self.entries, 1)
        return (
            [cluster.num_first_entry for cluster in clusters],
            [entry_size * cluster.num_entries for cluster in clusters],
        )

    def read(self, names: Sequence[str], start: int, stop: int) -> Columns:
        wanted = set(names)
        with decoding(self._path):
            array = self._ntuple.arrays(
                filter_field=lambda field: field.path in wanted,
                entry_start=start,
                entry_stop=stop,
            )
        return {name: table.pick(array, self._leaves[name].fields) for name in names}


def _is_split(field: Any) -> bool:
    """uproot cannot describe a field that is, or holds, an object stored whole."""
    whole = field.record.struct_role == uproot.const.RNTupleFieldRole.STREAMER
    return not whole and all(map(_is_split, field.fields))


_KINDS: dict[str, type[_Tree | _NTuple]] = {
    "TTree": _Tree,
    "TNtuple": _Tree,
    "ROOT::RNTuple": _NTuple,
}


def _stamp(path: Path) -> _Stamp:
    """Tells a file from an earlier one of the same name."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ino


# Parsing a tree's description can take longer than reading a chunk, so each process keeps
# the last few.
@functools.lru_cache(maxsize=4)
def _open(path: Path, _: _Stamp) -> Any:
    with decoding(path):
        file = uproot.open({path: None}, handler=_Source, array_cache=None)
        file.classnames()  # reads the folders
    return file


@functools.lru_cache(maxsize=4)
def _open_tree(path: Path, stamp: _Stamp, name: str) -> _Tree | _NTuple:
    file = _open(path, stamp)
    with decoding(path):
        kind, tree = file.classname_of(name), file[name]
    return _KINDS[kind](path, tree)


class _Source(uproot.source.chunk.Source):  # type: ignore[misc]
    """Keeps no handle, thread or memory map, so any thread may read and none need close."""

    closed = False

    def __init__(self, file_path: str, **_: Any) -> None:
        super().__init__()
        self._file_path = file_path
        self._num_bytes = Path(file_path).stat().st_size
        self.sealed: set[tuple[int, int]] = set()  # ranges that a checksum follows

    def chunk(self, start: int, stop: int) -> Any:
        if (start, stop) in self.sealed:
            data = self._read(start, stop + root_checks.CHECKSUM_BYTES)
            data = root_checks.verified(data, "a page")
        else:
            data = self._read(start, stop)
        return uproot.source.chunk.Chunk(
            self, start, stop, uproot.source.futures.TrivialFuture(data)
        )

    def _read(self, start: int, stop: int) -> Any:
        if not 0 <= start <= self._num_bytes:
            raise ValueError("it points outside itself")
        count = max(min(stop, self._num_bytes) - start, 0)
        return np.fromfile(self._file_path, np.uint8, count, offset=start)

    def chunks(
        self, ranges: Sequence[tuple[int, int]], notifications: queue.Queue[Any]
    ) -> list[Any]:
        chunks = [self.chunk(start, stop) for start, stop in ranges]
        for chunk in chunks:  # uproot asks for nothing but baskets this way
            root_checks.verify_basket(chunk.raw_data)
            notifications.put(chunk)
        return chunks

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass
