"""Energy correlation functions, and the ratios of them that have names."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, cast

import awkward as ak
import numpy as np

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward.columns import Column
from awkjet._arrays.residents import takes_residents
from awkjet._checks import check_choice, check_count
from awkjet._engine.driver import Batch
from awkjet._engine.per_jet import per_jet, points_of
from awkjet._kernels.compiler import Floats, xp
from awkjet._kernels.measures import Measure
from awkjet._kernels.substructure import correlators as kernels
from awkjet._kernels.substructure import geometry
from awkjet.substructure.arguments import check_exponent

# By the number of points. Each allows about 2 × 10¹¹ subsets of one list.
MOST_PARTICLES = {2: 500_000, 3: 10_000, 4: 1_500, 5: 500}
_SUBSETS_PER_COST = 500

_GEOMETRIES: dict[str, Measure] = {
    "pt_R": geometry.PtAndDeltaR(),
    "E_theta": geometry.EnergyAndTheta(),
    "E_inv": geometry.EnergyAndInvariant(),
}
_TWO_MORE = kernels.TwoMore()
_THREE_MORE = kernels.ThreeMore(rest=_TWO_MORE)
_OTHERS = {
    2: _TWO_MORE,
    3: _TWO_MORE,
    4: _THREE_MORE,
    5: kernels.FourMore(rest=_THREE_MORE),
}


class _Factor(NamedTuple):
    """A power of ECFG: of the smallest ``n_angles`` angles, or of all for None."""

    n_points: int
    n_angles: int | None = None
    power: float = 1.0
    stretch: float = 1.0  # its exponent, in units of β


class _Correlator(NamedTuple):
    """A normalised one, as a batch knows it."""

    measure: str
    beta: float
    n_points: int
    n_angles: int | None = None


NAMED = {
    **{
        f"C{n}": [_Factor(n + 1), _Factor(n - 1), _Factor(n, power=-2)]
        for n in (1, 2, 3, 4)
    },
    "D2": [_Factor(3), _Factor(2, power=-3)],
    "N1": [_Factor(2, stretch=2)],
    **{f"N{n}": [_Factor(n + 1, 2), _Factor(n, 1, -2)] for n in (2, 3, 4)},
    "M1": [_Factor(2)],
    **{f"M{n}": [_Factor(n + 1, 1), _Factor(n, 1, -1)] for n in (2, 3, 4)},
    **{f"U{n}": [_Factor(n + 1, 1)] for n in (1, 2, 3, 4)},
}


@lazy
@takes_residents
def energy_correlator(
    particles: Any,
    name: str,
    N: int | None = None,
    *,
    beta: float = 1.0,
    angles: int | None = None,
    alpha: float | None = None,
    measure: str = "pt_R",
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """An energy correlator (arXiv:1305.0007, 1409.6298, 1609.07483) of each list of particles.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    name
        ``"ECF"`` sums, over all subsets of ``N`` particles, the product of their pts and of
        ΔR^``beta`` for each pair. ``"ECFG"`` takes fractions of the scalar sum of pt instead.
        The others are made of those: ``"D2"``, and ``"C1"`` to ``"C4"``, likewise N, M and U.
    N
        The number of points of ``"ECF"`` and ``"ECFG"``, up to 5.
    angles
        For ``"ECFG"``: use only this many of each subset's angles, the smallest.
    alpha
        For ``"D2"``: the exponent in the numerator, giving e₃(α) / e₂(β)^(3α/β).
    measure
        ``"pt_R"``, or for e+e- energies with θ, ``"E_theta"``, or with
        √(2 p_i·p_j / (E_i E_j)), ``"E_inv"``.
    threads, device
        As in `cluster`.

    Returns
    -------
    A number for each list, or NaN where that would divide by zero.

    Raises
    ------
    ValueError
        If a list has more than 500 particles for 5 points, 1,500 for 4, 10,000 for 3 or
        500,000 for 2.

    Examples
    --------
    >>> jets = ak.zip({"pt": [[60, 40], [50]], "eta": [[0, 0.3], [0]], "phi": 0, "mass": 0})
    >>> ak.round(energy_correlator(jets, "ECF", 2), 6).tolist()
    [720.0, 0.0]
    >>> energy_correlator(jets, "D2").tolist()
    [0.0, nan]
    """
    name = check_choice("correlator", name, ("ECF", "ECFG", *NAMED))
    beta = check_exponent("beta", beta)
    factors = _factors(name, N, angles, alpha, beta)
    measure = check_choice("measure", measure, _GEOMETRIES)
    chosen = _GEOMETRIES[measure]
    keys = [
        _Correlator(
            measure,
            beta * x.stretch,
            x.n_points,
            x.n_angles if x.n_points > 2 else None,
        )
        for x in factors
    ]
    n_points = factors[0].n_points

    def cost(lists: ParticleLists) -> Any:
        costs = lists.counts + 1.0
        if limit := MOST_PARTICLES.get(n_points):
            reason = f"the limit for a {n_points}-point correlator is {limit:,}"
            lists.refuse_above(limit, reason)
            costs += costs**n_points / (math.factorial(n_points) * _SUBSETS_PER_COST)
        return costs

    def work(batch: Batch) -> Column:
        scale: Floats = xp().empty(len(batch))  # what the correlators are normalised by
        geometry.total_weights(batch.offsets, points_of(chosen, batch), scale)
        with np.errstate(all="ignore"):
            terms = [
                _value(batch, key) ** x.power
                for key, x in zip(keys, factors, strict=True)
            ]
            if name == "ECF":
                return terms[0] * scale**n_points
            values = math.prod(terms)
        return np.where(np.isfinite(values) & (scale != 0), values, math.nan)

    return per_jet(particles, threads, device, work, cost=cost, wishes=frozenset(keys))


def _factors(
    name: str, N: int | None, angles: int | None, alpha: float | None, beta: float
) -> list[_Factor]:
    """The first has the most points."""
    for argument, value, owners in (
        ("N", N, ("ECF", "ECFG")),
        ("angles", angles, ("ECFG",)),
        ("alpha", alpha, ("D2",)),
    ):
        if value is not None and name not in owners:
            msg = f"{name} has no parameter {argument}, which is for {' and '.join(owners)}"
            raise ValueError(msg)
    if alpha is not None:
        ratio = check_exponent("alpha", alpha) / beta
        return [_Factor(3, stretch=ratio), _Factor(2, power=-3 * ratio)]
    if name in NAMED:
        return NAMED[name]
    if N is None or (N := check_count("N", N)) > max(MOST_PARTICLES):
        msg = f"{name} needs its number of points N, from 0 to {max(MOST_PARTICLES)}"
        raise ValueError(msg)
    n_pairs = math.comb(N, 2)
    if (
        angles is not None
        and (angles := check_count("angles", angles, least=1)) > n_pairs
    ):
        msg = f"angles must be at most {n_pairs}, the number of pairs of {N} points, not {angles}"
        raise ValueError(msg)
    return [_Factor(N, None if angles == n_pairs else angles)]


def _value(batch: Batch, wanted: _Correlator) -> Floats:
    if wanted.n_points < 2:
        return cast("Floats", xp().ones(len(batch)))
    if wanted not in batch.known:
        # All three products of three points' angles come for little more than one.
        keys = [wanted._replace(n_points=3, n_angles=n) for n in (None, 2, 1)]
        rule: kernels.AllAngles = kernels.EveryProduct()
        if wanted.n_points != 3 or len(batch.wishes.intersection(keys)) < 2:
            keys, count = [wanted] * (wanted.n_points > 2), wanted.n_angles
            rule = kernels.SmallestAngles(count=count) if count else kernels.AllAngles()
        two_point, n_point = xp().empty(len(batch)), xp().empty(len(batch) * len(keys))
        measure = _GEOMETRIES[wanted.measure]
        batch.run(
            kernels.correlate,
            batch.offsets,
            points_of(measure, batch),
            measure,
            wanted.beta,
            rule,
            _OTHERS[wanted.n_points],
            kernels.Correlations(two_point=two_point, n_point=n_point),
        )
        batch.known[wanted._replace(n_points=2, n_angles=None)] = two_point
        batch.known.update({key: n_point[k :: len(keys)] for k, key in enumerate(keys)})
    return cast("Floats", batch.known[wanted])
