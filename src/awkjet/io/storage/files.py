"""An input file, whose bytes any thread or process may read. It holds nothing open."""

from __future__ import annotations

import functools
import io
import os
import stat
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from awkjet.io.failures import UnreadableError
from awkjet.io.storage.locations import Location, cause_of

HEAD_BYTES = 1 << 16
_MOST_AHEAD = 1 << 22
# How file systems say which version of a file they hold, the surest first.
_REVISIONS = ("ETag", "etag", "md5Hash", "Digest", "Last-Modified", "mtime")


@dataclass(frozen=True)
class File:
    location: Location = field(compare=False)
    size: int
    revision: str | None
    # Caches of what was parsed go by this, so they never serve an earlier file of one name.
    visit: uuid.UUID = field(default_factory=uuid.uuid4)

    def read(self, start: int, stop: int) -> bytes:
        return self.read_ranges([(start, stop)])[0]

    def read_ranges(self, ranges: Sequence[tuple[int, int]]) -> list[bytes]:
        """All at once, where the protocol can. They are cut at the end of the file."""
        clipped = [
            (min(start, self.size), min(stop, self.size)) for start, stop in ranges
        ]
        wanted = [(start, stop) for start, stop in clipped if start < stop]
        with fetching(self.location):
            parts = self.location.system.cat_ranges(
                [self.location.path] * len(wanted),
                [start for start, _ in wanted],
                [stop for _, stop in wanted],
            )
            for part in parts:
                if isinstance(part, BaseException):
                    raise part
        for (start, stop), part in zip(wanted, parts, strict=True):
            self._check_length(len(part), stop - start)
        found = dict(zip(wanted, parts, strict=True))
        return [found.get(bounds, b"") for bounds in clipped]

    def _check_length(self, got: int, asked: int) -> None:
        if got == asked:
            return
        self.check_unchanged()
        if got == self.size:
            cause = (
                "its server does not send parts of files: "
                "put simplecache:: before the URL, which downloads it whole"
            )
        else:
            cause = f"the transfer failed ({got:,} bytes came instead of {asked:,})"
        raise UnreadableError(self, cause)

    def check_unchanged(self, *, strictly: bool = False) -> None:
        """By its size. Only if ``strictly`` by its revision, which replicas do not share."""
        now = find(self.location)
        if (
            not now
            or now.size != self.size
            or (strictly and now.revision != self.revision)
        ):
            raise UnreadableError(self, "it changed while it was being read")

    def stream(self, *, in_order: bool) -> io.RawIOBase:
        """To be read from start to end if ``in_order``, and otherwise at any places."""
        return _Stream(self, in_order)

    def __str__(self) -> str:
        return self.location.name


def find(location: Location) -> File | None:
    """The file at a location, if there is any. This reads none of it."""
    with fetching(location):
        info = location.info()
        if info is None:
            return None
        # Opening a pipe would wait for a writer.
        mode = os.stat(location.path).st_mode if location.is_local else stat.S_IFREG  # noqa: PTH116
    if info["type"] == "directory":
        pattern = location.name.rstrip("/") + "/*"
        raise UnreadableError(
            location, f"it is a folder: name its files, as in '{pattern}'"
        )
    if not stat.S_ISREG(mode):
        kind = "a pipe" if stat.S_ISFIFO(mode) else "a device or a socket"
        cause = f"it is {kind}, and inputs are read more than once: save it to a file"
        raise UnreadableError(location, cause)
    if info["size"] is None:
        cause = "its server does not tell its size: download it, or name a file and not a page"
        raise UnreadableError(location, cause)
    revision = next((str(info[key]) for key in _REVISIONS if info.get(key)), None)
    return File(location, info["size"], revision)


@contextmanager
def fetching(location: Location) -> Iterator[None]:
    """Around a file system's calls, whose failure says nothing about the content."""
    try:
        yield
    except (MemoryError, UnreadableError):
        raise
    except Exception as error:
        cause = cause_of(error)
        if isinstance(error, FileNotFoundError):
            cause = "it is no longer there"
        elif not location.is_local:
            cause = f"the transfer failed ({cause})"
        raise UnreadableError(location, cause) from error


@functools.lru_cache(maxsize=8)
def head_of(file: File) -> bytes:
    """The start of a text is looked at several times, but need be fetched only once."""
    return file.read(0, HEAD_BYTES)


class _Stream(io.RawIOBase):
    def __init__(self, file: File, in_order: bool) -> None:
        self._file, self._in_order, self._position = file, in_order, 0
        self._ahead = memoryview(head_of(file) if in_order else b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return not self._in_order

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._position = offset + (0, self._position, self._file.size)[whence]
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        if not self._ahead:
            # Requests grow with what has been read, so a look at the start costs little.
            size = min(self._position, _MOST_AHEAD) if self._in_order else len(buffer)
            self._ahead = memoryview(
                self._file.read(self._position, self._position + size)
            )
        count = min(len(buffer), len(self._ahead))
        buffer[:count], self._ahead = self._ahead[:count], self._ahead[count:]
        self._position += count
        return count
