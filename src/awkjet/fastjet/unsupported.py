"""Errors for the package's per-event interface, each with the array form."""

from __future__ import annotations

from typing import Any, NoReturn

NO_LOOPS = (
    "awkjet.fastjet has no per-event PseudoJet interface. Cluster all events at once: "
    "fastjet.ClusterSequence(ak.zip({'px': px, 'py': py, 'pz': pz, 'E': E}), jetdef), "
    "where each column has one list for each event"
)

# By a part of the name. The first that fits is given.
_ARRAY_FORMS = {
    "Selector": "a cut, such as jets[jets.pt > 20]",
    "Filter": "awkjet.filter_subjets or awkjet.trim",
    "Prun": "awkjet.prune",
    "MassDrop": "awkjet.mass_drop",
    "Recluster": "awkjet.cluster(jets.constituents, ...)",
    "Area": "awkjet.cluster(particles, area=...)",
    "_area": "awkjet.cluster(particles, area=...)",
    "theta": "a.deltaangle(b)",
    "dot_product": "a.dot(b)",
    "have_same_momentum": "a == b",
    "join": "a + b",
    "sort_indices": "ak.argsort",
}


class PseudoJet:
    """Not offered: making one raises an error that shows the array form."""

    def __init__(self, *_: Any, **__: Any) -> None:
        raise NotImplementedError(NO_LOOPS)


def PtYPhiM(*_: Any, **__: Any) -> NoReturn:
    """Not offered, since it makes a `PseudoJet`."""
    raise NotImplementedError(NO_LOOPS)


def explain_missing(name: str) -> NoReturn:
    msg = f"module 'awkjet.fastjet' has no attribute {name!r}: it has only the array interface"
    form = next((form for part, form in _ARRAY_FORMS.items() if part in name), None)
    raise AttributeError(f"{msg}. On arrays, use {form}" if form else msg)
