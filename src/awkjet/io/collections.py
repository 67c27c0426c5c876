"""The collections of particles in a table, by the conventions of the format it follows."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection as Names
from dataclasses import dataclass
from typing import NamedTuple

from awkjet.io.branches import Part, find_parts, listed
from awkjet.io.readers.table import Table

_STATUSES = ("status", "Status", "generatorStatus")
_SPECIES = ("pdgId", "pdgID", "pdgid", "pdg_id", "PID", "pid", "PDG", "pdg", "id")
_FINAL_STATES = ("GenCands",)  # generator particles that need no status
_TOWERS = {"EFlowPhoton.": 22, "EFlowNeutralHadron.": 0}


class Convention(NamedTuple):
    name: str | None = None
    unit: str | None = None
    usual: tuple[str, ...] = ()  # the collections to cluster, best first


def _convention(tree: str, columns: Names[str]) -> Convention:
    if tree == "Delphes" or "EFlowTrack.PT" in columns:
        return Convention("Delphes", "GeV", ("EFlow",))
    if any(name.endswith(".momentum.x") for name in columns):
        return Convention("EDM4hep", "GeV", ("ReconstructedParticles", "PandoraPFOs"))
    if any("AuxDyn" in name for name in columns):
        return Convention("ATLAS xAOD", "MeV")
    if "luminosityBlock" in columns:
        name = "PFNano" if "PFCands_pt" in columns else "NanoAOD"
        return Convention(name, "GeV", ("PFCands", "PFCand"))
    if tree == "tree" and {"part_px", "part_energy"} <= set(columns):
        return Convention("JetClass", "GeV", ("part",))
    return Convention()


@dataclass(frozen=True)
class Collection:
    """The particles of each entry: those of its parts, one after another."""

    tree: str
    name: str
    parts: tuple[Part, ...]
    format: str | None
    unit: str | None
    rank: int | None  # among the usual collections of its format

    @property
    def is_four_vector(self) -> bool:
        return all(part.is_four_vector for part in self.parts)

    @property
    def fields(self) -> list[str]:
        """Besides the momentum, those that every part has."""
        first, *rest = ({**part.others, **part.constants} for part in self.parts)
        shared = (name for name in first if all(name in other for other in rest))
        return [name for name in shared if name != "mass"]

    @property
    def status(self) -> str | None:
        return next((name for name in _STATUSES if name in self.fields), None)

    @property
    def species(self) -> str | None:
        return next((name for name in _SPECIES if name in self.fields), None)

    @property
    def is_generator_record(self) -> bool:
        return bool(self.species and (self.status or self.name in _FINAL_STATES))

    def __str__(self) -> str:
        return " + ".join(map(str, self.parts))


def find_collections(table: Table) -> list[Collection]:
    """All that have some of a momentum's coordinates."""
    convention = _convention(table.name, table.types)
    parts = find_parts(table.types)
    if convention.name == "Delphes":
        parts = [_as_in_delphes(part) for part in parts]
    groups: dict[str, tuple[Part, ...]] = {}
    for part in parts:
        if part.name not in groups or not groups[part.name][0].is_four_vector:
            groups[part.name] = (part,)
    flow = [groups.get(prefix[:-1], ()) for prefix in ("EFlowTrack.", *_TOWERS)]
    if convention.name == "Delphes" and all(flow):
        groups["EFlow"] = sum(flow, ())
    return [
        Collection(
            table.name,
            name,
            group,
            convention.name,
            convention.unit if table.unit is None else table.unit or None,
            convention.usual.index(name) if name in convention.usual else None,
        )
        for name, group in groups.items()
    ]


def _as_in_delphes(part: Part) -> Part:
    """Towers have ET for pt, and tracks and leptons may have no mass."""
    momentum, others, constants = dict(part.momentum), dict(part.others), {}
    if "ET" in others and "pt" not in momentum:
        momentum = {"pt": others.pop("ET"), "phi": f"{part.prefix}Phi", **momentum}
    if momentum.keys() == {"pt", "phi", "eta"}:
        constants["mass"] = 0
    if part.prefix in _TOWERS:
        constants |= {"PID": _TOWERS[part.prefix], "Charge": 0}
    return dataclasses.replace(
        part, momentum=momentum, others=others, constants=constants
    )


def choose_collection(found: list[Collection], name: str | None) -> Collection:
    """The one that is named, or usual for its format, or the only one at all."""
    complete = [group for group in found if group.is_four_vector]
    matches = [group for group in complete if name in (None, group.name)]
    if ranks := [group.rank for group in matches if group.rank is not None]:
        matches = [group for group in matches if group.rank == min(ranks)]
    if len(matches) == 1:
        return matches[0]

    trees = listed(group.tree for group in matches)
    if len({group.tree for group in matches}) > 1:
        raise ValueError(f"several trees hold particles; choose with --tree: {trees}")
    if matches:
        holder = f"tree {trees}" if matches[0].tree else "it"
        names = listed(group.name for group in matches)
        raise ValueError(
            f"{holder} holds several collections; choose with --collection: {names}"
        )

    incomplete = [str(group) for group in found if name in (None, group.name)]
    if complete and not incomplete:
        names = listed(group.name for group in complete)
        raise ValueError(f"no collection {name!r}; choose with --collection: {names}")
    raise ValueError(
        "no four-vectors: they need list branches such as Particle_{pt,eta,phi,mass} "
        f"or Particle_{{px,py,pz,E}}; found {listed(incomplete or map(str, found))}"
    )
