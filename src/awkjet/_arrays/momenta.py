"""Reading float64 Cartesian momenta out of a layout, a chunk at a time.

Options and indices are followed for each chunk, so the input is never copied whole.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from awkward.contents import BitMaskedArray, Content, UnmaskedArray

from awkjet._arrays.fields import MomentumFields, find_momentum_fields
from awkjet._kernels import conversion
from awkjet._kernels.compiler import Floats, Ints
from awkjet._kernels.kinematics import Momentum, Particles

Where: TypeAlias = slice | Ints
Reader: TypeAlias = Callable[[Where], Particles]
_Mask: TypeAlias = npt.NDArray[np.bool_]

LARGEST_MOMENTUM = 1e100  # sums of these can still be squared
_LARGEST_ANGLE = 1e8
_COLUMNS = (*Momentum._fields, "y", "phi")


class BadParticleError(Exception):
    """The first invalid particle among those read."""

    def __init__(self, position: int, problem: str) -> None:
        self.position, self.problem = position, problem


def momentum_reader(layout: Content) -> Reader:
    """A function from positions in a layout of particles to their momenta.

    Missing particles read as zero vectors. Lazy columns are loaded here, once, and the
    function itself is safe on any thread.
    """
    if layout.is_unknown:
        return lambda _: Particles.allocate(0)
    if layout.is_record:
        return _record_reader(layout)
    if layout.is_union:
        tags, index = np.asarray(layout.tags.data), np.asarray(layout.index.data)
        readers = [momentum_reader(content) for content in layout.contents]
        return lambda where: _scatter(
            [(read, tags[where] == tag) for tag, read in enumerate(readers)],
            index[where],
        )
    read, follow = momentum_reader(layout.content), index_follower(layout)

    def read_present(where: Where) -> Particles:
        inner, present = follow(where)
        return (
            read(inner)
            if present is None
            else _scatter([(read, present)], _listed(inner))
        )

    return read_present


def index_follower(layout: Content) -> Callable[[Where], tuple[Where, _Mask | None]]:
    """For an option or an index: the positions in its content, and which exist if not all."""
    if isinstance(layout, UnmaskedArray):
        return lambda where: (where, None)
    if layout.is_indexed:
        index = np.asarray(layout.index.data)
        return lambda where: (inner := index[where], _unless_all(inner >= 0))
    masked = (
        layout.to_ByteMaskedArray() if isinstance(layout, BitMaskedArray) else layout
    )
    mask, valid_when = np.asarray(masked.mask.data), masked.valid_when
    return lambda where: (where, _unless_all((mask[where] != 0) == valid_when))


def _unless_all(present: _Mask) -> _Mask | None:
    return None if present.all() else present


def _listed(where: Where) -> Ints:
    return np.arange(where.start, where.stop) if isinstance(where, slice) else where


def _scatter(parts: list[tuple[Reader, _Mask]], inner: Ints) -> Particles:
    """Read each part's particles into their places, and leave zero vectors elsewhere."""
    result = {
        name: np.full(len(inner), 0.0 if name in Momentum._fields else math.nan)
        for name in _COLUMNS
    }
    errors = []
    for read, rows in parts:
        try:
            particles = read(inner[rows])
        except BadParticleError as error:
            errors.append((int(np.flatnonzero(rows)[error.position]), error.problem))
            continue
        for name, column in result.items():
            if len(values := getattr(particles, name)):
                column[rows] = values
    if errors:
        raise BadParticleError(*min(errors))
    return Particles(**result)


def _record_reader(record: Content) -> Reader:
    fields = find_momentum_fields(record.fields)
    readers = [_column_reader(name, record.content(name)) for name in fields]
    coordinates = conversion.Coordinates(
        pt_phi=fields.second == "phi",
        eta=fields.longitudinal == "eta",
        theta=fields.longitudinal == "theta",
        mass=fields.has_mass,
    )

    def read(where: Where) -> Particles:
        columns, masks = zip(*(reader(where) for reader in readers), strict=True)
        for present in masks:
            if present is not None:  # a particle with a missing component is missing
                columns = tuple(np.where(present, column, 0.0) for column in columns)
        given = Particles(**dict(zip(Momentum._fields, columns, strict=True)))
        if fields.are_cartesian:
            _check(fields, columns, None)
            return given
        particles = Particles.allocate(len(given.px), angles=True)
        conversion.to_cartesian(coordinates, given, particles)
        _check(fields, columns, particles)
        return particles

    return read


def _column_reader(
    name: str, layout: Content
) -> Callable[[Where], tuple[Floats, _Mask | None]]:
    if layout.is_unknown:
        return lambda _: (np.empty(0), None)
    if layout.is_option or layout.is_indexed:
        read, follow = _column_reader(name, layout.content), index_follower(layout)

        def read_present(where: Where) -> tuple[Floats, _Mask | None]:
            inner, present = follow(where)
            if present is None:
                return read(inner)
            values = np.zeros(len(present))
            values[present] = read(_listed(inner)[present])[0]
            return values, present

        return read_present
    if not layout.is_numpy or layout.dtype.kind not in "iuf":
        msg = f"the field {name} must hold real numbers, not {layout.form.type}"
        raise TypeError(msg)
    data: npt.NDArray[Any] = np.asarray(layout.data)
    return lambda where: (np.ascontiguousarray(data[where], np.float64), None)


def _check(
    fields: MomentumFields, columns: tuple[Floats, ...], converted: Particles | None
) -> None:
    problems = []
    for name, column in zip(fields, columns, strict=True):
        limit = _LARGEST_ANGLE if name in ("phi", "theta") else LARGEST_MOMENTUM
        if (at := conversion.first_beyond(column, limit)) >= 0:
            beyond = (
                f", beyond the limit of {limit:g}" if math.isfinite(column[at]) else ""
            )
            problems.append((at, f"has {name} = {column[at]:g}{beyond}"))
    if (
        converted
        and (at := conversion.first_beyond(converted.pz, LARGEST_MOMENTUM)) >= 0
    ):
        angle = f"{fields.longitudinal} = {columns[2][at]:g}"
        problems.append((at, f"has {angle}, which puts pz beyond {LARGEST_MOMENTUM:g}"))
    if problems:
        raise BadParticleError(*min(problems, key=lambda problem: problem[0]))
