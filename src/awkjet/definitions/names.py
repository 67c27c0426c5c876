"""From an algorithm's name and parameters to its definition."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

from awkjet._checks import check_choice
from awkjet.definitions.base import BY_NAME, Definition
from awkjet.definitions.cone import Cone
from awkjet.definitions.sequential import AntiKt, GenKt

ALIASES = {
    "ee_kt": "durham",
    "akt": "antikt",
    "CA": "cambridge",
    "Cambridge/Aachen": "cambridge",
    "cam": "cambridge",
    "generalised kt": "genkt",
    "generalized kt": "genkt",
    "spherical siscone": "siscone_spherical",
}


def definition(algorithm: str | Definition = "antikt", **parameters: Any) -> Definition:
    """Make the definition that an algorithm's name is shorthand for.

    Parameters that are ``None`` count as not given.

    >>> definition("anti-kt", R=0.8) == AntiKt(R=0.8)
    True
    """
    given = {name: value for name, value in parameters.items() if value is not None}
    if isinstance(algorithm, Definition):
        if given.keys() == {"recombination"} and algorithm.recombination == "E":
            return dataclasses.replace(algorithm, **given)
        if given:
            _check_names(type(algorithm), given)
            call = f"awkjet.{type(algorithm).__name__}(...)"
            msg = f"give {' and '.join(given)} inside {call}, not beside it"
            raise ValueError(msg)
        return algorithm
    cls = BY_NAME[check_choice("algorithm", algorithm, BY_NAME, ALIASES)]
    is_plain = all(type(value) in (float, int, str) for value in given.values())
    return (_remembered if is_plain else _build)(cls, **given)


def _build(cls: type[Definition], **given: Any) -> Definition:
    if cls is GenKt:
        given.setdefault("R", AntiKt.R)
    _check_names(cls, given)
    required = [
        field.name for field in cls.parameters() if field.default is dataclasses.MISSING
    ]
    if missing := [name for name in required if name not in given]:
        call = f"awkjet.{cls.__name__}({', '.join(f'{name}=...' for name in required)})"
        msg = f"{cls.name} needs {' and '.join(missing)}, as in {call}"
        raise ValueError(msg)
    return cls(**given)


_remembered: Callable[..., Definition] = functools.lru_cache(maxsize=64, typed=True)(
    _build
)


def _check_names(cls: type[Definition], given: dict[str, Any]) -> None:
    names = [field.name for field in cls.parameters()]
    if extra := sorted(given.keys() - {*names, "recombination"}):
        msg = f"{cls.name} has no parameter {extra[0]}: it takes {', '.join(names) or 'none'}"
        if not cls.has_inclusive_jets:
            msg += "; choose its jets with n_jets, dcut or ycut, or use 'ee_genkt' for a radius"
        elif extra[0] == "p" and not issubclass(cls, Cone):
            msg += "; use 'genkt' to choose the power"
        raise ValueError(msg)
