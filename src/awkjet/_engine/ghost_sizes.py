"""How finely ghosts must be laid to measure jets of a given radius."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from awkjet._arrays.layouts import offsets_of
from awkjet._kernels.compiler import Floats, Ints
from awkjet._kernels.history import History
from awkjet._kernels.queries import Selection
from awkjet.definitions import Cone, Definition, VariableR
from awkjet.definitions.areas import GHOST_AREAS

_USUAL = 0.01  # as in FastJet
_USUAL_FROM = 0.2  # the least radius that gets it
_FINEST = GHOST_AREAS[0]  # an event can have 2.5 million such ghosts
_MOST_FOR_SMALL_CONES = 30_000  # ghosts in an event; more would take minutes
_ROUNDING = 1 + 1e-9


class _Rule(NamedTuple):
    """Ghost areas, in units of R²."""

    default: float
    coarsest: float


# By default a jet gets as many ghosts as the usual ones give it at R = 0.4. From
# 1/2 down its disc always holds a whole cell, but kt can still lose that ghost to others.
_SEQUENTIAL = _Rule(default=1 / 16, coarsest=1 / 3)
# Cones of ghosts cut a jet to a quarter of its disc, and each further ghost is costly.
_CONE = _Rule(default=1 / 4, coarsest=1 / 4)


class GhostSizes:
    """The area of one ghost for each event: the user's if given, or else one that suits."""

    def __init__(
        self, definition: Definition, radius: float, given: float | None
    ) -> None:
        """``radius`` is the largest that the definition's jets can have."""
        self._definition, self._given = definition, given
        self._rule = _CONE if isinstance(definition, Cone) else _SEQUENTIAL
        self.coarsest = self.finest = self._size_for(radius)
        self._check(radius)
        self._shrinking: VariableR | None = None
        # With p > 0 ghosts merge first, and bring their own radius, which is the largest.
        if isinstance(definition, VariableR) and definition.p <= 0:
            self._shrinking = definition
            self.finest = self._size_for(definition.R_min)

    def groups(
        self, history: History, jets: Selection
    ) -> Iterator[tuple[float, Selection]]:
        """Each ghost area in use, with the jets of the events that get it."""
        if self._shrinking is None:
            yield self.coarsest, jets
            return
        # R_min may be far below any radius that occurs, so each event has its own size.
        radii = _smallest_radii(self._shrinking, history, jets)
        self._check(radii.min(initial=self._shrinking.R_max))
        steps = np.maximum(_rounded_down(radii), self._shrinking.R_min)
        sizes = np.array([self._size_for(radius) for radius in steps.tolist()])
        for size in np.unique(sizes).tolist():
            yield size, _of_events(jets, sizes == size)

    def check_counts(self, n_ghosts: Ints) -> None:
        """Refuse events whose small cones need more ghosts than SISCone can cope with."""
        cone, most = self._definition, n_ghosts.max(initial=0)
        if (
            isinstance(cone, Cone)
            and cone.R < _USUAL_FROM
            and most > _MOST_FOR_SMALL_CONES
        ):
            msg = (
                f"an event needs {most:,} ghosts for {cone.name} at R={cone.R:g}, but the "
                f"limit is {_MOST_FOR_SMALL_CONES:,}: narrow the jets' range in rapidity, "
                "as by min_pt, or use area='voronoi'"
            )
            raise ValueError(msg)

    def check_span(self, span: float) -> None:
        """Refuse an acceptance in which FastJet would lay no ghosts."""
        if span * span * _ROUNDING < self.coarsest:
            msg = (
                f"rapidity_range is {span:g} wide, but a ghost's cell is "
                f"{math.sqrt(self.coarsest):g}: widen it, or give a smaller ghost_area"
            )
            raise ValueError(msg)

    def _size_for(self, radius: float) -> float:
        if self._given is not None:
            return self._given
        if radius * _ROUNDING >= _USUAL_FROM:
            return _USUAL
        return max(self._rule.default * radius**2, _FINEST)

    def _check(self, radius: float) -> None:
        most = self._rule.coarsest * radius**2 * _ROUNDING
        if most < _FINEST:
            least = math.ceil(1000 * math.sqrt(_FINEST / self._rule.coarsest)) / 1000
            remedy = (
                f"give VariableR an R_min of at least {least}"
                if isinstance(self._definition, VariableR)
                else f"use area='voronoi', or an R of at least {least}"
            )
            msg = (
                f"jets of radius {radius:g} need too many ghosts for an area: {remedy}"
            )
            raise ValueError(msg)
        if self._size_for(radius) > most:
            msg = (
                f"ghost_area={self._given:g} is too coarse for jets of radius {radius:g}, "
                f"which could miss every ghost: leave it out, or give at most {most:g}"
            )
            raise ValueError(msg)


def _smallest_radii(definition: VariableR, history: History, jets: Selection) -> Floats:
    """The radius of each event's first jet, which is its hardest, or else R_max."""
    filled = np.flatnonzero(np.diff(jets.offsets))
    nodes = 2 * history.offsets[filled] + jets.nodes[jets.offsets[filled]]
    pt = np.hypot(history.momenta[4 * nodes], history.momenta[4 * nodes + 1])
    radii: Floats = np.full(len(history.n_steps), definition.R_max)
    moving = pt > 0
    with np.errstate(over="ignore"):
        radii[filled[moving]] = definition.rho / pt[moving]
    return radii.clip(definition.R_min, definition.R_max)


def _rounded_down(radii: Floats) -> Floats:
    """To steps that halve a ghost's area, so that many events share a size."""
    steps = np.floor(2 * np.log2(radii * _ROUNDING / _USUAL_FROM))
    rounded: Floats = _USUAL_FROM * 2 ** (steps / 2)
    return rounded


def _of_events(jets: Selection, chosen: npt.NDArray[np.bool_]) -> Selection:
    """The same lists, but empty for the events that are not chosen."""
    counts = np.diff(jets.offsets)
    nodes = jets.nodes[: jets.offsets[-1]][np.repeat(chosen, counts)]
    return Selection(offsets=offsets_of(counts * chosen), nodes=nodes)
