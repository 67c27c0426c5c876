"""From the columns of a chunk to lists of particles."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.inward.normalise import sample_rows
from awkjet._recognition import generators
from awkjet._recognition.values import doubt_about
from awkjet.errors import Argument, InputError
from awkjet.inputs import as_particles, weighted
from awkjet.io.branches import Part
from awkjet.io.collections import Collection
from awkjet.io.readers.table import Columns, tightened


@dataclass(frozen=True)
class Recipe:
    """All that a worker needs to make one file's particles."""

    path: Path
    collection: Collection
    fields: tuple[str, ...]
    weights: str | None  # a field
    select: str | None  # None if only the values can tell whether there is any need
    scale: float  # to the unit that was asked for

    @property
    def columns(self) -> list[str]:
        """Those to read, beginning with a momentum."""
        needed = [*self.fields, self.weights, *self._labels()]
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
        labels = [name and self._field(name, columns) for name in self._labels()]
        present = [lists for lists in labels if lists is not None]
        if not present:
            return None
        like = columns[next(iter(self.collection.parts[0].momentum.values()))]
        counts = ak.to_numpy(ak.fill_none(ak.num(present[0]), 0))
        if len(self.collection.parts) == 1 and not all(
            ak.all(ak.num(lists) == ak.num(like)) for lists in present
        ):
            names = " and ".join(filter(None, self._labels()))
            raise InputError(
                f"the lists in {names} and in {self.collection} differ in length: "
                "if they are not about the same particles, pass ",
                Argument("select", "all"),
            )
        status, codes = (None if lists is None else _flat(lists) for lists in labels)
        owner = np.repeat(np.arange(len(counts)), counts)
        if self.select is None and not self._is_generator_record(status, codes, owner):
            return None
        return ak.unflatten(generators.are_selected(status, codes, owner), counts)

    def _labels(self) -> generators.Labels:
        """The fields that the selection needs."""
        status, code = self.collection.labels
        return generators.Labels(
            None if self.select == "all" else status,
            code if self.select in (None, "visible") else None,
        )

    def _is_generator_record(self, status: Any, ids: Any, owner: Any) -> bool:
        """For a status beside no PDG code, or beside what may be a serial number."""
        labels = self.collection.labels
        if labels.are_codes(ids):
            return True
        if len(generators.mixed_lists(status, owner, has_codes=False)):
            raise InputError(
                f"{self.collection} may be a generator record, since {labels.status} has the "
                f"values {generators.describe_statuses(status)}: if so, pass ",
                Argument("select", "final" if ids is None else "visible"),
                ", and otherwise ",
                Argument("select", "all"),
            )
        labels.refuse_doubtful_codes(None if ids is None else ids[status != 0], "all")
        return False

    def _field(self, name: str, columns: Columns) -> ak.Array:
        pieces = [_column(part, name, columns) for part in self.collection.parts]
        return pieces[0] if len(pieces) == 1 else ak.concatenate(pieces, axis=1)

    def _zip(self, part: Part, columns: Columns) -> ak.Array:
        fields = {
            name: tightened(columns[column]) for name, column in part.momentum.items()
        }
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
        rows = sample_rows(particles.layout) if part.needs_check else np.empty((0, 4))
        if doubt := doubt_about(rows, are_named=True):
            raise InputError(
                f"{part} does not seem to be px, py, pz and E, since {doubt}: "
                "say what the branches mean with ",
                Argument("columns"),
            )
        if "mass" in part.constants or "rapidity" in fields:
            particles = ak.without_parameters(
                as_particles(particles, mass=part.constants.get("mass"))
            )
        is_mixed = len({"E" in p.momentum for p in self.collection.parts}) > 1
        return _with_energy(particles) if is_mixed and "E" not in fields else particles


def _column(part: Part, name: str, columns: Columns) -> ak.Array:
    if name in part.others:
        return tightened(columns[part.others[name]])
    like = columns[next(iter(part.momentum.values()))]
    return ak.full_like(like, part.constants[name], dtype=np.int32)


def _flat(lists: ak.Array) -> Any:
    return ak.to_numpy(ak.fill_none(ak.flatten(lists), np.nan))


def _with_energy(tracks: ak.Array) -> ak.Array:
    """In the coordinates of the towers that they join."""
    pt, eta, mass = (
        ak.values_astype(tracks[name], np.float64) for name in ("pt", "eta", "mass")
    )
    with np.errstate(all="ignore"):  # clustering names the particle
        # Tracks without momentum have eta = 999.9, whose cosh overflows.
        energy = np.hypot(pt * np.cosh(eta * (pt != 0)), mass)
    return ak.with_field(ak.without_field(tracks, "mass"), energy, "E")
