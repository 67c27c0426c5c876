"""From a definition to the kernels' distance measure and recombination scheme."""

from __future__ import annotations

import math

from awkjet import definitions as d
from awkjet._kernels import recombination
from awkjet._kernels.measures import Measure, centauro, cylinder, sphere


def measure_of(definition: d.Definition) -> Measure:
    match definition:
        case (
            d.AntiKt(R=R, p=p)
            | d.Kt(R=R, p=p)
            | d.Cambridge(R=R, p=p)
            | d.GenKt(R=R, p=p)
        ):
            return cylinder.GenKt(radius=R, power=p, scale=1 / (R * R))
        case d.VariableR(rho=rho, R_min=R_min, R_max=R_max, p=p):
            return cylinder.VariableR(
                radius=R_max, power=p, rho=rho, least_radius=R_min
            )
        case d.Durham():
            # An opening wider than any pair, at which the last step has FastJet's 16 E².
            return sphere.EEGenKt(power=1.0, opening=8.0, scale=2.0)
        case d.EEGenKt(R=R, p=p):
            opening = 1 - math.cos(R) if math.pi >= R else 3 + math.cos(R)
            if R < 0.1:  # where that would cancel
                opening = 2 * math.sin(R / 2) ** 2
            return sphere.EEGenKt(power=p, opening=opening, scale=1 / opening)
        case d.Valencia(R=R, beta=beta, gamma=float(gamma)):
            return sphere.Valencia(
                power=beta, gamma=gamma, opening=R * R / 2, scale=2 / (R * R)
            )
        case d.Jade():
            return sphere.Jade(scale=2.0)
        case d.EECambridge(ycut=ycut):
            return sphere.EECambridge(ycut=ycut)
        case d.Centauro(R=R, photon_E=energy, photon_pz=pz):
            boost = (
                -math.sqrt(pz**2 - energy**2) / (energy + pz) if energy and pz else 1.0
            )
            return centauro.Centauro(
                stretch=2 * boost, opening=R * R, scale=1 / (R * R)
            )
    msg = f"{type(definition).__name__} is not a sequential algorithm, so it has no history"
    raise TypeError(msg)


def has_equal_beam_distances(definition: d.Definition) -> bool:
    if isinstance(definition, d.Cambridge | d.GenKt | d.EEGenKt):
        return definition.p == 0
    return isinstance(definition, d.Centauro)


def scheme_of(definition: d.Definition) -> recombination.Scheme:
    match definition.recombination:
        case "E":
            return recombination.Scheme()
        case "WTA_pt":
            return recombination.WinnerByPt()
        case "WTA_modp":
            return recombination.WinnerByMomentum()
        case weight:
            return recombination.Weighted(squared=weight.endswith("2"))
