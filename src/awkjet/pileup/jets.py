"""Removing the background from jets."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.layouts import offsets_of, positions
from awkjet._arrays.lazy import lazy
from awkjet._arrays.marks import AREA_VECTOR_FIELDS
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.outward.replacing import with_momenta
from awkjet._checks import check_flag
from awkjet._engine.driver import Batch, Driver
from awkjet._kernels.conversion import LARGEST_MOMENTUM
from awkjet._kernels.kinematics import Momentum, Particles
from awkjet._kernels.pileup.area_subtraction import subtract_areas
from awkjet.pileup.arguments import check_density
from awkjet.pileup.shape import AlignedShape, RhoShape

_JET_COST = 0.2  # in particles clustered


@lazy
def subtract_area(
    jets: Any,
    rho: Any,
    *,
    rho_m: Any = 0.0,
    shape: RhoShape | None = None,
    safe_mass: bool = False,
    threads: int | None = None,
) -> Any:
    """Take ρ times its four-vector area from each jet (arXiv:0707.1378, 1211.2811).

    Parameters
    ----------
    jets
        Jets from ``cluster(..., area=...)``.
    rho
        The density: a number, one for each event, or one for each jet.
    rho_m
        The density of mt - pt, which corrects the mass for massive particles.
    shape
        Multiply both by this `RhoShape`, at the jet.
    safe_mass
        Make a jet whose m² would be negative massless instead, at its original rapidity.
    threads
        As for `awkjet.cluster`.

    Returns
    -------
    The jets in the same order and with all their fields. A jet that has no more pt than
    its background becomes the zero vector.

    Examples
    --------
    >>> import awkward as ak
    >>> import awkjet
    >>> particles = ak.zip({"pt": [[50, 4]], "eta": [[0, 2]], "phi": 0, "mass": 0})
    >>> jets = awkjet.cluster(particles, R=0.4, area="voronoi")
    >>> [round(pt, 2) for pt in subtract_area(jets, 10.0).pt[0].tolist()]
    [44.97, 0.0]
    """
    safe_mass, lists = check_flag("safe_mass", safe_mass), ParticleLists(jets)
    if not set(AREA_VECTOR_FIELDS) <= set(lists.array.fields):
        msg = "these jets have no area: cluster them with area='active', and subtract before you rotate or boost them"
        raise TypeError(msg)
    names = zip(Momentum._fields, AREA_VECTOR_FIELDS, strict=True)
    areas = ParticleLists(ak.zip({name: lists.array[field] for name, field in names}))
    offsets = offsets_of(lists.counts)
    densities = {
        "rho": check_density("rho", rho, lists, items=True),
        # With rounding, or with negative m², its estimate can be below zero.
        "rho_m": check_density("rho_m", rho_m, lists, -LARGEST_MOMENTUM, items=True),
    }
    aligned = AlignedShape(shape, lists, items=True)

    def work(batch: Batch) -> Column:
        first, stop = offsets[batch.own.start], offsets[batch.own.stop]
        for name, values in (densities | aligned.flow).items():
            if (
                missing := np.isnan(values[first:stop]) & (batch.particles.E != 0)
            ).any():
                number = np.searchsorted(offsets, first + missing.argmax(), "right") - 1
                msg = f"{name} is None or NaN for a jet of {lists.place(int(number))}"
                raise ValueError(msg)
        own, own_m = (
            np.nan_to_num(values[first:stop]) for values in densities.values()
        )
        _, vectors = areas.read(batch.own.start, batch.own.stop)
        left = Particles.allocate(stop - first)
        modulation = aligned.rows(slice(first, stop))
        subtract_areas(
            batch.particles, vectors, own, own_m, modulation, safe_mass, left
        )
        every = positions(batch.starts, batch.offsets)
        changed = with_momenta(lists.content, every, left.columns(), drop_option=False)
        return columns.lists(batch.offsets, changed)

    return Driver(lists, threads, cost=_JET_COST * (lists.counts + 1)).run(work)
