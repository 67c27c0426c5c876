"""`observables`: many numbers for each list, in one pass."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

import awkward as ak
import numpy as np
from awkward.contents import Content, NumpyArray

from awkjet._arrays.inward.roles import constituent_lists
from awkjet._arrays.layouts import records_of
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.residents import takes_residents
from awkjet._engine.driver import Batch, Driver, refuse_on_gpu
from awkjet._engine.sharing import SharedBatch
from awkjet._kernels.compiler import Floats
from awkjet.substructure.names import Catalogue


@lazy
@takes_residents
def observables(
    particles: Any,
    names: Iterable[Any] | Mapping[str, Any],
    *,
    R0: float | None = None,
    fill: float = math.nan,
    threads: int | None = None,
    device: str | None = None,
    **options: Mapping[str, Any],
) -> Any:
    """Many observables of each list of particles, which share the reading and each reclustering.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    names
        Such as ``"mass"``, ``"multiplicity"``, ``"z_g"``, ``"tau2"``, ``"tau32"``, ``"D2"``,
        ``"N2_beta2"``, ``"sqrt_d12"``, ``"n_SD"``, ``"jet_charge"`` or ``"width"``. With
        ``"soft_drop_"``, ``"recursive_soft_drop_"``, ``"dynamical_grooming_"``, ``"trim_"``,
        ``"prune_"`` or ``"filter_"`` in front, they are those of the groomed jet. An entry may
        also be a `per_list` function, or a pair such as ``("soft_drop", function)``. A dict
        gives the entries names of your choice.
    R0
        That of each function that has one. By default, each has its own.
    fill
        What stands where a value is undefined, or where the list or its groomed jet is missing.
    threads, device
        As in `cluster`.
    options
        Further arguments for a function, under its name: ``soft_drop={"beta": 1}``.

    Returns
    -------
    A record of plain floats for each list, with the values of the separate functions.

    Examples
    --------
    >>> jets = ak.zip({"pt": [[60, 40], [50]], "eta": [[0, 0.3], [0]], "phi": 0, "mass": 0})
    >>> table = observables(jets, ["z_g", "sqrt_d12", "soft_drop_multiplicity"], fill=-1)
    >>> table.z_g.tolist(), table.soft_drop_multiplicity.tolist()
    ([0.4, -1.0], [2.0, 1.0])
    """
    if isinstance(fill, bool) or not isinstance(fill, int | float | np.number):
        msg = f"fill must be a number, not {fill!r}"
        raise TypeError(msg)
    catalogue = Catalogue(particles, R0, options)
    entries, tasks = catalogue.entries(names), catalogue.tasks
    refuse_on_gpu(device, {"a per_list function": any(x.is_users for x in tasks)})
    lists = constituent_lists(particles, [name for x in tasks for name in x.fields])
    # The dearest part sizes the chunks: by the sum they would be too small to repay Python.
    cost = lists.counts + 2
    for task in tasks:
        cost = np.maximum(cost, task.cost_besides_plan(lists))
    plans = {task.plan for task in tasks if task.plan}
    for plan in plans:
        cost = np.maximum(cost, plan.cost(lists.counts))
        for limit, reason in plan.limits:
            lists.refuse_above(limit, reason)
    wishes = frozenset().union(*(task.wishes for task in tasks))

    def work(batch: Batch) -> Column:
        whole = SharedBatch(batch.scratch, lists, batch.own, wishes)
        fields: dict[str, Floats] = {}
        for label, groomer, measure in entries:
            groomed = whole.groomed(groomer) if groomer else None
            is_missing = False if groomed is None else ~groomed.exists
            for part, values in measure(whole if groomed is None else groomed).items():
                name = f"{label}_{part}" if part else label
                if name in fields:
                    msg = f"two observables are called {name}: name them in a dict"
                    raise ValueError(msg)
                fields[name] = np.where(np.isnan(values) | is_missing, fill, values)
        return columns.records(fields)

    # The lists are kept whole and as each groomer leaves them, each with its reclusterings.
    n_copies = (1 + sum(bool(task.select) for task in tasks)) * (1 + len(plans))
    table = Driver(lists, threads, cost=cost, device=device, n_copies=n_copies).run(
        work
    )
    return table if lists.is_one_list else _without_missing_rows(table, fill)


def _without_missing_rows(table: ak.Array, fill: float) -> ak.Array:
    def filled(layout: Content, **_: Any) -> Content | None:
        if not (layout.is_option and layout.content.is_record):
            return None
        index, rows = np.asarray(layout.index.data), layout.content
        return records_of(
            {x: NumpyArray(np.append(rows[x].data, fill)[index]) for x in rows.fields}
        )

    return ak.transform(filled, table)
