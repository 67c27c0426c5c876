"""The subjets that the axes of N-subjettiness, N-jettiness and angularities start from."""

from __future__ import annotations

import math

from awkjet._checks import check_choice, check_number
from awkjet._engine.driver import Batch
from awkjet._engine.plan import reclustering_plan
from awkjet._engine.selections import JetRequest, resolution_of
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure.axes import Axes, along_subjets
from awkjet.definitions import AntiKt, Cambridge, Definition, Durham, EEGenKt, Kt
from awkjet.definitions.parameters import RADII

WHOLE_JET = RADII[1]  # the radius at which a list becomes one jet
BY_ANGLE = EEGenKt(math.tau, 0.0)  # and e+e- C/A, whose d_ij is then (1 - cos θ) / 4
MOST_AXES = 100
_ONE_PASS = "one_pass_"
_EXCLUSIVE: dict[str, Definition] = {
    "kt": Kt(WHOLE_JET),
    "wta_kt": Kt(WHOLE_JET, recombination="WTA_pt"),
    "ca": Cambridge(WHOLE_JET),
    "wta_ca": Cambridge(WHOLE_JET, recombination="WTA_pt"),
}
_NAMES = [start + seed for start in ("", _ONE_PASS) for seed in (*_EXCLUSIVE, "antikt")]
_ON_SPHERE = {"durham": Durham(), "wta_durham": Durham(recombination="WTA_modp")}


class Seeds:
    """What the arguments ``axes`` and ``axes_R`` ask for."""

    def __init__(self, axes: str, R: float | None = None) -> None:
        axes = check_choice("axes", axes, [*_NAMES, *_ON_SPHERE])
        self.on_sphere = axes in _ON_SPHERE
        self.one_pass, name = axes.startswith(_ONE_PASS), axes.removeprefix(_ONE_PASS)
        if (name == "antikt") != (R is not None):
            msg = "axes_R is the radius of anti-kt axes: give it with those, and with no others"
            raise ValueError(msg)
        self.plan = reclustering_plan(
            {**_EXCLUSIVE, **_ON_SPHERE}[name]
            if R is None
            else AntiKt(check_number("axes_R", R, *RADII))
        )
        self.winner_takes_all = name.startswith("wta")

    def subjets(self, batch: Batch, count: int) -> Selection:
        """Lists whose first ``count`` subjets give the axes."""
        exclusive = self.plan.definition.has_exclusive_jets
        request = JetRequest(resolution_of(count) if exclusive else None)
        return request.select(batch, ordered=not exclusive)

    def axes(self, batch: Batch, subjets: Selection, count: int) -> Axes:
        axes = Axes.allocate(len(batch), count)
        batch.run(along_subjets, batch.history, subjets, self.winner_takes_all, axes)
        return axes
