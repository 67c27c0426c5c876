"""The conventions of well-known kinds of file: their units, and what their collections hold."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Collection as Names
from typing import NamedTuple

from awkjet.io.branches import Part, Stated, find_part
from awkjet.io.readers.table import Table

DELPHES_TRACKS = "EFlowTrack."
DELPHES_TOWERS = {"EFlowPhoton.": 22, "EFlowNeutralHadron.": 0}  # with their PDG codes
FINAL_STATES = ("GenCands",)  # generator particles that need no status

_ONLY_IN_JETS = re.compile(r"\b(from|in|inside|of)\b.*\bjets?\b", re.IGNORECASE)
_PARTIAL_IN_NANOAOD = {
    "GenPart": "a pruned record, without most of the final state",
    "PFCand": "only the constituents of fat jets, already weighted by PUPPI",
}


class Convention(NamedTuple):
    name: str | None = None
    unit: str | None = None
    usual: tuple[str, ...] = ()  # the collections to cluster, best first

    def part(self, prefix: str, lists: list[str], stated: Stated) -> Part:
        part = find_part(prefix, lists, stated)
        if self.name == "Delphes":
            return _as_in_delphes(part, lists, stated)
        return part

    def limitation(self, table: Table, name: str) -> str | None:
        """What a collection holds, if that is less than the whole event."""
        if self.name not in ("NanoAOD", "PFNano"):
            return None
        title = table.titles.get(f"n{name}", "").strip()
        if name in ("PFCands", *FINAL_STATES) and _ONLY_IN_JETS.search(title):
            return f"only the {title}"
        return _PARTIAL_IN_NANOAOD.get(name)


def convention_of(tree: str, columns: Names[str]) -> Convention:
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


def _as_in_delphes(part: Part, lists: list[str], stated: Stated) -> Part:
    """Towers have ET for pt, and tracks and leptons may have no mass."""
    prefix = part.prefix
    if part.problem and stated.columns is None:
        if f"{prefix}ET" in lists:
            part = find_part(prefix, lists, Stated({"pt": "ET"}, stated.mass))
        elif f"{prefix}PT" in lists:
            part = find_part(prefix, lists, Stated(mass=0.0))
    if prefix in DELPHES_TOWERS:
        constants = {**part.constants, "PID": DELPHES_TOWERS[prefix], "Charge": 0}
        return dataclasses.replace(part, constants=constants)
    return part
