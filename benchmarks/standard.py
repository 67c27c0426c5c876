"""Four definitions on six samples, against FastJet in C++ and in Python."""

from __future__ import annotations

import argparse
from pathlib import Path

import awkjet

from . import options, report, samples
from .comparison import INCLUSIVE, Cell, compare

DEFINITIONS = {
    "antikt-0.4": awkjet.AntiKt(R=0.4),
    "antikt-0.8": awkjet.AntiKt(R=0.8),
    "kt-0.4": awkjet.Kt(R=0.4),
    "cambridge-0.8": awkjet.Cambridge(R=0.8),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_repeats(parser)
    parser.add_argument(
        "--hard", choices=("dijet", "ttbar"), default="dijet", help="the hard process"
    )
    parser.add_argument(
        "--samples",
        nargs="+",
        metavar="NAME",
        help="only these, out of: constituents HARD HARD+15 HARD+60 HARD+200 pbpb",
    )
    parser.add_argument(
        "--definitions",
        nargs="+",
        metavar="NAME",
        help=f"only these, out of: {' '.join(DEFINITIONS)}",
    )
    parser.add_argument(
        "--no-python", action="store_true", help="leave out the fastjet Python package"
    )
    parser.add_argument(
        "--plot", type=Path, help="draw the results into this image file"
    )


def run(arguments: argparse.Namespace) -> bool:
    definitions = options.chosen(DEFINITIONS, arguments.definitions)
    events = options.chosen(samples.standard(arguments.hard), arguments.samples)
    cells = [
        Cell(sample, particles, label, definition, INCLUSIVE)
        for sample, particles in events.items()
        for label, definition in definitions.items()
    ]
    report.print_heading("Standard benchmark")
    return compare(
        cells,
        arguments.repeats,
        python_package=not arguments.no_python,
        plot=arguments.plot,
    )
