"""The seedless infrared-safe cone algorithm, for hadron and for e+e- collisions."""

from __future__ import annotations

import functools
import math
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from awkjet._checks import check_choice, check_count, check_number
from awkjet.definitions.base import Definition
from awkjet.definitions.parameters import RADII, Check, Flag, Threshold, between


def _check_radius(name: str, value: Any) -> float:
    if check_number(name, value) >= math.pi / 2:
        msg = f"R must be below π/2 for a cone, not {value}"
        raise ValueError(msg)
    return check_number(name, value, RADII[0], math.pi / 2)


def _one_of(*choices: str) -> Check:
    return functools.partial(check_choice, choices=choices)


@dataclass(frozen=True)
class Cone(Definition):
    """What `SISCone` and `SphericalSISCone` share."""

    R: Annotated[float, _check_radius] = 0.4
    overlap: Annotated[float, between(0.0, 1.0)] = 0.75
    _: KW_ONLY
    max_passes: Annotated[int | None, functools.partial(check_count, least=1)] = None
    scale: str
    stopping_scale: Threshold = 0.0
    weighted_splitting: Flag = False
    progressive: Flag = False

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

    @property
    def radius(self) -> float:
        return self.R

    @property
    def power(self) -> float:
        return 0.0

    @property
    def has_exclusive_jets(self) -> bool:
        return False

    def why_not_exclusive(self) -> str:
        return f"{self.name} has inclusive jets only: leave out n_jets, dcut and ycut"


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
    areas = ("active", "voronoi")
    _: KW_ONLY
    scale: Annotated[str, _one_of("pttilde", "pt", "mt", "Et")] = "pttilde"
    protojet_min_pt: Threshold = 0.0


@dataclass(frozen=True)
class SphericalSISCone(Cone):
    """`SISCone` for e+e-, with angles in place of ΔR and energies in place of pt.

    ``scale`` only ranks protojets, and is ``"E"`` or ``"Etilde"``: Σ E (1 + v² sin²θ),
    for a protojet of velocity v and angles θ from its axis. Overlaps are always measured
    in energy. Weighted splitting compares θ/E².
    """

    name = "siscone_spherical"
    _: KW_ONLY
    scale: Annotated[str, _one_of("Etilde", "E")] = "Etilde"
    protojet_min_E: Threshold = 0.0
