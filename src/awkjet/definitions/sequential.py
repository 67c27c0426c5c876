"""The sequential recombination algorithms."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from awkjet.definitions.base import Definition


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
