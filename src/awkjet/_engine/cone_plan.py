"""From a cone definition to the kernel calls that find its jets."""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from awkjet._kernels.compiler import Ints, Scratch
from awkjet._kernels.history import History
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.siscone import events, geometry
from awkjet._kernels.siscone.allowance import Allowance, OverspentError
from awkjet._kernels.siscone.split_merge import Rules
from awkjet.definitions import Cone, SISCone, SphericalSISCone

MOST_PARTICLES = 100_000  # a sweep's labels have room for 2**17
MOST_STEPS = 50 * 10**9  # for one event: under a minute
# What a whole event usually costs, in units of its first search.
_SEARCHES, _PROGRESSIVE_SEARCHES = 2, 5
_SCALES = {
    "pttilde": geometry.PT_TILDE,
    "pt": geometry.PT,
    "mt": geometry.MT,
    "Et": geometry.ET,
    "E": geometry.ENERGY,
    "Etilde": geometry.E_TILDE,
}


class ConePlan:
    """As `Plan`. Its histories are artificial, and good only for inclusive jets."""

    def __init__(self, definition: Cone, strategy: str = "auto") -> None:
        if strategy != "auto":
            msg = f"{definition.name} has no choice of strategy: leave out {strategy=}"
            raise ValueError(msg)
        self.definition = definition
        reason = f"the limit for {definition.name} is {MOST_PARTICLES:,}"
        self.limits = [(MOST_PARTICLES, reason)]
        self.geometry, threshold = _surface_of(definition)
        self.rules = Rules(
            overlap=definition.overlap,
            max_passes=definition.max_passes or sys.maxsize,
            threshold=threshold,
            stopping_scale=definition.stopping_scale,
            weighted_splitting=definition.weighted_splitting,
            progressive=definition.progressive,
        )

    def cost(self, counts: Ints) -> Ints:
        return 2 + 5 * counts + counts**2 // 30

    def history(self, scratch: Scratch, offsets: Ints, particles: Particles) -> History:
        history = History.allocate(offsets)
        with self.limited(scratch, offsets) as allowance:
            arguments = self.geometry, self.rules, allowance, particles, history
            scratch.run(events.cluster_cones, *arguments)
        return history

    @contextlib.contextmanager
    def limited(self, scratch: Scratch, offsets: Ints) -> Iterator[Allowance]:
        """Prepare for a kernel on these events, and explain if it gives one up."""
        # A kernel that runs out of scratch starts again, and the cones take memory as N².
        largest = int(np.diff(offsets).max(initial=0))
        scratch.expect(min(1000 * largest + largest**2 // 4, 2**30))
        searches = _SEARCHES
        if self.rules.progressive:
            searches = min(self.rules.max_passes, _PROGRESSIVE_SEARCHES)
        size = np.zeros(1, np.int64)
        try:
            yield Allowance(
                steps=MOST_STEPS, first_search=MOST_STEPS // searches, event_size=size
            )
        except OverspentError:
            raise ValueError(self._too_dense(int(size[0]))) from None

    def _too_dense(self, size: int) -> str:
        cone = self.definition
        remedies = "a smaller R, or fewer particles or ghosts"
        if cone.progressive:
            remedies = f"max_passes to find only the leading jets, {remedies}"
        return (
            f"an event of {size:,} particles, counting any ghosts, is too dense for "
            f"{cone.name} with R = {cone.R:g}, whose limit is about a minute's work on "
            f"one event: use {remedies}, or a sequential algorithm such as anti-kt"
        )


def _surface_of(cone: Cone) -> tuple[geometry.Geometry, float]:
    """The geometry, and the threshold on what it calls hardness."""
    R = cone.R
    common: dict[str, Any] = {
        "radius": R,
        "cancellation": 1 / math.cos(R),
        "scale": _SCALES[cone.scale],
    }
    match cone:
        case SISCone():
            return geometry.Cylinder(
                inside=R * R,
                nearby=4 * R * R,
                chart_unit=0.5 / R,
                chart_radius=0.5,
                chart_stretch=0.5 / R,
                **common,
            ), cone.protojet_min_pt
        case SphericalSISCone():
            return geometry.Sphere(
                # On the sphere, the edge belongs to the cone.
                inside=math.nextafter(4 * math.sin(R / 2) ** 2, math.inf),
                nearby=4 * math.sin(R) ** 2,
                chart_unit=1 / math.tan(R),
                chart_radius=math.tan(R / 2) / math.tan(R),
                chart_stretch=1 / math.sin(2 * R),
                **common,
            ), cone.protojet_min_E
    msg = f"{type(cone).__name__} is neither SISCone nor SphericalSISCone"
    raise TypeError(msg)
