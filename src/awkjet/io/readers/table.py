"""What every input format looks like from above: named columns, read a chunk at a time."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import awkward as ak

# Of one momentum column. The fixed costs of a chunk are small beside that.
CHUNK_BYTES = 2_000_000
_TEXT_PER_BYTE = 4

T = TypeVar("T")
Columns: TypeAlias = dict[str, ak.Array]


class Loader(NamedTuple):
    """Consecutive entries. ``load`` can be pickled, and called on any thread."""

    entries: range
    load: Callable[[], Columns]


class Table(Protocol):
    """A tree, or a file that has only one. It holds no file open."""

    name: str
    entries: int | None  # None if only reading it all would tell
    unit: str | None  # None if the file does not say, "" if it says that none is known
    types: dict[str, str]  # of the numerical columns, such as "var * float32"
    titles: dict[str, str]  # what the file says of its columns, where it says anything
    metadata: dict[str, Any]  # what awkjet recorded, if it wrote the file

    def loaders(self, names: Sequence[str], wanted: range) -> Iterator[Loader]:
        """For those of the wanted entries that exist, by about `CHUNK_BYTES` of the first column.

        If none does, there is one without entries, placed no later than the end.
        """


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
    elif kind.parameter("__array__"):  # a string
        return
    elif isinstance(kind, ak.types.ListType | ak.types.RegularType):
        size = getattr(kind, "size", "var")
        yield from leaves(kind.content, fields, f"{outer}{size} * ")


def existing(wanted: range, entries: int) -> range:
    return range(min(wanted.start, entries), min(wanted.stop, entries))


def pick(array: ak.Array, fields: Sequence[str]) -> ak.Array:
    for field in fields:
        array = array[field]
    return array


def in_blocks(
    events: Iterable[T],
    wanted: range,
    length: Callable[[T], int],
    go_together: Callable[[T, T], bool] = lambda *_: True,
) -> Iterator[tuple[int, list[T]]]:
    """The events of a text in chunks, each with its first entry. The last may be empty.

    Those before the wanted ones are only counted, and those after them are not read.
    """
    start, size, block = 0, 0, list[T]()
    for entry, event in enumerate(itertools.islice(events, wanted.stop)):
        if entry < wanted.start:
            start += 1
            continue
        if block and (
            size > _TEXT_PER_BYTE * CHUNK_BYTES or not go_together(block[0], event)
        ):
            yield start, block
            start, size, block = entry, 0, []
        block.append(event)
        size += length(event)
    yield start, block


def first_weights(weights: ak.Array) -> ak.Array:
    """The nominal weight of each event, which is 1 if it has none."""
    return ak.fill_none(ak.firsts(weights), 1.0)


def has_options(column: ak.Array) -> bool:
    return any(mark in str(column.type) for mark in ("?", "option["))


def tightened(column: ak.Array) -> ak.Array:
    """Without option types if nothing is missing. Parquet allows them almost everywhere."""
    if not has_options(column) or any(
        ak.any(ak.is_none(column, axis)) for axis in range(column.ndim)
    ):
        return column
    return ak.drop_none(column)
