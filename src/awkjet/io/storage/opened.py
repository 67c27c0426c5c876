"""Files that the user has opened, as file systems that hold only them."""

from __future__ import annotations

import io
import os
import threading
from collections.abc import Callable
from typing import Any

import fsspec

from awkjet.io.storage.locations import Location, without_secrets


class Opened(fsspec.AbstractFileSystem):  # type: ignore[misc]
    cachable = False

    def __init__(
        self, source: object, size: int, read: Callable[[int, int], bytes]
    ) -> None:
        super().__init__()
        self._source, self._size, self._read = source, size, read
        self._lock = threading.Lock()  # an open file has one position

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        return {"name": path, "type": "file", "size": self._size}

    def cat_file(self, _: str, start: int, end: int, **__: Any) -> bytes:
        with self._lock:
            return self._read(start, end)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Opened) and self._source is other._source

    def __hash__(self) -> int:
        return id(self._source)


def locate_opened(given: Any) -> tuple[Location, str | None] | None:
    """For a binary file, or one of uproot's files or trees. With the path inside it, if any."""
    if hasattr(given, "object_path") and hasattr(given, "file"):
        return _of_uproot(given)
    if not hasattr(given, "read"):
        return None
    name = without_secrets(str(getattr(given, "name", None) or "the open file"))
    if getattr(given, "closed", False):
        raise ValueError(f"cannot read {name}: it has been closed")
    if isinstance(given, io.TextIOBase) or not given.seekable():
        raise TypeError(
            f"cannot read {name}: open it in the mode 'rb', and not as a stream"
        )

    def read(start: int, stop: int) -> bytes:
        given.seek(start)
        return bytes(given.read(stop - start))

    given.seek(0, os.SEEK_END)
    return Location(name, Opened(given, given.tell(), read), ""), None


def _of_uproot(given: Any) -> tuple[Location, str | None]:
    """Its source is used as it is, with whatever credentials and options it has."""
    if hasattr(given, "typename"):
        raise TypeError(f"give a tree, not a branch such as {given.name}")
    source, path = given.file.source, given.file.file_path
    name = without_secrets(path) if isinstance(path, str) else "the open file"
    if source.closed:
        raise ValueError(f"cannot read {name}: it has been closed")

    def read(start: int, stop: int) -> bytes:
        return bytes(source.chunk(start, stop).raw_data)

    inside = given.object_path.strip("/") or None
    return Location(name, Opened(source, given.file.fEND, read), ""), inside
