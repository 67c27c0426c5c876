"""N-jettiness with the geometric measure: the sum of min(n·p / R², E - |pz|).

Each axis n is light-like with unit energy, and the second term is the same for the nearer beam.
"""

from __future__ import annotations

from typing import Any, TypeAlias

from awkjet._kernels.compiler import (
    Floats,
    Scratch,
    Struct,
    inline,
    kernel,
    new,
    share,
    take,
)
from awkjet._kernels.compiler.simd import sqrt
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import (
    Momentum,
    add,
    angles_of,
    from_pt_angles_mass,
    p_squared,
)
from awkjet._kernels.queries import Selection
from awkjet._kernels.substructure.axes import MOST_ITERATIONS, PRECISION

Momenta: TypeAlias = Any  # a span of Momentum


class Geometric(Struct):
    n_axes: int
    R: float
    winner_takes_all: bool
    one_pass: bool


@kernel
def njettiness(
    scratch: Scratch,
    history: History,
    subjets: Selection,
    measure: Geometric,
    taus: Floats,
) -> None:
    """The axes start along each list's first subjets."""
    event, zero = new(scratch, EventHistory), Momentum(0.0, 0.0, 0.0, 0.0)
    all_axes, sums = (
        take(scratch, measure.n_axes, zero),
        take(scratch, measure.n_axes, zero),
    )
    for number in share(len(history.n_steps)):
        history.open(number, event)
        nodes = subjets.nodes_of(number)
        axes = all_axes[0 : min(len(nodes), measure.n_axes)]
        for k in range(len(axes)):
            p = event.momentum(nodes[k])
            if measure.winner_takes_all and nodes[k] >= event.n_inputs:
                p = from_pt_angles_mass(1.0, angles_of(p), 0.0)
            axes[k] = _lightlike(p)
        tau = _assign(event, axes, measure.R, sums)
        for _ in range(MOST_ITERATIONS * measure.one_pass):
            scratch.check_stop()
            for k in range(len(axes)):
                axes[k] = _lightlike(sums[k])
            before, tau = tau, _assign(event, axes, measure.R, sums)
            if abs(tau - before) < PRECISION:
                break
        taus[number] = tau


@inline
def _lightlike(p: Momentum) -> Momentum:
    """NaN at rest, so that an axis without particles is lost, as it is in the contrib."""
    size = sqrt(p_squared(p))
    return Momentum(p.px / size, p.py / size, p.pz / size, 1.0)


@inline
def _assign(event: EventHistory, axes: Momenta, R: float, sums: Momenta) -> float:
    """Sum the particles that are nearest to each axis, and return τ."""
    tau, scale = 0.0, 1.0 / (R * R)
    for k in range(len(axes)):
        sums[k] = Momentum(0.0, 0.0, 0.0, 0.0)
    for node in range(event.n_inputs):
        p = event.momentum(node)
        best, nearest = p.E - abs(p.pz), BEAM
        for k in range(len(axes)):
            n = axes[k]
            term = (p.E - n.px * p.px - n.py * p.py - n.pz * p.pz) * scale
            if term < best:
                best, nearest = term, k
        if nearest != BEAM:
            sums[nearest] = add(sums[nearest], p)
        tau += best
    return tau
