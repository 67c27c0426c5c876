"""`cluster`: jets in one call, keeping no more history than the chunk in hand."""

from __future__ import annotations

from typing import Any

import awkward as ak

from awkjet._arrays.jets import jet_records, lists_of
from awkjet._arrays.particle_lists import ParticleLists
from awkjet._checks import check_number
from awkjet._kernels import queries
from awkjet._kernels.compiler import Scratch
from awkjet._parallel import Chunk, Columns, collect, thread_count
from awkjet.clustering.jets import jet_columns
from awkjet.clustering.plan import Plan
from awkjet.definitions import Definition, definition


def cluster(
    particles: Any,
    algorithm: str | Definition = "antikt",
    *,
    R: float | None = None,
    p: float | None = None,
    min_pt: float = 0.0,
    recombination: str | None = None,
    constituents: bool = False,
    strategy: str = "auto",
    threads: int | None = None,
) -> ak.Array:
    """Cluster each list of particles into jets."""
    plan = Plan(definition(algorithm, R=R, p=p, recombination=recombination), strategy)
    min_pt = check_number("min_pt", min_pt, least=0)
    threads = thread_count(threads)
    lists = ParticleLists(particles)

    def work(scratch: Scratch, chunk: Chunk) -> Columns:
        history = plan.history(scratch, lists, chunk)
        jets = queries.Selection.allocate(history)
        scratch.run(queries.select_inclusive, history, min_pt, jets)
        return jet_columns(
            scratch, lists, chunk, history, jets, constituents=constituents
        )

    columns = collect(work, plan.chunks(lists, threads), threads)
    return lists.wrap(lists_of(columns["offsets"], jet_records(columns, lists.content)))
