"""What each strategy's name stands for, what it can serve, and what it costs."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple

from awkjet._checks import check_choice
from awkjet._kernels.compiler import Ints
from awkjet._kernels.measures import Measure
from awkjet._kernels.strategies import Strategy
from awkjet._kernels.strategies.brute import Brute
from awkjet._kernels.strategies.closest_pair import ClosestPair
from awkjet._kernels.strategies.delaunay import Delaunay
from awkjet._kernels.strategies.plain import Plain
from awkjet._kernels.strategies.tiled import Tiled
from awkjet.definitions import Definition

MOST_PARTICLES = 10_000_000
_MOST_OFF_CYLINDER = 200_000
LONGEST_ABREAST = 200
_SMALL_RADIUS, _LONGEST_IF_SMALL = 0.7, 128  # cells then pay sooner
_MOST = {"brute": 5_000, "plain": 100_000}

# Each event goes to the first strategy that accepts it. Later ones compile only if needed.
STRATEGIES: dict[str, tuple[Strategy, ...]] = {
    "auto": (Tiled(declines=True), Delaunay()),
    "brute": (Brute(),),
    "plain": (Plain(),),
    "tiled": (Tiled(),),
    "delaunay": (Delaunay(),),
    "closest_pair": (ClosestPair(),),
}


class Choice(NamedTuple):
    strategies: tuple[Strategy, ...]
    longest_abreast: int  # lists with up to so many live particles go there first
    limits: list[tuple[int, str]]  # on the particles in an event, each with its reason
    cost: Callable[[Ints], Ints]  # of events of these sizes, in the driver's units


def choose_strategy(name: str, definition: Definition, measure: Measure) -> Choice:
    name = check_choice("strategy", name, STRATEGIES)
    if needs := _unmet_need(name, definition, measure):
        msg = f"strategy {name!r} needs {needs}, so cannot serve {definition}: use 'tiled'"
        raise ValueError(msg)

    limits = [(MOST_PARTICLES, f"the limit is {MOST_PARTICLES:,}")]
    if not measure.ON_CYLINDER:
        most = _MOST_OFF_CYLINDER
        limits.append((most, f"the limit for {definition.name} is {most:,}"))
    if most := _MOST.get(name, 0):
        limits.append((most, f"strategy {name!r} takes at most {most:,}: use 'tiled'"))

    longest = _LONGEST_IF_SMALL if measure.radius < _SMALL_RADIUS else LONGEST_ABREAST
    return Choice(
        STRATEGIES[name],
        longest * (name == "auto"),
        limits,
        functools.partial(_cost, name, measure),
    )


def _cost(name: str, measure: Measure, n: Ints) -> Ints:
    if name == "brute":
        return 2 + n + n**3 // 400
    if name == "plain" or not measure.ON_CYLINDER:
        return 2 + n + n**2 // 200
    return 2 + (n if name in ("auto", "tiled") else 8 * n)


def _unmet_need(name: str, definition: Definition, measure: Measure) -> str | None:
    is_cambridge = measure.ON_CYLINDER and definition.has_equal_beam_distances
    if name == "closest_pair" and not is_cambridge:
        return "Cambridge/Aachen's purely geometrical distance"
    if name == "delaunay" and not measure.ON_CYLINDER:
        return "a distance in rapidity and azimuth"
    if name == "plain" and not definition.has_geometrical_neighbours:
        return "a distance whose smallest is between geometrical neighbours"
    return None
