"""The particles' flavours, from their PDG codes or from fields that count them."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from awkjet._arrays.inward.generators import labels_in
from awkjet._arrays.layouts import records_in
from awkjet._engine.driver import Batch
from awkjet._kernels.compiler import Indices, Ints
from awkjet._kernels.flavour import species
from awkjet._kernels.flavour.species import N_QUARK_CODES, Flavours
from awkjet.definitions.flavour import QUARKS, Flavour

_LARGEST_COUNT = 100  # so that no jet's sum overflows
_LARGEST_CODE = 2**53  # exact in a float


def fields_for(flavour: Flavour, layout: Any) -> list[str]:
    """Those that the particles' flavours are read from."""
    if flavour.counts or flavour.codes:
        return list(flavour.counts or [str(flavour.codes)])
    found = labels_in(layout)
    names = {labels.code for labels in found}
    if len(names) <= 1 and all(labels.code_is_certain for labels in found):
        return [str(names.pop()) if names else "pdgId"]
    kind = type(flavour).__name__
    guess = next(filter(None, names), "...")
    fields = dict.fromkeys(
        name for records in records_in(layout) for name in records.fields
    )
    msg = (
        f"flavour needs PDG codes in a field such as pdgId, but the particles have "
        f"{', '.join(fields)}: name it, as in {kind}({flavour.species!r}, codes={guess!r}), "
        "or give counts="
    )
    raise TypeError(msg)


def allocate(flavour: Flavour, length: int) -> Flavours:
    n_species = len(flavour.species)
    net = np.zeros(n_species * length, np.int32)
    return Flavours.unchecked(n_species=n_species, modulo_2=flavour.modulo_2, net=net)


def read_flavours(flavour: Flavour, batch: Batch) -> tuple[Flavours, Ints]:
    """Those of the particles, and what each event holds."""
    flavours, fields = allocate(flavour, len(batch.particles.px)), batch.fields()
    if flavour.counts:
        for place, name in enumerate(flavour.counts):
            counts = _whole(batch, name, fields[name], _LARGEST_COUNT)
            flavours.net[place :: flavours.n_species] = counts
    else:
        ((name, codes),) = fields.items()
        if codes.dtype != np.int64:
            codes = _whole(batch, name, codes, _LARGEST_CODE)
        species.decode(codes, *_quark_table(flavour.species), flavours)
    kinds = np.empty(len(batch), np.int64)
    species.classify(batch.offsets, batch.particles, flavours, kinds)
    return flavours, kinds


def _whole(batch: Batch, name: str, values: Any, largest: int) -> Ints:
    is_bad = ~((values <= largest) & (values >= -largest) & (values == np.rint(values)))
    if is_bad.any():
        at = int(is_bad.argmax())
        bound = f" from -{largest} to {largest}" * (largest == _LARGEST_COUNT)
        problem = f"has {name} = {values[at]:g}, which is no whole number{bound}"
        raise batch.lists.invalid(batch.own.start, batch.offsets, at, problem)
    return np.asarray(values, np.int64)


@functools.lru_cache(maxsize=16)
def _quark_table(letters: str) -> tuple[Flavours, Indices]:
    """The net quarks of the particle that has each code below 10,000, and whether any."""
    code = np.arange(N_QUARK_CODES)[:, None]
    code[130] = 310  # the one meson whose lighter quark comes first
    quark = np.array([QUARKS.index(letter) + 1 for letter in letters])
    first, second, third = (code // 10**k % 10 == quark for k in (3, 2, 1))
    in_baryon = first.astype(int) + second + third  # or in a diquark
    # A meson's first digit is a quark if it is of the up type, and otherwise an antiquark.
    in_meson = np.where(code // 100 % 2, -1, 1) * (second.astype(int) - third)
    net = np.select([code >= 1000, code >= 100], [in_baryon, in_meson], code == quark)
    table = Flavours(
        n_species=len(letters), modulo_2=False, net=net.astype(np.int32).ravel()
    )
    return table, net.any(axis=1).astype(np.int32)
