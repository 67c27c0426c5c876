"""Whether records are jets, vertices or declared four-vectors, going by their names."""

from __future__ import annotations

import re
from collections.abc import Iterable

_VECTOR = re.compile(r"(4D|LorentzVector|Candidate)$")
_VERTICES = re.compile(r"(?i:vertex|vertices|vtx|position)|(^|[_.:a-z])[PS]Vs?$")
_JETS = re.compile(r"Jets?(_?(AK|CA|ak)\d+)?(Puppi|PUPPI|CHS)?$|_subjets$")
# Ours, NanoAOD's and Delphes'. No particle has these.
_FIELDS_OF_JETS = frozenset(
    ("constituent_index", "nConstituents", "rawFactor", "msoftdrop", "BTag")
)


def names_a_vector(record_name: str | None) -> bool:
    return bool(record_name and _VECTOR.search(record_name))


def names_vertices(*names: str | None) -> bool:
    return any(name and _VERTICES.search(name) for name in names)


def names_jets(*names: str | None, fields: Iterable[str] = ()) -> bool:
    return not _FIELDS_OF_JETS.isdisjoint(fields) or any(
        name and _JETS.search(name) for name in names
    )
