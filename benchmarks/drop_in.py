"""The commonest calls of awkjet.fastjet, against the fastjet package, on one thread."""

from __future__ import annotations

import argparse
import functools
import importlib
from types import ModuleType
from typing import Any

import awkward as ak

from awkjet import fastjet

from . import options, report, samples
from .timing import best_seconds, timer

SAMPLES = ("ee", "dijet")
# The algorithm, at R = 0.4, and the methods that are called on one sequence.
CALLS = (
    ("antikt", ["inclusive_jets"], 0),
    ("antikt", ["inclusive_jets"], 5),
    ("antikt", ["constituents"], 5),
    ("antikt", ["constituent_index"], 5),
    ("antikt", ["inclusive_jets", "constituents", "constituent_index"], 5),
    ("kt", ["exclusive_jets"], 2),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_repeats(parser)


def run(arguments: argparse.Namespace) -> bool:
    # Imported late, so that benchmarks without FastJet run where it is missing.
    wheel = importlib.import_module("fastjet")
    report.print_heading("The fastjet drop-in")
    rows, agreed = [], True
    for name in SAMPLES:
        particles = samples.repeated(name)
        for call in CALLS:
            ours = functools.partial(_ask, fastjet, particles, *call, threads=1)
            theirs = functools.partial(_ask, wheel, particles, *call)
            agreed &= all(map(_agree, ours(), theirs()))
            best = best_seconds(
                {"ours": timer(ours), "theirs": timer(theirs)}, arguments.repeats
            )
            per_particle = 1e9 / samples.particle_count(particles)
            algorithm, methods, argument = call
            rows.append(
                [
                    name,
                    algorithm,
                    ", ".join(f"{method}({argument})" for method in methods),
                    f"{best['theirs'] * per_particle:.0f}",
                    f"{best['ours'] * per_particle:.0f}",
                    f"{best['theirs'] / best['ours']:.1f}×",
                ]
            )
    report.print_table(
        ["Sample", "Algorithm", "Calls", "fastjet, ns per particle", "awkjet", "Ratio"],
        rows,
        text_columns=3,
    )
    return agreed


def _ask(
    package: ModuleType,
    particles: ak.Array,
    algorithm: str,
    methods: list[str],
    argument: int,
    **threads: Any,
) -> list[ak.Array]:
    jetdef = package.JetDefinition(getattr(package, f"{algorithm}_algorithm"), 0.4)
    sequence = package.ClusterSequence(particles, jetdef, **threads)
    return [getattr(sequence, method)(argument) for method in methods]


def _agree(ours: ak.Array, theirs: ak.Array) -> bool:
    return bool(ak.almost_equal(ours, theirs, rtol=1e-9, check_parameters=False))
