"""Giving records the names that vector and the recogniser know."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content

from awkjet._arrays.fields import reading_of, refusal, refuse_vertices
from awkjet._arrays.inward.momenta import to_cartesian
from awkjet._arrays.inward.normalise import unnested, zip_lists
from awkjet._arrays.inward.readers import field_reader
from awkjet._arrays.layouts import field_of, records_of
from awkjet._arrays.marks import RECORD_NAME
from awkjet._kernels.compiler import Floats
from awkjet._kernels.conversion import ROOT_BEAM_ETA
from awkjet._recognition.coordinates import NoMomentumError, Reading, is_reserved
from awkjet._recognition.stated import Meanings, interpret

_GIVEN_MASS = "given mass"


def name_records(layout: Content, columns: Meanings | None, mass: Any) -> Content:
    """As `awkjet.as_particles`, for data that are Awkward records already."""

    def understand(records: Content) -> tuple[Reading, dict[str, str]]:
        if columns is None and mass is None:
            return reading_of(records), {}
        names = [name for name in records.fields if name != _GIVEN_MASS]
        try:
            reading, renamed = interpret(names, columns, has_mass=mass is not None)
        except NoMomentumError as error:
            raise refusal(tuple(names), error) from None
        if columns is None:
            refuse_vertices(records, reading)
        return reading, renamed

    def to_particles(item: Content, **_: Any) -> Content | None:
        if not item.is_record:
            return None
        records = unnested(item)
        names = understand(records)[0].columns
        is_flat = all(field_of(records, name).purelist_depth == 1 for name in names)
        return records if is_flat else zip_lists(records, names)

    def rename(item: Content, **_: Any) -> Content | None:
        return _renamed(item, *understand(item)) if item.is_record else None

    array = ak.transform(to_particles, layout)
    if mass is not None and array.fields:
        array = ak.with_field(array, _check_masses(mass, array.ndim), _GIVEN_MASS)
    return ak.transform(rename, array, highlevel=False)


def _check_masses(mass: Any, depth: int) -> Any:
    if not isinstance(mass, float):
        mass = ak.Array(mass)
        if mass.ndim != depth or mass.fields or ak.any(mass < 0):
            msg = "mass must be a number, or one for each particle, and not negative"
            raise ValueError(msg)
    return mass


def _renamed(records: Content, reading: Reading, new_names: dict[str, str]) -> Content:
    fields = {
        coordinate: records.content(name)
        for coordinate, name in reading.by_coordinate().items()
    }
    if records.has_field(_GIVEN_MASS):
        fields["mass"] = records.content(_GIVEN_MASS)
    fields = _momentum_fields(fields, padded=records.has_field(_GIVEN_MASS))
    others = [n for n in records.fields if n not in (*reading.columns, _GIVEN_MASS)]
    for old in sorted(others, key=lambda name: name not in new_names):
        name = new_names.get(old, old)
        while name in fields or is_reserved(name):
            name += "_"
        fields[name] = records.content(old)
    result = records_of(fields, like=records)
    # Another class's methods may count on the fields that it had.
    if fields.keys() != set(records.fields) or not records.parameter("__record__"):
        return result.with_parameter("__record__", RECORD_NAME)
    return result


def _momentum_fields(given: dict[str, Content], *, padded: bool) -> dict[str, Content]:
    """Fields that vector can read, from flat coordinates in the order of a `Reading`.

    With ``padded``, the mass was given for all rows alike, and rows of zeros must not get it.
    """
    if not padded and "rapidity" not in given:
        return given
    records = records_of(given)
    every = slice(0, records.length)
    columns = [field_reader(records, name)(every)[0] for name in given]
    fields = dict(given)
    if padded:
        moving = (columns[0] != 0) | (columns[2] != 0) * ("pz" in given)
        moving |= (columns[1] != 0) * ("py" in given)
        columns[3] = np.where(moving, columns[3], 0.0)
        fields["mass"] = (ak.Array(given["mass"]) * moving).layout
    if "rapidity" in given:
        eta = ak.Array(_pseudorapidity(tuple(given), columns))
        fields["rapidity"] = (
            eta + 0 * ak.Array(given["rapidity"])
        ).layout  # None stays
    return {"eta" if name == "rapidity" else name: x for name, x in fields.items()}


def _pseudorapidity(coordinates: tuple[str, ...], columns: list[Floats]) -> Floats:
    """Vector has no rapidity among its coordinates. Along the beam, η holds pz as in ROOT."""
    p = to_cartesian(coordinates, columns)
    pt = np.hypot(p.px, p.py)
    with np.errstate(all="ignore"):
        eta = np.where(
            pt > 0, np.arcsinh(p.pz / pt), np.sign(p.pz) * ROOT_BEAM_ETA + p.pz
        )
    is_same = (pt > 0) & (columns[3] == 0) & ("mass" in coordinates)
    return np.where(is_same, columns[2], eta)
