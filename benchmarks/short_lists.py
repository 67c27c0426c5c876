"""Short lists of fixed and mixed lengths, in small and large batches, against FastJet C++."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

import awkjet

from . import options, report, samples
from .comparison import INCLUSIVE, Cell, compare

LENGTHS = {
    **{str(n): range(n, n + 1) for n in (5, 20, 40, 100, 200)},
    "5 to 200": range(5, 201),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_repeats(parser)
    parser.add_argument(
        "--batches", nargs="+", type=options.count, default=[500, 50_000]
    )
    parser.add_argument("--algorithm", default="cambridge")


def run(arguments: argparse.Namespace) -> bool:
    definition = awkjet.definition(arguments.algorithm, R=0.8)
    label = f"{definition.name}-0.8"

    def cells() -> Iterator[Cell]:
        for n_lists in arguments.batches:
            for name, lengths in LENGTHS.items():
                polar = samples.as_float32_polar(samples.cores(lengths, n_lists))
                plain, sample = samples.as_cartesian(polar), f"{n_lists:,} of {name}"
                yield Cell(sample, plain, label, definition, INCLUSIVE)
                given = samples.as_coffea(polar)
                yield Cell(
                    f"{sample}, coffea", plain, label, definition, INCLUSIVE, given
                )

    report.print_heading("Short lists")
    return compare(cells(), arguments.repeats)
