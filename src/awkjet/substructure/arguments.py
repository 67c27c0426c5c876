"""Checks on the arguments that several substructure functions have."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from awkjet._checks import check_choice, check_count, check_number
from awkjet._engine.seeds import WHOLE_JET
from awkjet.definitions import AntiKt, Cambridge, Kt
from awkjet.definitions.names import ALIASES
from awkjet.definitions.parameters import RADII

LARGEST_EXPONENT = 20.0

_ALGORITHMS: dict[str, type[AntiKt | Cambridge | Kt]] = {
    cls.name: cls for cls in (Cambridge, Kt, AntiKt)
}
_ALIASES = {alias: name for alias, name in ALIASES.items() if name in _ALGORITHMS}


def reclustering(
    algorithm: str, R: float = WHOLE_JET, recombination: str = "E"
) -> AntiKt | Cambridge | Kt:
    name = check_choice("algorithm", algorithm, _ALGORITHMS, _ALIASES)
    return _ALGORITHMS[name](R=R, recombination=recombination)


def check_radius(name: str, value: object) -> float:
    return check_number(name, value, *RADII)


def check_exponent(name: str, value: object, least: float = 1e-3) -> float:
    return check_number(name, value, least, LARGEST_EXPONENT)


def check_counts(name: str, value: int | Iterable[int], most: int) -> list[int]:
    """One whole number or several, each from 1 to ``most``, without repeats."""
    several = np.iterable(value) and not isinstance(value, str)
    given = list(value) if several else [value]  # type: ignore[arg-type]
    counts = list(dict.fromkeys(check_count(name, item, least=1) for item in given))
    if not counts or max(counts) > most:
        msg = f"{name} must be one or more numbers from 1 to {most}, not {value!r}"
        raise ValueError(msg)
    return counts
