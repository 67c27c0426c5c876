"""SISCone against FastJet's plugin: its speed, or its jets in every mode."""

from __future__ import annotations

import argparse
import itertools
from collections.abc import Iterator
from typing import Any

import awkjet

from . import fastjet_cpp, options, report, samples
from .agreement import disagreement
from .comparison import INCLUSIVE, Cell, compare

RADII = (0.4, 0.7, 1.0)
OVERLAPS = (0.5, 0.75)
MODES: dict[str, dict[str, Any]] = {
    "default": {},
    "one pass": {"max_passes": 1},
    "pt": {"scale": "pt"},
    "mt": {"scale": "mt"},
    "Et": {"scale": "Et"},
    "threshold": {"protojet_min_pt": 3.0},
    "stopping scale": {"stopping_scale": 4.0},
    "weighted": {"weighted_splitting": True},
    "progressive": {"progressive": True},
    "progressive, limited": {
        "progressive": True,
        "scale": "mt",
        "max_passes": 5,
        "protojet_min_pt": 3.0,
    },
}
SPHERICAL_MODES: dict[str, dict[str, Any]] = {
    "spherical": {},
    "spherical, E": {"scale": "E"},
    "spherical, threshold": {"protojet_min_E": 3.0, "max_passes": 2},
    "spherical, stopping scale": {"stopping_scale": 4.0},
    "spherical, weighted": {"weighted_splitting": True},
    "spherical, progressive": {"progressive": True},
}


def definition_of(mode: str, R: float, overlap: float) -> awkjet.Definition:
    algorithm = "siscone" if mode in MODES else "siscone_spherical"
    parameters = {**MODES, **SPHERICAL_MODES}[mode]
    return awkjet.definition(algorithm, R=R, overlap=overlap, **parameters)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_repeats(parser)
    parser.add_argument(
        "--modes",
        type=options.count,
        metavar="PARTICLES",
        help="time nothing, but compare jets in every mode, on samples of this size",
    )


def run(arguments: argparse.Namespace) -> bool:
    report.print_heading("SISCone")
    if arguments.modes:
        return _compare_modes(arguments.modes)
    return compare(_cells(), arguments.repeats)


def _cells() -> Iterator[Cell]:
    # FastJet takes seconds for one event with pile-up, so these are smaller than other samples.
    chosen = {
        "constituents": samples.jet_constituents(20_000),
        "dijet": samples.repeated("dijet", 15_000),
        "dijet+15": samples.with_pileup("dijet", 15, 4_000),
    }
    for (name, particles), R in itertools.product(chosen.items(), RADII):
        yield Cell(name, particles, f"SISCone {R}", awkjet.SISCone(R), INCLUSIVE)


def _compare_modes(size: int) -> bool:
    chosen = {name: samples.repeated(name, size) for name in ("dijet", "ttbar", "ee")}
    problems = []

    def row(mode: str) -> list[str]:
        cells = [mode]
        for name, particles in chosen.items():
            before = len(problems)
            for R, overlap in itertools.product(RADII, OVERLAPS):
                definition = definition_of(mode, R, overlap)
                ours = awkjet.cluster(
                    particles, definition, constituents=True, threads=1
                )
                theirs = fastjet_cpp.jets(particles, definition.to_dict())
                if problem := disagreement(ours, theirs):
                    problems.append(f"**{name}, {definition}: {problem}**\n")
            cells.append("yes" if len(problems) == before else "**no**")
        return cells

    print(f"The same jets for R in {RADII} and overlap in {OVERLAPS}?\n")
    header = [f"{name}, {len(events):,} events" for name, events in chosen.items()]
    report.print_table(["Mode", *header], map(row, [*MODES, *SPHERICAL_MODES]))
    print(*problems, sep="\n")
    return not problems
