"""Inputs and radii far from the standard benchmark's, against FastJet C++."""

from __future__ import annotations

import argparse
import dataclasses
from collections.abc import Callable, Iterator

import awkward as ak
import numpy as np

import awkjet

from . import options, report, samples
from .comparison import INCLUSIVE, Cell, compare

ALGORITHMS = ("antikt", "kt", "cambridge")


def _cells(name: str, particles: ak.Array, *radii: float) -> list[Cell]:
    return [
        Cell(
            name,
            particles,
            f"{algorithm}-{R:g}",
            awkjet.definition(algorithm, R=R),
            INCLUSIVE,
        )
        for R in radii
        for algorithm in ALGORITHMS
    ]


def _tiny() -> list[Cell]:
    flat = ak.flatten(samples.repeated("dijet", 5_000_000))[:5_000_000]
    return _cells("a million events of 5", ak.unflatten(flat, 5), 0.4)


def _masked() -> list[Cell]:
    polar = samples.as_float32_polar(samples.repeated("ttbar", 600_000))
    cut = ak.mask(polar, polar.pt > 0.5)[::-1]
    given = cut[~ak.is_none(cut, axis=1)]
    plain = samples.as_cartesian(polar[polar.pt > 0.5][::-1])
    cells = _cells("float32 polar behind masks", plain, 0.4)
    return [dataclasses.replace(cell, as_given=given) for cell in cells]


def _coffea() -> list[Cell]:
    polar = samples.as_float32_polar(samples.repeated("ttbar"))
    given = samples.as_coffea(polar)
    cells = _cells("coffea vectors", samples.as_cartesian(polar), 0.8)
    return [dataclasses.replace(cell, as_given=given) for cell in cells]


def _uneven() -> list[Cell]:
    parts = [samples.overlaid(3), samples.overlaid(20_000)[:2], samples.overlaid(200)]
    events = ak.concatenate(parts)
    order = np.random.default_rng(samples.SEED).permutation(len(events))
    return _cells("uneven: 3, 200 and 20,000", ak.to_packed(events[order]), 0.4)


def _grids() -> list[Cell]:
    cells = [
        cell
        for n in (1000, 10_000, 100_000)
        for cell in _cells("calorimeter", samples.calorimeter(n), 0.4)
    ]
    return [dataclasses.replace(cell, has_ties=True) for cell in cells]


def _radii() -> list[Cell]:
    return [
        cell
        for n in (50, 500, 5000)
        for cell in _cells("overlay", samples.overlaid(n), 0.1, 1.2, 1000)
    ]


GROUPS: dict[str, Callable[[], list[Cell]]] = {
    "tiny": _tiny,
    "masked": _masked,
    "coffea": _coffea,
    "uneven": _uneven,
    "grids": _grids,
    "radii": _radii,
    "clumps": lambda: [
        c
        for n in (1000, 10_000)
        for c in _cells("one dense spot", samples.clumped(n)[:10], 0.4)
    ],
    "1e5": lambda: _cells("overlay", samples.overlaid(100_000), 0.1, 0.4, 1.2),
    "1e6": lambda: _cells("overlay", samples.overlaid(1_000_000), 0.4),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_repeats(parser)
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))


def run(arguments: argparse.Namespace) -> bool:
    def cells() -> Iterator[Cell]:
        for group in arguments.groups:
            yield from GROUPS[group]()

    report.print_heading("Wide sweep")
    return compare(cells(), arguments.repeats)
