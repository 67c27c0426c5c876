"""The sequential recombination algorithms."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar

from awkjet._kernels.conversion import LARGEST_MOMENTUM
from awkjet._kernels.measures import Measure, centauro, cylinder, sphere
from awkjet.definitions.base import Definition
from awkjet.definitions.parameters import (
    MOMENTUM,
    POWER,
    RADII,
    Power,
    Radius,
    Threshold,
    between,
)


class _KtFamily(Definition):
    areas = ("active", "passive", "voronoi")

    if TYPE_CHECKING:  # each member has them as fields or as constants

        @property
        def R(self) -> float: ...
        @property
        def p(self) -> float: ...

    def measure(self) -> Measure:
        return cylinder.GenKt(radius=self.R, power=self.p, scale=1 / (self.R * self.R))

    @property
    def has_equal_beam_distances(self) -> bool:
        return self.p == 0


@dataclass(frozen=True)
class AntiKt(_KtFamily):
    """Anti-kt (arXiv:0802.1189): `GenKt` with p = -1."""

    name = "antikt"
    p: ClassVar[float] = -1.0
    R: Radius = 0.4


@dataclass(frozen=True)
class Kt(_KtFamily):
    """Longitudinally invariant kt (hep-ph/9305266): `GenKt` with p = 1."""

    name = "kt"
    p: ClassVar[float] = 1.0
    R: Radius = 0.4


@dataclass(frozen=True)
class Cambridge(_KtFamily):
    """Cambridge/Aachen (hep-ph/9907280): `GenKt` with p = 0."""

    name = "cambridge"
    p: ClassVar[float] = 0.0
    R: Radius = 0.4


@dataclass(frozen=True)
class GenKt(_KtFamily):
    """Generalised kt: d_ij = min(pt_i^2p, pt_j^2p) ΔR²/R² and d_iB = pt_i^2p."""

    name = "genkt"
    R: Radius
    p: Power


@dataclass(frozen=True)
class VariableR(Definition):
    """Variable-R (arXiv:0903.0392): d_ij = min(pt_i^2p, pt_j^2p) ΔR² and d_iB = pt_i^2p R_i².

    A particle's radius R_i is ``rho`` / pt, kept between ``R_min`` and ``R_max``.
    """

    name = "variable_r"
    areas = ("active", "passive")
    rho: Annotated[float, between(1 / LARGEST_MOMENTUM, LARGEST_MOMENTUM)]
    R_min: Annotated[float, between(0.0, RADII[1])]
    R_max: Radius
    p: Power = -1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.R_min > self.R_max:
            msg = f"R_min = {self.R_min:g} must not exceed R_max = {self.R_max:g}"
            raise ValueError(msg)

    def measure(self) -> Measure:
        return cylinder.VariableR(
            radius=self.R_max, power=self.p, rho=self.rho, least_radius=self.R_min
        )


@dataclass(frozen=True)
class Durham(Definition):
    """The e+e- kt algorithm: d_ij = 2 min(E_i², E_j²) (1 - cos θ), and no beam."""

    name = "durham"
    has_inclusive_jets = False

    def measure(self) -> Measure:
        # An opening wider than any pair, at which the last step has FastJet's 16 E².
        return sphere.EEGenKt(power=1.0, opening=8.0, scale=2.0)


@dataclass(frozen=True)
class EEGenKt(Definition):
    """Generalised kt for e+e-: d_ij = min(E_i^2p, E_j^2p) (1 - cos θ) / (1 - cos R).

    d_iB = E_i^2p. For R > π the denominator is 3 + cos R.
    """

    name = "ee_genkt"
    R: Radius
    p: Power

    def measure(self) -> Measure:
        R = self.R
        opening = 1 - math.cos(R) if math.pi >= R else 3 + math.cos(R)
        if R < 0.1:  # where that would cancel
            opening = 2 * math.sin(R / 2) ** 2
        return sphere.EEGenKt(power=self.p, opening=opening, scale=1 / opening)

    @property
    def has_equal_beam_distances(self) -> bool:
        return self.p == 0


@dataclass(frozen=True)
class Jade(Definition):
    """JADE: d_ij = 2 E_i E_j (1 - cos θ), and no beam."""

    name = "jade"
    has_inclusive_jets = False
    has_geometrical_neighbours = False

    def measure(self) -> Measure:
        return sphere.Jade(scale=2.0)


@dataclass(frozen=True)
class EECambridge(Definition):
    """The e+e- Cambridge algorithm (hep-ph/9707323), whose jets are inclusive.

    The pair nearest in angle merges if its Durham distance is at most ``ycut`` Q².
    Otherwise its softer member is a jet.
    """

    name = "ee_cambridge"
    ycut: Threshold

    def measure(self) -> Measure:
        return sphere.EECambridge(ycut=self.ycut)

    @property
    def has_exclusive_jets(self) -> bool:
        return False

    def why_not_exclusive(self) -> str:
        return "ee_cambridge has inclusive jets only: set their resolution in EECambridge(ycut=...)"


@dataclass(frozen=True)
class Valencia(Definition):
    """Valencia (arXiv:1607.05039): d_ij = 2 min(E_i^2β, E_j^2β) (1 - cos θ) / R².

    d_iB = E_i^2β sin^2γ θ_i, where ``gamma`` is ``beta`` unless it is given.
    """

    name = "valencia"
    R: Radius
    beta: Power
    gamma: Annotated[float | None, POWER] = None

    def __post_init__(self) -> None:
        if self.gamma is None:
            object.__setattr__(self, "gamma", self.beta)
        super().__post_init__()

    def measure(self) -> Measure:
        square = self.R * self.R
        return sphere.Valencia(
            power=self.beta,
            gamma=self.gamma or 0.0,
            opening=square / 2,
            scale=2 / square,
        )


@dataclass(frozen=True)
class Centauro(Definition):
    """Centauro (arXiv:2006.10751), for deep inelastic scattering.

    Particles are taken to be in the Breit frame. In a frame boosted from it along z,
    give the virtual photon's energy and pz.
    """

    name = "centauro"
    R: Radius
    photon_E: Annotated[float | None, MOMENTUM] = None
    photon_pz: Annotated[float | None, MOMENTUM] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        energy, pz = self.photon_E, self.photon_pz
        if (energy is None) != (pz is None):
            msg = "give both photon_E and photon_pz, or neither"
            raise ValueError(msg)
        if energy and abs(energy) >= abs(pz or 0.0):
            msg = "the photon must be space-like, with |photon_E| < |photon_pz|"
            raise ValueError(msg)

    def measure(self) -> Measure:
        energy, pz, square = self.photon_E, self.photon_pz, self.R * self.R
        boost = -math.sqrt(pz**2 - energy**2) / (energy + pz) if energy and pz else 1.0
        return centauro.Centauro(stretch=2 * boost, opening=square, scale=1 / square)

    @property
    def has_equal_beam_distances(self) -> bool:
        return True
