"""Foreseeing whether the cells or a Delaunay triangulation will cluster an event sooner.

Sectors are all equally wide, so they cannot resolve a clump, and a search in one scans far
more than its neighbours. Counting that for a sample of the particles foretells the time.
Costs are for one particle, in units of the time to scan one slot.
"""

from __future__ import annotations

import math

from awkjet._kernels.compiler import inline, outline
from awkjet._kernels.elementary import raised
from awkjet._kernels.kinematics import delta_r_squared
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point
from awkjet._kernels.strategies.tiled.cells import Cells
from awkjet._kernels.strategies.tiled.search import ring_runs

_FEWEST = 2_000  # with fewer particles, even a scan of them all is quick
_PARTICLES_PER_SAMPLE, _MOST_SAMPLES = 256, 32
# These were fitted to the times of both strategies on clumps, lines and rings.
_STEP_COST = 3_000.0  # in the triangulation
_RIM_COST = 85.0  # and more for a growing jet, times the root of its particles
_CURVE_COST = 0.3  # or times all of them, if they lie on a curve
_UNEMPTIED = 0.5  # the share of a ring's slots that are left when a jet gets there
_LEVEL = 1e-12  # rapidities this close differ only by rounding
# Below this power, a jet's grasp grows faster than the disc that it empties.
_RUNAWAY_POWER = -0.5


@inline
def is_bad_case(measure: Measure, cells: Cells, n: int, reach: float) -> bool:
    """Whether the ``n`` particles just sorted had better go to the Delaunay strategy."""
    if not measure.ON_CYLINDER or n < _FEWEST:
        return False
    return _excess(measure, cells, n, min(reach, measure.radius)) > 0.0


@outline
def _excess(measure: Measure, cells: Cells, n: int, reach: float) -> float:
    """How much more the cells would cost than the triangulation."""
    n_samples, total = min(n // _PARTICLES_PER_SAMPLE, _MOST_SAMPLES), 0.0
    for k in range(n_samples):
        point = _sample(cells, k, n_samples)
        total += _slots_in_ring(cells, point, reach, 0.0) - _STEP_COST
        if measure.power < _RUNAWAY_POWER:
            total += _excess_of_growth(
                cells, point, n, n_samples, reach, measure.radius
            )
    return total / n_samples


@inline
def _excess_of_growth(
    cells: Cells, centre: Point, n: int, n_samples: int, reach: float, radius: float
) -> float:
    """The same for a jet that grows around a sample, taking particles one by one."""
    n_near, scans, nearest, rise = 0, 0, math.inf, 0.0
    for k in range(n_samples):
        other = _sample(cells, k, n_samples)
        apart = _apart(centre, other)
        if 0.0 < apart <= radius:
            scans += _slots_in_ring(cells, centre, apart, apart)
            n_near += 1
            if apart < nearest:
                nearest, rise = apart, abs(other.u - centre.u)
    # Particles of one rapidity sum to that rapidity, so their jet has only two neighbours.
    if not n_near or rise < _LEVEL:
        return 0.0
    size = n * n_near / (n_samples - 1)
    # With m particles to a sample, the next is √m spacings away in a plane, m on a curve.
    if nearest > raised(n / n_samples, 0.75) * _spacing(cells, centre, reach):
        return -_CURVE_COST * size
    return _UNEMPTIED * scans / n_near - _RIM_COST * math.sqrt(size)


@inline
def _apart(a: Point, b: Point) -> float:
    return math.sqrt(delta_r_squared(a.u, a.v, b.u, b.v))


@outline
def _spacing(cells: Cells, point: Point, reach: float) -> float:
    """How far a particle's nearest neighbour in its sector is, or at most the reach."""
    sector = cells.grid.cell_of(point.u, point.v) // cells.grid.n_bins
    start, _, _, stop = ring_runs(cells, point, sector, reach, 0.0)
    nearest = reach
    for slot in range(start, stop):
        apart = _apart(point, cells.slots.points.get(slot))
        if 0.0 < apart < nearest:
            nearest = apart
    return nearest


@inline
def _sample(cells: Cells, k: int, n_samples: int) -> Point:
    """One of some particles that are evenly spread over the slots."""
    slot = (2 * k + 1) * cells.n_sorted // (2 * n_samples)
    while cells.slots.points.is_empty(slot):
        slot = slot + 1 if slot + 1 < cells.n_sorted else 0
    return cells.slots.points.get(slot)


@outline
def _slots_in_ring(cells: Cells, point: Point, outer: float, inner: float) -> int:
    grid, count = cells.grid, 0
    sector, n_sectors = grid.sectors_near(point.v, outer)
    for _ in range(n_sectors):
        start, pause, resume, stop = ring_runs(cells, point, sector, outer, inner)
        count += stop - start - max(resume - pause, 0)
        sector = grid.wrap(sector + 1)
    return count
