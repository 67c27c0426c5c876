"""Reading columns of numbers out of a layout of particles, a chunk at a time.

Options and indices are followed for each chunk, so the input is never copied whole. Lazy
columns are loaded when a reader is made, and the reader itself is safe on any thread.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
import numpy.typing as npt
from awkward.contents import Content

from awkjet._arrays.layouts import Mask, Where, field_of, index_follower
from awkjet._arrays.residents import HOME, part, resident
from awkjet._kernels.compiler import Ints, placed, xp

Values: TypeAlias = dict[str, npt.NDArray[Any]]
Reader: TypeAlias = Callable[[Where], Values]


class BadParticleError(Exception):
    """The first invalid particle among those read."""

    def __init__(self, position: int, problem: str) -> None:
        self.position, self.problem = position, problem


def reader_through(
    layout: Content, of_records: Callable[[Content], Reader], missing: Values
) -> Reader:
    """Read records through the options, indices and unions above them.

    ``missing`` has a scalar for each column, which stands where a record gives no value.
    """
    if layout.is_unknown:
        return lambda _: _scatter([], np.empty(0, np.int64), missing)
    if layout.is_record:
        return of_records(layout)
    if layout.is_union:
        tags, index = np.asarray(layout.tags.data), np.asarray(layout.index.data)
        readers = [
            reader_through(kind, of_records, missing) for kind in layout.contents
        ]
        return lambda where: _scatter(
            [(read, part(tags, where) == tag) for tag, read in enumerate(readers)],
            part(index, where),
            missing,
        )
    read = reader_through(layout.content, of_records, missing)
    follow = index_follower(layout)

    def read_present(where: Where) -> Values:
        inner, present = follow(where)
        if present is None:
            return read(inner)
        return _scatter([(read, present)], _listed(inner), missing)

    return read_present


def is_present(layout: Content, where: Ints) -> Mask:
    """Which of the particles at some positions are not None."""

    def of_records(_: Content) -> Reader:
        return lambda inner: {"present": np.ones(len(_listed(inner)), np.bool_)}

    read = reader_through(layout, of_records, {"present": np.array(False)})
    return read(where)["present"]


def dtype_of(layout: Content) -> np.dtype[Any] | None:
    """That of a column with one number for each particle, or else None."""
    while layout.is_option or layout.is_indexed:
        layout = layout.content
    if layout.is_unknown:
        return np.dtype(np.float64)
    is_flat = layout.is_numpy and not layout.inner_shape
    return layout.dtype if is_flat and layout.dtype.kind in "biuf" else None


def field_reader(
    records: Content, name: str, dtype: npt.DTypeLike | None = np.float64
) -> Callable[[Where], tuple[npt.NDArray[Any], Mask | None]]:
    """A field's values, with zero where one is missing, and which exist if not all."""
    layout = field_of(records, name)
    if dtype_of(layout) is None:
        msg = f"the field {name} must hold real numbers, not {layout.form.type}"
        raise TypeError(msg)
    return number_reader(layout, dtype)


def number_reader(
    layout: Content, dtype: npt.DTypeLike | None
) -> Callable[[Where], tuple[npt.NDArray[Any], Mask | None]]:
    if layout.is_unknown:
        return lambda _: (xp().empty(0, dtype), None)
    if layout.is_numpy:
        data = resident(layout.data)
        return lambda where: (placed(part(data, where), dtype), None)
    read, follow = number_reader(layout.content, dtype), index_follower(layout)

    def read_present(where: Where) -> tuple[npt.NDArray[Any], Mask | None]:
        inner, present = follow(where)
        if present is None:
            return read(inner)
        values = xp().zeros(len(present), dtype)
        found = read(part(_listed(inner), present))
        present = placed(present)
        values[present] = found[0]
        return values, present

    return read_present


def _listed(where: Where) -> Ints:
    if not isinstance(where, slice):
        return where
    return cast("Ints", HOME.get().arange(int(where.start), int(where.stop)))


def _scatter(parts: list[tuple[Reader, Mask]], inner: Ints, missing: Values) -> Values:
    """Read each part's particles into their places."""
    result = {
        name: xp().full(len(inner), x.item(), x.dtype) for name, x in missing.items()
    }
    errors = []
    for read, rows in parts:
        try:
            places = placed(rows)
            for name, values in read(part(inner, rows)).items():
                result[name][places] = values
        except BadParticleError as error:
            errors.append((int(np.flatnonzero(rows)[error.position]), error.problem))
    if errors:
        raise BadParticleError(*min(errors))
    return result
