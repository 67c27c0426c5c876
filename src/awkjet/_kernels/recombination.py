"""Recombination schemes: how two momenta become one, for one event or for one in each lane."""

from __future__ import annotations

import math

import numpy as np

from awkjet._kernels.compiler import (
    Floats,
    Scratch,
    Struct,
    inline,
    kernel,
    share,
    take,
)
from awkjet._kernels.compiler.simd import (
    WIDTH,
    Vec,
    load_up_to_end,
    maximum,
    minimum,
    select,
    sqrt,
)
from awkjet._kernels.history import EventHistory
from awkjet._kernels.kinematics import (
    BEAM_RAPIDITY,
    Angles,
    Momentum,
    Particles,
    add,
    angles_of,
    from_pt_angles_mass,
    mass_squared,
    p_squared,
    pt_squared,
    wrapped,
)

_UNSET = np.empty(0)


class Scheme(Struct):
    """The E scheme, the sum of the four-vectors, and the interface of the others."""

    @inline
    def reserve(self, scratch: Scratch, capacity: int) -> None:
        """Prepare for events of up to ``capacity`` inputs."""
        return

    @inline
    def note_inputs(self, nodes: Vec, angles: Angles) -> None:
        """See the angles of WIDTH inputs."""
        return

    @inline
    def merge(
        self, event: EventHistory, a: Vec, b: Vec, node: Vec
    ) -> tuple[Momentum, Angles]:
        merged = add(event.momentum(a), event.momentum(b))
        return merged, angles_of(merged)


class _OnAngles(Scheme):
    """Keeps each node's y and φ: far forward, they cannot be recovered from a momentum."""

    y: Floats = _UNSET
    phi: Floats = _UNSET

    @inline
    def reserve(self, scratch: Scratch, capacity: int) -> None:
        self.reserve_angles(scratch, capacity)

    @inline
    def reserve_angles(self, scratch: Scratch, capacity: int) -> None:
        self.y = take(scratch, 2 * capacity + WIDTH, np.float64)
        self.phi = take(scratch, 2 * capacity + WIDTH, np.float64)

    @inline
    def note_inputs(self, nodes: Vec, angles: Angles) -> None:
        self.y[nodes], self.phi[nodes] = angles


class Weighted(_OnAngles):
    """Massless, with the sum of the pts and angles averaged by pt or by pt²."""

    squared: bool

    @inline
    def merge(
        self, event: EventHistory, a: Vec, b: Vec, node: Vec
    ) -> tuple[Momentum, Angles]:
        pt2_a, pt2_b = pt_squared(event.momentum(a)), pt_squared(event.momentum(b))
        pt = sqrt(pt2_a) + sqrt(pt2_b)
        share = pt2_b / (pt2_a + pt2_b) if self.squared else sqrt(pt2_b) / pt
        a, b, node = event.base + a, event.base + b, event.base + node
        phi = wrapped(self.phi[a] + share * wrapped(self.phi[b] - self.phi[a]))
        y = (1.0 - share) * self.y[a] + share * self.y[b]
        angles = Angles(
            select(pt == 0.0, BEAM_RAPIDITY, y), select(pt == 0.0, 0.0, phi)
        )
        self.y[node], self.phi[node] = angles
        return from_pt_angles_mass(pt, angles, 0.0), angles


class WinnerByPt(_OnAngles):
    """The sum of the pts, with the angles and the mass of the harder.

    The mass is kept too. Rounding a merged momentum shifts its m² by 10⁻¹⁶ E², which at
    |y| = 12 is 10⁻⁶ pt², and each later merge would take that for mass.
    """

    m2: Floats = _UNSET  # of merged nodes

    @inline
    def reserve(self, scratch: Scratch, capacity: int) -> None:
        self.reserve_angles(scratch, capacity)
        self.m2 = take(scratch, 2 * capacity, np.float64)

    @inline
    def merge(
        self, event: EventHistory, a: Vec, b: Vec, node: Vec
    ) -> tuple[Momentum, Angles]:
        pt2_a, pt2_b = pt_squared(event.momentum(a)), pt_squared(event.momentum(b))
        winner = _winner(a, b, pt2_a, pt2_b)
        own = abs(mass_squared(event.momentum(winner)))
        kept, made = event.base + winner, event.base + node
        self.y[made], self.phi[made] = angles = Angles(self.y[kept], self.phi[kept])
        self.m2[made] = m2 = select(winner < event.n_inputs, own, self.m2[kept])
        return from_pt_angles_mass(sqrt(pt2_a) + sqrt(pt2_b), angles, m2), angles


class WinnerByMomentum(Scheme):
    """The sum of the |p|, with the direction and the mass of the harder."""

    @inline
    def merge(
        self, event: EventHistory, a: Vec, b: Vec, node: Vec
    ) -> tuple[Momentum, Angles]:
        p2_a, p2_b = p_squared(event.momentum(a)), p_squared(event.momentum(b))
        p = event.momentum(_winner(a, b, p2_a, p2_b))
        size, own = sqrt(p2_a) + sqrt(p2_b), sqrt(maximum(p2_a, p2_b))
        factor = select(own > 0.0, size / own, 0.0)
        energy = sqrt(maximum(size * size + mass_squared(p), 0.0))
        merged = Momentum(factor * p.px, factor * p.py, factor * p.pz, energy)
        return merged, angles_of(merged)


class Massless(Scheme):
    """The sum of the four-vectors, made massless by changing its momentum or else its energy."""

    keeps_energy: bool

    @inline
    def merge(
        self, event: EventHistory, a: Vec, b: Vec, node: Vec
    ) -> tuple[Momentum, Angles]:
        p = add(event.momentum(a), event.momentum(b))
        size = sqrt(p_squared(p))
        merged = Momentum(p.px, p.py, p.pz, size)
        if self.keeps_energy:  # a sum that is at rest points along +z
            factor = select(size > 0.0, p.E / size, 0.0)
            pz = select(size > 0.0, factor * p.pz, p.E)
            merged = Momentum(factor * p.px, factor * p.py, pz, p.E)
        return merged, angles_of(merged)


@inline
def _winner(a: Vec, b: Vec, hardness_a: Vec, hardness_b: Vec) -> Vec:
    """The earlier node wins a tie, so that the strategy has no say."""
    return select(
        hardness_a == hardness_b, minimum(a, b), select(hardness_a > hardness_b, a, b)
    )


@kernel
def make_massless(keep_energy: bool, given: Particles, result: Particles) -> None:
    """What the pt and Et schemes do to their inputs. A particle at rest has no direction
    to scale along, and keeps its energy if energies are kept.
    """
    for start in share(0, len(given.px), WIDTH):
        p = given.momenta_from(start)
        size = sqrt(p_squared(p))
        factor = select((size > 0.0) & keep_energy, p.E / size, 1.0)
        energy = p.E if keep_energy else size
        p = Momentum(factor * p.px, factor * p.py, factor * p.pz, energy)
        # Only massless particles have a known y. A negative factor turns φ around.
        y = phi = size * math.nan
        if len(given.y):
            y = load_up_to_end(given.y, start)
            phi = select(factor > 0.0, load_up_to_end(given.phi, start), phi)
        result.store_from(start, p, Angles(y, phi))
