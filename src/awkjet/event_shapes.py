"""Event shapes: exact thrust and its hemispheres, and sphericities."""

from __future__ import annotations

from typing import Any

import numpy as np

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._checks import check_flag
from awkjet._engine.driver import Batch, Driver
from awkjet._kernels.compiler import Floats
from awkjet._kernels.event_shapes import measure_hemispheres, sum_tensors
from awkjet._kernels.thrust import N_AXES, Shapes, find_thrust

MOST_PARTICLES = 75_000  # at worst about half a minute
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


@lazy
def hemispheres(particles: Any, *, threads: int | None = None) -> Any:
    """The masses and broadenings of the two sides of the plane across each list's thrust axis.

    Parameters
    ----------
    particles, threads
        As in `thrust`.

    Returns
    -------
    A record for each list, all NaN if it has no momentum. ``heavy_mass`` and ``light_mass`` are in
    the input's unit, neither squared nor scaled. A side's broadening is Σ|p × n| over twice the
    whole list's Σ|p|: ``total_broadening`` is their sum, and ``wide_broadening`` the larger.

    Examples
    --------
    >>> sides = hemispheres(np.array([[0, 0, 8, 8], [3, 0, -4, 5], [-3, 0, -4, 5.0]]))
    >>> print(sides.heavy_mass, sides.light_mass, f"{sides.wide_broadening:.4f}")
    6.0 0.0 0.1667
    """

    def work(batch: Batch) -> Column:
        shapes = _find_axes(batch, transverse=False)[0]
        found = np.empty((2, len(batch), 2))
        measure_hemispheres(
            batch.offsets, batch.particles, shapes, *found.reshape(2, -1)
        )
        masses, broadenings = found
        return columns.records(
            {
                "heavy_mass": np.maximum(*masses.T),
                "light_mass": np.minimum(*masses.T),
                "total_broadening": np.add(*broadenings.T),
                "wide_broadening": np.maximum(*broadenings.T),
            }
        )

    return _thrust_driver(particles, threads, "hemispheres").run(work)


@lazy
def sphericity(
    particles: Any, *, linear: bool = False, threads: int | None = None
) -> Any:
    """Shapes from the eigenvalues λ₁ ≥ λ₂ ≥ λ₃ of each list's momentum tensor, which add up to 1.

    Parameters
    ----------
    particles, threads
        As in `awkjet.cluster`.
    linear
        Take ``sphericity`` and ``aplanarity`` from the linearised tensor Σ p p / ``|p|``, and not
        from Σ p p. ``C`` and ``D`` always come from that one.

    Returns
    -------
    A record for each list, all NaN if it has no momentum: ``sphericity`` = 1.5 (λ₂ + λ₃),
    ``aplanarity`` = 1.5 λ₃, ``C`` = 3 (λ₁λ₂ + λ₁λ₃ + λ₂λ₃) and ``D`` = 27 λ₁λ₂λ₃.

    Examples
    --------
    >>> shape = sphericity(np.array([[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1.0]]))
    >>> [round(float(shape[name]), 6) for name in shape.fields]
    [1.0, 0.5, 1.0, 1.0]
    """
    linear = check_flag("linear", linear)

    def work(batch: Batch) -> Column:
        least, middle, most = found = _eigenvalues(batch, linear=True, transverse=False)
        low, mid, _ = (
            found if linear else _eigenvalues(batch, linear=False, transverse=False)
        )
        return columns.records(
            {
                "sphericity": 1.5 * (mid + low),
                "aplanarity": 1.5 * low,
                "C": 3 * (most * (middle + least) + middle * least),
                "D": 27 * most * middle * least,
            }
        )

    return _tensor_driver(particles, threads).run(work)


@lazy
def transverse_sphericity(
    particles: Any, *, linear: bool = True, threads: int | None = None
) -> Any:
    """Twice the smaller eigenvalue of the tensor of px and py: 0 for a pencil, and 1 if isotropic.

    The tensor is the linearised one, as in ALICE, unless ``linear`` is false. A list without pt
    gives NaN.

    Examples
    --------
    >>> float(transverse_sphericity(np.array([[3, 0, 4, 5], [0, 1, 0, 1.0]])))
    0.5
    """
    linear = check_flag("linear", linear)
    return _tensor_driver(particles, threads).run(
        lambda batch: 2 * _eigenvalues(batch, linear=linear, transverse=True)[1]
    )


def _tensor_driver(particles: Any, threads: int | None) -> Driver:
    lists = ParticleLists(particles)
    return Driver(lists, threads, cost=20 + lists.counts // 4)


def _eigenvalues(batch: Batch, *, linear: bool, transverse: bool) -> Floats:
    """The least for each list, then the middle ones, and then the largest."""
    tensors = np.empty((len(batch), 3, 3))
    sum_tensors(batch.offsets, batch.particles, linear, transverse, tensors.ravel())
    exists = ~np.isnan(tensors[:, 0, 0])
    values = np.full((3, len(batch)), np.nan)
    values[:, exists] = np.maximum(np.linalg.eigvalsh(tensors[exists]), 0).T
    return values


def _thrust_driver(particles: Any, threads: int | None, name: str) -> Driver:
    lists, transverse = ParticleLists(particles), name == "transverse_thrust"
    limit = MOST_FOR_TRANSVERSE if transverse else MOST_PARTICLES
    lists.refuse_above(limit, f"the limit for {name} is {limit:,}")
    return Driver(lists, threads, cost=20 + lists.counts // (10 if transverse else 1))


def _find_axes(batch: Batch, *, transverse: bool) -> tuple[Shapes, Floats]:
    """With the same values and components as one array."""
    found = np.empty((4, len(batch), N_AXES))
    shapes = Shapes(**dict(zip(("value", *"xyz"), found.reshape(4, -1), strict=True)))
    batch.run(find_thrust, transverse, batch.offsets, batch.particles, shapes)
    return shapes, found


def _shapes(particles: Any, threads: int | None, *, transverse: bool) -> Any:
    def work(batch: Batch) -> Column:
        value, *axis = found = _find_axes(batch, transverse=transverse)[1]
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

    name = "transverse_thrust" if transverse else "thrust"
    return _thrust_driver(particles, threads, name).run(work)
