"""Undoing C/A merges until one is hard enough: soft drop, mMDT and the mass-drop tagger."""

from __future__ import annotations

import math

from awkjet._kernels.compiler import (
    Floats,
    Scratch,
    Struct,
    inline,
    kernel,
    new,
    share,
    xp,
)
from awkjet._kernels.compiler.simd import sqrt
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.kinematics import Momentum, mass_squared, pt_squared
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure.geometry import angle_of_chord, root_raised
from awkjet._kernels.substructure.reclustered import hardest_jet, select_one
from awkjet._kernels.tree import NO_NODE

SYMMETRIES = ("scalar_z", "vector_z", "y", "theta_E", "cos_theta_E")
_SCALAR_Z, _VECTOR_Z, _Y, _THETA_E, _COS_THETA_E = range(len(SYMMETRIES))
BRANCHES = ("pt", "mt", "mass", "E")
_PT, _MT, _MASS, _E = range(len(BRANCHES))


class Condition(Struct):
    symmetry: int  # a position in SYMMETRIES
    follow: int  # a position in BRANCHES
    z_cut: float
    beta: float
    R0: float
    mu_cut: float  # infinite for none
    tagging: bool
    has_masses: bool  # only the E scheme gives merged nodes their true ones
    unit: float  # turns the history's distances into ΔR², or into 2 (1 - cos θ)

    @inline
    def angle_squared(self, distance: float) -> float:
        if self.symmetry == _THETA_E:
            theta = angle_of_chord(distance * self.unit)
            return theta * theta
        return distance * self.unit

    @inline
    def symmetry_of(
        self, p: Momentum, a: Momentum, b: Momentum, angle2: float
    ) -> float:
        if self.symmetry >= _THETA_E:
            return min(a.E, b.E) / (a.E + b.E)
        softer = min(pt_squared(a), pt_squared(b))
        if self.symmetry == _Y:
            return softer * angle2 / mass_squared(p)
        if self.symmetry == _VECTOR_Z:
            return sqrt(softer / pt_squared(p))
        return sqrt(softer) / (sqrt(pt_squared(a)) + sqrt(pt_squared(b)))

    @inline
    def is_met(self, z: float, angle2: float, mu: float) -> bool:
        least = self.z_cut * root_raised(angle2 / (self.R0 * self.R0), self.beta)
        return z > least and (self.mu_cut == math.inf or mu < self.mu_cut)

    @inline
    def hardness(self, p: Momentum) -> float:
        if self.follow == _PT:
            return pt_squared(p)
        if self.follow == _MT:
            return (p.E + p.pz) * (p.E - p.pz)
        return mass_squared(p) if self.follow == _MASS else p.E


class Splittings(Struct):
    """For each groomed jet, the splitting that met the condition, or NaN."""

    z: Floats
    angle: Floats
    mu: Floats

    @classmethod
    def allocate(cls, length: int) -> Splittings:
        z, angle, mu = xp().empty((3, length))
        return cls.unchecked(z=z, angle=angle, mu=mu)

    def columns(self) -> dict[str, Floats]:
        return {"z_g": self.z, "R_g": self.angle, "mu": self.mu}


@kernel
def decluster(
    scratch: Scratch,
    history: History,
    condition: Condition,
    jets: Selection,
    splittings: Splittings,
) -> None:
    event = new(scratch, EventHistory)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        node, z, angle, mu = _descend(event, condition)
        at = select_one(jets, number, node)
        splittings.z[at], splittings.angle[at], splittings.mu[at] = z, angle, mu


@inline
def mass_drop_of(p: Momentum, a: Momentum, b: Momentum) -> float:
    m2, heavier = mass_squared(p), max(mass_squared(a), mass_squared(b), 0.0)
    return sqrt(heavier / m2) if m2 > 0.0 else math.nan


@inline
def _descend(
    event: EventHistory, condition: Condition
) -> tuple[int, float, float, float]:
    node = hardest_jet(event)
    while node >= event.n_inputs:
        step = node - event.n_inputs
        harder, softer = event.parents_by_pt(step)
        p, a, b = event.momentum(node), event.momentum(harder), event.momentum(softer)
        if condition.symmetry == _Y and mass_squared(p) <= 0.0:
            return NO_NODE, math.nan, math.nan, math.nan
        angle2 = condition.angle_squared(event.distance[step])
        z = condition.symmetry_of(p, a, b, angle2)
        mu = mass_drop_of(p, a, b) if condition.has_masses else math.nan
        if condition.is_met(z, angle2, mu):
            return node, z if z < math.inf else math.nan, sqrt(angle2), mu
        node = softer if condition.hardness(b) > condition.hardness(a) else harder
    return NO_NODE if condition.tagging else node, math.nan, math.nan, math.nan
