"""Reading float64 Cartesian momenta out of a layout of particles."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np
from awkward.contents import Content

from awkjet._arrays.fields import reading_of
from awkjet._arrays.inward.readers import (
    BadParticleError,
    Reader,
    Values,
    field_reader,
    reader_through,
)
from awkjet._arrays.layouts import Where
from awkjet._kernels import conversion
from awkjet._kernels.compiler import Floats
from awkjet._kernels.conversion import LARGEST_ANGLE, LARGEST_MOMENTUM
from awkjet._kernels.kinematics import Angles, Momentum, Particles
from awkjet._recognition.coordinates import Reading

# A missing particle is a zero vector, whose angles are not known.
_MISSING = {
    **dict.fromkeys(Momentum._fields, np.array(0.0)),
    **dict.fromkeys(Angles._fields, np.array(math.nan)),
}


def momentum_reader(layout: Content) -> Callable[[Where], Particles]:
    """A function from positions in a layout of particles to their checked momenta."""
    read = reader_through(layout, _record_reader, _MISSING)
    return lambda where: Particles.unchecked(**read(where))


def to_cartesian(coordinates: tuple[str, ...], columns: Sequence[Floats]) -> Particles:
    """Convert contiguous float64 columns in the order of a `Reading`, without checking them."""
    given = _as_given(columns)
    if coordinates == Momentum._fields:
        return given
    particles = Particles.allocate(len(given.px), angles=True)
    conversion.to_cartesian(_flags(coordinates), given, particles)
    return particles


def _as_given(columns: Sequence[Floats]) -> Particles:
    px, py, pz, energy = columns
    return Particles.unchecked(px=px, py=py, pz=pz, E=energy)


@functools.cache
def _flags(coordinates: tuple[str, ...]) -> conversion.Coordinates:
    return conversion.Coordinates(
        pt_phi="pt" in coordinates,
        **{name: name in coordinates for name in ("eta", "theta", "rapidity", "mass")},
    )


def _record_reader(records: Content) -> Reader:
    reading = reading_of(records)
    readers = [field_reader(records, name) for name in reading.columns]
    flags = _flags(reading.coordinates)

    def read(where: Where) -> Values:
        columns, masks = zip(*(reader(where) for reader in readers), strict=True)
        for present in masks:
            if present is not None:  # a particle with a missing component is missing
                columns = tuple(np.where(present, column, 0.0) for column in columns)
        particles = to_cartesian(reading.coordinates, columns)
        if (at := conversion.first_invalid(flags, _as_given(columns), particles)) >= 0:
            values = [float(column[at]) for column in columns]
            raise BadParticleError(
                at, _problem(reading, values, float(particles.pz[at]))
            )
        return vars(particles)

    return read


def _problem(reading: Reading, values: list[float], pz: float) -> str:
    """What `conversion.first_invalid` found wrong with a particle."""
    names = reading.columns
    for coordinate, name, value in zip(reading.coordinates, names, values, strict=True):
        limit = LARGEST_ANGLE if coordinate in ("phi", "theta") else LARGEST_MOMENTUM
        if not abs(value) <= limit:
            beyond = f", beyond the limit of {limit:g}" * math.isfinite(value)
            return f"has {name} = {value:g}{beyond}"
    filled = [n for n, value in zip(names, values, strict=True) if value == values[0]]
    if values[0] >= 0 and len(filled) < len(names) and not abs(pz) <= LARGEST_MOMENTUM:
        return (
            f"has {names[2]} = {values[2]:g}, which puts pz beyond {LARGEST_MOMENTUM:g}"
        )
    return (
        f"has {' = '.join(filled)} = {values[0]:g}, which is no momentum: "
        "if it is padding, cut it away or set it to zero"
    )
