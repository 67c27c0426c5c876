"""Recognising four-vectors among branches named like ``Particle_pt``."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

# A four-vector needs one spelling from each row, and the first that is there wins.
# Momentum names come first because x, y, z and t are often a vertex beside them.
_SPELLINGS = (
    (("px", "py"), ("pt", "phi"), ("x", "y"), ("rho", "phi")),
    (("pz",), ("eta",), ("theta",), ("z",)),
    (("E",), ("e",), ("energy",), ("mass",), ("M",), ("m",), ("t",), ("tau",)),
)
_COORDINATES = {name for row in _SPELLINGS for spelling in row for name in spelling}


@dataclass(frozen=True)
class Collection:
    """The branches of one tree that share a prefix, by the coordinate they hold."""

    tree: str
    name: str
    branches: dict[str, str]

    @property
    def is_four_vector(self) -> bool:
        return len(self.branches) == 4

    def __str__(self) -> str:
        prefix = f"{self.name}_" if self.name else ""
        return f"{prefix}{{{','.join(self.branches)}}}"


def find_collections(tree: str, branches: Iterable[str]) -> list[Collection]:
    """Group branches by prefix, keeping incomplete groups for error messages."""
    by_prefix: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for branch in branches:
        prefix, _, coordinate = branch.rpartition("_")
        if coordinate in _COORDINATES:
            by_prefix[prefix][coordinate] = branch
    groups = [
        Collection(tree, prefix, _without_redundancy(found))
        for prefix, found in by_prefix.items()
    ]
    return [group for group in groups if group.branches]


def choose_collection(found: list[Collection], name: str | None) -> Collection:
    """Return the one four-vector collection called `name`, or the only one at all."""
    complete = [group for group in found if group.is_four_vector]
    matches = [group for group in complete if name in (None, group.name)]
    if len(matches) == 1:
        return matches[0]

    trees = _listed(group.tree for group in matches)
    if len({group.tree for group in matches}) > 1:
        raise ValueError(f"several trees hold particles; choose with --tree: {trees}")
    if matches:
        names = _listed(group.name for group in matches)
        raise ValueError(
            f"tree {trees} holds several collections; choose with --collection: {names}"
        )

    incomplete = [str(group) for group in found if name in (None, group.name)]
    if complete and not incomplete:
        names = _listed(group.name for group in complete)
        raise ValueError(f"no collection {name!r}; choose with --collection: {names}")
    raise ValueError(
        "no four-vectors: they need list branches such as Particle_{pt,eta,phi,mass} "
        f"or Particle_{{px,py,pz,E}}; found {_listed(incomplete or map(str, found))}"
    )


def _without_redundancy(branches: dict[str, str]) -> dict[str, str]:
    chosen: list[str] = []
    for row in _SPELLINGS:
        chosen += next((names for names in row if set(names) <= branches.keys()), ())
    return {coordinate: branches[coordinate] for coordinate in chosen}


def _listed(names: Iterable[str]) -> str:
    # Branches without a prefix are chosen with an empty name, as a shell spells it.
    return ", ".join(name or "''" for name in dict.fromkeys(names)) or "none"
