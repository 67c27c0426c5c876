"""Area definitions (arXiv:0802.1188): a kind of area with its parameters."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, get_args

from awkjet._checks import check_choice, check_count
from awkjet.definitions.parameters import Check, Checked, between

GHOST_AREAS = (1e-4, 1.0)


def _whole(least: int, most: int) -> Check:
    def check(name: str, value: Any) -> int:
        count = check_count(name, value, least)
        if value > most:
            msg = f"{name} must be at most {most:,}, not {value:,}"
            raise ValueError(msg)
        return count

    return check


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
    """

    name = "active"


@dataclass(frozen=True, kw_only=True)
class PassiveArea(GhostedArea):
    """The region in which a lone ghost would join a jet. Its parameters are `ActiveArea`'s.

    For kt this is exactly the Voronoi area, which needs no ghosts.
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
