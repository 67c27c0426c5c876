"""One module for each output format, as described in docs/outputs.md.

Each has ``DEFAULT_NAME``, ``FORMAT_VERSION``, ``columns_to_keep`` and ``write_rows``. A
format's version rises when a column or a key of the metadata is removed or changes its meaning.
"""

from __future__ import annotations

import importlib
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import awkward as ak
import numpy as np

from awkjet._arrays.marks import RECORD_NAME
from awkjet._arrays.outward.behavior import HIDDEN_BY_VECTOR
from awkjet._recognition.coordinates import coordinate_of
from awkjet.errors import Argument, InputError
from awkjet.io.particles import with_methods
from awkjet.io.readers.table import has_options
from awkjet.io.storage.locations import Location

_POLAR = ("pt", "eta", "phi", "mass")
SUFFIXES = (".parquet", ".root")


class Rows(NamedTuple):
    """Consecutive entries of an output."""

    collections: dict[str, ak.Array]  # of records
    kept: dict[str, ak.Array]  # of numbers

    @property
    def length(self) -> int:
        return len(next(iter((self.collections | self.kept).values())))


def as_stored_jets(jets: ak.Array) -> ak.Array:
    """With pt, eta, phi and mass, as analyses' formats have them."""
    vectors = with_methods(jets)
    fields = {name: getattr(vectors, name) for name in _POLAR}
    fields |= {
        name: jets[name]
        for name in jets.fields
        if coordinate_of(name) in (None, "rapidity")
    }
    polar = ak.zip(
        {name: x.layout for name, x in fields.items()}, depth_limit=jets.ndim
    )
    # Under vector's own methods, `jets.tau2` would be the squared mass.
    is_safe = set(HIDDEN_BY_VECTOR).isdisjoint(polar.fields)
    return ak.with_name(polar, RECORD_NAME) if is_safe else polar


def with_nan(values: ak.Array) -> ak.Array:
    """A missing float becomes NaN, as an undefined one is."""
    if has_options(values) and (kind := re.search(r"(float\d+)\]*$", str(values.type))):
        return ak.fill_none(values, np.dtype(kind[1]).type(np.nan), axis=-1)
    return values


def check_alike(first: Mapping[str, Any], later: Mapping[str, Any]) -> None:
    """Of two chunks' types. The libraries would convert the later values, and so round them."""
    for name in {**first, **later}:
        types = [str(chunk.get(name, "absent")) for chunk in (first, later)]
        if types[0] != types[1]:
            raise ValueError(
                f"cannot write {name}: it is {types[0]} at first, but {types[1]} later"
            )


def name_is_taken(column: str) -> InputError:
    return InputError(f"cannot keep {column}: give the jets another ", Argument("name"))


def writer_for(output: Location) -> Any:
    for suffix in SUFFIXES:
        if output.name.lower().endswith(suffix):
            return importlib.import_module(__name__ + suffix)
    raise ValueError(
        f"cannot write {output}: the name must end in {' or '.join(SUFFIXES)}"
    )
