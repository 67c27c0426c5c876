"""SISCone against FastJet's plugin: its speed, or its jets in every mode."""

from __future__ import annotations

import argparse
import itertools
from collections.abc import Iterator

from support import fastjet_cpp
from support.siscone_modes import MODES, OVERLAPS, RADII, SPHERICAL_MODES, definition_of

import awkjet

from . import options, report, samples
from .agreement import disagreement
from .comparison import INCLUSIVE, Cell, compare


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
