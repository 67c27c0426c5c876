"""A path or a URL, as a place in one of fsspec's file systems."""

from __future__ import annotations

import os
import posixpath
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import fsspec
from fsspec.implementations.local import LocalFileSystem

Name: TypeAlias = str | os.PathLike[str]
StorageOptions: TypeAlias = Mapping[str, Any] | None

_URL = re.compile(r"([\w+-]+::)*[\w+-]{2,}://")
# Passwords stand before the host, and tokens in the query.
_PASSWORD = re.compile(r"://[^/\s]*@")
# Outside HTTP, a question mark with no = after it belongs to a pattern.
_QUERY = re.compile(r"""(https?://\S*?|://\S*?(?=\?[^\s'"]*=))\?[^\s'"]*[^\s'":,]""")


@dataclass(frozen=True, eq=False)
class Location:
    name: str  # for messages and metadata: as the user gave it, but without secrets
    system: Any
    path: str  # in that system

    @property
    def is_local(self) -> bool:
        return isinstance(self.system, LocalFileSystem)

    def info(self) -> dict[str, Any] | None:
        """What the system says of it, or None if nothing is there."""
        try:
            return dict(self.system.info(self.path))
        except OSError as error:
            # Over HTTP, every failure is a FileNotFoundError, with the true one as its cause.
            cause = error.__cause__ or error
            if _means_absent(cause):
                return None
            raise cause from None

    def refresh(self) -> None:
        """Drop what the system remembers. For XRootD, that closes the file for its readers."""
        path, inner = self.path, None
        while path != inner:  # the listing of any folder above may answer for it
            self.system.invalidate_cache(path)
            path, inner = posixpath.dirname(path), path

    def is_same(self, other: Location) -> bool:
        """Of two that exist."""
        if self.identity() == other.identity():
            return True
        # Credentials and caches give one remote file many names.
        urls = {place.name.rpartition("::")[2] for place in (self, other)}
        return not self.is_local and len(urls) == 1

    def identity(self) -> tuple[object, object]:
        if self.is_local:  # links give one file many names
            status = os.stat(self.path)  # noqa: PTH116
            return status.st_dev, status.st_ino
        return self.system, self.path

    def __str__(self) -> str:
        return self.name


def _means_absent(error: BaseException) -> bool:
    return (
        isinstance(error, FileNotFoundError | NotADirectoryError)
        or getattr(error, "status", None) == 404  # HTTP's
        or "[3011]" in str(error)  # XRootD's
    )


def is_url(name: str) -> bool:
    return bool(_URL.match(name))


def locate(given: Name, storage_options: StorageOptions = None) -> Location:
    name = os.fspath(given)
    if not is_url(name):  # fsspec would take a colon in a path for part of a URL
        name = os.path.expanduser(name)  # noqa: PTH111
        return Location(name, LocalFileSystem(), os.path.join(os.getcwd(), name))  # noqa: PTH109, PTH118
    shown = without_secrets(name)
    try:
        location = Location(
            shown, *fsspec.core.url_to_fs(name, **(storage_options or {}))
        )
        location.refresh()
    except ImportError as error:  # fsspec names the package
        raise ImportError(f"cannot open {shown}: {error}") from error
    except Exception as error:
        raise ValueError(f"cannot open {shown}: {cause_of(error)}") from error
    return location


def without_secrets(text: str) -> str:
    return _QUERY.sub(r"\1", _PASSWORD.sub("://", text))


def cause_of(error: BaseException) -> str:
    """In one line. Each protocol's package has errors of its own."""
    if isinstance(error, OSError) and error.errno and error.strerror:
        return without_secrets(error.strerror)
    text = without_secrets(str(error))
    return textwrap.shorten(text, 200) or type(error).__name__
