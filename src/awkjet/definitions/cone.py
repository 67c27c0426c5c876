"""The seedless infrared-safe cone algorithm, for hadron and for e+e- collisions."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

from awkjet._checks import check_choice, check_count, check_flag, check_number
from awkjet.definitions.base import RADII, Definition


@dataclass(frozen=True)
class Cone(Definition):
    """What `SISCone` and `SphericalSISCone` share."""

    scales: ClassVar[tuple[str, ...]]

    R: float = 0.4
    overlap: float = 0.75
    _: KW_ONLY
    max_passes: int | None = None
    scale: str
    stopping_scale: float = 0.0
    weighted_splitting: bool = False
    progressive: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.recombination != "E":
            msg = (
                f"{self.name} has no recombination {self.recombination!r}: "
                "cones and their jets are sums of four-vectors, as in 'E'"
            )
        elif self.overlap in (0, 1):
            msg = f"overlap must be above 0 and below 1, not {self.overlap:g}"
        elif self.progressive and self.weighted_splitting:
            msg = "progressive removal splits nothing, so leave out weighted_splitting"
        elif self.progressive and self.stopping_scale:
            msg = (
                "stopping_scale ends split-merge, which progressive removal does not "
                "have: use the protojet threshold or max_passes"
            )
        else:
            return
        raise ValueError(msg)

    def _checked(self, name: str, value: object) -> object:
        match name:
            case "R" if check_number(name, value) >= math.pi / 2:
                msg = f"R must be below π/2 for {self.name}, not {value}"
                raise ValueError(msg)
            case "R":
                return check_number(name, value, RADII[0], math.pi / 2)
            case "max_passes":
                return check_count(name, value, least=1)
            case "scale":
                return check_choice(name, value, self.scales)
            case "weighted_splitting" | "progressive":
                return check_flag(name, value)
        return super()._checked(name, value)

    @property
    def has_exclusive_jets(self) -> bool:
        return False


@dataclass(frozen=True)
class SISCone(Cone):
    """SISCone (arXiv:0704.0292): all stable cones in (y, φ), then split-merge.

    Parameters
    ----------
    R
        The radius of a cone, below π/2.
    overlap
        Two protojets merge if they share at least this fraction of the softer's scale.
        Otherwise they are split.
    max_passes
        How often to search, each time among the particles that are in no cone yet.
        By default, until no more cones are found.
    scale
        What ranks protojets and measures their overlap: ``"pttilde"``, the scalar sum
        of pt, or the ``"pt"``, ``"mt"`` or ``"Et"`` of the four-vector sum.
    stopping_scale
        Discard all that is left if, at the start or after a jet is complete, the
        leading protojet's scale is below this.
    weighted_splitting
        Give a shared particle to the protojet with the smaller ΔR/pt, not ΔR.
    progressive
        In place of split-merge, make the leading stable cone a jet, remove its particles
        and search again. ``max_passes`` is then the most jets, and ``overlap`` is unused.
    protojet_min_pt
        Discard protojets with less pt than this, before and during split-merge.

    Examples
    --------
    >>> SISCone(0.7, 0.5, scale="mt").to_dict()["scale"]
    'mt'
    """

    name = "siscone"
    scales = ("pttilde", "pt", "mt", "Et")
    _: KW_ONLY
    scale: str = "pttilde"
    protojet_min_pt: float = 0.0


@dataclass(frozen=True)
class SphericalSISCone(Cone):
    """`SISCone` for e+e-, with angles in place of ΔR and energies in place of pt.

    ``scale`` only ranks protojets, and is ``"E"`` or ``"Etilde"``: Σ E (1 + v² sin²θ),
    for a protojet of velocity v and angles θ from its axis. Overlaps are always measured
    in energy. Weighted splitting compares θ/E².
    """

    name = "siscone_spherical"
    scales = ("Etilde", "E")
    _: KW_ONLY
    scale: str = "Etilde"
    protojet_min_E: float = 0.0
