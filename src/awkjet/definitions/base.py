"""What all definitions share: checking their parameters, and listing them."""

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
RADII = (1e-6, 1000.0)
_POWERS = (-20.0, 20.0)
_MOMENTA = (-1e100, 1e100)
_BOUNDS = {
    "R": RADII,
    "R_min": (0.0, RADII[1]),
    "R_max": RADII,
    "p": _POWERS,
    "beta": _POWERS,
    "gamma": _POWERS,
    "rho": (1e-100, 1e100),
    "ycut": (0.0, math.inf),
    "photon_E": _MOMENTA,
    "photon_pz": _MOMENTA,
    "overlap": (0.0, 1.0),
    "protojet_min_pt": (0.0, math.inf),
    "protojet_min_E": (0.0, math.inf),
    "stopping_scale": (0.0, math.inf),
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
                checked = self._checked(parameter.name, value)
                object.__setattr__(self, parameter.name, checked)

    def _checked(self, name: str, value: object) -> object:
        """A parameter as a plain Python value, or an error that names it."""
        return check_number(name, value, *_BOUNDS[name])

    @property
    def has_exclusive_jets(self) -> bool:
        """Whether stopping early means anything: not if hard particles merge first."""
        return getattr(self, "p", 0.0) >= 0

    @classmethod
    def parameters(cls) -> list[dataclasses.Field[Any]]:
        """All fields but the recombination scheme."""
        return [
            field for field in dataclasses.fields(cls) if field.name != "recombination"
        ]

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON, from which ``awkjet.definition(**values)`` makes it again."""
        values = {field.name: getattr(self, field.name) for field in self.parameters()}
        return {"algorithm": self.name, **values, "recombination": self.recombination}
