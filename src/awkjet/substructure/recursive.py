"""Recursive soft drop, iterated soft drop and dynamical grooming."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.residents import takes_residents
from awkjet._checks import check_count, check_flag, check_number
from awkjet._engine.driver import Batch
from awkjet._engine.per_jet import groom, per_jet
from awkjet._engine.plan import reclustering_plan
from awkjet._engine.seeds import WHOLE_JET
from awkjet._kernels.compiler import Floats, Ints, xp
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure import recursive
from awkjet._kernels.substructure.soft_drop import Splittings
from awkjet.definitions import Cambridge
from awkjet.substructure.arguments import LARGEST_EXPONENT, check_exponent, check_radius

_TREE, _UNIT = Cambridge(WHOLE_JET), WHOLE_JET**2
_MOST_PASSES = 1000  # each looks through all the branches that are held


def _hardness(z_cut: float, beta: float, R0: float) -> recursive.Hardness:
    return recursive.Hardness(
        z_cut=check_number("z_cut", z_cut, least=0),
        beta=check_exponent("beta", beta, least=-LARGEST_EXPONENT),
        R0=check_radius("R0", R0),
        unit=_UNIT,
    )


@lazy
@takes_residents
def recursive_soft_drop(
    particles: Any,
    *,
    z_cut: float = 0.1,
    beta: float = 1.0,
    R0: float = 0.8,
    n: int | None = None,
    dynamical_R0: bool = False,
    fixed_depth: bool = False,
    constituents: bool = False,
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """Groom each list of particles with recursive soft drop (arXiv:1804.03657).

    As `soft_drop`, but both branches of a splitting that passes are groomed in their turn, the
    widest splitting first.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    z_cut, beta, R0
        A splitting passes if z > ``z_cut`` (ΔR / ``R0``)^``beta``.
    n
        Stop when this many have passed: 1 is soft drop, and 2 suits three prongs. By default,
        never.
    dynamical_R0
        Below a splitting that passes, its ΔR is R0.
    fixed_depth
        Count the n along each path from the root, and not over the whole tree.
    constituents, threads, device
        As in `cluster`.

    Returns
    -------
    As `soft_drop`, with the ``z_g``, ``R_g`` and ``mu`` of the first splitting to pass.

    Examples
    --------
    >>> jet = ak.zip({"pt": [[60, 40, 1]], "eta": [[0, 0.5, 0.7]], "phi": 0, "mass": 0})
    >>> recursive_soft_drop(jet).pt.tolist(), recursive_soft_drop(jet, n=1).pt.tolist()
    ([100.0], [101.0])
    """
    hardness = _hardness(z_cut, beta, R0)
    recursion = recursive.Recursion(
        n_passes=recursive.ENDLESS if n is None else check_count("n", n),
        is_depth=check_flag("fixed_depth", fixed_depth),
        is_dynamical=check_flag("dynamical_R0", dynamical_R0),
    )
    if recursion.n_passes > _MOST_PASSES:
        msg = f"n must be at most {_MOST_PASSES}, or None for no end, not {n}"
        raise ValueError(msg)
    if fixed_depth and (n is None or dynamical_R0):
        msg = "fixed_depth needs n, and is not defined together with dynamical_R0"
        raise ValueError(msg)

    def select(batch: Batch, jets: Selection) -> dict[str, Floats]:
        splittings = Splittings.allocate(len(batch))
        batch.history = batch.history.copy()  # other observables may share the tree
        batch.run(
            recursive.drop_recursively,
            batch.history,
            hardness,
            recursion,
            jets,
            splittings,
        )
        return splittings.columns()

    return groom(
        particles, threads, device, select, reclustering_plan(_TREE), constituents
    )


@lazy
@takes_residents
def iterated_soft_drop(
    particles: Any,
    *,
    z_cut: float = 0.007,
    beta: float = -1.0,
    R0: float = 0.8,
    theta_cut: float = 0.0,
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """The soft-drop multiplicity n_SD (arXiv:1704.06266) of each list of particles.

    It is the number of splittings along the harder branch of the C/A tree that have
    z > ``z_cut`` (ΔR / ``R0``)^``beta``, before the first with ΔR < ``theta_cut``.

    Examples
    --------
    >>> jet = ak.zip({"pt": [[60, 40, 5]], "eta": [[0, 0.3, -0.6]], "phi": 0, "mass": 0})
    >>> iterated_soft_drop(jet).tolist(), iterated_soft_drop(jet, theta_cut=0.4).tolist()
    ([2], [1])
    """
    hardness = _hardness(z_cut, beta, R0)
    least = check_number("theta_cut", theta_cut, least=0)

    def work(batch: Batch) -> Column:
        counts: Ints = xp().empty(len(batch), np.int64)
        batch.run(recursive.count_passing, batch.history, hardness, least, counts)
        return counts

    return per_jet(particles, threads, device, work, reclustering_plan(_TREE))


@lazy
@takes_residents
def dynamical_grooming(
    particles: Any,
    *,
    a: float = 1.0,
    R0: float = 0.8,
    constituents: bool = False,
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """Groom each list of particles dynamically (arXiv:1911.00375).

    Of the splittings along the harder branch of the C/A tree, this keeps the one with the largest
    κ = z (1 − z) (pt / pt_jet) (ΔR / ``R0``)^``a``.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    a
        0.1 favours the most even splitting, 1 the largest kt, and 2 the earliest formed.
    R0
        It only scales κ.
    constituents, threads, device
        As in `cluster`.

    Returns
    -------
    A jet for each list, or ``None`` if the list is empty. The fields ``z_g``, ``R_g``, ``kt_g``
    and ``kappa`` are those of its splitting, and NaN for one particle.

    Examples
    --------
    >>> jet = ak.zip({"pt": [[60, 40, 1]], "eta": [[0, 0.3, -0.6]], "phi": 0, "mass": 0})
    >>> ak.round(dynamical_grooming(jet).kt_g, 6).tolist()
    [12.0]
    """
    a, R0 = check_exponent("a", a), check_radius("R0", R0)

    def select(batch: Batch, jets: Selection) -> dict[str, Floats]:
        fields = {
            name: xp().empty(len(batch)) for name in ("z_g", "R_g", "kt_g", "kappa")
        }
        found = recursive.Hardest.unchecked(**fields)
        batch.run(recursive.select_by_kappa, batch.history, _UNIT, a, R0, jets, found)
        return fields

    return groom(
        particles, threads, device, select, reclustering_plan(_TREE), constituents
    )
