"""Removing the background from jets."""

from __future__ import annotations

from typing import Any

import numpy as np

from awkjet._arrays.alignment import value_of_each_item
from awkjet._arrays.extra_fields import area_vectors
from awkjet._arrays.jets import lists_of
from awkjet._arrays.marks import AREA_VECTOR_FIELDS
from awkjet._arrays.particle_lists import ParticleLists
from awkjet._arrays.replacing import with_momenta
from awkjet._arrays.structure import offsets_of, positions
from awkjet._checks import check_flag
from awkjet._kernels.compiler import Scratch
from awkjet._kernels.conversion import LARGEST_MOMENTUM
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.pileup.area_subtraction import subtract_areas
from awkjet._lazy import lazy
from awkjet._parallel import Chunk, Columns, collect, split_by_cost, thread_count
from awkjet.pileup.arguments import check_density

_JET_COST = 0.2  # in particles clustered


@lazy
def subtract_area(
    jets: Any,
    rho: Any,
    *,
    rho_m: Any = 0.0,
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
    safe_mass, threads = check_flag("safe_mass", safe_mass), thread_count(threads)
    lists = ParticleLists(jets)
    if not set(AREA_VECTOR_FIELDS) <= set(lists.array.fields):
        msg = "these jets have no area: cluster them with area='active', and subtract before you rotate or boost them"
        raise TypeError(msg)
    areas, offsets = ParticleLists(area_vectors(lists.array)), offsets_of(lists.counts)
    densities = {
        "rho": check_density("rho", rho, lists, value_of_each_item),
        # With rounding, or with negative m², its estimate can be below zero.
        "rho_m": check_density(
            "rho_m", rho_m, lists, value_of_each_item, -LARGEST_MOMENTUM
        ),
    }

    def work(_: Scratch, chunk: Chunk) -> Columns:
        first, stop = offsets[chunk.start], offsets[chunk.stop]
        momenta, vectors = (
            given.read(chunk.start, chunk.stop)[1] for given in (lists, areas)
        )
        for name, values in densities.items():
            if (missing := np.isnan(values[first:stop]) & (momenta.E != 0)).any():
                number = np.searchsorted(offsets, first + missing.argmax(), "right") - 1
                where = lists.place(int(number))
                msg = f"{name} is None or NaN for a jet of {where}"
                raise ValueError(msg)
        own, own_m = (
            np.nan_to_num(values[first:stop]) for values in densities.values()
        )
        result = Particles.allocate(stop - first)
        subtract_areas(momenta, vectors, own, own_m, safe_mass, result)
        return result.columns()

    columns = collect(
        work, split_by_cost(_JET_COST * (lists.counts + 1), threads), threads
    )
    every = positions(lists.starts, offsets)
    return lists.wrap(
        lists_of(
            offsets, with_momenta(lists.content, every, columns, drop_option=False)
        )
    )
