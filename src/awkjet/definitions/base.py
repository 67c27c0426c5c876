"""What all definitions share: their recombination scheme, and the traits that the engine asks for."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from awkjet._checks import check_choice
from awkjet._kernels import recombination as schemes
from awkjet._kernels.measures import Measure
from awkjet.definitions.parameters import Checked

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
    "E0",
    "p",
)
_SCHEME_ALIASES = {f"{scheme}_scheme": scheme for scheme in RECOMBINATION_SCHEMES}

# Every class that declares a name, and so is known to `definition` and to the command.
BY_NAME: dict[str, type[Definition]] = {}


def _check_scheme(name: str, value: object) -> str:
    return check_choice(name, value, RECOMBINATION_SCHEMES, _SCHEME_ALIASES)


@dataclass(frozen=True)
class Definition(Checked):
    """What all definitions share. They are immutable, hashable and picklable."""

    name: ClassVar[str]
    has_inclusive_jets: ClassVar[bool] = True
    areas: ClassVar[tuple[str, ...]] = ()  # the kinds that its jets have
    # Whether the smallest distance is always between geometrical nearest neighbours.
    has_geometrical_neighbours: ClassVar[bool] = True

    recombination: Annotated[str, _check_scheme] = dataclasses.field(
        default="E", kw_only=True
    )

    def measure(self) -> Measure:
        """The distances, as the kernels compute them."""
        msg = (
            f"{type(self).__name__} is not a sequential algorithm, so it has no history"
        )
        raise TypeError(msg)

    def scheme(self) -> schemes.Scheme:
        """The recombination, as the kernels compute it."""
        match self.recombination:
            case "E":
                return schemes.Scheme()
            case "WTA_pt":
                return schemes.WinnerByPt()
            case "WTA_modp":
                return schemes.WinnerByMomentum()
            case "E0" | "p":
                return schemes.Massless(keeps_energy=self.recombination == "E0")
            case weight:
                return schemes.Weighted(squared=weight.endswith("2"))

    @property
    def radius(self) -> float:
        """The largest that a jet can have in rapidity and azimuth."""
        return self.measure().radius

    @property
    def power(self) -> float:
        """Distances go as the momentum to twice this power."""
        return self.measure().power

    @property
    def has_equal_beam_distances(self) -> bool:
        return False

    @property
    def has_exclusive_jets(self) -> bool:
        """Whether stopping early means anything. It does not if hard particles merge first."""
        return self.power >= 0

    def why_not_exclusive(self) -> str:
        """What to tell a user who asks for exclusive jets that this definition lacks."""
        return (
            f"exclusive jets mean nothing for {self}, which merges hard particles first: use "
            "'kt', 'cambridge' or 'durham', or leave out n_jets, dcut and ycut"
        )

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            BY_NAME[cls.name] = cls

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
