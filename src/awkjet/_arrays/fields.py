"""Which fields of a record hold its momentum."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

# All of vector's spellings. Those that can only mean momentum come first, since a particle
# may also have a position (x, y, z, t), a rapidity y or a lifetime tau.
_TRANSVERSE = (
    ("px", "py"),
    ("pt", "phi"),
    ("x", "y"),
    ("rho", "phi"),
    ("px", "y"),
    ("x", "py"),
)
_LONGITUDINAL = ("pz", "eta", "theta", "z")
_ENERGIES = ("E", "e", "energy")
_MASSES = ("mass", "M", "m")
_ANGLES = ("phi", "eta", "theta")


class MomentumFields(NamedTuple):
    """The names of the fields that stand for px, py, pz and E."""

    first: str
    second: str
    longitudinal: str
    temporal: str

    @property
    def has_mass(self) -> bool:
        return self.temporal in (*_MASSES, "tau")

    @property
    def are_cartesian(self) -> bool:
        return not self.has_mass and set(self).isdisjoint(_ANGLES)


def find_momentum_fields(fields: Sequence[str]) -> MomentumFields:
    transverse = next((pair for pair in _TRANSVERSE if set(pair) <= set(fields)), None)
    # With x and y as the momentum, z and t are too.
    preferred = ("z", "t") if transverse == ("x", "y") else ("", "")
    longitudinal = _first_of((preferred[0], *_LONGITUDINAL), fields)
    temporal = _first_of((preferred[1], *_ENERGIES, *_MASSES, "t", "tau"), fields)
    found = (
        f"particles have the fields {', '.join(fields)}"
        if fields
        else "particles have no fields"
    )
    if (
        transverse == ("pt", "phi")
        and longitudinal is None
        and {"y", "rapidity", "rap"} & {*fields}
    ):
        msg = f"{found}, but rapidity is not one of vector's coordinates: add pz = mt sinh(y)"
        raise TypeError(msg)
    if transverse is None or longitudinal is None:
        msg = (
            f"{found}, which give no momentum: name them px, py, pz, E or pt, eta, phi, mass, "
            "as in ak.zip({'pt': ..., 'eta': ..., 'phi': ..., 'mass': ...})"
        )
        raise TypeError(msg)
    if temporal is None:
        msg = (
            f"{found}, with neither a mass nor an energy: add one, "
            "as in ak.with_field(particles, 0.0, 'mass')"
        )
        raise TypeError(msg)
    return MomentumFields(*transverse, longitudinal, temporal)


def scaling_fields(fields: Sequence[str]) -> list[str]:
    """The fields that grow with the momentum, those that repeat the others included."""
    names = {
        *find_momentum_fields(fields),
        "px",
        "py",
        "pz",
        "pt",
        *_ENERGIES,
        *_MASSES,
    }
    return [name for name in fields if name in names and name not in _ANGLES]


def is_plain_vector(fields: Sequence[str]) -> bool:
    """Whether there are just four coordinates. Vector refuses records with more."""
    known = {*sum(_TRANSVERSE, ()), *_LONGITUDINAL, *_ENERGIES, *_MASSES, "t", "tau"}
    return len(known.intersection(fields)) == len(MomentumFields._fields)


def _first_of(names: Sequence[str], fields: Sequence[str]) -> str | None:
    return next((name for name in names if name and name in fields), None)
