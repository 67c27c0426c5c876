"""What the recogniser makes of the records in an array."""

from __future__ import annotations

from awkward.contents import Content

from awkjet._arrays.layouts import field_of
from awkjet._recognition import kinds
from awkjet._recognition.coordinates import (
    ANGLES,
    GEOMETRICAL,
    NoMomentumError,
    Reading,
    coordinate_of,
    read_names,
)

REMEDY = "say what they mean with awkjet.as_particles(particles, columns)"


def names_of(records: Content) -> tuple[str | None, str | None]:
    """That of their type, and that of coffea's collection."""
    return records.parameter("__record__"), records.parameter("collection_name")


def reading_of(records: Content) -> Reading:
    fields, names = tuple(records.fields), names_of(records)
    try:
        reading = read_names(fields, is_vector=kinds.names_a_vector(names[0]))
    except NoMomentumError as error:
        raise refusal(fields, error) from None
    if reading.is_guess:
        refuse_vertices(records, reading)
    return reading


def refuse_vertices(records: Content, reading: Reading) -> None:
    names = names_of(records)
    if reading.columns[0] in GEOMETRICAL and kinds.names_vertices(*names):
        problem = f"which in {names[1] or names[0]} are a position"
        raise refusal(tuple(records.fields), NoMomentumError(problem))


def refusal(fields: tuple[str, ...], error: NoMomentumError) -> TypeError:
    found = f"the fields {', '.join(fields)}" if fields else "no fields"
    remedy = (
        "give one, as in awkjet.as_particles(particles, mass=0) or with ak.with_field"
        if error.lacks_only_mass
        else REMEDY
    )
    return TypeError(f"particles have {found}, {error}: {remedy}")


def coordinates_of(records: Content) -> dict[str, str]:
    """The coordinate in each field that holds one, those that repeat the others included."""
    reading = reading_of(records)
    repeated = {
        name: coordinate
        for name in records.fields
        if (coordinate := coordinate_of(name))
        and field_of(records, name).purelist_depth == 1
    }
    return repeated | dict(zip(reading.columns, reading.coordinates, strict=True))


def scaling_fields(records: Content) -> list[str]:
    """The fields that grow with the momentum."""
    return [
        name for name, kind in coordinates_of(records).items() if kind not in ANGLES
    ]
