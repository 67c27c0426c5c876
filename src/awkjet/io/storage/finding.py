"""From what users name as their inputs to the files."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from awkjet.io.failures import UnreadableError
from awkjet.io.storage.files import File, fetching, find
from awkjet.io.storage.locations import (
    Location,
    StorageOptions,
    is_url,
    locate,
    without_secrets,
)
from awkjet.io.storage.opened import locate_opened

# As in uproot, but without importing it for files of other kinds.
# A query comes last, since tokens hold colons too.
_WITH_TREE = re.compile(r"(?i)(.+\.root(?:\.\d+)?):([^:?]+)(\?.*)?")
_LARGEST_TEXT = 1 << 28


class Found(NamedTuple):
    file: File
    tree: str | None  # or a folder of trees


def find_files(files: Any, storage_options: StorageOptions = None) -> list[Found]:
    """In the order given. A name that is no file is a pattern, whose matches are sorted."""
    seen: dict[object, dict[str | None, File]] = {}
    found = list(_find_all(files, storage_options))
    for file, tree in found:
        trees = seen.setdefault(file.location.identity(), {})
        if earlier := [
            x for key, x in trees.items() if None in (key, tree) or key == tree
        ]:
            raise ValueError(f"{file} is given twice, first as {earlier[0]}")
        trees[tree] = file
    if not found:
        raise ValueError("no files were given")
    return found


def _find_all(given: Any, options: StorageOptions) -> Iterator[Found]:
    if isinstance(given, str | os.PathLike):
        yield from _find_named(os.fspath(given), options)
    elif opened := locate_opened(given):
        yield Found(_existing(opened[0]), opened[1])
    elif isinstance(given, Mapping):  # of names to trees, as uproot and coffea take
        for name, tree in given.items():
            if not isinstance(tree, str | None):
                raise TypeError(
                    f"a dict of files must map each to its tree, not to {tree!r}"
                )
            yield from (Found(x.file, tree or x.tree) for x in _find_all(name, options))
    elif isinstance(given, Iterable) and not isinstance(given, bytes):
        for item in given:
            yield from _find_all(item, options)
    else:
        raise TypeError(
            f"files must be paths, URLs, or open files or trees, not {type(given).__name__}"
        )


def _find_named(name: str, options: StorageOptions) -> Iterator[Found]:
    tree = None
    if not os.path.lexists(name):
        if name.startswith("@"):
            for line in _listed_in(name[1:], options):
                yield from _find_named(line, options)
            return
        if match := _WITH_TREE.fullmatch(name):
            name, tree = match[1] + (match[3] or ""), match[2].strip().strip("/")
    location = locate(name, options)
    if file := find(location):
        yield Found(file, tree)
        return
    for other in _matches(location) or [location]:
        yield Found(_existing(other), tree)


def _existing(location: Location) -> File:
    if file := find(location):
        return file
    raise FileNotFoundError(f"cannot read {location}: no such file")


def _matches(pattern: Location) -> list[Location]:
    """As in a shell, a name that begins with a dot is matched only by a dot."""
    if pattern.is_local:  # fsspec would pass over the folders that are links
        start = pattern.path if is_url(pattern.name) else pattern.name
        return list(map(locate, sorted(glob.glob(start, recursive=True))))  # noqa: PTH207
    if not glob.has_magic(pattern.path):
        return []
    with fetching(pattern):
        paths = sorted(pattern.system.glob(pattern.path))
    # The system's paths may lack the protocol and the host.
    host = pattern.name.removesuffix(without_secrets(pattern.path).lstrip("/"))
    hidden = pattern.path.count("/.")
    return [
        Location(
            without_secrets(path if is_url(path) else host + path.lstrip("/")),
            pattern.system,
            path,
        )
        for path in paths
        if path.count("/.") <= hidden
    ]


def text_of(name: str, storage_options: StorageOptions = None) -> str:
    """Of a small file that a person wrote."""
    file = _existing(locate(name, storage_options))
    if file.size > _LARGEST_TEXT or b"\0" in (content := file.read(0, file.size)):
        raise UnreadableError(file, "it is not UTF-8 text")
    return content.decode("utf-8-sig", "surrogateescape")


def _listed_in(name: str, options: StorageOptions) -> list[str]:
    lines = [line.strip().strip("\"'") for line in text_of(name, options).splitlines()]
    names = [line for line in lines if line and not line.startswith("#")]
    if not names:
        raise UnreadableError(without_secrets(name), "it lists no inputs")
    if nested := [x for x in names if x.startswith("@") and not os.path.lexists(x)]:
        raise UnreadableError(
            without_secrets(name),
            f"it names another list, {without_secrets(nested[0])}",
        )
    return names
