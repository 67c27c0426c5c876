"""Flavoured jets, against the contribs in C++."""

from __future__ import annotations

import argparse
import functools

import awkward as ak
import numpy as np
from support.fastjet_cpp import flavour as contribs
from support.flavour import differing, ours, with_codes

import awkjet

from . import options, report, samples
from .timing import best_seconds, timer

MIN_PT = 10
KINDS = (awkjet.IFN, awkjet.CMP, awkjet.GHS, awkjet.SDF)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_repeats(parser)
    parser.add_argument("--species", default="b", help="(b)")


def run(arguments: argparse.Namespace) -> bool:
    definition, agreements = awkjet.AntiKt(), []

    def row(name: str, kind: type[awkjet.Flavour]) -> list[str]:
        stored, flavour = with_codes(name), kind(arguments.species)
        # The two slow contribs get fewer events: they are timed on just the stored ones.
        copies = samples.SAMPLE_PARTICLES // ak.count(stored.E) + 1
        many = ak.to_packed(stored[np.tile(np.arange(len(stored)), copies)])
        theirs = stored if kind in (awkjet.CMP, awkjet.GHS) else many
        unflavoured = ak.with_field(many, ak.full_like(many.pdgId, 21), "pdgId")
        case = definition, flavour, MIN_PT
        agreements.append(
            not differing(ours(stored, *case), contribs.jets(stored, *case))
        )
        best = best_seconds(
            {
                "ours": timer(ours, many, *case, threads=1),
                "theirs": functools.partial(contribs.seconds, theirs, *case),
                "unflavoured": timer(ours, unflavoured, *case, threads=1),
                "plain": timer(ours, many, definition, None, MIN_PT, threads=1),
            },
            arguments.repeats,
        )
        own, other = 1e6 * best["ours"] / len(many), 1e6 * best["theirs"] / len(theirs)
        overheads = (f"{best[x] / best['plain']:.2f}×" for x in ("ours", "unflavoured"))
        return [
            name,
            kind.__name__,
            f"{own:.1f}",
            f"{other:,.0f}",
            f"{other / own:.1f}×",
            *overheads,
        ]

    report.print_heading("Flavoured jets")
    print(f"One thread, best of {arguments.repeats}; µs per event, for {definition}.\n")
    report.print_table(
        [
            "Sample",
            "Flavour",
            "awkjet",
            "Contrib",
            "Speed-up",
            "Over plain",
            "Without flavoured particles",
        ],
        (row(name, kind) for name in ("partons", "b_hadrons") for kind in KINDS),
        text_columns=2,
    )
    print(f"The jets and flavours {'agree' if all(agreements) else 'DIFFER'}.")
    return all(agreements)
