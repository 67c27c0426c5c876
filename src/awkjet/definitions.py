"""Jet definitions: an algorithm with its parameters, checked when it is made."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass
from typing import Any, ClassVar

from awkjet._checks import check_choice, check_number

RECOMBINATION_SCHEMES = (
    "E",
    "pt",
    "pt2",
    "Et",
    "Et2",
    "BIpt",
    "BIpt2",
    "WTA_pt",
    "WTA_modp",
)
_SCHEME_ALIASES = {f"{scheme}_scheme": scheme for scheme in RECOMBINATION_SCHEMES}

# Below the least R, rounding in the angles would matter. Beyond the largest power,
# pt^(2p) would leave the range of float64 for momenta that do occur.
_RADII = (1e-6, 1000.0)
_POWERS = (-20.0, 20.0)
_MOMENTA = (-1e100, 1e100)
_BOUNDS = {
    "R": _RADII,
    "R_min": (0.0, _RADII[1]),
    "R_max": _RADII,
    "p": _POWERS,
    "beta": _POWERS,
    "gamma": _POWERS,
    "rho": (1e-100, 1e100),
    "ycut": (0.0, math.inf),
    "photon_E": _MOMENTA,
    "photon_pz": _MOMENTA,
}


@dataclass(frozen=True)
class Definition:
    """What all definitions share. They are immutable, hashable and picklable."""

    name: ClassVar[str]
    has_inclusive_jets: ClassVar[bool] = True

    recombination: str = dataclasses.field(default="E", kw_only=True)

    def __post_init__(self) -> None:
        scheme = check_choice(
            "recombination", self.recombination, RECOMBINATION_SCHEMES, _SCHEME_ALIASES
        )
        object.__setattr__(self, "recombination", scheme)
        for parameter in self.parameters():
            value = getattr(self, parameter.name)
            if value is not None or parameter.default is not None:
                number = check_number(parameter.name, value, *_BOUNDS[parameter.name])
                object.__setattr__(self, parameter.name, number)

    @property
    def has_exclusive_jets(self) -> bool:
        """Whether stopping early means anything: not if hard particles merge first."""
        return getattr(self, "p", 0.0) >= 0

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


@dataclass(frozen=True)
class VariableR(Definition):
    """Variable-R (arXiv:0903.0392): d_ij = min(pt_i^2p, pt_j^2p) ΔR² and d_iB = pt_i^2p R_i².

    A particle's radius R_i is ``rho`` / pt, kept between ``R_min`` and ``R_max``.
    """

    name = "variable_r"
    rho: float
    R_min: float
    R_max: float
    p: float = -1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.R_min > self.R_max:
            msg = f"R_min = {self.R_min:g} must not exceed R_max = {self.R_max:g}"
            raise ValueError(msg)


@dataclass(frozen=True)
class Durham(Definition):
    """The e+e- kt algorithm: d_ij = 2 min(E_i², E_j²) (1 - cos θ), and no beam."""

    name = "durham"
    has_inclusive_jets = False


@dataclass(frozen=True)
class EEGenKt(Definition):
    """Generalised kt for e+e-: d_ij = min(E_i^2p, E_j^2p) (1 - cos θ) / (1 - cos R).

    d_iB = E_i^2p. For R > π the denominator is 3 + cos R.
    """

    name = "ee_genkt"
    R: float
    p: float


@dataclass(frozen=True)
class Jade(Definition):
    """JADE: d_ij = 2 E_i E_j (1 - cos θ), and no beam."""

    name = "jade"
    has_inclusive_jets = False


@dataclass(frozen=True)
class EECambridge(Definition):
    """The e+e- Cambridge algorithm (hep-ph/9707323), whose jets are inclusive.

    The pair nearest in angle merges if its Durham distance is at most ``ycut`` Q².
    Otherwise its softer member is a jet.
    """

    name = "ee_cambridge"
    ycut: float

    @property
    def has_exclusive_jets(self) -> bool:
        return False


@dataclass(frozen=True)
class Valencia(Definition):
    """Valencia (arXiv:1607.05039): d_ij = 2 min(E_i^2β, E_j^2β) (1 - cos θ) / R².

    d_iB = E_i^2β sin^2γ θ_i, where ``gamma`` is ``beta`` unless it is given.
    """

    name = "valencia"
    R: float
    beta: float
    gamma: float | None = None

    def __post_init__(self) -> None:
        if self.gamma is None:
            object.__setattr__(self, "gamma", self.beta)
        super().__post_init__()

    @property
    def has_exclusive_jets(self) -> bool:
        return self.beta >= 0


@dataclass(frozen=True)
class Centauro(Definition):
    """Centauro (arXiv:2006.10751), for deep inelastic scattering.

    Particles are taken to be in the Breit frame. In a frame boosted from it along z,
    give the virtual photon's energy and pz.
    """

    name = "centauro"
    R: float
    photon_E: float | None = None
    photon_pz: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        energy, pz = self.photon_E, self.photon_pz
        if (energy is None) != (pz is None):
            msg = "give both photon_E and photon_pz, or neither"
            raise ValueError(msg)
        if energy and abs(energy) >= abs(pz or 0.0):
            msg = "the photon must be space-like, with |photon_E| < |photon_pz|"
            raise ValueError(msg)


_BY_NAME = {cls.name: cls for cls in Definition.__subclasses__()}
ALIASES = {
    "ee_kt": "durham",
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
        if given.keys() == {"recombination"} and algorithm.recombination == "E":
            return dataclasses.replace(algorithm, **given)
        if given:
            _check_names(type(algorithm), given)
            call = f"awkjet.{type(algorithm).__name__}(...)"
            msg = f"give {' and '.join(given)} inside {call}, not beside it"
            raise ValueError(msg)
        return algorithm
    cls = _BY_NAME[check_choice("algorithm", algorithm, _BY_NAME, ALIASES)]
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


def _check_names(cls: type[Definition], given: dict[str, Any]) -> None:
    names = [field.name for field in cls.parameters()]
    if extra := sorted(given.keys() - {*names, "recombination"}):
        msg = f"{cls.name} has no parameter {extra[0]}: it takes {', '.join(names) or 'none'}"
        if not cls.has_inclusive_jets:
            msg += "; choose its jets with n_jets, dcut or ycut, or use 'ee_genkt' for a radius"
        elif extra[0] == "p":
            msg += "; use 'genkt' to choose the power"
        raise ValueError(msg)
