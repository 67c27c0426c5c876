"""Any columns of the particles that count: those that are neither None nor zero vectors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from awkjet._arrays.coordinates import coordinate
from awkjet._arrays.fields import reading_of
from awkjet._arrays.inward.normalise import as_records
from awkjet._arrays.inward.roles import constituent_lists
from awkjet._arrays.layouts import offsets_of, records_in
from awkjet._kernels.compiler import Ints
from awkjet._recognition.coordinates import coordinate_of


class LiveColumns:
    """Coordinates are read as they are stored where the input has them, and else computed."""

    def __init__(self, particles: Any, names: Sequence[str]) -> None:
        array = as_records(particles)
        stored = [reading_of(kind).by_coordinate() for kind in records_in(array.layout)]
        self._sources: list[
            tuple[str | None, str | None]
        ] = []  # a field, and a coordinate
        for name in names:
            kind = coordinate_of(name)
            fields = {columns.get(kind) for columns in stored} if kind else {name}
            self._sources.append((fields.pop() if len(fields) == 1 else None, kind))
        self.lists = constituent_lists(
            array, [field for field, _ in self._sources if field]
        )

    def read(self, start: int, stop: int) -> tuple[Ints, tuple[npt.NDArray[Any], ...]]:
        """The offsets and columns of some lists. They are copies, for anyone to change."""
        offsets, particles = self.lists.read(start, stop)
        fields, momenta = self.lists.read_fields(start, stop), particles.columns()
        columns = [
            fields[field] if field else coordinate(str(kind), momenta)
            for field, kind in self._sources
        ]
        live = slice(None)
        if not particles.E.all():
            live = np.any([column != 0 for column in momenta.values()], axis=0)
            offsets = offsets_of(live)[offsets]
        return offsets, tuple(
            np.array(column[live], np.float64 if kind else None)
            for column, (_, kind) in zip(columns, self._sources, strict=True)
        )
