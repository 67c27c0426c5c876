"""`stable_cones`: what SISCone finds before it splits and merges."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.cones import cone_records
from awkjet._arrays.jets import lists_of
from awkjet._arrays.particle_lists import ParticleLists
from awkjet._arrays.structure import offsets_of, positions
from awkjet._checks import check_flag
from awkjet._kernels.compiler import Ints, Scratch
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.siscone import events
from awkjet._lazy import lazy
from awkjet._parallel import Chunk, Columns, collect, thread_count
from awkjet.clustering.cone_plan import MOST_PARTICLES, ConePlan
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
    threads = thread_count(threads)
    lists = ParticleLists(particles)

    def work(scratch: Scratch, chunk: Chunk) -> Columns:
        offsets, momenta = lists.read(chunk.start, chunk.stop)
        found = _find_cones(scratch, plan, offsets, momenta, constituents=constituents)
        starts = lists.starts[chunk.start : chunk.stop]
        return _cone_columns(found, starts, constituents=constituents)

    columns = collect(work, plan.chunks(lists, threads), threads)
    cones = cone_records(columns, lists.content)
    return lists.wrap(lists_of(columns["offsets"], cones))


def _find_cones(
    scratch: Scratch,
    plan: ConePlan,
    offsets: Ints,
    particles: Particles,
    *,
    constituents: bool,
) -> events.StableCones:
    largest = int(np.diff(offsets).max(initial=0))
    # Untouched pages cost nothing, so guess generously. A second try knows the sizes.
    n_members = max(64 * int(offsets[-1]), min(largest**2 // 4, 2**27))
    room = (4 * int(offsets[-1]), n_members if constituents else 0)
    while True:
        found = events.StableCones(
            offsets=np.zeros(len(offsets), np.int64),
            momenta=Particles.allocate(room[0]),
            pass_index=np.empty(room[0], np.int64),
            member_offsets=np.zeros(room[0] + 1, np.int64),
            members=np.empty(room[1], np.int64),
        )
        with plan.limited(scratch, offsets) as allowance:
            n_cones, n_members = scratch.run(
                events.list_stable_cones,
                plan.geometry,
                plan.rules.max_passes,
                allowance,
                offsets,
                largest,
                particles,
                found,
            )
        needed = (n_cones, n_members if constituents else 0)
        if needed[0] <= room[0] and needed[1] <= room[1]:
            return found
        room = needed


def _cone_columns(
    found: events.StableCones, starts: Ints, *, constituents: bool
) -> Columns:
    """Put the cones in the order of falling pt, and their members in rising order."""
    event = np.repeat(np.arange(len(starts)), np.diff(found.offsets))
    pt = np.hypot(found.momenta.px[: len(event)], found.momenta.py[: len(event)])
    order = np.lexsort((-pt, event))
    columns: Columns = {
        name: column[order] for name, column in found.momenta.columns().items()
    }
    columns["pass_index"], columns["offsets"] = found.pass_index[order], found.offsets
    if constituents:
        sizes = np.diff(found.member_offsets)[order]
        offsets = offsets_of(sizes)
        index = found.members[positions(found.member_offsets[order], offsets)]
        cone = np.repeat(np.arange(len(order)), sizes)
        index = np.sort(cone * MOST_PARTICLES + index) % MOST_PARTICLES
        columns["constituent_offsets"] = offsets
        columns["constituent_index"] = index.astype(np.int32)
        columns["constituent_position"] = starts[event[cone]] + index
    return columns
