"""Event shapes: exact thrust, in space and in the transverse plane."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from awkjet._arrays.particle_lists import ParticleLists
from awkjet._arrays.shapes import shape_records
from awkjet._kernels.compiler import Scratch
from awkjet._kernels.thrust import N_AXES, Shapes, find_thrust
from awkjet._lazy import lazy
from awkjet._parallel import Chunk, Columns, collect, split_by_cost, thread_count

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
    A record for each list, or ``None`` if it has no momentum. ``thrust`` is reached along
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
    A record for each list, or ``None`` if it has no transverse momentum: ``thrust`` along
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
    threads = thread_count(threads)
    lists = ParticleLists(particles)
    limit = MOST_FOR_TRANSVERSE if transverse else MOST_PARTICLES
    name = "transverse_thrust" if transverse else "thrust"
    lists.refuse_above(limit, f"the limit for {name} is {limit:,}")
    costs = 2 + lists.counts * (1 if transverse else lists.counts + 20) // 10

    def work(scratch: Scratch, chunk: Chunk) -> Columns:
        offsets, momenta = lists.read(chunk.start, chunk.stop)
        size = N_AXES * (chunk.stop - chunk.start)
        columns: Columns = {field: np.empty(size) for field in ("value", *"xyz")}
        largest = int(np.diff(offsets).max(initial=0))
        shapes = Shapes(**columns)
        scratch.run(find_thrust, transverse, offsets, largest, momenta, shapes)
        return columns

    columns = collect(work, split_by_cost(costs, threads), threads)
    return lists.wrap(_records(columns, _TRANSVERSE if transverse else _IN_SPACE))


def _records(columns: Columns, fields: Mapping[tuple[str, str], int]) -> Any:
    values, axes = {}, {}
    for (value, axis), k in fields.items():
        values[value] = columns["value"][k::N_AXES].copy()
        axes[axis] = {name: columns[name][k::N_AXES].copy() for name in "xyz"}
    return shape_records(values, axes)
