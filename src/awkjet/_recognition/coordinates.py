"""Which columns hold a momentum, going by their names."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

# A momentum needs one choice for each part, and the first that is there is used.
PARTS = (
    (("px", "py"), ("pt", "phi")),
    (("pz",), ("eta",), ("theta",), ("rapidity",)),
    (("E",), ("mass",)),
)
ANGLES = ("phi", "eta", "theta", "rapidity")

# Names that mean nothing but momentum, in any case, and for each coordinate the best first.
SPELLINGS = {
    spelling: coordinate
    for coordinate, spellings in {
        "px": "px momentum.x fcoordinates.fx fp.fx fpx",
        "py": "py momentum.y fcoordinates.fy fp.fy fpy",
        "pz": "pz momentum.z fcoordinates.fz fp.fz fpz",
        "pt": "pt fcoordinates.fpt fpt",
        "phi": "phi fcoordinates.fphi fphi",
        "eta": "eta fcoordinates.feta feta",
        "theta": "theta",
        "rapidity": "rapidity rap",
        "E": "energy e fcoordinates.fe fcoordinates.ft fe",
        "mass": "mass m fcoordinates.fm fm",
    }.items()
    for spelling in spellings.split()
}
# Vector's geometrical names, which are as often a position, a time or a lifetime.
GEOMETRICAL = {"x": "px", "y": "py", "z": "pz", "rho": "pt", "t": "E", "tau": "mass"}
_OF_VECTOR = (
    *("px", "py", "pz", "pt", "phi", "eta", "theta"),
    *("E", "energy", "e", "mass", "M", "m"),
)
_WANTED = "px, py, pz, E or pt, eta, phi, mass"


class NoMomentumError(Exception):
    """The names give no momentum, or more than one. The message continues "fields ..."."""

    def __init__(self, problem: str, *, lacks_only_mass: bool = False) -> None:
        super().__init__(problem)
        self.lacks_only_mass = lacks_only_mass


class Reading(NamedTuple):
    """The coordinates of a momentum in the order of `PARTS`, and the column of each."""

    coordinates: tuple[str, ...]
    columns: tuple[str, ...]
    is_guess: bool = False  # the names are those of a position too
    has_spare_mass: bool = False  # beside the energy, which may then not have been set

    @property
    def needs_check(self) -> bool:
        """Whether the values have to bear it out."""
        return self.is_guess or self.has_spare_mass

    def by_coordinate(self) -> dict[str, str]:
        return dict(zip(self.coordinates, self.columns, strict=True))


def coordinate_of(name: str) -> str | None:
    """The coordinate that a name stands for wherever it is found."""
    return SPELLINGS.get(name.lower())


def is_reserved(name: str) -> bool:
    """Whether a further field of this name could be taken for a coordinate."""
    return name in GEOMETRICAL or coordinate_of(name) is not None


def suits_vector(names: Iterable[str]) -> bool:
    """Whether vector finds just four coordinates. It refuses records with more."""
    known = [name for name in names if name in GEOMETRICAL or name in _OF_VECTOR]
    return len(known) == 4 and len(_choose(_as_vector_reads(known))) == 4


@functools.lru_cache(maxsize=256)
def read_names(names: tuple[str, ...], *, is_vector: bool = False) -> Reading:
    """The one momentum among some names. ``is_vector`` if their record says that it is one."""
    if is_vector and suits_vector(names):
        return _reading(_choose(_as_vector_reads(names)))
    # Where vector's own spellings suffice they win, so that we see what its methods see.
    chosen = _choose(_by_spelling([name for name in names if name in _OF_VECTOR]))
    if len(chosen) < 4:
        chosen = _choose(_by_spelling(names))
    if len(chosen) == 4:
        has_both = "E" in chosen and "mass" in map(coordinate_of, names)
        return _reading(chosen)._replace(has_spare_mass=has_both)
    if _may_be_geometrical(names):
        return _reading(_choose(_as_vector_reads(names)))._replace(is_guess=True)
    raise _explain(names, chosen)


def read_stated(
    names: Sequence[str], stated: Mapping[str, str], *, has_mass: bool
) -> Reading:
    """As `read_names`, where the user gave the columns of some coordinates.

    With ``has_mass`` the user gave the mass too, and the reading has three columns.
    """
    rest = [name for name in names if name not in stated.values()]
    found = _by_spelling(rest)
    if not stated and (_may_be_geometrical(rest) or _may_be_geometrical([*rest, "t"])):
        found = _as_vector_reads(rest)
    for part in PARTS:
        said = [choice for choice in part if not stated.keys().isdisjoint(choice)]
        for name in itertools.chain(*part) if said else ():
            if not any(name in choice for choice in said):
                found.pop(name, None)
    chosen = _choose({**found, **stated})
    if has_mass:
        chosen = {key: name for key, name in chosen.items() if key not in ("E", "mass")}
    if len(chosen) + has_mass < 4:
        raise _explain(names, chosen)
    return _reading(chosen)


def _reading(chosen: Mapping[str, str]) -> Reading:
    return Reading(tuple(chosen), tuple(chosen.values()))


def _by_spelling(names: Sequence[str]) -> dict[str, str]:
    """The best column for each coordinate, among names that can only mean momentum."""
    order = [*_OF_VECTOR, *SPELLINGS]
    known = [name for name in names if coordinate_of(name)]
    known.sort(key=lambda name: order.index(name if name in order else name.lower()))
    found: dict[str, str] = {}
    for name in known:
        found.setdefault(SPELLINGS[name.lower()], name)
    axes = {name.lower(): name for name in names if name.lower() in ("x", "y", "z")}
    if axes.keys() == {"y"}:  # alone, it is no position
        found.setdefault("rapidity", axes["y"])
    # EDM4hep's energy is a measurement of its own, or not set, and coffea reads the mass.
    if found.get("px", "").lower() == "momentum.x" and "mass" in found:
        found.pop("E", None)
    return found


def _as_vector_reads(names: Iterable[str]) -> dict[str, str]:
    return {
        GEOMETRICAL.get(name) or SPELLINGS[name.lower()]: name
        for name in names
        if name in GEOMETRICAL or name in _OF_VECTOR
    }


def _choose(found: Mapping[str, str]) -> dict[str, str]:
    chosen: list[str] = []
    for part in PARTS:
        chosen += next((choice for choice in part if set(choice) <= found.keys()), ())
    return {coordinate: found[coordinate] for coordinate in chosen}


def _may_be_geometrical(names: Sequence[str]) -> bool:
    """Whether names such as x, y, z, t can stand for nothing but the momentum here."""
    given, said = set(names), set(filter(None, map(coordinate_of, names)))
    has_transverse_momentum = "pt" in said or {"px", "py"} <= said
    # As a hit has beside its energy, or a vertex beside its mass.
    has_position = {"x", "y"} <= given or {"rho", "z"} <= given
    return (
        suits_vector(names)
        and not has_transverse_momentum
        and all(name in _OF_VECTOR for name in names if coordinate_of(name))
        and not (has_position and said - set(ANGLES))
        and not _has_another_triple(names)
    )


def _has_another_triple(names: Sequence[str]) -> bool:
    """Such as ``mom_x, mom_y, mom_z``."""
    lower = {name.lower() for name in names if name not in GEOMETRICAL}
    return any(
        {name[:at] + axis + name[at + 1 :] for axis in "yz"} <= lower
        for name in lower
        for at in (match.start() for match in re.finditer("x", name))
    )


def _explain(names: Sequence[str], chosen: Mapping[str, str]) -> NoMomentumError:
    if len(chosen.keys() - {"E", "mass"}) == 3:
        times = [name for name in ("t", "tau") if name in names]
        doubt = f" ({' and '.join(times)} could be a time)" if times else ""
        problem = f"with neither a mass nor an energy{doubt}"
        return NoMomentumError(problem, lacks_only_mass=True)
    if doubtful := [name for name in names if name in GEOMETRICAL]:
        return NoMomentumError(
            f"of which {', '.join(doubtful)} could be a position or part of the momentum"
        )
    return NoMomentumError(f"which give no momentum such as {_WANTED}")
