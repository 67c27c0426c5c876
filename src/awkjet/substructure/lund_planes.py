"""Lund declusterings: the planes of a jet, its whole tree, and those of an e+e- event."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.lazy import lazy
from awkjet._arrays.marks import RECORD_NAME
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.residents import takes_residents
from awkjet._checks import check_count, check_flag, check_number
from awkjet._engine.driver import Batch
from awkjet._engine.per_jet import per_jet
from awkjet._engine.plan import reclustering_plan
from awkjet._engine.seeds import BY_ANGLE
from awkjet._engine.selections import hardest_jets
from awkjet._kernels.compiler import Ints, xp
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure.ee_lund import (
    EE_VARIABLES,
    EESplittings,
    list_ee_splittings,
)
from awkjet._kernels.substructure.lund import VARIABLES, Declusterings, follow_harder
from awkjet._kernels.substructure.lund_tree import (
    LINKS,
    LundTree,
    describe_splittings,
    list_splittings,
)
from awkjet.substructure.arguments import reclustering


@lazy
@takes_residents
def lund(
    particles: Any,
    *,
    secondary: bool = False,
    algorithm: str = "cambridge",
    recombination: str = "E",
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """The Lund declusterings (arXiv:1807.04758) of each list of particles.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    secondary
        Give each declustering a field ``secondary``: the declusterings of its softer branch.
    algorithm
        What to recluster with: ``"cambridge"``, ``"kt"`` or ``"antikt"``.
    recombination, threads, device
        As in `cluster`.

    Returns
    -------
    For each list, the splittings along the branch of higher pt, from the last merge on. With
    a harder branch a and a softer b, their fields are ``Delta`` = ΔR, ``kt`` = pt_b Δ,
    ``z`` = pt_b / (pt_a + pt_b), ``kappa`` = z Δ, ``psi`` = atan2(y_b - y_a, φ_b - φ_a) and
    the pair's ``mass``.

    Examples
    --------
    >>> jet = ak.zip({"pt": [[60, 40]], "eta": [[0, 0.3]], "phi": 0, "mass": 0})
    >>> ak.round(lund(jet).kt, 6).tolist()
    [[12.0]]
    """
    plan = reclustering_plan(reclustering(algorithm, recombination=recombination))
    secondary = check_flag("secondary", secondary)

    def work(batch: Batch) -> Column:
        fields, _, emissions = _declusterings(batch, hardest_jets(batch))
        if secondary:
            inner, offsets, _ = _declusterings(batch, emissions)
            fields["secondary"] = columns.lists(offsets, columns.records(inner))
        # The emissions are by list, whereas an empty list has no jet.
        return columns.lists(emissions.offsets, columns.records(fields))

    return per_jet(particles, threads, device, work, plan)


def _declusterings(
    batch: Batch, jets: Selection
) -> tuple[dict[str, Column], Ints, Selection]:
    """The splittings of some jets, their offsets by jet, and the softer branch of each."""
    offsets = xp().zeros(int(jets.offsets[-1]) + 1, np.int64)
    room = {name: xp().empty(len(batch.history.first)) for name in VARIABLES}
    emissions = Selection.allocate(batch.history)
    found = Declusterings(offsets=offsets, **room)
    batch.run(follow_harder, batch.history, jets, found, emissions)
    batch.close_up(offsets, *room.values(), groups=jets.offsets)
    batch.close_up(emissions.offsets, emissions.nodes)
    return {**room}, offsets, emissions


@lazy
@takes_residents
def lund_tree(
    particles: Any,
    *,
    min_Delta: float = 0.0,
    min_kt: float = 0.0,
    algorithm: str = "cambridge",
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """Every Lund declustering of each list of particles, as the nodes and edges of a graph.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    min_Delta
        A splitting with a smaller Δ ends its branch.
    min_kt
        One with a smaller kt is left out with all of its softer branch, and the harder takes its
        place.
    algorithm, threads, device
        As in `lund`.

    Returns
    -------
    For each list: a splitting, then all of its harder branch, then all of its softer. They have the
    fields of `lund`; the momenta ``harder_branch`` and ``softer_branch``; ``depth``, the number of
    softer branches on the way from the root; and ``parent``, ``harder`` and ``softer``, which are
    positions in the list, or −1.

    Examples
    --------
    >>> jet = ak.zip({"pt": [[60, 30, 10]], "eta": [[0, 0.5, 0.6]], "phi": 0, "mass": 0})
    >>> lund_tree(jet)[["depth", "parent", "softer"]].tolist()
    [[{'depth': 0, 'parent': -1, 'softer': 1}, {'depth': 1, 'parent': 0, 'softer': -1}]]
    """
    plan = reclustering_plan(reclustering(algorithm))
    least_angle = check_number("min_Delta", min_Delta, least=0)
    least_kt = check_number("min_kt", min_kt, least=0)

    def work(batch: Batch) -> Column:
        room, offsets = len(batch.history.first), xp().zeros(len(batch) + 1, np.int64)
        links = {name: xp().empty(room, np.int32) for name in LINKS}
        branches = {
            f"{name}_branch": Particles.allocate(room) for name in ("harder", "softer")
        }
        tree = LundTree.unchecked(offsets=offsets, **links, **branches)
        batch.run(list_splittings, batch.history, least_angle, least_kt, tree)
        components = [
            x for branch in branches.values() for x in branch.columns().values()
        ]
        batch.close_up(offsets, *links.values(), *components)
        values = {name: xp().empty(int(offsets[-1])) for name in VARIABLES}
        describe_splittings(tree, Declusterings.unchecked(offsets=offsets, **values))
        momenta = {
            name: columns.records(branch.columns(), {"__record__": RECORD_NAME})
            for name, branch in branches.items()
        }
        return columns.lists(offsets, columns.records({**values, **links, **momenta}))

    return per_jet(particles, threads, device, work, plan)


@lazy
@takes_residents
def ee_lund(
    particles: Any,
    *,
    max_depth: int | None = 0,
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """The Lund declusterings (arXiv:2103.16526) of each e+e- event.

    Particles are merged by angle until two objects remain, and those are taken apart again.

    Parameters
    ----------
    particles
        A list of particles for each event.
    max_depth
        How many softer branches may lie on the way to a splitting: 0 for the primary plane, and
        ``None`` for any number.
    threads, device
        As in `cluster`.

    Returns
    -------
    The splittings of both sides, by falling kt. With a the branch of larger ``|p|``, b the other,
    and θ between them, the fields are ``eta`` = −ln tan(θ/2), ``kt`` = ``|p_b|`` sin θ,
    ``z`` = ``|p_b| / (|p_a| + |p_b|)``, ``kappa`` = z sin θ, the azimuth ``psi``, the pair's
    ``mass``, ``depth``, and ``side``: 1 for the object with the larger pz, and −1 for the other.

    Examples
    --------
    >>> event = np.array([[0, 0, 9, 9], [3, 0, 4, 5], [-3, 0, -13, 178**0.5]])
    >>> plane = ee_lund(event)
    >>> ak.round(plane.kt, 6).tolist(), plane.side.tolist()
    ([3.0], [1])
    """
    deepest = -1 if max_depth is None else check_count("max_depth", max_depth)

    def work(batch: Batch) -> Column:
        room, offsets = len(batch.history.first), xp().zeros(len(batch) + 1, np.int64)
        fields: dict[str, Any] = {name: xp().empty(room) for name in EE_VARIABLES}
        fields |= {name: xp().empty(room, np.int32) for name in ("depth", "side")}
        found = EESplittings.unchecked(
            offsets=offsets, order=xp().empty(room, np.int32), **fields
        )
        batch.run(list_ee_splittings, batch.history, deepest, found)
        batch.close_up(offsets, found.order)
        order = found.order[: int(offsets[-1])].astype(np.intp)
        return columns.lists(
            offsets, columns.records({k: x[order] for k, x in fields.items()})
        )

    return per_jet(particles, threads, device, work, reclustering_plan(BY_ANGLE))
