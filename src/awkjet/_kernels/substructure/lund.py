"""Lund declusterings: the splittings along the harder branch of a history."""

from __future__ import annotations

import math

from awkjet._kernels.compiler import Floats, Ints, Scratch, Struct, inline, kernel, new
from awkjet._kernels.compiler.simd import sqrt
from awkjet._kernels.elementary import atan2
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.kinematics import angles_of, mass_squared, pt_squared, wrapped
from awkjet._kernels.queries import Selection

VARIABLES = ("Delta", "kt", "z", "kappa", "psi", "mass")


class Declusterings(Struct):
    """A list of splittings for each jet that is followed."""

    offsets: Ints
    Delta: Floats
    kt: Floats
    z: Floats
    kappa: Floats
    psi: Floats
    mass: Floats


@kernel
def follow_harder(
    scratch: Scratch,
    history: History,
    jets: Selection,
    found: Declusterings,
    emissions: Selection,
) -> None:
    """``emissions`` gets the softer branch of each splitting, to be followed in its turn."""
    event, count = new(scratch, EventHistory), 0
    for number in range(len(history.n_steps)):
        history.open(number, event)
        for jet in range(jets.offsets[number], jets.offsets[number + 1]):
            node = jets.nodes[jet]
            while node >= event.n_inputs:
                harder, softer = event.parents_by_pt(node - event.n_inputs)
                _describe(event, node, harder, softer, found, count)
                emissions.nodes[count] = softer
                node, count = harder, count + 1
            found.offsets[jet + 1] = count
        emissions.offsets[number + 1] = count


@inline
def _describe(
    event: EventHistory,
    node: int,
    harder: int,
    softer: int,
    found: Declusterings,
    at: int,
) -> None:
    a, b = event.momentum(harder), event.momentum(softer)
    (y_a, phi_a), (y_b, phi_b) = angles_of(a), angles_of(b)
    dy, dphi = y_b - y_a, wrapped(phi_b - phi_a)
    delta, pt = sqrt(dy * dy + dphi * dphi), sqrt(pt_squared(b))
    z = pt / (pt + sqrt(pt_squared(a))) if pt else 0.0
    m2 = mass_squared(event.momentum(node))
    found.Delta[at], found.kt[at] = delta, pt * delta
    found.z[at], found.kappa[at] = z, z * delta
    found.psi[at], found.mass[at] = atan2(dy, dphi), math.copysign(sqrt(abs(m2)), m2)
