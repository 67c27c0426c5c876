"""Listing the stable cones of a batch. They overlap, so no history can hold them."""

from __future__ import annotations

import numpy as np

from awkjet._arrays.layouts import offsets_of, owners_of, positions
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._engine.cone_plan import MOST_PARTICLES, ConePlan
from awkjet._engine.driver import Batch
from awkjet._engine.selections import as_jet_records
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.queries import Constituents
from awkjet._kernels.siscone import events


def cone_lists(batch: Batch, plan: ConePlan, *, constituents: bool) -> Column:
    """The cones by falling pt, with their members in rising order."""
    found = _find_cones(batch, plan, constituents=constituents)
    event = owners_of(found.offsets)
    pt = np.hypot(found.momenta.px[: len(event)], found.momenta.py[: len(event)])
    order, members = np.lexsort((-pt, event)), None
    if constituents:
        offsets = offsets_of(np.diff(found.member_offsets)[order])
        index = found.members[positions(found.member_offsets[order], offsets)]
        cone = owners_of(offsets)
        index = np.sort(cone * MOST_PARTICLES + index) % MOST_PARTICLES
        position = batch.starts[event[cone]] + index
        members = Constituents(
            offsets=offsets, index=index.astype(np.int32), position=position
        )
    momenta = Particles(**{key: x[order] for key, x in found.momenta.columns().items()})
    cones = as_jet_records(
        batch, momenta, members, {"pass_index": found.pass_index[order]}
    )
    return columns.lists(found.offsets, cones)


def _find_cones(
    batch: Batch, plan: ConePlan, *, constituents: bool
) -> events.StableCones:
    scratch, offsets, particles = batch.scratch, batch.offsets, batch.particles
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
