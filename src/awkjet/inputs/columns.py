"""`as_particles`: the way to say what columns mean."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.inward.naming import name_records
from awkjet._arrays.inward.normalise import (
    as_one_entry,
    as_records,
    from_tensors,
    in_a_list,
    only_list,
)
from awkjet._arrays.inward.tables import as_named_array
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward.wrapping import inheriting
from awkjet._arrays.residents import takes_residents
from awkjet._recognition.stated import Meanings, check_columns, check_mass


@lazy
@takes_residents
def as_particles(
    data: Any, columns: Meanings | None = None, *, mass: Any = None
) -> ak.Array:
    """Make particles of numbers whose meaning their names do not tell.

    Parameters
    ----------
    data
        An array whose last axis has the columns, perhaps padded with zeros; a list of such
        arrays, one for each event; a structured array; a data frame of one event; or
        Awkward records, or a dict of columns.
    columns
        The meaning of each column in turn: ``px, py`` or ``pt, phi``; ``pz``, ``eta``,
        ``theta`` or ``rapidity``; ``E`` or ``mass``; and any other name for a further field.
        Where the columns have names, it may instead list those to use, or be a dict such as
        ``{"pt": "trk_pt", "E": "calo_energy"}``, which may leave out what is clear already.
    mass
        A number, or an array with one for each particle, in place of any energy or mass in
        the data. Padding does not get it.

    Returns
    -------
    Lists of vector's ``Momentum4D``, with all other columns as fields. A rapidity becomes
    ``eta``. A field that vector would take for a fifth coordinate, such as a
    vertex's ``z``, gains an underscore: ``z_``.

    Examples
    --------
    >>> jets = np.array([[[60, 0.0, 1, 22], [40, 0.3, 1, 211], [0, 0, 0, 0]]])
    >>> particles = as_particles(jets, ["pt", "rapidity", "phi", "pdgId"], mass=0)
    >>> particles.pdgId.tolist(), ak.round(particles.eta, 6).tolist()
    ([[22, 211, 0]], [[0.0, 0.3, 0.0]])
    """
    data, mass = from_tensors(data), from_tensors(mass)
    columns = None if columns is None else check_columns(columns)
    if mass is not None and (isinstance(mass, str) or not np.iterable(mass)):
        mass = check_mass(mass)
    elif mass is not None:
        mass = ak.Array(mass if isinstance(mass, ak.Array | list) else np.asarray(mass))
    if isinstance(data, dict | ak.Record):
        mass = ak.Array(in_a_list(mass)) if isinstance(mass, ak.Array) else mass
        return only_list(as_particles(as_one_entry(data), columns, mass=mass))
    array = as_named_array(data, columns)
    if columns is None and mass is None:
        array = as_records(array)
    return inheriting(name_records(array.layout, columns, mass), array)
