"""The memory that the tiled strategy's coming steps will need."""

from __future__ import annotations

from awkjet._kernels.compiler import inline, outline, prefetch
from awkjet._kernels.compiler.simd import WIDTH
from awkjet._kernels.strategies.lookahead import Lookahead
from awkjet._kernels.strategies.tiled.cells import Cells, Slots
from awkjet._kernels.tournament import Tournament

_STAGE = 2  # steps
_LONGEST_RUN = 5 * WIDTH  # the processor follows longer ones by itself


@outline
def prefetch_steps(
    cells: Cells, queue: Tournament, ahead: Lookahead, reach: float
) -> None:
    """Three contenders each advance by one link, which was asked for a few steps ago."""
    grid, slots = cells.grid, cells.slots
    slot = ahead.noted(0)
    slots.prefetch(slot)
    queue.prefetch_path(slot)

    for age in (_STAGE, 2 * _STAGE):
        slot = ahead.noted(age)
        if slot >= cells.end or slots.points.is_empty(slot):
            continue
        point = slots.points.get(slot)
        low, high = grid.bin_of(point.u - reach), grid.bin_of(point.u + reach)
        sector, n_sectors = grid.sectors_near(point.v, reach)
        if age == _STAGE:
            ahead.prefetch_node(cells.slot_of, slots.node[slot])
            ahead.prefetch_node(cells.slot_of, slots.partner[slot])
        for _ in range(n_sectors):
            row, sector = sector * grid.n_bins, grid.wrap(sector + 1)
            if age == _STAGE:
                prefetch(cells.starts, row + low)
                prefetch(cells.stops, row + high)
            else:
                _prefetch_run(
                    slots,
                    queue,
                    cells.starts[row + low] & -WIDTH,
                    cells.stops[row + high],
                )


@inline
def _prefetch_run(slots: Slots, queue: Tournament, start: int, stop: int) -> None:
    for at in range(start, min(stop, start + _LONGEST_RUN), WIDTH):
        slots.points.prefetch(at)
        prefetch(slots.key, at)
        prefetch(slots.node, at)
