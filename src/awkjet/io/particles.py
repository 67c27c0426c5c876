"""From the columns of a chunk to lists of particles."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import awkward as ak
import numpy as np

from awkjet.io.branches import Part
from awkjet.io.collections import Collection
from awkjet.io.readers.table import Columns, tightened
from awkjet.weights import weighted

SELECTIONS = ("visible", "final", "all")
_INVISIBLE = (
    *(12, 14, 16, 18),  # neutrinos
    *(39, 1000039, 5000039),  # graviton, gravitino and Kaluza-Klein graviton
    *(51, 52, 53),  # dark matter
    *(1000012, 1000014, 1000016, 1000022),  # sneutrinos and the lightest neutralino
)


@dataclass(frozen=True)
class Recipe:
    """All that a worker needs to make one file's particles."""

    path: Path
    collection: Collection
    fields: tuple[str, ...]
    weights: str | None  # a field
    select: str
    scale: float  # to the unit that was asked for

    @property
    def columns(self) -> list[str]:
        """Those to read, beginning with a momentum."""
        needed = [*self.fields, self.weights, *self._selecting_fields()]
        return [
            column
            for part in self.collection.parts
            for column in (
                *part.momentum.values(),
                *(part.others[name] for name in needed if name in part.others),
            )
        ]

    def particles(self, columns: Columns) -> ak.Array:
        """Every particle, selected or not, in its place in the file."""
        parts = [self._zip(part, columns) for part in self.collection.parts]
        particles = parts[0] if len(parts) == 1 else ak.concatenate(parts, axis=1)
        if self.weights:
            particles = weighted(particles, self._field(self.weights, columns))
        return particles if self.scale == 1 else weighted(particles, self.scale)

    def selected(self, columns: Columns) -> ak.Array | None:
        """Which particles to use, if not all."""
        chosen = None
        for name in self._selecting_fields():
            values = self._field(name, columns)
            passes = (
                self._is_final(values)
                if name == self.collection.status
                else _is_visible(values)
            )
            chosen = passes if chosen is None else chosen & passes
        return chosen

    def _selecting_fields(self) -> Iterator[str]:
        if self.select != "all" and self.collection.status:
            yield self.collection.status
        if self.select == "visible" and self.collection.species:
            yield self.collection.species

    def _is_final(self, status: ak.Array) -> ak.Array:
        final = status == 1
        if ak.any(status < -1) and not ak.any(final):
            raise ValueError(
                "the status codes are not HepMC's, in which final particles have 1: "
                "read them with select 'all', and cut on the status yourself"
            )
        return final

    def _field(self, name: str, columns: Columns) -> ak.Array:
        pieces = [_column(part, name, columns) for part in self.collection.parts]
        return pieces[0] if len(pieces) == 1 else ak.concatenate(pieces, axis=1)

    def _zip(self, part: Part, columns: Columns) -> ak.Array:
        fields = {
            name: tightened(columns[column]) for name, column in part.momentum.items()
        }
        if "mass" in part.constants:
            fields["mass"] = ak.zeros_like(fields["pt"])
        fields |= {name: _column(part, name, columns) for name in self.fields}
        try:
            particles = ak.zip(fields)
        except ValueError as error:
            advice = ": choose fields that are one for each particle" * bool(
                self.fields
            )
            raise ValueError(
                f"the lists in {part.prefix}{{{','.join(fields)}}} differ in length{advice}"
            ) from error
        is_mixed = len(self.collection.parts) > 1
        return _with_energy(particles) if is_mixed and "mass" in fields else particles


def _column(part: Part, name: str, columns: Columns) -> ak.Array:
    if name in part.others:
        return tightened(columns[part.others[name]])
    like = columns[next(iter(part.momentum.values()))]
    return ak.full_like(like, part.constants[name], dtype=np.int32)


def _with_energy(tracks: ak.Array) -> ak.Array:
    """In the coordinates of the towers that they join."""
    pt, eta, mass = (
        ak.values_astype(tracks[name], np.float64) for name in ("pt", "eta", "mass")
    )
    with np.errstate(all="ignore"):  # clustering names the particle
        # Tracks without momentum have eta = 999.9, whose cosh overflows.
        energy = np.hypot(pt * np.cosh(eta * (pt != 0)), mass)
    return ak.with_field(ak.without_field(tracks, "mass"), energy, "E")


def _is_visible(species: ak.Array) -> ak.Array:
    codes = ak.to_numpy(ak.fill_none(ak.flatten(species), 0))
    counts = ak.fill_none(ak.num(species), 0)
    return ak.unflatten(~np.isin(np.abs(codes), _INVISIBLE), counts)
