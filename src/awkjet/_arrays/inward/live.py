"""Any columns of the particles that count: those that are neither None nor zero vectors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
from awkward.contents import Content

from awkjet._arrays.coordinates import coordinate
from awkjet._arrays.fields import reading_of
from awkjet._arrays.inward.normalise import as_records
from awkjet._arrays.inward.readers import Reader, Values, field_reader, reader_through
from awkjet._arrays.inward.roles import constituent_lists
from awkjet._arrays.layouts import Where, offsets_of, records_in
from awkjet._kernels.compiler import Ints, placed, xp
from awkjet._recognition.coordinates import coordinate_of

_ORDINARY = ((0, 1e30), (-50, 50), (-50, 50), (-1e30, 1e30))  # pt, φ, η and the mass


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
        self._needs_momenta = self.lists.has_status or not all(
            field for field, _ in self._sources
        )
        self._screen = reader_through(
            self.lists.content, _screen_reader, {"is_plain": np.array(False)}
        )

    def read(
        self, start: int, stop: int, kept: Ints | None = None
    ) -> tuple[Ints, tuple[npt.NDArray[Any], ...]]:
        """The offsets and columns of some lists. They are copies, for anyone to change.

        ``kept`` chooses some of the live particles, by their places among all of those lists'.
        """
        offsets, where = self.lists.where(start, stop)
        fields, live = self.lists.read_fields(start, stop), None
        momenta = {}
        if self._needs_momenta or not self._screen(where)["is_plain"].all():
            particles = self.lists.read(start, stop)[1]
            momenta = particles.columns()
            if not particles.E.all():
                live = particles.are_live()
        if kept is not None:
            live = np.zeros(offsets[-1], np.bool_)
            live[kept] = True
        offsets = placed(offsets)
        if live is not None:
            offsets = offsets_of(live)[offsets]
        columns = [
            fields[field] if field else coordinate(str(kind), momenta)
            for field, kind in self._sources
        ]
        owned = ["C", "O", "W"] if xp() is np else ["C"]  # no user's code runs on a GPU
        own = (
            xp().require(column, float if kind else column.dtype, owned)
            for column, (_, kind) in zip(columns, self._sources, strict=True)
        )
        return offsets, tuple(
            column if live is None else column[live] for column in own
        )


def _screen_reader(records: Content) -> Reader:
    """Whether polar momenta are so ordinary that neither checks nor padding can concern them.

    Converting them would take longer than most observables do.
    """
    reading = reading_of(records)
    readers = [field_reader(records, name, None) for name in reading.columns]

    def read(where: Where) -> Values:
        columns, masks = zip(*(reader(where) for reader in readers), strict=True)
        is_plain = reading.coordinates[0] == "pt" and all(
            mask is None
            and (not len(column) or low < column.min() <= column.max() < high)
            for column, mask, (low, high) in zip(columns, masks, _ORDINARY, strict=True)
        )
        return {"is_plain": xp().full(len(columns[0]), is_plain)}

    return read
