"""Adding up the area of each node, and then of each jet."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from awkjet._kernels.areas.jet_ghosts import JetGhosts
from awkjet._kernels.areas.nodes import FARTHEST, NO_HOST
from awkjet._kernels.compiler import (
    Floats,
    Indices,
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    new,
    outline,
)
from awkjet._kernels.compiler.simd import WIDTH, element, sqrt
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import (
    Momentum,
    Particles,
    angles_of,
    from_pt_angles_mass,
    p_squared,
    rapidity,
    scaled,
    with_pt,
)
from awkjet._kernels.queries import Selection

_ROW = 5  # the scalar area and the four-vector


class EmptyJets(Struct):
    """For each event, the jets of ghosts alone within a range of rapidity."""

    count: Floats
    area: Floats


class NodeAreas(Struct):
    """The area that joined each node of a history while it was alive."""

    offsets: Ints  # the history's
    rows: Floats
    empty: EmptyJets  # counted only on request

    @classmethod
    def allocate(cls, history: History) -> NodeAreas:
        count, area = np.zeros((2, len(history.n_steps)))
        return cls(
            offsets=history.offsets,
            empty=EmptyJets(count=count, area=area),
            rows=np.zeros(2 * _ROW * len(history.first)),
        )

    @inline
    def row(self, number: int, node: int) -> Floats:
        start = _ROW * (2 * self.offsets[number] + node)
        return self.rows[start : start + _ROW]

    @inline
    def add(self, number: int, node: int, area: float, vector: Momentum) -> None:
        row = self.row(number, node)
        row[0] += area
        row[1] += vector.px
        row[2] += vector.py
        row[3] += vector.pz
        row[4] += vector.E

    @outline
    def add_ghosts(
        self, number: int, ghosts: Particles, first: int, hosts: Indices, area: float
    ) -> None:
        """Give each host the area of its ghosts, which start at ``first``."""
        for start in range(0, len(hosts), WIDTH):
            px, py, pz, energy = with_pt(ghosts.momenta_from(first + start), area)
            for k in range(min(WIDTH, len(hosts) - start)):
                if hosts[start + k] != NO_HOST:
                    vector = Momentum(
                        element(px, k),
                        element(py, k),
                        element(pz, k),
                        element(energy, k),
                    )
                    self.add(number, hosts[start + k], area, vector)


# What takes ghosts with their hosts, by `add_ghosts`.
GhostTally: TypeAlias = NodeAreas | JetGhosts


@kernel
def add_hosted_ghosts(
    areas: GhostTally, offsets: Ints, joint: Particles, hosts: Indices, area: float
) -> None:
    """``joint`` and ``hosts`` have a row for each real particle and each ghost."""
    for number in range(len(offsets) - 1):
        start = offsets[number]
        areas.add_ghosts(number, joint, start, hosts[start : offsets[number + 1]], area)


class VectorRule(Struct):
    """How the recombination scheme shapes the four-vector area. With no flag, it is a sum."""

    massless: bool  # with the scalar area as its pt
    along_jet: bool
    sums_momentum: bool  # the scheme adds |p|, not pt

    @inline
    def apply(self, area: float, total: Momentum, jet: Momentum) -> Momentum:
        if not self.massless:
            return total
        vector = from_pt_angles_mass(
            area, angles_of(jet if self.along_jet else total), 0.0
        )
        if self.sums_momentum and area > 0.0:
            return scaled(vector, total.E / sqrt(p_squared(vector)))
        return vector


class JetAreas(Struct):
    area: Floats
    vector: Particles


@kernel
def read_areas(
    scratch: Scratch,
    history: History,
    jets: Selection,
    areas: NodeAreas,
    rule: VectorRule,
    lone_area: float,
    found: JetAreas,
) -> None:
    """Sum each jet's nodes. A jet that is too far forward to measure gets ``lone_area``."""
    event = new(scratch, EventHistory)
    for number in range(len(history.n_steps)):
        history.open(number, event)
        for step in range(event.n_steps):
            if event.second[step] != BEAM:
                merged = areas.row(number, event.n_inputs + step)
                first = areas.row(number, event.first[step])
                second = areas.row(number, event.second[step])
                for k in range(_ROW):
                    merged[k] += first[k] + second[k]
        for at in range(jets.offsets[number], jets.offsets[number + 1]):
            row, jet = areas.row(number, jets.nodes[at]), event.momentum(jets.nodes[at])
            area = row[0]
            vector = rule.apply(area, Momentum(row[1], row[2], row[3], row[4]), jet)
            if abs(rapidity(jet)) > FARTHEST:
                area, vector = lone_area, with_pt(jet, lone_area)
            found.area[at] = area
            found.vector.set_momentum(at, vector)
