"""What every input format looks like from above: named columns, read a chunk at a time."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

import awkward as ak

# Of one momentum column. The fixed costs of a chunk are small beside that.
CHUNK_BYTES = 2_000_000

_LISTS = (ak.types.ListType, ak.types.RegularType)
# Libraries do not always raise NotImplementedError for what they lack.
_UNSUPPORTED = re.compile(r"(?i)unsupported|not (yet )?(supported|implemented)")

Columns: TypeAlias = dict[str, ak.Array]


class Loader(NamedTuple):
    """Consecutive entries. ``load`` can be pickled, and called on any thread."""

    first_entry: int
    load: Callable[[], Columns]


class Table(Protocol):
    """A tree, or a file that has only one. It holds no file open."""

    name: str
    entries: int | None  # None if only reading it all would tell
    unit: str | None  # None if the file does not say, "" if it says that none is known
    types: dict[str, str]  # of the numerical columns, such as "var * float32"
    titles: dict[str, str]  # what the file says of its columns, where it says anything
    holds_our_jets: bool  # whether awkjet wrote the file

    def loaders(self, names: Sequence[str], step: int | None) -> Iterator[Loader]:
        """At least one, of ``step`` entries or else about `CHUNK_BYTES` of the first column."""


class Leaf(NamedTuple):
    fields: tuple[str, ...]
    type: str


def leaves(kind: Any, fields: tuple[str, ...] = (), outer: str = "") -> Iterator[Leaf]:
    """The numerical columns inside an Awkward type."""
    if isinstance(kind, ak.types.NumpyType):
        yield Leaf(fields, outer + kind.primitive)
    elif isinstance(kind, ak.types.OptionType):
        yield from leaves(kind.content, fields, outer + "?")
    elif isinstance(kind, ak.types.RecordType):
        for field in kind.fields or ():
            yield from leaves(kind.content(field), (*fields, field), outer)
    elif isinstance(kind, _LISTS) and not kind.parameter("__array__"):  # no string
        yield from leaves(kind.content, fields, outer + "var * ")


def pick(array: ak.Array, fields: Sequence[str]) -> ak.Array:
    for field in fields:
        array = array[field]
    return array


def has_options(column: ak.Array) -> bool:
    return any(mark in str(column.type) for mark in ("?", "option["))


def tightened(column: ak.Array) -> ak.Array:
    """Without option types if nothing is missing. Parquet allows them almost everywhere."""
    if not has_options(column) or any(
        ak.any(ak.is_none(column, axis)) for axis in range(column.ndim)
    ):
        return column
    return ak.drop_none(column)


class UnreadableError(ValueError):
    """An input cannot be read. The arguments are its path and the cause."""

    def __str__(self) -> str:
        return "cannot read {}: {}".format(*self.args)


def damaged(path: Path, detail: str) -> UnreadableError:
    return UnreadableError(path, f"it is damaged or truncated ({detail})")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in whatever goes wrong, without blaming it: the fault may be ours."""
    try:
        yield
    except (ImportError, MemoryError, UnreadableError):
        raise
    except Exception as error:
        cause = _other_cause(error) or f"{type(error).__name__}: {_detail(error)}"
        raise UnreadableError(path, cause) from error


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Around a library's decompressor or deserialiser alone, whose failure means damage."""
    try:
        yield
    except (ImportError, MemoryError, UnreadableError):
        raise
    except Exception as error:
        if cause := _other_cause(error):
            raise UnreadableError(path, cause) from error
        raise damaged(path, _detail(error) or type(error).__name__) from error


def _other_cause(error: Exception) -> str | None:
    if isinstance(error, OSError) and error.errno:  # from the system, not a decoder
        return error.strerror
    if isinstance(error, NotImplementedError) or _UNSUPPORTED.search(_detail(error)):
        return f"it uses a feature that is not supported ({_detail(error)})"
    return None


def _detail(error: Exception) -> str:
    # uproot ends its messages with the path, which ours already have.
    return textwrap.shorten(str(error).partition("\nin file ")[0], 100)
