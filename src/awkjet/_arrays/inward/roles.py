"""Refusing jets where their particles are meant, and a jet's particles where an event's are.

All three are lists of momenta, and the wrong one would give plausible numbers.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.layouts import owners_of, records_in
from awkjet._arrays.marks import CONSTITUENTS, ROLE, are_jets

_LISTS_TO_LOOK_AT = 32
_NARROW = 0.8  # the length of the mean direction in φ; a disc of radius 1 has 0.88


def constituent_lists(given: Any, fields: Sequence[str] = ()) -> ParticleLists:
    """For what is measured on the particles of a jet."""
    lists = ParticleLists(given, fields=fields)
    if any(map(are_jets, records_in(lists.content))):
        msg = (
            "these are jets, but substructure needs the particles of each: pass "
            "jets.constituents, which jets have when they are made with constituents=True, "
            "or for a file's jets, what awkjet.group_candidates gives"
        )
        raise TypeError(msg)
    return lists


def event_lists(given: Any) -> ParticleLists:
    """For what lays tiles or ghosts over the whole range of an event."""
    lists = ParticleLists(given)
    if lists.structure.items.parameter(ROLE) == CONSTITUENTS or (
        lists.array.ndim > 2 and _are_narrow(lists)
    ):
        msg = (
            "these are the constituents of jets, and each jet would get the background of a "
            "whole event: pass the event's particles, and cluster what is left of them"
        )
        raise TypeError(msg)
    return lists


def _are_narrow(lists: ParticleLists) -> bool:
    """Whether in most lists the particles all go one way, as in no event."""
    offsets, momenta = lists.read(0, _LISTS_TO_LOOK_AT)
    moving = (momenta.px != 0) | (momenta.py != 0)
    owner, phi = owners_of(offsets)[moving], np.arctan2(momenta.py, momenta.px)[moving]
    counts, x, y = (
        np.bincount(owner, part) for part in (None, np.cos(phi), np.sin(phi))
    )
    return bool(2 * counts[(np.hypot(x, y) > _NARROW * counts)].sum() > counts.sum())
