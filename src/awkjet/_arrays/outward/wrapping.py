"""Making results into arrays that have the methods and attributes of their inputs."""

from __future__ import annotations

from typing import Any

import awkward as ak
from awkward.contents import Content

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.outward.behavior import jet_behavior, name_for_coffea


def inheriting(
    layout: Content, first: ak.Array, *others: ak.Array, renames: bool = True
) -> ak.Array:
    """With vector's behaviours, and all that the inputs have. The earliest input wins.

    Unless ``renames`` is false, momenta made from coffea's objects become coffea's too.
    """
    behavior, attrs = first.behavior, first.attrs
    for other in others:
        behavior = {**(other.behavior or {}), **(behavior or {})} or None
        attrs = {**other.attrs, **attrs}
    behavior = jet_behavior(behavior)
    layout = name_for_coffea(layout, behavior) if renames else layout
    return ak.Array(layout, behavior=behavior, attrs=attrs or None)


def wrap(
    lists: ParticleLists, results: Content, *others: ak.Array, renames: bool = True
) -> Any:
    """Give one result for each list the structure that the lists came in."""
    array = inheriting(
        lists.structure.wrap(results), lists.array, *others, renames=renames
    )
    return array[0] if lists.is_one_list else array
