"""Lund declusterings: the splittings along the harder branch of a history."""

from __future__ import annotations

from typing import NamedTuple

from awkjet._kernels.compiler import (
    Floats,
    Ints,
    Scratch,
    Struct,
    first_place,
    inline,
    kernel,
    new,
    share,
)
from awkjet._kernels.compiler.simd import Vec, select, sqrt
from awkjet._kernels.elementary import atan2
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.kinematics import (
    Momentum,
    angles_of,
    pt_squared,
    signed_mass,
    wrapped,
)
from awkjet._kernels.queries import Selection


class LundVariables(NamedTuple):
    Delta: Vec
    kt: Vec
    z: Vec
    kappa: Vec
    psi: Vec
    mass: Vec


VARIABLES = LundVariables._fields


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
    event = new(scratch, EventHistory)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        count = first_place(emissions.offsets, number, event.offset)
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
    values = variables_of(
        event.momentum(harder), event.momentum(softer), event.momentum(node)
    )
    found.Delta[at], found.kt[at], found.z[at] = values.Delta, values.kt, values.z
    found.kappa[at] = values.kappa
    found.psi[at] = values.psi
    found.mass[at] = values.mass


@inline
def variables_of(a: Momentum, b: Momentum, merged: Momentum) -> LundVariables:
    """For a harder branch and a softer one."""
    (y_a, phi_a), (y_b, phi_b) = angles_of(a), angles_of(b)
    dy, dphi = y_b - y_a, wrapped(phi_b - phi_a)
    delta, pt = sqrt(dy * dy + dphi * dphi), sqrt(pt_squared(b))
    z = select(pt > 0.0, pt / (pt + sqrt(pt_squared(a))), 0.0)
    return LundVariables(
        delta, pt * delta, z, z * delta, atan2(dy, dphi), signed_mass(merged)
    )
