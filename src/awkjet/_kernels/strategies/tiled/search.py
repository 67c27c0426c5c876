"""SIMD scans over the cells, for a particle's key and partner."""

from __future__ import annotations

import math

from awkjet._kernels.compiler import Floats, Scratch, inline, outline
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    count_from,
    from_bits,
    is_nan,
    largest,
    load,
    maximum,
    select,
    smallest,
    splat,
    sqrt,
    store,
    to_bits,
)
from awkjet._kernels.history import BEAM
from awkjet._kernels.measures import Measure
from awkjet._kernels.points import Point
from awkjet._kernels.strategies import UNKNOWN
from awkjet._kernels.strategies.nearest import Nearest, best_of, improved
from awkjet._kernels.strategies.tiled.cells import Cells, Slots, round_up

_MOST_SLOTS = 1 << 31
_STRIDE = 3  # vectors


@inline
def without_neighbours(measure: Measure, point: Point, radius: float) -> Nearest:
    """The key and partner of a particle if a search within the radius finds nothing."""
    beam = measure.beam_distance(point)
    bound = point.f * (radius * radius) if measure.ON_CYLINDER else beam
    unknown = bound < beam
    return Nearest(select(unknown, bound, beam), select(unknown, UNKNOWN, BEAM))


@inline
def _scan(
    measure: Measure,
    slots: Slots,
    point: Point,
    start: int,
    stop: int,
    nearest: Nearest,
) -> Nearest:
    """Improve on a candidate in each SIMD lane. Slots beside the run do no harm."""
    at = start & -WIDTH
    while at < stop:
        nearest, at = _look(measure, slots, point, at, nearest), at + WIDTH
    return nearest


@inline
def _scan_short(
    measure: Measure,
    cells: Cells,
    point: Point,
    start: int,
    stop: int,
    nearest: Nearest,
) -> Nearest:
    """As `_scan`, in strides that make the end of a sector's run easier to predict."""
    at = start & -WIDTH
    while True:
        for _ in range(_STRIDE):
            nearest = _look(
                measure, cells.slots, point, min(at, cells.end - WIDTH), nearest
            )
            at += WIDTH
        if at >= stop:
            return nearest


@inline
def _look(
    measure: Measure, slots: Slots, point: Point, at: int, nearest: Nearest
) -> Nearest:
    distance = measure.distance(point, slots.points.load_from(at))
    # A pair is already covered if the other particle's key is no larger.
    distance = select(distance < load(slots.key, at), distance, math.inf)
    return improved(nearest, distance, load(slots.node, at))


@inline
def ring_runs(
    cells: Cells, point: Point, sector: int, outer: float, inner: float
) -> tuple[int, int, int, int]:
    """The ends of the two runs of slots in which a sector crosses a ring. They may overlap."""
    grid, row = cells.grid, sector * cells.grid.n_bins
    near, far = grid.sector_offsets(sector, point.v)
    outer = sqrt(maximum(outer * outer * (1 + 1e-12) - near * near, 0.0))
    inner = sqrt(maximum(inner * inner - far * far, 0.0))
    return (
        cells.starts[row + grid.bin_of(point.u - outer)],
        cells.stops[row + grid.bin_of(point.u - inner)],
        cells.starts[row + grid.bin_of(point.u + inner)],
        cells.stops[row + grid.bin_of(point.u + outer)],
    )


@inline
def _scan_ring(
    measure: Measure,
    cells: Cells,
    point: Point,
    sector: int,
    outer: float,
    inner: float,
    nearest: Nearest,
) -> Nearest:
    start, pause, resume, stop = ring_runs(cells, point, sector, outer, inner)
    nearest = _scan(measure, cells.slots, point, start, pause, nearest)
    resume = max(resume, round_up(pause))
    return _scan(measure, cells.slots, point, resume, stop, nearest)


@inline
def search(
    measure: Measure, cells: Cells, point: Point, radius: float, hollow: float
) -> Nearest:
    """The key and partner of a point that has no slot. None is nearer than ``hollow``."""
    grid, slots, starts, stops = cells.grid, cells.slots, cells.starts, cells.stops
    alone = without_neighbours(measure, point, radius)
    nearest = Nearest(splat(alone.key), splat(alone.partner))
    rest = 0
    if measure.ON_CYLINDER and grid.n_cells() > 1:
        sector, n_sectors = 0, 1
        if grid.n_sectors > 1:
            sector, n_sectors = grid.sectors_near(point.v, radius)
        low, high = grid.bin_of(point.u - radius), grid.bin_of(point.u + radius)
        if hollow > 0.0:
            for _ in range(n_sectors):
                nearest = _scan_ring(
                    measure, cells, point, sector, radius, hollow, nearest
                )
                sector = grid.wrap(sector + 1)
        elif grid.n_sectors == 1:
            nearest = _scan(measure, slots, point, starts[low], stops[high], nearest)
        else:
            while n_sectors:
                row = sector * grid.n_bins
                nearest = _scan_short(
                    measure, cells, point, starts[row + low], stops[row + high], nearest
                )
                sector, n_sectors = grid.wrap(sector + 1), n_sectors - 1
        rest = cells.n_sorted if cells.has_overflow else cells.end
    return best_of(_scan(measure, slots, point, rest, cells.end, nearest))


@outline
def find_first_keys(
    scratch: Scratch, measure: Measure, cells: Cells, radius: float
) -> None:
    """Give every particle a key, WIDTH particles at a time.

    Each pair is left to its member with the smaller f, which keeps the keys as large,
    and so as seldom out of date, as they can be. The radius must not exceed a sector.
    """
    grid, slots, starts, stops = cells.grid, cells.slots, cells.starts, cells.stops
    # Ranks order the particles by f, nearly enough, and are all different.
    ranks = cells.spare.key
    for at in range(0, cells.n_sorted + WIDTH, WIDTH):
        store(
            ranks,
            at,
            from_bits(
                to_bits(load(slots.points.f, at)) & -_MOST_SLOTS | count_from(at)
            ),
        )
    # With equal f the ranks follow the slots, and a block owns no pair with earlier ones.
    by_slot = measure.ON_CYLINDER and measure.power == 0.0
    n_near = min(grid.n_sectors, 3)
    for own in range(grid.n_sectors):
        row = own * grid.n_bins
        stop = stops[row + grid.n_bins - 1]
        # A block that runs into the next sector is put right in that sector's turn.
        for at in range(starts[row], stop, WIDTH):
            scratch.check_stop()
            block = slots.points.load_from(at)
            nearest = without_neighbours(measure, block, radius)
            ours = (count_from(at) < stop) & ~is_nan(block.u)
            low = grid.bin_of(smallest(select(ours, block.u, math.inf)) - radius)
            high = grid.bin_of(largest(select(ours, block.u, -math.inf)) + radius)
            sector = grid.wrap(own + grid.n_sectors - 1)
            for _ in range(n_near):
                first = sector * grid.n_bins
                nearest = _scan_for_block(
                    measure,
                    slots,
                    ranks,
                    block,
                    load(ranks, at),
                    max(starts[first + low], at if by_slot else 0),
                    stops[first + high],
                    nearest,
                )
                sector = grid.wrap(sector + 1)
            store(slots.key, at, select(is_nan(block.u), math.inf, nearest.key))
            store(slots.partner, at, nearest.partner)


@inline
def _scan_for_block(
    measure: Measure,
    slots: Slots,
    ranks: Floats,
    block: Point,
    rank: Vec,
    start: int,
    stop: int,
    nearest: Nearest,
) -> Nearest:
    for slot in range(start, stop):
        other = slots.points.get(slot)
        distance = select(rank < ranks[slot], measure.distance(block, other), math.inf)
        nearest = improved(nearest, distance, slots.node[slot])
    return nearest
