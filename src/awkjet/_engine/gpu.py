"""The driver's part for a GPU: its chunks, their results, and how their lists are clustered."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from awkjet._arrays.layouts import offsets_of, positions
from awkjet._kernels.compiler import Ints, Scratch, placed, to_host, xp
from awkjet._kernels.compiler.cuda.devices import open_device
from awkjet._kernels.compiler.cuda.launching import Warps
from awkjet._kernels.compiler.placement import current_warps, running_on
from awkjet._kernels.compiler.warp import HOST_WIDTH
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.measures import Measure
from awkjet._kernels.merge_loop import cluster_events
from awkjet._kernels.recombination import Scheme
from awkjet._kernels.strategies import Strategy
from awkjet._kernels.strategies.scan import Scan
from awkjet._kernels.strategies.tiled import Tiled

T = TypeVar("T")

# Particles in a list. One warp takes it, and cannot be interrupted.
MOST_ON_GPU = 200_000
# Enough for each warp to get many lists, which evens out their sizes.
_LARGEST_CHUNK_COST = 1 << 24
_BYTES_PER_COST = 1024
_BYTES_PER_COPY = 128  # of a particle, in a history or in what a groomer has left
# Shorter lists are launched by themselves: with less shared memory, more warps fit.
_SHORT_SIZES = (64, 128)


class GpuRunner:
    """One call's use of a GPU. Half of the free memory is for a chunk, and a quarter is scratch."""

    def __init__(self, name: str, n_copies: int) -> None:
        number = name.partition(":")[2]
        self._device = open_device(int(number) if number else None)
        self.selected = self._device.selected
        self._free = self._device.free_bytes()
        size = max(_BYTES_PER_COST, _BYTES_PER_COPY * n_copies)
        self.chunk_cost = min(self._free // (2 * size), _LARGEST_CHUNK_COST)

    def run(self, counts: Ints, work: Callable[[Scratch], T]) -> T:
        """Work whose kernels are launched on the GPU, for lists of these sizes."""
        # Each launch puts the warps' own memory in place of this.
        scratch = Scratch.create(np.zeros(1, np.int64), 0)
        warps = Warps(self._device, len(counts), int(counts.max()), self._free // 4)
        with running_on(warps):
            return work(scratch)


def cluster_on_warps(
    scratch: Scratch,
    rules: tuple[Measure, Scheme],
    longest_short: int,
    particles: Particles,
    history: History,
) -> None:
    """Each list goes where its ties fall as on the host, and the longest go first."""
    warps = current_warps()
    assert warps
    n_live = np.diff(offsets_of(particles.are_live())[history.offsets])
    order = np.argsort(-n_live)
    sizes = [longest_short, *(n for n in _SHORT_SIZES[::-1] if n < longest_short)]
    n_longer = to_host(np.searchsorted(-n_live[order], placed([-n for n in sizes])))
    ends = itertools.pairwise([0, *n_longer.tolist(), len(order)])
    for size, (start, stop) in zip([None, *sizes], ends, strict=True):
        launch = dataclasses.replace(warps, n_lists=stop - start)
        strategy: Strategy
        if size is None:  # its ties depend on the width of its vectors
            strategy, launch = Tiled(), dataclasses.replace(launch, width=HOST_WIDTH)
        else:
            strategy = Scan(most_live=size)
            launch = dataclasses.replace(launch, near_bytes=strategy.near_bytes())
        if stop > start:
            with running_on(launch):
                lists = order[start:stop]
                scratch.run(cluster_events, *rules, strategy, particles, history, lists)


def close_up(
    offsets: Ints, columns: Any, rooms: Ints | None, groups: Ints | None
) -> None:
    """As `Batch.close_up`. Without rooms, each list's is its own number."""
    starts = xp().arange(len(offsets) - 1) if rooms is None else rooms[:-1]
    if groups is not None:
        has_any, rooms, starts = np.diff(groups) > 0, starts, offsets[:-1].copy()
        starts[groups[:-1][has_any]] = rooms[has_any]
    offsets[...] = offsets_of(offsets[1:] - starts)
    places = positions(starts, offsets)
    for column in columns:
        column[: len(places)] = column[places]
