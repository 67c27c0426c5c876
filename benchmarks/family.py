"""Every other algorithm and recombination scheme, against FastJet C++."""

from __future__ import annotations

import argparse
from collections.abc import Mapping
from typing import Any, NamedTuple

import awkjet

from . import options, report, samples
from .comparison import INCLUSIVE, Cell, compare

FOUR_JETS = {"n_jets": 4}
SCHEMES = ("pt", "pt2", "Et", "Et2", "BIpt", "BIpt2", "WTA_pt", "WTA_modp")


class Entry(NamedTuple):
    sample: str
    class_name: str
    parameters: Mapping[str, Any]
    selection: Mapping[str, Any] = INCLUSIVE

    def cell(self) -> Cell:
        settings = {**self.parameters, **self.selection}
        label = ", ".join(f"{key}={value}" for key, value in settings.items())
        return Cell(
            self.sample,
            samples.repeated(self.sample),
            f"{self.class_name} {label}",
            getattr(awkjet, self.class_name)(**self.parameters),
            self.selection,
        )


# Each group has a table, and a mean, of its own.
GROUPS = {
    "Durham and e+e- generalised kt": {
        "durham": Entry("ee", "Durham", {}, FOUR_JETS),
        "ee_antikt": Entry("ee", "EEGenKt", {"R": 1.0, "p": -1}),
        "ee_ca": Entry("ee", "EEGenKt", {"R": 1.0, "p": 0}),
        "ee_kt": Entry("ee", "EEGenKt", {"R": 1.0, "p": 1}),
    },
    "Other algorithms": {
        "jade": Entry("ee", "Jade", {}, FOUR_JETS),
        "ee_cambridge": Entry("ee", "EECambridge", {"ycut": 0.005}),
        "valencia": Entry("ee", "Valencia", {"R": 1.0, "beta": 1.2}, FOUR_JETS),
        "centauro": Entry("ee", "Centauro", {"R": 1.0}),
        "variable_r": Entry(
            "dijet", "VariableR", {"rho": 30.0, "R_min": 0.02, "R_max": 0.4}
        ),
        "genkt": Entry("dijet", "GenKt", {"R": 0.4, "p": 0.5}),
    },
    "Recombination schemes": {
        scheme: Entry("dijet", "AntiKt", {"R": 0.4, "recombination": scheme})
        for scheme in SCHEMES
    },
}
ENTRIES = {name: entry for group in GROUPS.values() for name, entry in group.items()}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_repeats(parser)
    parser.add_argument(
        "--definitions",
        nargs="+",
        metavar="NAME",
        help=f"only these, out of: {' '.join(ENTRIES)}",
    )


def run(arguments: argparse.Namespace) -> bool:
    wanted = options.chosen(ENTRIES, arguments.definitions)
    report.print_heading("The recombination family")
    agreed = True
    for title, group in GROUPS.items():
        if cells := [entry.cell() for name, entry in group.items() if name in wanted]:
            print(f"### {title}\n")
            agreed &= compare(cells, arguments.repeats)
    return agreed
