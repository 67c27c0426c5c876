"""A user's array, seen as a flat sequence of lists of particles."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content, RegularArray

from awkjet._arrays.behavior import jet_behavior, name_jets
from awkjet._arrays.momenta import BadParticleError, Where, momentum_reader
from awkjet._arrays.normalise import as_particles
from awkjet._arrays.structure import Structure, offsets_of, positions
from awkjet._arrays.tracing import refuse_if_partitioned
from awkjet._kernels.compiler import Ints
from awkjet._kernels.kinematics import Particles
from awkjet.errors import InvalidMomentumError, describe_location


class ParticleLists:
    """Every list that is not missing or cut away, in order. Kernels call each an event."""

    def __init__(self, given: Any) -> None:
        self.array = as_particles(given)
        layout = self.array.layout
        self._is_one_list = _are_particles(layout)
        if self._is_one_list:
            refuse_if_partitioned()
            layout = RegularArray(layout, layout.length, 1)
        self._structure = Structure(layout, _are_lists_of_particles)
        lists = self._structure.items
        if lists.is_regular:
            lists = lists.to_ListOffsetArray64(start_at_zero=True)
        self.content = lists.content
        self.starts: Ints = np.asarray(lists.starts.data).astype(np.int64, copy=False)
        self.counts: Ints = (
            np.asarray(lists.stops.data)[: len(self.starts)] - self.starts
        )
        self._read = momentum_reader(self.content)

    def __reduce__(self) -> tuple[Any, ...]:
        behavior = jet_behavior(self.array.behavior)
        return ParticleLists, (ak.Array(self.array, behavior=behavior),)

    def refuse_above(self, limit: int, reason: str) -> None:
        """Raise if any list is longer than the limit."""
        if len(self.counts) and self.counts.max() > limit:
            first = int(np.argmax(self.counts > limit))
            where = describe_location(self.locate(first))
            msg = f"{where} has {self.counts[first]:,} particles, but {reason}"
            raise ValueError(msg)

    def read(self, start: int, stop: int) -> tuple[Ints, Particles]:
        """The offsets and momenta of some lists."""
        starts, offsets = self.starts[start:stop], offsets_of(self.counts[start:stop])
        where: Where
        if offsets[-1] and (starts - offsets[:-1] == starts[0]).all():
            where = slice(starts[0], starts[0] + offsets[-1])
        else:
            where = positions(starts, offsets)
        try:
            return offsets, self._read(where)
        except BadParticleError as error:
            number = int(np.searchsorted(offsets, error.position, "right")) - 1
            location = (
                *self.locate(start + number),
                error.position - int(offsets[number]),
            )
            raise InvalidMomentumError(location, error.problem) from None

    def read_at(self, places: Ints) -> Particles:
        """The momenta at some places in the content, all of which were clustered before."""
        try:
            return self._read(places)
        except BadParticleError as error:
            msg = f"a particle {error.problem}"
            raise ValueError(msg) from None

    def locate(self, number: int) -> tuple[int, ...]:
        return () if self._is_one_list else self._structure.locate(number)

    def wrap(self, results: Content) -> Any:
        """Give one result for each list the structure that the lists came in."""
        array = self.to_array(self._structure.wrap(results))
        return array[0] if self._is_one_list else array

    def to_array(self, layout: Content) -> ak.Array:
        behavior = jet_behavior(self.array.behavior)
        return ak.Array(
            name_jets(layout, behavior),
            behavior=behavior,
            attrs=self.array.attrs or None,
        )


def _are_particles(layout: Content) -> bool:
    if layout.is_union:
        return all(map(_are_particles, layout.contents))
    if layout.is_option or layout.is_indexed:
        return _are_particles(layout.content)
    return bool(layout.is_record or layout.is_unknown)


def _are_lists_of_particles(layout: Content) -> bool:
    return bool(layout.is_list and _are_particles(layout.content))
