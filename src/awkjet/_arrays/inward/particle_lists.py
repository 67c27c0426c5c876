"""A user's array, seen as a flat sequence of lists of particles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from awkward.contents import Content, ListOffsetArray, RegularArray

from awkjet._arrays.inward.further import further_reader
from awkjet._arrays.inward.generators import label_reader, labels_in
from awkjet._arrays.inward.momenta import momentum_reader
from awkjet._arrays.inward.normalise import as_records
from awkjet._arrays.inward.readers import BadParticleError, Values
from awkjet._arrays.layouts import Where, enclosed, offsets_of, owners_of, positions
from awkjet._arrays.residents import HOME
from awkjet._arrays.structure import Structure
from awkjet._arrays.tracing import refuse_if_partitioned
from awkjet._kernels.compiler import Floats, Ints, to_host
from awkjet._kernels.kinematics import Particles
from awkjet._recognition.generators import describe_statuses, mixed_lists
from awkjet.errors import InputError, InvalidMomentumError, Place

T = TypeVar("T")


class ParticleLists:
    """Every list that is not missing or cut away, in order. Kernels call each an event.

    ``fields`` are the further columns that `read_fields` is to give.
    Unless ``summed`` is false, the momenta are going to be added up, and so no list may
    hold a particle together with what it decayed to.
    """

    def __init__(
        self, given: Any, *, fields: Sequence[str] = (), summed: bool = True
    ) -> None:
        self.array = as_records(given)
        layout = self.array.layout
        self.is_one_list = _are_particles(layout)
        if self.is_one_list:
            refuse_if_partitioned()
            layout = RegularArray(layout, layout.length, 1)
        self.structure = Structure(layout, _are_lists_of_particles)
        lists = self.structure.items
        if lists.is_regular:
            lists = lists.to_ListOffsetArray64(start_at_zero=True)
        self.content = lists.content
        self._are_packed = isinstance(lists, ListOffsetArray)
        self.starts, self.counts = starts_and_counts(lists)
        self._read = momentum_reader(self.content)
        self._read_fields = further_reader(self.content, fields)
        labels = labels_in(self.content) if summed else []
        self._labels = [found for found in labels if found.status]
        self._read_status = self._labels and label_reader(self.content, "status")
        is_doubtful = any(not found.code_is_certain for found in self._labels)
        self._read_ids = (
            label_reader(self.content, "code") if is_doubtful else lambda _: {}
        )

    @property
    def has_status(self) -> bool:
        return bool(self._labels)

    def __reduce__(self) -> tuple[Any, ...]:
        return ParticleLists, (self.array,)

    def refuse_above(self, limit: int, reason: str) -> None:
        """Raise if any list is longer than the limit."""
        if len(self.counts) and self.counts.max() > limit:
            first = int(np.argmax(self.counts > limit))
            problem = f" has {self.counts[first]:,} particles, but {reason}"
            raise InputError(self.place(first), problem)

    def where(self, start: int, stop: int) -> tuple[Ints, Where]:
        """The offsets of some lists, and the places of their particles in the content."""
        starts, offsets = self.starts[start:stop], offsets_of(self.counts[start:stop])
        if offsets[-1] and (
            self._are_packed or (starts - offsets[:-1] == starts[0]).all()
        ):
            return offsets, slice(int(starts[0]), int(starts[0] + offsets[-1]))
        at_home = HOME.get().asarray
        return offsets, positions(at_home(starts), at_home(offsets))

    def read(self, start: int, stop: int) -> tuple[Ints, Particles]:
        """The offsets of some lists, on the host, and their momenta, where kernels run."""
        offsets, where = self.where(start, stop)
        momenta = self._located(self._read, start, offsets, where)
        if self._read_status:
            status = self._read_status(where).get("status")
            if status is not None and (status != 1).any():
                ids = self._read_ids(where).get("code")
                ids = None if ids is None else to_host(ids)
                has_codes = any(labels.are_codes(ids) for labels in self._labels)
                found = to_host(momenta.E), to_host(status)
                self._refuse_decayed(start, offsets, *found, has_codes)
        return offsets, momenta

    def read_fields(self, start: int, stop: int) -> Values:
        """The further columns of some lists, with zeros for a particle that is None."""
        return self._located(self._read_fields, start, *self.where(start, stop))

    def _located(
        self, read: Callable[[Where], T], start: int, offsets: Ints, where: Where
    ) -> T:
        try:
            return read(where)
        except BadParticleError as error:
            raise self.invalid(start, offsets, error.position, error.problem) from None

    def invalid(
        self, start: int, offsets: Ints, position: int, problem: str
    ) -> InvalidMomentumError:
        """The error for one of the particles that were read from the list ``start`` on."""
        number = int(np.searchsorted(offsets, position, "right")) - 1
        particle = position - int(offsets[number])
        location = (*self.place(start + number).indices, particle)
        return InvalidMomentumError(location, problem)

    def _refuse_decayed(
        self,
        start: int,
        offsets: Ints,
        energy: Floats,
        status: Floats,
        has_codes: bool,
    ) -> None:
        counted = ~np.isnan(status) & (energy != 0)
        status, owner = status[counted], owners_of(offsets)[counted]
        if len(mixed := mixed_lists(status, owner, has_codes=has_codes)):
            name = self._labels[0].status
            raise InputError(
                self.place(start + int(mixed[0])),
                f" holds final particles and others ({name} "
                f"{describe_statuses(status[owner == mixed[0]])}), so momentum would be "
                "counted twice: select with awkjet.final_state(particles), or if all are "
                f"meant to count, pass ak.without_field(particles, {name!r})",
            )

    def read_at(self, places: Ints) -> Particles:
        """The momenta at some places in the content, all of which were clustered before."""
        try:
            return self._read(places)
        except BadParticleError as error:
            msg = f"a particle {error.problem}"
            raise ValueError(msg) from None

    def place(self, number: int) -> Place:
        """Where a list is in the input."""
        return Place(() if self.is_one_list else self.structure.locate(number))

    def enclose(self, results: Content) -> Content:
        """One result for each list in the input's structure, as the only entry of an array."""
        layout = self.structure.wrap(results)
        return layout if self.is_one_list else enclosed(layout)


def starts_and_counts(lists: Content) -> tuple[Ints, Ints]:
    if isinstance(
        lists, ListOffsetArray
    ):  # whose own starts and stops are slow to make
        offsets = np.asarray(lists.offsets.data, np.int64)
        return offsets[:-1], offsets[1:] - offsets[:-1]
    starts = np.asarray(lists.starts.data, np.int64)
    return starts, np.asarray(lists.stops.data)[: len(starts)] - starts


def _are_particles(layout: Content) -> bool:
    if layout.is_union:
        return all(map(_are_particles, layout.contents))
    if layout.is_option or layout.is_indexed:
        return _are_particles(layout.content)
    return bool(layout.is_record or layout.is_unknown)


def _are_lists_of_particles(layout: Content) -> bool:
    return bool(layout.is_list and _are_particles(layout.content))
