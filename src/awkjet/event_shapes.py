"""Event shapes: exact thrust, in space and in the transverse plane."""

from __future__ import annotations

from typing import Any

import numpy as np

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._engine.driver import Batch, Driver
from awkjet._kernels.thrust import N_AXES, Shapes, find_thrust

MOST_PARTICLES = 75_000  # about half a minute
MOST_FOR_TRANSVERSE = 250_000  # a sweep's labels have room for 2**18

# The names of a value and of its axis, and which of the kernel's axes that is.
_IN_SPACE = {
    ("thrust", "axis"): 0,
    ("major", "major_axis"): 1,
    ("minor", "minor_axis"): 2,
}
_TRANSVERSE = {("thrust", "axis"): 1, ("minor", "minor_axis"): 2}


@lazy
def thrust(particles: Any, *, threads: int | None = None) -> Any:
    """The exact thrust of each list of particles: the most that Σ|p·n| / Σ|p| can be.

    Parameters
    ----------
    particles, threads
        As in `awkjet.cluster`. A list may have up to 75,000 particles.

    Returns
    -------
    A record for each list, all NaN if it has no momentum. ``thrust`` is reached along
    ``axis``; ``major`` is the most among directions perpendicular to that, along
    ``major_axis``; and ``minor`` is the value along ``minor_axis``, perpendicular to both.
    The axes are unit vectors, as vector's ``Vector3D``.

    Examples
    --------
    >>> particles = np.array([[0, 0, 4, 4], [3, 0, -4, 5], [-3, 0, -4, 5.0]])
    >>> shape = thrust(particles)
    >>> print(f"{shape.thrust:.4f} {shape.major:.4f} {shape.axis.z:.4f}")
    0.8571 0.4286 1.0000
    """
    return _shapes(particles, threads, transverse=False)


@lazy
def transverse_thrust(particles: Any, *, threads: int | None = None) -> Any:
    """As `thrust`, of the momenta's components across the beam: Σ|pt·n| / Σpt at its most.

    Parameters
    ----------
    particles, threads
        As in `awkjet.cluster`. A list may have up to 250,000 particles.

    Returns
    -------
    A record for each list, all NaN if it has no transverse momentum: ``thrust`` along
    ``axis``, and ``minor`` along ``minor_axis``. Both axes have z = 0.

    Examples
    --------
    >>> particles = np.array([[0, 3, 4, 5], [0, -4, 3, 5.0]])
    >>> shape = transverse_thrust(particles)
    >>> print(shape.thrust, shape.minor, shape.axis.y)
    1.0 0.0 1.0
    """
    return _shapes(particles, threads, transverse=True)


def _shapes(particles: Any, threads: int | None, *, transverse: bool) -> Any:
    lists = ParticleLists(particles)
    limit = MOST_FOR_TRANSVERSE if transverse else MOST_PARTICLES
    name = "transverse_thrust" if transverse else "thrust"
    lists.refuse_above(limit, f"the limit for {name} is {limit:,}")
    costs = 2 + lists.counts * (1 if transverse else lists.counts + 20) // 10

    def work(batch: Batch) -> Column:
        value, *axis = found = np.empty((4, len(batch), N_AXES))
        shapes = Shapes(
            **dict(zip(("value", *"xyz"), found.reshape(4, -1), strict=True))
        )
        largest = int(np.diff(batch.offsets).max(initial=0))
        batch.run(
            find_thrust, transverse, batch.offsets, largest, batch.particles, shapes
        )
        chosen = _TRANSVERSE if transverse else _IN_SPACE
        found[:, np.isnan(value[:, list(chosen.values())].sum(axis=1))] = np.nan
        fields: dict[str, Column] = {
            name: value[:, k].copy() for (name, _), k in chosen.items()
        }
        for (_, name), k in chosen.items():
            parts = {
                key: part[:, k].copy() for key, part in zip("xyz", axis, strict=True)
            }
            fields[name] = columns.records(parts, {"__record__": "Vector3D"})
        return columns.records(fields)

    return Driver(lists, threads, cost=costs).run(work)
