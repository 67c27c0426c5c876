"""Area definitions (arXiv:0802.1188): a kind of area with its parameters."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeAlias, get_args

import numpy as np

from awkjet._checks import check_choice, check_count, check_number
from awkjet._kernels.areas.nodes import FARTHEST
from awkjet.definitions.parameters import Check, Checked, between

GHOST_AREAS = (1e-4, 1.0)
Range: TypeAlias = tuple[float, float]


def _whole(least: int, most: int) -> Check:
    def check(name: str, value: Any) -> int:
        count = check_count(name, value, least)
        if value > most:
            msg = f"{name} must be at most {most:,}, not {value:,}"
            raise ValueError(msg)
        return count

    return check


def _check_range(name: str, value: Any) -> Range:
    ends = list(value) if np.iterable(value) else []
    if len(ends) != 2:
        msg = f"{name} must be a pair, such as (-0.9, 0.9), not {value!r}"
        raise TypeError(msg)
    low, high = (check_number(name, end, -FARTHEST, FARTHEST) for end in ends)
    if low >= high:
        msg = f"{name} must rise, but is ({low:g}, {high:g})"
        raise ValueError(msg)
    return low, high


@dataclass(frozen=True)
class Area(Checked):
    """What all area definitions share. They are immutable, hashable and picklable."""

    name: ClassVar[str]

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON."""
        return {"area": self.name, **dataclasses.asdict(self)}


@dataclass(frozen=True, kw_only=True)
class GhostedArea(Area):
    """An area that is measured by counting ghosts."""

    ghost_area: Annotated[float | None, between(*GHOST_AREAS)] = None
    repeats: Annotated[int, _whole(1, 1000)] = 1
    seed: Annotated[int, _whole(0, 2**63 - 1)] = 0
    rapidity_range: Annotated[Range | None, _check_range] = None

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON, with ``rapidity_range`` only if there is one."""
        values = super().to_dict()
        if self.rapidity_range is None:
            del values["rapidity_range"]
        return values


@dataclass(frozen=True, kw_only=True)
class ActiveArea(GhostedArea):
    """The area of the ghosts that end up in a jet when a carpet of them is clustered too.

    Parameters
    ----------
    ghost_area
        The area of one ghost, from 1e-4 to 1. Smaller is slower and less noisy. The
        default follows the jets' radius: 0.01 from R = 0.2 up, and below that R²/16 but at
        least 1e-4. More than R²/3 is refused, since a jet could then miss every ghost.
        For SISCone both fractions are R²/4.
    repeats
        Average over this many sets of ghosts.
    seed
        The same seed gives the same event the same ghosts.
    rapidity_range
        The acceptance, as ``(low, high)``. Ghosts lie only inside, so a jet at its edge has
        only the area inside. It cuts no particles.
    """

    name = "active"


@dataclass(frozen=True, kw_only=True)
class PassiveArea(GhostedArea):
    """The region in which a lone ghost would join a jet. Its parameters are `ActiveArea`'s.

    For kt this is exactly the Voronoi area, which needs no ghosts, and so takes no
    ``rapidity_range``.
    """

    name = "passive"


@dataclass(frozen=True)
class VoronoiArea(Area):
    """The constituents' Voronoi cells, each cut to a disc of ``radius_factor`` times R."""

    name = "voronoi"
    radius_factor: Annotated[float, between(1e-3, 1e3)] = 1.0


AnyArea = ActiveArea | PassiveArea | VoronoiArea
AREAS: dict[str, type[AnyArea]] = {cls.name: cls for cls in get_args(AnyArea)}


def area_definition(area: str | Area) -> AnyArea:
    """The definition that a name is shorthand for."""
    if isinstance(area, AnyArea):
        return area
    return AREAS[check_choice("area", area, AREAS)]()
