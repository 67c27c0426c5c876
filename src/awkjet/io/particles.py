"""From the columns of a chunk to lists of particles."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.inward.normalise import sample_rows
from awkjet._arrays.marks import RECORD_NAME
from awkjet._arrays.outward.behavior import jet_behavior
from awkjet._recognition import generators
from awkjet._recognition.values import doubt_about
from awkjet.errors import Argument, InputError
from awkjet.inputs import as_particles, weighted
from awkjet.io.branches import Part
from awkjet.io.collections import Collection
from awkjet.io.counters import NO_COUNTER, in_use, refuse_leftovers
from awkjet.io.readers.table import Columns, tightened
from awkjet.io.storage.files import File


@dataclass(frozen=True)
class Recipe:
    """All that a worker needs to make one file's particles."""

    file: File
    collection: Collection
    fields: tuple[str, ...]
    weights: str | None  # a field
    select: str | None  # None if only the values can tell whether there is any need
    scale: float  # to the unit that was asked for
    counter: str | None  # of arrays of a fixed size

    @property
    def columns(self) -> list[str]:
        """Those to read, beginning with a momentum."""
        return self._lists() + [x for x in [self.counter] if x and x != NO_COUNTER]

    def make(self, columns: Columns) -> tuple[ak.Array, ak.Array | None]:
        """Every particle, in its place in the file; and which are selected, if not all."""
        columns = self._with_own_lengths(columns)
        return self._particles(columns), self._selected(columns)

    def _with_own_lengths(self, columns: Columns) -> Columns:
        fixed = {
            x: columns[x] for x in self._lists() if "var" not in str(columns[x].type)
        }
        if self.counter and self.counter != NO_COUNTER:
            counts = columns[self.counter]
            return columns | {x: in_use(fixed[x], counts, self.counter) for x in fixed}
        momentum = self.collection.parts[0].momentum.values()
        if not self.counter and fixed.keys() >= set(momentum):
            refuse_leftovers([fixed[name] for name in momentum], str(self.collection))
        return columns

    def _lists(self) -> list[str]:
        needed = [*self.fields, self.weights, *self._labels()]
        return [
            column
            for part in self.collection.parts
            for column in (
                *part.momentum.values(),
                *(part.others[name] for name in needed if name in part.others),
            )
        ]

    def _particles(self, columns: Columns) -> ak.Array:
        parts = [self._zip(part, columns) for part in self.collection.parts]
        particles = parts[0] if len(parts) == 1 else ak.concatenate(parts, axis=1)
        if self.weights:
            particles = weighted(particles, self._field(self.weights, columns))
        return particles if self.scale == 1 else weighted(particles, self.scale)

    def _selected(self, columns: Columns) -> ak.Array | None:
        labels = [name and self._field(name, columns) for name in self._labels()]
        present = [lists for lists in labels if lists is not None]
        if not present:
            return None
        like = columns[self.collection.parts[0].first_column]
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
        pieces = [self._column(part, name, columns) for part in self.collection.parts]
        return pieces[0] if len(pieces) == 1 else ak.concatenate(pieces, axis=1)

    def _zip(self, part: Part, columns: Columns) -> ak.Array:
        fields = {
            name: tightened(columns[column]) for name, column in part.momentum.items()
        }
        fields |= {name: self._column(part, name, columns) for name in self.fields}
        try:
            particles = ak.zip(fields, depth_limit=2)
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

    def _column(self, part: Part, name: str, columns: Columns) -> ak.Array:
        if name in part.others:
            return tightened(columns[part.others[name]])
        like = columns[part.first_column]
        if name in part.constants:
            return ak.full_like(like, part.constants[name], dtype=np.int32)
        # Only other parts have this field. Its type is theirs.
        other = next(x for x in self.collection.parts if name in x.others | x.constants)
        nothing = ak.flatten(self._column(other, name, columns)).layout[:0]
        index = ak.index.Index64(np.full(ak.count(like), -1))
        return ak.unflatten(
            ak.contents.IndexedOptionArray(index, nothing), ak.num(like)
        )


def with_methods(particles: ak.Array) -> ak.Array:
    return ak.Array(particles, with_name=RECORD_NAME, behavior=jet_behavior(None))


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
