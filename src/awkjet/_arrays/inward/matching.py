"""Relating jets that the user hands back to the lists of particles they came from."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content, NumpyArray

from awkjet._arrays.inward.alignment import Pairs, pair_up
from awkjet._arrays.inward.normalise import in_a_list
from awkjet._arrays.inward.particle_lists import ParticleLists, starts_and_counts
from awkjet._arrays.inward.readers import number_reader
from awkjet._arrays.layouts import Mask, offsets_of, owners_of, positions
from awkjet._arrays.residents import HOME
from awkjet._arrays.structure import Structure
from awkjet._kernels.compiler import Floats, Ints, placed, xp
from awkjet._kernels.kinematics import Momentum, Particles


def match_to_lists(
    lists: ParticleLists, jets: Any
) -> tuple[Structure, Ints, dict[str, Floats]]:
    """The jets' structure inside one more list, and each jet's list number and momentum."""
    if not set(Momentum._fields) <= set(getattr(jets, "fields", ())):
        msg = "expected jets as awkjet returns them, with the fields px, py, pz and E"
        raise TypeError(msg)
    pairs = {name: _by_list(lists, jets[name]) for name in Momentum._fields}
    momenta = {
        key: np.ascontiguousarray(x.values, np.float64) for key, x in pairs.items()
    }
    return pairs["px"].structure, pairs["px"].numbers, momenta


class Memberships:
    """The jets' ``constituent_index``, lined up with the lists that it points into."""

    def __init__(self, lists: ParticleLists, jets: Any) -> None:
        self._lists = lists
        structure = Structure(in_a_list(jets["constituent_index"]), _are_indices)
        members = structure.items
        if members.is_regular:
            members = members.to_ListOffsetArray64(start_at_zero=True)
        self._starts, self._counts = starts_and_counts(members)
        self._read = number_reader(members.content, np.int64)
        # Awkward lines up a number for each jet, and never touches a particle.
        rows = ak.Array(structure.wrap(NumpyArray(np.arange(members.length))))
        if rows.ndim == lists.array.ndim:  # one jet for each list
            rows = rows[..., np.newaxis]
        while rows.ndim > lists.array.ndim + 1:  # subjets
            rows = ak.flatten(rows, axis=-1)
        if rows.ndim <= lists.array.ndim:
            msg = "the jets must be for the same events as the particles"
            raise ValueError(msg)
        _, self._numbers, self._rows = _by_list(lists, rows[0])
        self._places = _by_list(lists, (ak.local_index(rows) + 0 * rows)[0]).values
        self._constituents = None
        if "constituents" in jets.fields:
            self._constituents = ParticleLists(jets["constituents"], summed=False)

    def of_lists(self, own: slice) -> tuple[Ints, Ints]:
        """Their offsets, and each particle's position in its list of jets, or -1."""
        mine = slice(*np.searchsorted(self._numbers, [own.start, own.stop]))
        rows, numbers = self._rows[mine], self._numbers[mine]
        starts, members = self._starts[rows], offsets_of(self._counts[rows])
        at_home, owner = HOME.get().asarray, owners_of(placed(members))
        index, present = self._read(positions(at_home(starts), at_home(members)))
        sizes = placed(self._lists.counts[numbers])[owner]
        is_outside = (index < 0) | (index >= sizes)
        if is_outside.any() or not self._are_drawn_from(rows, numbers):
            msg = (
                "the jets were clustered from other particles than these: pass the very lists "
                "that were clustered or groomed, which may be jets.constituents"
            )
            raise ValueError(msg)
        if present is not None:
            index, owner = index[present], owner[present]
        offsets = offsets_of(self._lists.counts[own])
        result, bases = xp().full(int(offsets[-1]), -1), offsets[numbers - own.start]
        result[placed(bases)[owner] + index] = placed(self._places[mine])[owner]
        return placed(offsets), result

    def _are_drawn_from(self, rows: Ints, numbers: Ints) -> bool:
        """Whether each jet's last constituent points as the particle at its index does.

        Indices into some other lists could all be in range. Weights change no direction.
        """
        theirs, ours = self._constituents, self._lists
        if theirs is None:
            return True
        if len(theirs.counts) != len(self._counts):
            return False
        has_any = (self._counts[rows] > 0) & (theirs.counts[rows] > 0)
        rows, numbers = rows[has_any], numbers[has_any]
        index, present = self._read(self._starts[rows] + self._counts[rows] - 1)
        found = ours.read_at(placed(ours.starts[numbers]) + index)
        expected = theirs.read_at(theirs.starts[rows] + theirs.counts[rows] - 1)
        agree = _point_alike(found, expected)
        return bool((agree if present is None else agree[present]).all())


def _are_indices(layout: Content) -> bool:
    return bool(layout.is_list and layout.content.purelist_depth == 1)


def _point_alike(a: Particles, b: Particles) -> Mask:
    """Subtraction keeps φ and the rapidity, but not the mass, and so changes the polar angle."""

    def agree(
        part: Callable[[Particles], Floats], size: Callable[[Particles], Floats]
    ) -> Mask:
        x, y = (part(p) / np.where(size(p) != 0, size(p), 1.0) for p in (a, b))
        return abs(x - y) <= 1e-5

    in_phi = agree(lambda p: p.px + np.e * p.py, lambda p: np.hypot(p.px, p.py))
    in_angle = agree(lambda p: p.pz, lambda p: np.sqrt(p.px**2 + p.py**2 + p.pz**2))
    return in_phi & (in_angle | agree(lambda p: p.pz, lambda p: p.E))


def _by_list(lists: ParticleLists, values: Any) -> Pairs:
    return pair_up(lists, values, "the jets", spread=False)
