"""The content of a file whose suffix may name a compression."""

from __future__ import annotations

import io
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

import fsspec

from awkjet.io.failures import damaged, decoding
from awkjet.io.storage.files import HEAD_BYTES, File

# Python's readers of these take a damaged stream after the first for the file's end.
_LENIENT = ("bz2", "xz", "zstd")


def compression_of(file: File) -> str | None:
    name: str | None = fsspec.utils.infer_compression(
        file.location.path.partition("?")[0]
    )
    return name


class _Raw(io.BufferedReader):
    is_exhausted = False

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self.is_exhausted = not data
        return data


def head(file: File) -> bytes:
    with _Raw(file.stream(in_order=True)) as raw, decoding(file):
        return _decompressing(file, raw).read(HEAD_BYTES)


def lines(file: File) -> Generator[str, None, None]:
    with _text(file) as text:
        yield from text


def pieces(file: File) -> Generator[str, None, None]:
    """The text, cut anywhere."""
    with _text(file) as text:
        yield from iter(lambda: text.read(HEAD_BYTES), "")


@contextmanager
def _text(file: File) -> Iterator[TextIO]:
    """Checksums come last, so only reading to the end shows that all was sound."""
    with _Raw(file.stream(in_order=True)) as raw:
        content = _decompressing(file, raw)
        with io.TextIOWrapper(content, "utf-8-sig", "replace") as text, decoding(file):
            yield text
    if compression_of(file) in _LENIENT and not raw.is_exhausted:
        raise damaged(file, "it ends in something that cannot be decompressed")


def _decompressing(file: File, raw: _Raw) -> BinaryIO:
    with decoding(file):
        content: BinaryIO = fsspec.compression.compr[compression_of(file)](
            raw, mode="rb"
        )
    return content
