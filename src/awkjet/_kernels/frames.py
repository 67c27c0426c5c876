"""Momenta in another frame for each event."""

from __future__ import annotations

from awkjet._kernels.compiler import Floats, Ints, Scratch, inline, kernel, new
from awkjet._kernels.history import BEAM, EventHistory, History
from awkjet._kernels.kinematics import Momentum, Particles, add


@inline
def _times(row: Floats, p: Momentum) -> float:
    return row[0] * p.px + row[1] * p.py + row[2] * p.pz + row[3] * p.E


@kernel
def transform(
    offsets: Ints, matrices: Floats, given: Particles, moved: Particles
) -> None:
    """With 16 numbers for each list, by rows."""
    for number in range(len(offsets) - 1):
        m = matrices[16 * number : 16 * number + 16]
        for at in range(offsets[number], offsets[number + 1]):
            p = given.momentum(at)
            moved.set_momentum(
                at,
                Momentum(
                    _times(m[0:4], p),
                    _times(m[4:8], p),
                    _times(m[8:12], p),
                    _times(m[12:16], p),
                ),
            )


@kernel
def add_up_again(scratch: Scratch, particles: Particles, history: History) -> None:
    """Give a history's nodes the sums of these momenta, in place of those that made it."""
    event = new(scratch, EventHistory)
    for number in range(len(history.n_steps)):
        history.open(number, event)
        for node in range(event.n_inputs):
            event.set_momentum(node, particles.momentum(event.offset + node))
        for step in range(event.n_steps):
            if event.second[step] != BEAM:
                merged = add(
                    event.momentum(event.first[step]),
                    event.momentum(event.second[step]),
                )
                event.set_momentum(event.n_inputs + step, merged)
