"""`cluster`: jets in one call, keeping no more history than the chunk in hand."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import awkward as ak

from awkjet._arrays.alignment import inheriting
from awkjet._arrays.particle_lists import ParticleLists
from awkjet._kernels.compiler import Scratch
from awkjet._lazy import lazy
from awkjet._parallel import Chunk, Columns, collect, thread_count
from awkjet.clustering.areas import area_method
from awkjet.clustering.association import associations_of
from awkjet.clustering.ghosts import Clustered, Extra, with_extra_cost
from awkjet.clustering.plan import plan_for
from awkjet.clustering.requests import JetRequest, jet_columns, resolution_of, wrap_jets
from awkjet.definitions import Cone, Definition, EECambridge, definition
from awkjet.definitions.areas import Area, area_definition


@lazy
def cluster(
    particles: Any,
    algorithm: str | Definition = "antikt",
    *,
    R: float | None = None,
    p: float | None = None,
    min_pt: float = 0.0,
    n_jets: int | None = None,
    dcut: float | None = None,
    ycut: float | None = None,
    recombination: str | None = None,
    constituents: bool = False,
    area: str | Area | None = None,
    ghosts: Mapping[str, Any] | None = None,
    strategy: str = "auto",
    threads: int | None = None,
) -> ak.Array:
    """Cluster each list of particles into jets.

    Parameters
    ----------
    particles
        Lists of records, at any depth, with the fields of a four-momentum in any of
        vector's coordinates; or a NumPy array whose last axis is ``(px, py, pz, E)``.
    algorithm
        ``"antikt"``, ``"kt"``, ``"cambridge"``, ``"genkt"``, ``"durham"``, ``"ee_genkt"``,
        ``"jade"``, ``"siscone"``, or a definition such as
        ``awkjet.Valencia(R=1.0, beta=1.2)``.
    R
        The radius, up to 1000. In hadron collisions it is 0.4 unless given.
    p
        The power of the momentum in ``"genkt"`` and ``"ee_genkt"``.
    min_pt
        Leave out jets with less transverse momentum than this.
    n_jets, dcut, ycut
        Give one of these for exclusive jets: stop at this many, or before the first
        distance above ``dcut``, or above ``ycut`` times the squared total energy.
    recombination
        ``"E"`` (the default), ``"pt"``, ``"pt2"``, ``"Et"``, ``"Et2"``, ``"BIpt"``,
        ``"BIpt2"``, ``"WTA_pt"`` or ``"WTA_modp"``.
    constituents
        Give the jets the fields ``constituents``, which are the input records, and
        ``constituent_index``, their positions in the input lists.
    area
        ``"active"``, ``"passive"``, ``"voronoi"``, or a definition such as
        ``awkjet.ActiveArea(repeats=5)``. The jets gain ``area``, and the four-vector area
        ``area_px, area_py, area_pz, area_E``.
    ghosts
        Named lists of objects, as in ``{"b_hadrons": hadrons}``. The jets gain
        ``b_hadrons``, those that would join them if they were infinitely soft, and
        ``b_hadrons_index``. Neither this nor ``area`` changes the jets.
    strategy
        How to find the pair to merge. Without exact ties it changes only the time.
    threads
        By default the cores that the process may use, less where ``OMP_NUM_THREADS``
        or ``NUMBA_NUM_THREADS`` says so. It never changes the result.

    Returns
    -------
    A list of jets for each list of particles, by falling pt, as vector's ``Momentum4D``
    with float64 ``px, py, pz, E``.

    Raises
    ------
    InvalidMomentumError
        A ``ValueError`` that names the first particle with a NaN or an infinity.

    Examples
    --------
    >>> particles = ak.zip(
    ...     {"pt": [[30, 10, 20]], "eta": [[0, 0.1, 2]], "phi": [[1, 1, 1]], "mass": 0}
    ... )
    >>> jets = cluster(particles, R=0.4, constituents=True)
    >>> jets.constituent_index.tolist()
    [[[0, 1], [2]]]
    >>> round(float(jets.pt[0, 0]), 6)
    40.0
    """
    plan = plan_for(
        definition(algorithm, R=R, p=p, recombination=recombination), strategy
    )
    request = JetRequest(resolution_of(n_jets, dcut, ycut), min_pt, constituents)
    exclusive = request.resolution is not None
    _check_meaning(plan.definition, exclusive=exclusive)
    method = (
        None if area is None else area_method(plan.definition, area_definition(area))
    )
    threads = thread_count(threads)
    lists = ParticleLists(particles)
    associations = associations_of(plan.definition, lists, ghosts)
    extras: list[Extra] = [method, *associations] if method else [*associations]
    chunks = plan.chunks(lists, threads)
    if extras:
        cost = sum(extra.cost(lists.counts) for extra in extras)
        chunks = with_extra_cost(chunks, cost, threads)

    def work(scratch: Scratch, chunk: Chunk) -> Columns:
        offsets, momenta = lists.read(chunk.start, chunk.stop)
        history = plan.history(scratch, offsets, momenta, ordered=exclusive)
        jets = request.select(scratch, history)
        columns = jet_columns(
            scratch, lists, chunk, history, jets, constituents=request.constituents
        )
        for extra in extras:
            columns |= extra.columns(
                scratch, Clustered(plan, chunk, momenta, history, jets)
            )
        return columns

    columns = collect(work, chunks, threads)
    fields = {
        name: field for extra in extras for name, field in extra.fields(columns).items()
    }
    jets = wrap_jets(lists, columns, fields)
    if associations:
        return inheriting(jets, [lists.array, *(ghost.array for ghost in associations)])
    return jets


def _check_meaning(chosen: Definition, *, exclusive: bool) -> None:
    if exclusive and isinstance(chosen, EECambridge):
        msg = "ee_cambridge has inclusive jets only: set their resolution in EECambridge(ycut=...)"
    elif exclusive and isinstance(chosen, Cone):
        msg = f"{chosen.name} has inclusive jets only: leave out n_jets, dcut and ycut"
    elif exclusive and not chosen.has_exclusive_jets:
        msg = (
            f"exclusive jets mean nothing for {chosen}, which merges hard particles first: use "
            "'kt', 'cambridge' or 'durham', or leave out n_jets, dcut and ycut"
        )
    elif not exclusive and not chosen.has_inclusive_jets:
        msg = f"{chosen.name} merges a whole event into one jet: give n_jets, dcut or ycut"
    else:
        return
    raise ValueError(msg)
