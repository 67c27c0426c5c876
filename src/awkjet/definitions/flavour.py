"""Flavour definitions: which quarks to count, and how a jet gets their flavour."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, ClassVar

from awkjet.definitions.parameters import RADII, Checked, Flag, Power, between

QUARKS = "duscbt"  # in the order of their PDG codes

_ALPHA, _OMEGA = between(0.01, 2.0), between(0.01, 10.0)


def _check_species(name: str, value: object) -> str:
    parts = [value] if isinstance(value, str) else value
    if not (isinstance(parts, Sequence) and all(isinstance(x, str) for x in parts)):
        msg = f"{name} must be letters such as 'b' or 'bc', not {value!r}"
        raise TypeError(msg)
    letters = re.sub(r"[\s,+]", "", "".join(parts)).lower()
    if not letters or len(set(letters) & set(QUARKS)) != len(letters):
        msg = f"{name} must be different letters out of {QUARKS!r}, not {value!r}"
        raise ValueError(msg)
    return letters


def _check_field(name: str, value: object) -> str:
    if not isinstance(value, str):
        msg = f"{name} must be the name of a field, not {value!r}"
        raise TypeError(msg)
    return value


def _check_fields(name: str, value: object) -> tuple[str, ...]:
    names = value if isinstance(value, list | tuple) else [value]
    return tuple(_check_field(name, item) for item in names)


@dataclass(frozen=True)
class Flavour(Checked):
    """What all flavour definitions share. They are immutable, hashable and picklable.

    Parameters
    ----------
    species
        The quarks to count, such as ``"b"`` or ``"bc"``. The jets gain ``net_b`` and ``net_c``.
    modulo_2
        Count quarks and antiquarks alike, modulo 2, and not the one less the other.
    codes
        The field with the particles' PDG codes, if it is not one such as ``pdgId``.
    counts
        In place of codes: for each species, a field with each particle's net number of it.
    """

    name: ClassVar[str]
    # The powers p of the generalised-kt algorithms that it is defined for; None for all.
    powers: ClassVar[tuple[float, ...] | None] = (-1,)

    species: Annotated[str, _check_species]
    _: KW_ONLY
    modulo_2: Flag = False
    codes: Annotated[str | None, _check_field] = None
    counts: Annotated[str | Sequence[str] | None, _check_fields] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.counts is not None and self.codes is not None:
            msg = "codes and counts each say where flavour comes from: give only one"
            raise ValueError(msg)
        if self.counts is not None and len(self.counts) != len(self.species):
            msg = f"counts must name one field for each of {self.species!r}, not {self.counts}"
            raise ValueError(msg)

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON."""
        return {"flavour": self.name, **dataclasses.asdict(self)}


@dataclass(frozen=True)
class NetFlavour(Flavour):
    """The plain sum over a jet's constituents, for comparison: it is not infrared safe."""

    name = "net"
    powers = None


@dataclass(frozen=True, kw_only=True)
class IFN(Flavour):
    """Interleaved flavour neutralisation (arXiv:2306.07314), for anti-kt and C/A.

    The jets' momenta are the ordinary ones. ``omega`` is 3 − ``alpha`` unless given.
    """

    name = "ifn"
    powers = (-1, 0)
    alpha: Annotated[float, _ALPHA] = 2.0
    omega: Annotated[float | None, _OMEGA] = None


@dataclass(frozen=True, kw_only=True)
class CMP(Flavour):
    """Flavoured anti-kt (arXiv:2205.11879, corrected as in 2306.07314).

    Soft pairs whose flavours cancel merge early, so the jets' momenta may change.
    """

    name = "cmp"
    a: Annotated[float, between(1e-12, 1e12)] = 0.1


@dataclass(frozen=True, kw_only=True)
class GHS(Flavour):
    """Flavour dressing (arXiv:2208.11138) of anti-kt jets. The flavours depend on ``min_pt``."""

    name = "ghs"
    alpha: Annotated[float, _ALPHA] = 1.0
    omega: Annotated[float, _OMEGA] = 2.0


@dataclass(frozen=True, kw_only=True)
class SDF(Flavour):
    """Soft-drop flavour (arXiv:2205.01109) of anti-kt jets, whose momenta stay ungroomed.

    ``R0`` is the jets' R unless given.
    """

    name = "sdf"
    beta: Power = 2.0
    z_cut: Annotated[float, between(0.0, 1.0)] = 0.1
    R0: Annotated[float | None, between(*RADII)] = None


FLAVOURS: dict[str, type[Flavour]] = {
    x.name: x for x in (IFN, CMP, GHS, SDF, NetFlavour)
}
