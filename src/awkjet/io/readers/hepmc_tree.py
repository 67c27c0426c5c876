"""HepMC3's ROOT tree, with the columns and the units of HepMC text."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import awkward as ak
import numpy as np

from awkjet.io.readers.table import Columns, Loader, Table, first_weights
from awkjet.io.units import factor

_EVENT = "hepmc3_event."
_PARTICLES = (
    f"{_EVENT}particles.particles."  # the branch, and the prefix of its members
)
_MOMENTA = {
    f"Particle_{name}": f"{_PARTICLES}momentum.m_v{number}"
    for number, name in enumerate(("px", "py", "pz", "E"), 1)
}
_BRANCHES = _MOMENTA | {
    "Particle_pdgId": f"{_PARTICLES}pid",
    "Particle_status": f"{_PARTICLES}status",
    "event": f"{_EVENT}event_number",
    "weight": f"{_EVENT}weights",
    "weights": f"{_EVENT}weights",
}
_UNIT = f"{_EVENT}momentum_unit"


def is_hepmc(tree: Table) -> bool:
    return tree.types.keys() >= {*_BRANCHES.values(), _UNIT}


class HepMCTree:
    def __init__(self, tree: Table) -> None:
        self._tree, self.name, self.entries = tree, tree.name, tree.entries
        self.titles: dict[str, str] = {}
        self.metadata: dict[str, Any] = {}
        self.types = {name: tree.types[branch] for name, branch in _BRANCHES.items()}
        self.types |= {"event": "int64", "weight": "float64"}
        self.types |= {
            x: kind for x, kind in tree.types.items() if not x.startswith(_EVENT)
        }
        # Each event has its own unit. The others are converted to that of the first.
        first = next(tree.loaders([_UNIT], range(1))).load()[_UNIT]
        self.unit: str | None = "MeV" if len(first) and first[0] == 0 else "GeV"

    def loaders(self, names: Sequence[str], wanted: range) -> Iterator[Loader]:
        branches = list(dict.fromkeys([*(_BRANCHES.get(x, x) for x in names), _UNIT]))
        for entries, load in self._tree.loaders(branches, wanted):
            yield Loader(entries, functools.partial(_load, load, names, self.unit))


def _load(
    load: Callable[[], Columns], names: Sequence[str], unit: str | None
) -> Columns:
    branches = load()
    in_mev = ak.to_numpy(branches[_UNIT]) == 0
    factors = np.where(in_mev, factor("MeV", unit), factor("GeV", unit))

    def column(name: str) -> ak.Array:
        values = branches[_BRANCHES.get(name, name)]
        if name == "event":
            return ak.values_astype(values, np.int64)
        if name == "weight":
            return first_weights(values)
        return values * factors if name in _MOMENTA else values

    return {name: column(name) for name in names}
