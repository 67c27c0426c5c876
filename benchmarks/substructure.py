"""Substructure on the R = 0.8 jets of ttbar, against FastJet's tools and contribs in C++."""

from __future__ import annotations

import argparse
import functools

import awkward as ak
from support.substructure_calls import CALLS, TOLERANCE, largest_difference

from . import options, report, samples
from .timing import best_seconds, timer

# The contrib would take minutes over the whole sample.
FEWER_JETS = {
    **dict.fromkeys(("D2", "D2_beta2", "C2", "U1", "ECF3"), 1500),
    **dict.fromkeys(("N2", "M2"), 600),
    "ECF4": 300,
    "N3": 40,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_repeats(parser)
    parser.add_argument(
        "--calls",
        nargs="+",
        metavar="NAME",
        help=f"only these, out of: {' '.join(CALLS)}",
    )


def run(arguments: argparse.Namespace) -> bool:
    wanted, sample = options.chosen(CALLS, arguments.calls), samples.jet_constituents()
    differences: list[float] = []

    def row(name: str) -> list[str]:
        call = CALLS[name]
        jets = (samples.ee() if call.is_for_ee else sample)[: FEWER_JETS.get(name)]
        differences.append(largest_difference(call, call.ours(jets), call.theirs(jets)))
        timers = {
            "ours": timer(call, jets),
            "theirs": functools.partial(call.their_seconds, jets),
        }
        ours, theirs = best_seconds(timers, arguments.repeats).values()
        times = (f"{1e6 * seconds / len(jets):.2f}" for seconds in (ours, theirs))
        return [
            f"`{call.label}`",
            *times,
            f"{theirs / ours:.2f}×",
            f"{differences[-1]:.0e}",
        ]

    report.print_heading("Substructure")
    print(
        f"One thread, best of {arguments.repeats}; times in µs per jet, "
        f"of {ak.mean(ak.num(sample)):.0f} particles on average, or per e+e- event.\n"
    )
    header = [
        "Call",
        "awkjet",
        "FastJet C++",
        "Speed-up",
        "Largest relative difference",
    ]
    report.print_table(header, map(row, wanted))
    return all(difference <= TOLERANCE for difference in differences)
