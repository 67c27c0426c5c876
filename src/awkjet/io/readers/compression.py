"""The content of a file whose suffix may name a compression."""

from __future__ import annotations

import io
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import fsspec

from awkjet.io.readers.table import damaged, decoding

# Python's readers of these take a damaged stream after the first for the file's end.
_LENIENT = ("bz2", "xz", "zstd")


def compression_of(path: Path) -> str | None:
    name: str | None = fsspec.utils.infer_compression(path.name)
    return name


class _Raw(io.BufferedReader):
    is_exhausted = False

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self.is_exhausted = not data
        return data


@contextmanager
def decompressed(path: Path) -> Iterator[BinaryIO]:
    with _Raw(io.FileIO(path)) as raw, _decompressing(path, raw) as content:
        yield content


def lines(path: Path) -> Generator[str, None, None]:
    """The whole text. Checksums come last, so only its end shows that all was sound."""
    with _Raw(io.FileIO(path)) as raw:
        content = _decompressing(path, raw)
        with io.TextIOWrapper(content, "utf-8-sig", "replace") as text, decoding(path):
            yield from text
    if compression_of(path) in _LENIENT and not raw.is_exhausted:
        raise damaged(path, "it ends in something that cannot be decompressed")


def _decompressing(path: Path, raw: _Raw) -> BinaryIO:
    with decoding(path):
        content: BinaryIO = fsspec.compression.compr[compression_of(path)](
            raw, mode="rb"
        )
    return content
