"""Refusing jets where their particles are meant, and a jet's particles where an event's are.

All three are lists of momenta, and the wrong one would give plausible numbers.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.layouts import owners_of, records_in
from awkjet._arrays.marks import CONSTITUENT, ROLE, are_jets

_NOT_PARTICLES = (
    "these are jets, but substructure needs the particles of each: pass jets.constituents, "
    "which jets have when they are made with constituents=True, or for a file's jets, what "
    "awkjet.group_candidates gives"
)
_LISTS_TO_LOOK_AT = 32
_OF_COFFEA = (
    "Candidate",
    "LorentzVector",
    "PtEtaPhiMLorentzVector",
    "PtEtaPhiELorentzVector",
)
_HEAVY = 2.5  # in GeV: above a deuteron, and below nearly all jets
_NARROW = 0.7  # the length of the mean direction in φ; a disc of radius 1 has 0.88


def constituent_lists(given: Any, fields: Sequence[str] = ()) -> ParticleLists:
    """For what is measured on the particles of a jet."""
    if isinstance(given, ak.Array | ak.Record) and any(
        map(are_jets, records_in(given.layout))
    ):
        raise TypeError(_NOT_PARTICLES)
    lists = ParticleLists(given, fields=fields)
    if _are_scaled_jets(lists):
        raise TypeError(_NOT_PARTICLES)
    return lists


def event_lists(given: Any) -> ParticleLists:
    """For what lays tiles or ghosts over the whole range of an event."""
    lists = ParticleLists(given)
    roles = [records.parameter(ROLE) for records in records_in(lists.content)]
    if (CONSTITUENT in roles or lists.array.ndim > 2) and _are_narrow(lists):
        msg = (
            "these are the constituents of jets, and each jet would get the background of a "
            "whole event: pass the event's particles, and cluster what is left of them"
        )
        raise TypeError(msg)
    return lists


def _are_scaled_jets(lists: ParticleLists) -> bool:
    """Coffea's arithmetic leaves a bare four-vector, so that only their masses show jets."""
    names = {records.parameter("__record__") for records in records_in(lists.content)}
    if lists.array.ndim > 2 or names.isdisjoint(_OF_COFFEA):
        return False
    p = lists.read(0, _LISTS_TO_LOOK_AT)[1]
    is_heavy = p.E**2 - p.px**2 - p.py**2 - p.pz**2 > _HEAVY**2
    return bool(2 * np.count_nonzero(is_heavy) > np.count_nonzero(p.E))


def _are_narrow(lists: ParticleLists) -> bool:
    """Whether in most lists the particles all go one way, as in no event."""
    offsets, momenta = lists.read(0, _LISTS_TO_LOOK_AT)
    moving = (momenta.px != 0) | (momenta.py != 0)
    owner, phi = owners_of(offsets)[moving], np.arctan2(momenta.py, momenta.px)[moving]
    counts, x, y = (
        np.bincount(owner, part) for part in (None, np.cos(phi), np.sin(phi))
    )
    return bool(2 * counts[(np.hypot(x, y) > _NARROW * counts)].sum() > counts.sum())
