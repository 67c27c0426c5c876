"""The ghosts that measure areas: one at a random place in each cell of an endless lattice.

A ghost is a hash of its cell and of the event's key. So only the rows that an event needs
are made, and they are the same however many others are. An acceptance ends the lattice.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from awkjet._kernels.areas.nodes import FARTHEST, Places, new_places
from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    longest_list,
    new,
    outline,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    count_from,
    element,
    from_bits,
    load,
    splat,
)
from awkjet._kernels.elementary import PI, TWO_PI
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import Angles, Particles, from_pt_angles_mass
from awkjet._kernels.queries import Selection, find_owners

_PT_SCATTER = 0.1  # as in FastJet; equal pts would tie
_ANCHOR_STEPS = 4096.0
_RANDOM_BITS = 21
_ENDLESS = 2**40  # rows
_ONE = 1023 << 52
# SplitMix64's constants, as signed numbers.
_GOLDEN = 0x9E3779B97F4A7C15 - 2**64
_FIRST_MIXER = 0xBF58476D1CE4E5B9 - 2**64
_SECOND_MIXER = 0x94D049BB133111EB - 2**64


class Patch(NamedTuple):
    """The part of the lattice that one event uses."""

    first_row: int  # row 0 starts at the lattice's origin
    n_rows: int
    key: int


def cells_of(
    ghost_area: float, acceptance: tuple[float, float] | None = None
) -> dict[str, Any]:
    """The fields of a `Lattice` that give its cells about this area."""
    height = math.sqrt(ghost_area)
    n_columns = round(TWO_PI / height)
    width = TWO_PI / n_columns
    starts = np.arange(n_columns + WIDTH) * width - PI
    cells = {
        "height": height,
        "width": width,
        "n_columns": n_columns,
        "column_starts": starts,
    }
    if acceptance is None:
        return cells
    low, high = acceptance
    n_rows = 2 * max(int((high - low) / 2 / height + 0.5), 1)  # even, as in FastJet
    rows = {"height": (high - low) / n_rows, "bottom": 0, "top": n_rows}
    return cells | rows | {"origin": low}


class Lattice(Struct):
    height: float
    width: float
    n_columns: int
    column_starts: Floats
    margin: float  # how far the ghosts reach past the outermost node
    guard: float  # but no further than this past the jets that were asked for
    pt: float
    seed: int
    repeat: int
    # If this range is not empty, they reach the margin past it instead.
    low: float = 0.0
    high: float = 0.0
    origin: float = 0.0
    # There are no rows but those from the bottom to before the top.
    bottom: int = -_ENDLESS
    top: int = _ENDLESS

    @inline
    def row_of(self, y: float) -> int:
        return math.floor((y - self.origin) / self.height)

    @inline
    def can_reach(self, y: float) -> bool:
        return abs(y) < FARTHEST + self.margin

    @outline
    def patch_for(self, event: EventHistory, places: Places, jets: Indices) -> Patch:
        find_owners(event, jets, places.owner)
        low, high, jets_low, jets_high = math.inf, -math.inf, math.inf, -math.inf
        for step in range(event.n_steps):
            for node in (event.first[step], event.second[step]):
                if node != BEAM and self.can_reach(places.y[node]):
                    y = places.y[node]
                    low, high = min(low, y), max(high, y)
                    if places.owner[node]:
                        jets_low, jets_high = min(jets_low, y), max(jets_high, y)
        if jets_low > jets_high:
            return Patch(0, 0, 0)
        low = max(low - self.margin, jets_low - self.guard)
        high = min(high + self.margin, jets_high + self.guard)
        if self.low < self.high:
            low, high = self.low - self.margin, self.high + self.margin
        key = _mixed(_mixed(splat(self.seed)) + self.repeat)
        key = element(_mixed(key + _anchor(event, places)), 0)
        first = max(self.row_of(low), self.bottom)
        return Patch(first, max(min(self.row_of(high) + 1, self.top) - first, 0), key)

    @outline
    def write(self, patch: Patch, ghosts: Particles, at: int) -> None:
        """Write a patch's ghosts row by row. Up to WIDTH places after them are spoilt."""
        for row in range(patch.first_row, patch.first_row + patch.n_rows):
            for column in range(0, self.n_columns, WIDTH):
                cell = count_from(row * self.n_columns + column)
                bits = _mixed(cell * _GOLDEN + patch.key)
                angles = Angles(
                    (_uniform(bits, 0) + float(row)) * self.height + self.origin,
                    _uniform(bits, 1) * self.width + load(self.column_starts, column),
                )
                pt = self.pt * (1.0 + _PT_SCATTER * (_uniform(bits, 2) - 0.5))
                p = from_pt_angles_mass(pt, angles, 0.0)
                ghosts.store_from(at + column, p, angles)
            at += self.n_columns


@inline
def _anchor(event: EventHistory, places: Places) -> int:
    """The rough direction of the hardest particle.

    It gives each event ghosts of its own, so that their noise averages out over a sample,
    yet it survives rounding, reordering, a change of units and extra soft particles.
    """
    hardest, anchor = 0.0, 0
    for node in range(event.n_inputs):
        pt2 = places.pt2[node]
        if pt2 and pt2 >= hardest and abs(places.y[node]) < FARTHEST:
            own = int(places.y[node] * _ANCHOR_STEPS) * 2**20
            own += int(places.phi[node] * _ANCHOR_STEPS)
            anchor, hardest = own if pt2 > hardest else max(own, anchor), pt2
    return anchor


@inline
def _mixed(bits: Vec) -> Vec:
    bits = (bits ^ (bits >> 30 & 2**34 - 1)) * _FIRST_MIXER
    bits = (bits ^ (bits >> 27 & 2**37 - 1)) * _SECOND_MIXER
    return bits ^ (bits >> 31 & 2**33 - 1)


@inline
def _uniform(bits: Vec, draw: int) -> Vec:
    """One of the three numbers in [0, 1) that a hash holds."""
    own = bits >> draw * _RANDOM_BITS & (1 << _RANDOM_BITS) - 1
    return from_bits(own << 52 - _RANDOM_BITS | _ONE) - 1.0


class Patches(Struct):
    """A patch for each event."""

    first_row: Ints
    n_rows: Ints
    key: Ints

    @classmethod
    def allocate(cls, n_events: int) -> Patches:
        return cls(**{name: np.empty(n_events, np.int64) for name in Patch._fields})


@kernel
def choose_patches(
    scratch: Scratch,
    lattice: Lattice,
    history: History,
    jets: Selection,
    patches: Patches,
) -> None:
    event = new(scratch, EventHistory)
    places = new_places(scratch, 2 * longest_list(history.offsets))
    for number in range(len(history.n_steps)):
        history.open(number, event)
        places.locate(event, event.n_inputs + event.n_steps)
        patches.first_row[number], patches.n_rows[number], patches.key[number] = (
            lattice.patch_for(event, places, jets.nodes_of(number))
        )


@kernel
def write_patches(
    lattice: Lattice, patches: Patches, starts: Ints, ghosts: Particles
) -> None:
    for k in range(len(starts)):
        patch = Patch(patches.first_row[k], patches.n_rows[k], patches.key[k])
        lattice.write(patch, ghosts, starts[k])
