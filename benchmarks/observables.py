"""`observables` against the separate calls and the contribs, and `padded` against Awkward."""

from __future__ import annotations

import argparse
import functools

import awkward as ak
import numpy as np
from support.substructure_calls import Call
from support.training import padded_by_awkward

import awkjet

from . import options, report, samples
from .timing import best_seconds, timer

NAMES = ["soft_drop_mass", "tau1", "tau2", "tau3", "tau4", "D2", "N2", "sqrt_d12"]
CALLS = [
    Call("soft_drop"),
    *(Call("nsubjettiness", N=n) for n in (1, 2, 3, 4)),
    *(Call("energy_correlator", name=name) for name in ("D2", "N2")),
    Call("splitting_scale", n=1),
]
LENGTH = 128


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_repeats(parser)


def run(arguments: argparse.Namespace) -> bool:
    jets = samples.jet_constituents(100_000)
    together = functools.partial(awkjet.observables, jets, NAMES, threads=1)
    four_taus = [CALLS[0], Call("nsubjettiness", N=[1, 2, 3, 4]), *CALLS[5:]]
    timers = {
        "`observables`": timer(together),
        "A call for each": timer(_separately, jets, CALLS),
        "The same, with one call for the four τ": timer(_separately, jets, four_taus),
        "FastJet's tools and contribs": lambda: sum(
            x.their_seconds(jets) for x in CALLS
        ),
    }
    report.print_heading("Many observables, and padding")
    print(f"One thread, best of {arguments.repeats}: {', '.join(NAMES)}.\n")
    _print(best_seconds(timers, arguments.repeats), len(jets))

    polar = ak.Array(
        samples.as_float32_polar(samples.jet_constituents()),
        with_name="Momentum4D",
        behavior=awkjet.cluster(jets[:1]).behavior,
    )
    padded = functools.partial(awkjet.padded, polar, LENGTH, threads=1)
    spelled = functools.partial(padded_by_awkward, polar, LENGTH, padded().names, [])
    timers = {"`padded`": timer(padded), "Awkward and vector": timer(spelled)}
    _print(best_seconds(timers, arguments.repeats), len(polar))

    pairs = zip(ak.unzip(together()), _separately(jets, CALLS), strict=True)
    return all(np.array_equal(*map(np.asarray, pair), equal_nan=True) for pair in pairs)


def _separately(jets: ak.Array, calls: list[Call]) -> list[ak.Array]:
    groomed, *others = (call(jets) for call in calls)
    return [groomed.mass, *others]


def _print(seconds: dict[str, float], n_jets: int) -> None:
    ours = next(iter(seconds.values()))
    report.print_table(
        ["Way", "µs per jet", "Relative time"],
        (
            [way, f"{1e6 * x / n_jets:.1f}", f"{x / ours:.2f}×"]
            for way, x in seconds.items()
        ),
    )
