"""Jet definitions: an algorithm with its parameters, checked when it is made."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any, ClassVar

from awkjet._checks import check_choice, check_number

RECOMBINATION_SCHEMES = ("E",)

# Below the least R, rounding in y and φ would matter. Beyond the largest power,
# pt^(2p) would leave the range of float64 for momenta that do occur.
_RADII = (1e-6, 1000.0)
_POWERS = (-20.0, 20.0)
_BOUNDS = {"R": _RADII, "p": _POWERS}


@dataclass(frozen=True)
class Definition:
    """What all definitions share. They are immutable, hashable and picklable."""

    name: ClassVar[str]

    recombination: str = dataclasses.field(default="E", kw_only=True)

    def __post_init__(self) -> None:
        scheme = check_choice(
            "recombination", self.recombination, RECOMBINATION_SCHEMES
        )
        object.__setattr__(self, "recombination", scheme)
        for parameter in self.parameters():
            value = getattr(self, parameter.name)
            if value is not None or parameter.default is not None:
                number = check_number(parameter.name, value, *_BOUNDS[parameter.name])
                object.__setattr__(self, parameter.name, number)

    @classmethod
    def parameters(cls) -> list[dataclasses.Field[Any]]:
        """The numerical parameters."""
        return [
            field for field in dataclasses.fields(cls) if field.name != "recombination"
        ]

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON, from which ``awkjet.definition(**values)`` makes it again."""
        numbers = {field.name: getattr(self, field.name) for field in self.parameters()}
        return {"algorithm": self.name, **numbers, "recombination": self.recombination}


@dataclass(frozen=True)
class AntiKt(Definition):
    """Anti-kt (arXiv:0802.1189): `GenKt` with p = -1."""

    name = "antikt"
    p: ClassVar[float] = -1.0
    R: float = 0.4


@dataclass(frozen=True)
class Kt(Definition):
    """Longitudinally invariant kt (hep-ph/9305266): `GenKt` with p = 1."""

    name = "kt"
    p: ClassVar[float] = 1.0
    R: float = 0.4


@dataclass(frozen=True)
class Cambridge(Definition):
    """Cambridge/Aachen (hep-ph/9907280): `GenKt` with p = 0."""

    name = "cambridge"
    p: ClassVar[float] = 0.0
    R: float = 0.4


@dataclass(frozen=True)
class GenKt(Definition):
    """Generalised kt: d_ij = min(pt_i^2p, pt_j^2p) ΔR²/R² and d_iB = pt_i^2p."""

    name = "genkt"
    R: float
    p: float


_BY_NAME = {cls.name: cls for cls in (AntiKt, Kt, Cambridge, GenKt)}
_ALIASES = {
    "akt": "antikt",
    "CA": "cambridge",
    "Cambridge/Aachen": "cambridge",
    "cam": "cambridge",
    "generalised kt": "genkt",
    "generalized kt": "genkt",
}


def definition(algorithm: str | Definition = "antikt", **parameters: Any) -> Definition:
    """Make the definition that an algorithm's name is shorthand for.

    Parameters that are ``None`` count as not given.

    >>> definition("anti-kt", R=0.8) == AntiKt(R=0.8)
    True
    """
    given = {name: value for name, value in parameters.items() if value is not None}
    if isinstance(algorithm, Definition):
        if given:
            kind, names = type(algorithm).__name__, " and ".join(given)
            msg = f"give {names} inside awkjet.{kind}(...), not beside it"
            raise TypeError(msg)
        return algorithm
    cls = _BY_NAME[check_choice("algorithm", algorithm, _BY_NAME, _ALIASES)]
    if cls is GenKt:
        given.setdefault("R", AntiKt.R)
    names = [field.name for field in cls.parameters()]
    for name in given.keys() - {*names, "recombination"}:
        hint = "; use 'genkt' to choose the power" if name == "p" else ""
        msg = f"{cls.name} has no parameter {name}; it takes {', '.join(names) or 'none'}{hint}"
        raise ValueError(msg)
    required = [
        field.name for field in cls.parameters() if field.default is dataclasses.MISSING
    ]
    if missing := [name for name in required if name not in given]:
        call = f"awkjet.{cls.__name__}({', '.join(f'{name}=...' for name in required)})"
        msg = f"{cls.name} needs {' and '.join(missing)}, as in {call}"
        raise ValueError(msg)
    return cls(**given)
