"""The particles' flavours, and their plain sums over jets."""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Indices,
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    longest_list,
    new,
    take,
)
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.kinematics import Particles, is_zero
from awkjet._kernels.queries import Selection, find_owners

# What an event holds. Without opposite flavours, IFN, CMP and GHS give the plain sum.
UNFLAVOURED, FLAVOURED, OPPOSITE = range(3)
N_QUARK_CODES = 10_000  # the last four digits of a PDG code hold its quarks


class Flavours(Struct):
    """Those of some particles or jets."""

    n_species: int
    modulo_2: bool
    net: Indices  # the species of one object, then those of the next

    @inline
    def of(self, at: int) -> Indices:
        return self.net[at * self.n_species : (at + 1) * self.n_species]

    @inline
    def is_flavoured(self, at: int) -> bool:
        return has_any(self.of(at))

    @inline
    def clear(self, at: int) -> None:
        for species in range(self.n_species):
            self.net[at * self.n_species + species] = 0

    @inline
    def add(self, at: int, species: int, count: int) -> None:
        total = self.net[at * self.n_species + species] + count
        self.net[at * self.n_species + species] = total & 1 if self.modulo_2 else total

    @inline
    def add_all(self, at: int, counts: Indices) -> None:
        for species in range(self.n_species):
            self.add(at, species, counts[species])


@inline
def has_any(counts: Indices) -> bool:
    found = 0
    for species in range(len(counts)):
        found |= counts[species]
    return found != 0


@kernel
def decode(
    codes: Ints, quarks: Flavours, has_quarks: Indices, flavours: Flavours
) -> None:
    """From PDG codes, with tables for their last four digits. The flavours start as zeros."""
    for at in range(len(codes)):
        size = abs(codes[at])
        if 0 <= size < N_QUARK_CODES and not has_quarks[size]:
            continue
        if not 0 <= size < N_QUARK_CODES:
            # Higher digits mark excitations; but a 1 to 8 in the millions is new physics.
            is_hadron = 0 <= size < 1_000_000 or size // 1_000_000 == 9
            size = (
                size % N_QUARK_CODES if is_hadron and size % N_QUARK_CODES > 99 else 0
            )
        counts, own = quarks.of(size), flavours.of(at)
        for species in range(len(own)):
            own[species] = counts[species] if codes[at] > 0 else -counts[species]


@kernel
def classify(
    offsets: Ints, particles: Particles, flavours: Flavours, kinds: Ints
) -> None:
    """Say what each event holds. Zero vectors take no part, and so lose their flavour."""
    for number in range(len(kinds)):
        positive = negative = 0  # a bit for each species
        start, stop, n = offsets[number], offsets[number + 1], flavours.n_species
        for at in range(
            start, stop if has_any(flavours.net[start * n : stop * n]) else start
        ):
            if not flavours.is_flavoured(at):
                continue
            own, is_live = flavours.of(at), not is_zero(particles.momentum(at))
            for species in range(len(own)):
                count = (
                    own[species] & 1 if flavours.modulo_2 else own[species]
                ) * is_live
                is_second = (
                    flavours.modulo_2 and count > 0 and positive >> species & 1 == 1
                )
                negative |= int(count < 0 or is_second) << species
                positive |= int(count > 0) << species
                own[species] = count
        kinds[number] = int(positive | negative != 0) + int(positive & negative != 0)


@kernel
def sum_over_jets(
    scratch: Scratch,
    history: History,
    jets: Selection,
    kinds: Ints,
    flavours: Flavours,
    sums: Flavours,
) -> None:
    """The sums start as zeros."""
    event = new(scratch, EventHistory)
    owner = take(scratch, 2 * longest_list(history.offsets), np.int32)
    for number in range(len(kinds)):
        if kinds[number] == UNFLAVOURED:
            continue
        history.open(number, event)
        find_owners(event, jets.nodes_of(number), owner)
        for node in range(event.n_inputs):
            if flavours.is_flavoured(event.offset + node) and owner[node]:
                jet = jets.offsets[number] + owner[node] - 1
                sums.add_all(jet, flavours.of(event.offset + node))
