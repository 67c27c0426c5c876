"""Binned correlators against their Awkward spelling, and the times of event shapes."""

from __future__ import annotations

import argparse
import functools

import awkward as ak
import numpy as np
from support.shapes_reference import eec_by_awkward

import awkjet

from . import options, report, samples
from .timing import best_seconds, timer

BINS = np.geomspace(1e-3, 2, 51)
SHAPES = (
    awkjet.thrust,
    awkjet.hemispheres,
    awkjet.transverse_thrust,
    awkjet.sphericity,
    awkjet.transverse_sphericity,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_repeats(parser)


def run(arguments: argparse.Namespace) -> bool:
    report.print_heading("Binned correlators and event shapes")
    print(f"One thread, best of {arguments.repeats}.\n")
    table = []
    for n_points, n_jets in ((2, 2000), (3, 100)):
        jets = ak.to_packed(samples.jet_constituents()[:n_jets])
        ours = functools.partial(awkjet.eec, jets, BINS, n_points=n_points, threads=1)
        theirs = functools.partial(eec_by_awkward, jets, BINS, n_points)
        if n_points == 2:  # for triples, the spelling leaves out the repeated particles
            agree = np.allclose(ours(), theirs(), rtol=1e-9, atol=0)
        best = best_seconds(
            {"ours": timer(ours), "theirs": timer(theirs)}, arguments.repeats
        )
        times = (f"{1e6 * x / n_jets:,.1f}" for x in best.values())
        table.append([str(n_points), *times, f"{best['theirs'] / best['ours']:.0f}×"])
    report.print_table(["Points", "`eec`, µs per jet", "Awkward", "Speed-up"], table)

    events = {"ee": samples.ee(), **{x: samples.repeated(x) for x in ("dijet", "pbpb")}}
    calls = {f"`{find.__name__}`": find for find in SHAPES} | {
        "`cluster`": awkjet.cluster
    }

    def row(name: str) -> list[str]:
        timers = {key: timer(calls[name], x, threads=1) for key, x in events.items()}
        best = best_seconds(timers, arguments.repeats)
        return [
            name,
            *(f"{1e9 * best[key] / ak.count(x.E):,.0f}" for key, x in events.items()),
        ]

    report.print_table(
        ["ns per particle", *(f"`{key}`" for key in events)], map(row, calls)
    )
    print(f"The correlators {'agree' if agree else 'DIFFER'}.")
    return agree
