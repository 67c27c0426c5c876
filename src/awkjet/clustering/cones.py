"""`stable_cones`: what SISCone finds before it splits and merges."""

from __future__ import annotations

from typing import Any

import awkward as ak

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.lazy import lazy
from awkjet._checks import check_flag
from awkjet._engine.cone_plan import ConePlan
from awkjet._engine.driver import Driver
from awkjet._engine.stable_cones import cone_lists
from awkjet.definitions import Cone, Definition, definition


@lazy
def stable_cones(
    particles: Any,
    algorithm: str | Definition = "siscone",
    *,
    R: float | None = None,
    constituents: bool = False,
    threads: int | None = None,
) -> ak.Array:
    """Find the stable cones of each list of particles: SISCone before split-merge.

    A set of particles is a stable cone if it is just those within ``R`` of its own sum.

    Parameters
    ----------
    particles, R, constituents, threads
        As in `awkjet.cluster`.
    algorithm
        ``"siscone"``, ``"siscone_spherical"``, or a definition of either. Its radius and
        its ``max_passes`` decide the cones; its other parameters act only after them.

    Returns
    -------
    A list of cones for each list of particles, by falling pt. They are like jets, but may
    overlap, and have a ``pass_index``: 0 if they are stable among all particles, 1 if
    among those in no cone of pass 0, and so on.

    Examples
    --------
    >>> particles = ak.zip({"pt": [[30, 20]], "eta": [[0, 0.6]], "phi": 0, "mass": 0})
    >>> stable_cones(particles, R=0.4, constituents=True).constituent_index.tolist()
    [[[0, 1], [0], [1]]]
    """
    chosen = definition(algorithm, R=R)
    if not isinstance(chosen, Cone):
        msg = f"{chosen.name} has no stable cones: use 'siscone' or 'siscone_spherical'"
        raise TypeError(msg)
    if chosen.progressive:
        msg = (
            "with progressive removal the jets are the stable cones that count: "
            "use awkjet.cluster, or leave out progressive"
        )
        raise ValueError(msg)
    plan, constituents = ConePlan(chosen), check_flag("constituents", constituents)
    driver = Driver(ParticleLists(particles), threads, plan, clusters=False)
    return driver.run(lambda batch: cone_lists(batch, plan, constituents=constituents))
