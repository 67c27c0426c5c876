"""Soft-drop flavour (arXiv:2205.01109): the flavour of what soft drop leaves of a JADE tree."""

from __future__ import annotations

import numpy as np
import numpy.typing as npt

from awkjet._kernels.compiler import Scratch, kernel, new
from awkjet._kernels.compiler.simd import sqrt
from awkjet._kernels.flavour.species import Flavours
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.kinematics import angles_of, delta_r_squared, pt_squared
from awkjet._kernels.queries import Constituents, Selection
from awkjet._kernels.substructure.geometry import root_raised
from awkjet._kernels.substructure.reclustered import hardest_jet, select_one


@kernel
def mark_flavoured(
    members: Constituents, flavours: Flavours, has_flavour: npt.NDArray[np.bool_]
) -> None:
    """Which jets have a flavoured constituent."""
    for jet in range(len(has_flavour)):
        found = False
        for k in range(members.offsets[jet], members.offsets[jet + 1]):
            found |= flavours.is_flavoured(members.position[k])
        has_flavour[jet] = found


@kernel
def select_groomed(
    scratch: Scratch,
    history: History,
    z_cut: float,
    beta: float,
    R0: float,
    jets: Selection,
) -> None:
    """Unlike in a C/A tree, the distances of the steps say nothing of their angles."""
    event = new(scratch, EventHistory)
    for number in range(len(history.n_steps)):
        history.open(number, event)
        node = hardest_jet(event)
        while node >= event.n_inputs:
            harder, softer = event.parents_by_pt(node - event.n_inputs)
            a, b = event.momentum(harder), event.momentum(softer)
            (y_a, phi_a), (y_b, phi_b) = angles_of(a), angles_of(b)
            angle2 = delta_r_squared(y_a, phi_a, y_b, phi_b) / (R0 * R0)
            z = sqrt(pt_squared(b)) / (sqrt(pt_squared(a)) + sqrt(pt_squared(b)))
            if z > z_cut * root_raised(angle2, beta):
                break
            node = harder
        select_one(jets, number, node)
