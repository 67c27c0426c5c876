"""Centauro with a photon for each event."""

from __future__ import annotations

from typing import Any

import numpy as np

from awkjet._arrays.inward.alignment import spread
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.inward.singles import is_constant, single_momenta
from awkjet._engine.driver import Batch
from awkjet._engine.plan import AnyPlan
from awkjet._kernels.frames import add_up_again
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Particles
from awkjet.definitions import Centauro, Definition

_MOST_PT = 1e-4  # of Q; above the rounding of float32


class Photons:
    """A boost along z multiplies each η̄ of an event alike, and so does scaling its px and py."""

    def __init__(
        self, definition: Definition, lists: ParticleLists, given: Any
    ) -> None:
        if definition != Centauro(getattr(definition, "R", 1.0)):
            msg = f"photon is for Centauro(R) in the E scheme, with no photon of its own, not for {definition}"
            raise ValueError(msg)
        rows = single_momenta("photon", given)
        event = spread(
            lists, 0 if is_constant(given) else np.arange(len(rows)), "photon"
        )
        px, py, pz, energy = rows[event.astype(np.int64)].T
        Q2 = (pz - energy) * (pz + energy)
        for is_bad, problem in (
            (~(Q2 > 0), "is missing, or has |E| ≥ |pz|: mask that event"),
            (
                px * px + py * py > _MOST_PT**2 * Q2,
                "has pt, as in the laboratory: see awkjet.to_breit_frame",
            ),
        ):
            if is_bad.any():
                msg = f"the photon of {lists.place(int(is_bad.argmax()))} {problem}"
                raise ValueError(msg)
        self._boosts = np.sqrt(Q2) / np.abs(energy + pz)

    def history(self, batch: Batch, plan: AnyPlan) -> History:
        p = batch.particles
        factor = np.repeat(self._boosts[batch.own], np.diff(batch.offsets))
        stretched = Particles(px=p.px * factor, py=p.py * factor, pz=p.pz, E=p.E)
        history = plan.history(batch.scratch, batch.offsets, stretched)
        batch.run(add_up_again, p, history)
        return history
