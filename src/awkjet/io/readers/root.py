"""ROOT files, through uproot."""

from __future__ import annotations

import functools
import itertools
import json
import queue
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import uproot

from awkjet.io.failures import UnreadableError, damaged, decoding, reading
from awkjet.io.readers import hepmc_tree, root_checks, table
from awkjet.io.readers.root_trees import KINDS, NTuple, TTree
from awkjet.io.readers.table import Columns, Loader, Table
from awkjet.io.storage.files import File

METADATA_KEY = "awkjet"


def open_tables(file: File) -> list[Table]:
    top = _open(file)
    if file.size < top.file.fEND:
        raise damaged(file, "its end is missing")
    if not top.fSeekKeys:
        raise UnreadableError(file, "the program that writes it has not closed it")
    classes = top.classnames(cycle=False)
    names = [name for name, kind in classes.items() if kind in KINDS]
    if not names:
        kinds = ", ".join(sorted(set(classes.values()))) or "nothing"
        raise UnreadableError(file, f"it has no TTree or RNTuple, but holds {kinds}")
    with decoding(file):
        is_ours = classes.get(METADATA_KEY) == "TObjString"
        metadata = dict(json.loads(top[METADATA_KEY])) if is_ours else {}
    tables = [RootTable(file, name, metadata) for name in names]
    return [hepmc_tree.HepMCTree(x) if hepmc_tree.is_hepmc(x) else x for x in tables]


def without_last_cycle(file: File, name: str) -> str:
    """Such as ``Events`` for ``Events;2``, if that is the cycle which we read."""
    plain, _, cycle = name.partition(";")
    top = _open(file)
    return plain if plain in top and str(top.key(plain).fCycle) == cycle else name


class RootTable:
    def __init__(self, file: File, name: str, metadata: dict[str, Any]) -> None:
        self._file, self.name, self.metadata = file, name, metadata
        self.unit: str | None = (metadata.get("unit") or "") if metadata else None
        tree = _open_tree(file, name)
        self.entries: int | None = tree.entries
        self.types, self.titles = tree.types, tree.titles

    def loaders(self, names: Sequence[str], wanted: range) -> Iterator[Loader]:
        with reading(self._file):
            tree = _open_tree(self._file, self.name)
            wanted = table.existing(wanted, tree.entries)
            inner = [x for x in _starts(*tree.blocks(names[0])) if x in wanted[1:]]
        for start, stop in itertools.pairwise([wanted.start, *inner, wanted.stop]):
            load = functools.partial(_load, self._file, self.name, names, start, stop)
            yield Loader(range(start, stop), load)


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
    file: File, tree: str, names: Sequence[str], start: int, stop: int
) -> Columns:
    with reading(file):
        file.check_unchanged()
        columns = _open_tree(file, tree).read(names, start, stop)
        if any(len(column) != stop - start for column in columns.values()):
            raise UnreadableError(
                file, "some branches have fewer entries than the tree"
            )
        return columns


# Parsing a tree's description can take longer than reading a chunk, so each process keeps
# the last few.
@functools.lru_cache(maxsize=8)
def _open(file: File) -> Any:
    with decoding(file):
        handler = type("Source", (_Source,), {"file": file})  # uproot wants a class
        top = uproot.ReadOnlyFile(
            str(file), handler=handler, array_cache=None
        ).root_directory
        top.classnames()  # reads the folders
    return top


@functools.lru_cache(maxsize=4)
def _open_tree(file: File, name: str) -> TTree | NTuple:
    top = _open(file)
    with decoding(file):
        kind, tree = top.classname_of(name), top[name]
    return KINDS[kind](file, tree)


class _Source(uproot.source.chunk.Source):  # type: ignore[misc]
    """Gives uproot the bytes of a `File`, once they have passed the checks that it skips."""

    closed = False
    file: File

    def __init__(self, file_path: str, **_: Any) -> None:
        super().__init__()
        self._file_path, self._num_bytes = file_path, self.file.size
        self.sealed: set[tuple[int, int]] = set()  # ranges that a checksum follows

    def chunk(self, start: int, stop: int) -> Any:
        is_sealed = (start, stop) in self.sealed
        (data,) = self._read([(start, stop + is_sealed * root_checks.CHECKSUM_BYTES)])
        return self._chunk(
            start, stop, root_checks.verified(data, "a page") if is_sealed else data
        )

    def chunks(
        self, ranges: Sequence[tuple[int, int]], notifications: queue.Queue[Any]
    ) -> list[Any]:
        chunks = []
        for (start, stop), data in zip(ranges, self._read(ranges), strict=True):
            root_checks.verify_basket(data)  # uproot asks for nothing else this way
            chunks.append(self._chunk(start, stop, data))
            notifications.put(chunks[-1])
        return chunks

    def _read(self, ranges: Sequence[tuple[int, int]]) -> list[Any]:
        if not all(0 <= start <= self.file.size for start, _ in ranges):
            raise ValueError("it points outside itself")
        parts = self.file.read_ranges(
            [(int(start), int(stop)) for start, stop in ranges]
        )
        return [np.frombuffer(part, np.uint8) for part in parts]

    def _chunk(self, start: int, stop: int, data: Any) -> Any:
        future = uproot.source.futures.TrivialFuture(data)
        return uproot.source.chunk.Chunk(self, start, stop, future)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass
