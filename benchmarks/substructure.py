"""Substructure on the R = 0.8 jets of ttbar, against FastJet's tools and contribs in C++."""

from __future__ import annotations

import argparse
import functools

import awkward as ak

from . import options, report, samples
from .substructure_calls import TOLERANCE, Call, largest_difference
from .timing import best_seconds, timer

CALLS = {
    "soft_drop": Call("soft_drop", z_cut=0.1, beta=0, R0=0.8),
    "soft_drop_beta": Call("soft_drop", z_cut=0.1, beta=1, R0=0.8),
    "mass_drop": Call("mass_drop"),
    "trim": Call("trim", R=0.2, pt_fraction=0.05, algorithm="kt"),
    "filter": Call("filter_subjets", R=0.3, n_subjets=3),
    "prune": Call("prune"),
    "tau2_kt": Call("nsubjettiness", N=2, axes="kt"),
    "tau2_wta": Call("nsubjettiness", N=2, axes="wta_kt"),
    "tau2_one_pass": Call("nsubjettiness", N=2, axes="one_pass_kt"),
    "njettiness": Call("njettiness", N=2),
    **{
        name: Call("energy_correlator", name=name)
        for name in ("D2", "C2", "N2", "M2", "U1", "N3")
    },
    "D2_beta2": Call("energy_correlator", name="D2", beta=2),
    "ECF3": Call("energy_correlator", name="ECF", N=3),
    "ECF4": Call("energy_correlator", name="ECF", N=4),
    "lund": Call("lund"),
    "lund_secondary": Call("lund", secondary=True),
    "subjets": Call("exclusive_subjets", n_jets=3),
    "splitting_scale": Call("splitting_scale", n=1),
    "angularity_wta": Call("angularity", beta=0.5, axis="wta"),
    "angularity_jet": Call("angularity", beta=2, axis="jet"),
}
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
        call, jets = CALLS[name], sample[: FEWER_JETS.get(name)]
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
        f"of {ak.mean(ak.num(sample)):.0f} particles on average.\n"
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
