"""Walking down a jet's clustering tree: soft drop and the mass-drop tagger."""

from __future__ import annotations

import dataclasses
import math
from typing import Any

import awkward as ak

from awkjet._arrays.lazy import lazy
from awkjet._arrays.residents import takes_residents
from awkjet._checks import check_choice, check_flag, check_number
from awkjet._engine.driver import Batch
from awkjet._engine.per_jet import groom
from awkjet._engine.plan import reclustering_plan
from awkjet._engine.seeds import BY_ANGLE, WHOLE_JET
from awkjet._kernels.compiler import Floats
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure.soft_drop import (
    BRANCHES,
    SYMMETRIES,
    Condition,
    Splittings,
    decluster,
)
from awkjet.definitions import Cambridge, Definition
from awkjet.substructure.arguments import (
    LARGEST_EXPONENT,
    check_exponent,
    check_radius,
)


@lazy
@takes_residents
def soft_drop(
    particles: Any,
    *,
    z_cut: float = 0.1,
    beta: float = 0.0,
    R0: float = 1.0,
    tagging: bool = False,
    symmetry: str = "scalar_z",
    follow: str = "pt",
    mu_cut: float | None = None,
    recombination: str = "E",
    constituents: bool = False,
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """Groom each list of particles with soft drop (arXiv:1402.2657).

    The list is reclustered with C/A. From the last merge, the softer branch is dropped until
    a splitting has z > ``z_cut`` (ΔR / ``R0``)^``beta``.

    Parameters
    ----------
    particles
        Lists of particles at any depth, such as ``jets.constituents``.
    z_cut, beta, R0
        The condition. ``beta=0`` is the modified mass-drop tagger, mMDT (arXiv:1307.0007).
    tagging
        If no splitting passes, give ``None`` instead of the one particle that is left.
    symmetry
        What z is: ``"scalar_z"``, min(pt₁, pt₂) / (pt₁ + pt₂); ``"vector_z"``, min(pt₁, pt₂)
        / pt; or ``"y"``, min(pt₁², pt₂²) ΔR² / m². For e+e-, ``"theta_E"`` and
        ``"cos_theta_E"`` take min(E₁, E₂) / (E₁ + E₂), with θ or √(2 - 2 cos θ) for ΔR.
    follow
        Keep the branch with the larger ``"pt"``, ``"mt"``, ``"mass"`` or ``"E"``.
    mu_cut
        Also require that μ = max(m₁, m₂) / m is below this.
    recombination, constituents, threads, device
        As in `cluster`.

    Returns
    -------
    A jet for each list, or ``None`` if the list is empty. The fields ``z_g``, ``R_g`` and
    ``mu`` are those of the splitting that passed, and NaN without one. ``mu`` needs
    the E scheme. With ``symmetry="y"``, reaching a massless pair gives ``None`` for the jet.

    Examples
    --------
    >>> jet = ak.zip({"pt": [[60, 40, 1]], "eta": [[0, 0.3, -0.6]], "phi": 0, "mass": 0})
    >>> groomed = soft_drop(jet, z_cut=0.1, constituents=True)
    >>> groomed.constituent_index.tolist(), ak.round(groomed.z_g, 6).tolist()
    ([[0, 1]], [0.4])
    """
    symmetry = check_choice("symmetry", symmetry, SYMMETRIES)
    chosen: Definition
    if symmetry.endswith("theta_E"):
        chosen, unit = dataclasses.replace(BY_ANGLE, recombination=recombination), 8.0
    else:
        chosen, unit = Cambridge(WHOLE_JET, recombination=recombination), WHOLE_JET**2
    condition = Condition(
        symmetry=SYMMETRIES.index(symmetry),
        follow=BRANCHES.index(check_choice("follow", follow, BRANCHES, {"m": "mass"})),
        z_cut=check_number("z_cut", z_cut, least=0),
        beta=check_exponent("beta", beta, least=-LARGEST_EXPONENT),
        R0=check_radius("R0", R0),
        mu_cut=math.inf if mu_cut is None else check_number("mu_cut", mu_cut, least=0),
        tagging=check_flag("tagging", tagging),
        has_masses=chosen.recombination == "E",
        unit=unit,
    )
    by_mass = (
        symmetry == "y" or BRANCHES[condition.follow] == "mass" or mu_cut is not None
    )
    if by_mass and not condition.has_masses:
        msg = (
            "symmetry='y', follow='mass' and mu_cut need masses: use recombination='E'"
        )
        raise ValueError(msg)

    def select(batch: Batch, jets: Selection) -> dict[str, Floats]:
        splittings = Splittings.allocate(len(batch))
        batch.run(decluster, batch.history, condition, jets, splittings)
        return splittings.columns()

    return groom(
        particles, threads, device, select, reclustering_plan(chosen), constituents
    )


@lazy
@takes_residents
def mass_drop(
    particles: Any,
    *,
    mu_cut: float = 0.67,
    y_cut: float = 0.09,
    constituents: bool = False,
    threads: int | None = None,
    device: str | None = None,
) -> ak.Array:
    """Tag each list of particles with the mass-drop tagger (arXiv:0802.2470).

    The list is reclustered with C/A, and the heavier branch is followed to the first splitting
    with max(m₁, m₂) < ``mu_cut`` m and y = min(pt₁², pt₂²) ΔR² / m² > ``y_cut``.

    Returns
    -------
    As `soft_drop`, with y in ``z_g``; ``None`` for a list with no such splitting.

    Examples
    --------
    >>> jets = ak.zip({"pt": [[60, 40], [99, 1]], "eta": [[0, 0.3]] * 2, "phi": 0, "mass": 0})
    >>> ak.round(mass_drop(jets).R_g, 6).tolist()
    [0.3, None]
    """
    return soft_drop(
        particles,
        z_cut=check_number("y_cut", y_cut, least=0),
        tagging=True,
        symmetry="y",
        follow="mass",
        mu_cut=mu_cut,
        constituents=constituents,
        threads=threads,
        device=device,
    )
