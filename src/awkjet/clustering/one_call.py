"""`cluster`: jets in one call, keeping no more history than the chunk in hand."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import awkward as ak

from awkjet._arrays.inward.normalise import as_records
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.residents import takes_residents
from awkjet._checks import check_choice
from awkjet._engine.areas import AreaMethod, area_method
from awkjet._engine.association import Association
from awkjet._engine.driver import Batch, Driver, refuse_on_gpu
from awkjet._engine.flavour import Flavouring, flavouring_for
from awkjet._engine.flavour_inputs import fields_for
from awkjet._engine.photons import Photons
from awkjet._engine.plan import plan_for
from awkjet._engine.selections import JetRequest, jet_records, resolution_of
from awkjet._engine.strategies import STRATEGIES
from awkjet.definitions import Cone, Definition, definition
from awkjet.definitions.areas import Area, area_definition
from awkjet.definitions.flavour import CMP, Flavour


@lazy
@takes_residents
def cluster(
    particles: Any,
    algorithm: str | Definition = "antikt",
    *,
    R: float | None = None,
    p: float | None = None,
    min_pt: float = 0.0,
    min_E: float = 0.0,
    order: str = "pt",
    n_jets: int | None = None,
    dcut: float | None = None,
    ycut: float | None = None,
    recombination: str | None = None,
    constituents: bool = False,
    area: str | Area | None = None,
    ghosts: Mapping[str, Any] | None = None,
    flavour: Flavour | None = None,
    photon: Any = None,
    strategy: str = "auto",
    threads: int | None = None,
    device: str | None = None,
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
    min_pt, min_E
        Leave out jets with less transverse momentum, or less energy, than this.
    order
        Jets come by falling ``"pt"``, or as is usual in e+e-, by falling ``"E"``.
    n_jets, dcut, ycut
        Give one of these for exclusive jets: stop at this many, or before the first
        distance above ``dcut``, or above ``ycut`` times the squared total energy.
    recombination
        ``"E"`` (the default), ``"pt"``, ``"pt2"``, ``"Et"``, ``"Et2"``, ``"BIpt"``,
        ``"BIpt2"``, ``"WTA_pt"``, ``"WTA_modp"``, ``"E0"`` or ``"p"``.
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
    flavour
        Such as ``awkjet.IFN("b")``, or `CMP`, `GHS`, `SDF` or `NetFlavour`. The jets gain
        ``net_b``, and so on for each species.
    photon
        For `Centauro` in a frame that is boosted along z from the Breit frame: the virtual
        photon's momentum in each event.
    strategy
        How to find the pair to merge. Without exact ties it changes only the time.
    threads
        By default the cores that the process may use, less where ``OMP_NUM_THREADS``
        or ``NUMBA_NUM_THREADS`` says so. It never changes the result.
    device
        ``"cpu"``, ``"cuda"``, or one GPU such as ``"cuda:1"``. By default the work runs where
        the input is. A GPU serves the sequential algorithms, without areas, ghosts or flavours.

    Returns
    -------
    A list of jets for each list of particles, as vector's ``Momentum4D``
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
    chosen = definition(algorithm, R=R, p=p, recombination=recombination)
    request = JetRequest(
        resolution_of(n_jets, dcut, ycut),
        min_pt,
        constituents,
        min_E=min_E,
        order=order,
    )
    exclusive = request.resolution is not None
    strategy = check_choice("strategy", strategy, STRATEGIES)
    plan = plan_for(chosen, strategy, ordered=exclusive)
    if exclusive and not chosen.has_exclusive_jets:
        raise ValueError(chosen.why_not_exclusive())
    if not exclusive and not chosen.has_inclusive_jets:
        msg = f"{chosen.name} merges a whole event into one jet: give n_jets, dcut or ycut"
        raise ValueError(msg)
    if device is not None:
        _check_served(
            device,
            chosen,
            strategy,
            area=area,
            ghosts=ghosts,
            flavour=flavour,
            photon=photon,
        )
    methods = [] if area is None else [area_method(chosen, area_definition(area))]
    flavouring, further = None, []
    if flavour is not None:
        others = {
            "n_jets": n_jets,
            "dcut": dcut,
            "ycut": ycut,
            "area": area,
            "ghosts": ghosts,
        }
        others["strategy"] = None if strategy == "auto" else strategy
        flavouring = flavouring_for(
            flavour, chosen, [k for k, x in others.items() if x is not None]
        )
        particles = as_records(particles)
        further = fields_for(flavour, particles.layout)
    lists = ParticleLists(particles, fields=further)
    associations = [] if ghosts is None else [Association(chosen, lists, ghosts)]
    extras: list[AreaMethod | Association] = [*methods, *associations]
    # These two need more than the momenta, and so cluster for themselves.
    clusterer: Flavouring | Photons | None = (
        flavouring if isinstance(flavour, CMP) else None
    )
    if photon is not None:
        if ghosts is not None:
            msg = "ghosts cannot be associated with a photon for each event: see to_breit_frame"
            raise ValueError(msg)
        clusterer = Photons(chosen, lists, photon)

    def work(batch: Batch) -> Column:
        if clusterer:
            batch.history = clusterer.history(batch, plan)
        jets = request.select(batch)
        fields = flavouring.fields(batch, jets) if flavouring else {}
        for extra in extras:
            fields |= extra.fields(batch, jets)
        return columns.lists(
            jets.offsets, jet_records(batch, jets, request.constituents, fields)
        )

    cost = sum(extra.cost(lists.counts) for extra in extras)
    if flavouring:
        cost = cost + flavouring.cost(lists)
    return Driver(
        lists, threads, plan, cost, clusters=not clusterer, device=device
    ).run(work, *(array for x in associations for array in x.arrays))


def _check_served(
    device: str, chosen: Definition, strategy: str, **extras: Any
) -> None:
    unserved = {name: x is not None for name, x in extras.items()}
    unserved[chosen.name] = isinstance(chosen, Cone)
    unserved[f"strategy {strategy!r}"] = strategy not in ("auto", "tiled")
    refuse_on_gpu(device, unserved)
