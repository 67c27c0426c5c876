"""Areas, background estimates and pile-up removal, against FastJet C++."""

from __future__ import annotations

import argparse
import functools
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import awkward as ak
import numpy as np
from support.areas import central
from support.fastjet_cpp import pileup as fastjet
from support.heavy_ions import ALICE, SHAPE, for_fastjet

import awkjet

from . import options, report, samples
from .timing import best_seconds

MIN_PT = 5.0
MAX_RAPIDITY = 4.0
GRID = {"max_rapidity": MAX_RAPIDITY, "tile_size": 0.55}
ACTIVE, PASSIVE, VORONOI = (
    awkjet.ActiveArea(ghost_area=0.01),
    awkjet.PassiveArea(ghost_area=0.01),
    awkjet.VoronoiArea(),
)
LARGEST_OFFSET_GAP = 2.0  # GeV


class Case(NamedTuple):
    label: str
    particles: ak.Array
    ours: Callable[..., object]
    tool: str
    parameters: dict[str, Any]


def area_case(
    particles: ak.Array,
    definition: awkjet.Definition,
    area: awkjet.Area,
    min_pt: float = MIN_PT,
) -> Case:
    ours = functools.partial(
        awkjet.cluster, algorithm=definition, area=area, min_pt=min_pt
    )
    parameters = {**definition.to_dict(), **area.to_dict(), "min_pt": min_pt}
    label = f"{definition.name}, {area.name} area, `min_pt={min_pt:g}`"
    return Case(label, particles, ours, "areas", parameters)


def tool_case(
    name: str, particles: ak.Array, label: str = "", **parameters: Any
) -> Case:
    ours = functools.partial(getattr(awkjet.pileup, name), **parameters)
    return Case(f"`{name}`{label}", particles, ours, name, for_fastjet(parameters))


def jet_median_case(particles: ak.Array, area: awkjet.Area) -> Case:
    case = tool_case(
        "jet_median", particles, f", {area.name}", max_rapidity=MAX_RAPIDITY, area=area
    )
    # Ghosts that reach as far as ours do.
    theirs = {
        **awkjet.Kt().to_dict(),
        **area.to_dict(),
        "ghost_range": MAX_RAPIDITY + 1.4,
    }
    return case._replace(parameters={**case.parameters, **theirs})


def cases(events: ak.Array, few: int, rho: float) -> Iterator[Case]:
    """Ghosts make FastJet slow, so those cases take only a few of the events."""
    yield area_case(events[:few], awkjet.AntiKt(), ACTIVE)
    yield area_case(events[:few], awkjet.Kt(), ACTIVE)
    yield (every := area_case(events[:few], awkjet.Kt(), ACTIVE, min_pt=0))
    reach = (
        float(
            ak.max(abs(awkjet.cluster(every.particles).rapidity), axis=1)
            .to_numpy()
            .mean()
        )
        + 1
    )
    yield every._replace(
        label=f"the same, FastJet's ghosts to rapidity {reach:.1f}",
        parameters={**every.parameters, "ghost_range": reach},
    )
    yield area_case(events[:few], awkjet.Cambridge(), ACTIVE)
    yield area_case(events[:few], awkjet.Cambridge(), PASSIVE)
    yield area_case(events[: 4 * few], awkjet.Kt(), VORONOI)
    yield tool_case("grid_median", events, **GRID)
    yield jet_median_case(events[:few], ACTIVE)
    yield jet_median_case(events[: 4 * few], VORONOI)
    yield tool_case("soft_killer", events, max_rapidity=MAX_RAPIDITY, tile_size=0.4)
    yield tool_case(
        "subtract_constituents",
        events[:few],
        rho=rho,
        max_eta=MAX_RAPIDITY,
        max_distance=0.25,
        alpha=1.0,
    )
    yield from subtraction_cases(events[:few], rho, MAX_RAPIDITY, ACTIVE)


def subtraction_cases(
    events: ak.Array, rho: float, max_eta: float, area: awkjet.Area
) -> Iterator[Case]:
    """Both sides' times for jet-by-jet subtraction include the clustering."""
    rounds = functools.partial(
        tool_case,
        "subtract_constituents",
        events,
        rho=rho,
        max_eta=max_eta,
        max_distance=(0.2, 0.1),
        alpha=(1.0, 1.0),
    )
    yield rounds(", two rounds")
    yield rounds(", two rounds with a shape", shape=SHAPE)
    by_jet = functools.partial(
        tool_case, "subtract_jet_constituents", events, rho=rho, area=area
    )
    for jets in (awkjet.AntiKt(0.4), awkjet.AntiKt(0.8), awkjet.Kt(0.4)):
        yield by_jet(f", {jets.name} {jets.R}", algorithm=jets, min_pt=MIN_PT)


def heavy_ion_cases() -> Iterator[Case]:
    events = ak.to_packed(central(samples.repeated("pbpb")[:4], ALICE[1]))
    rho = float(ak.mean(awkjet.grid_median(events, max_rapidity=ALICE[1]).rho))
    area = awkjet.ActiveArea(ghost_area=0.01, rapidity_range=ALICE)
    yield tool_case(
        "grid_median",
        events,
        ", with a shape",
        max_rapidity=ALICE[1],
        tile_size=0.55,
        shape=SHAPE,
    )
    yield area_case(events, awkjet.AntiKt(), area)
    yield from subtraction_cases(events, rho, ALICE[1], area)


def timed_row(case: Case, repeats: int) -> list[str]:
    def ours() -> float:
        start = time.process_time()
        case.ours(case.particles, threads=1)
        return time.process_time() - start

    theirs = functools.partial(
        fastjet.seconds, case.tool, case.particles, **case.parameters
    )
    best = best_seconds({"ours": ours, "theirs": theirs}, repeats)
    each = [
        f"{1e6 * best[name] / len(case.particles):,.1f}" for name in ("ours", "theirs")
    ]
    return [case.label, *each, f"{best['theirs'] / best['ours']:.1f}×"]


def print_offsets() -> bool:
    """Print how far pile-up moves the hard event's leading jet, before and after."""
    events = samples.with_pileup("dijet", 60, 1_000_000)
    # The hard collision's particles come first.
    n_hard = ak.num(samples.with_pileup("dijet", 0))[: len(events)]
    leading = awkjet.cluster(events[ak.local_index(events) < n_hard])[:, 0]
    jets = awkjet.cluster(events, area=ACTIVE, min_pt=MIN_PT)
    request = {
        **awkjet.AntiKt().to_dict(),
        **ACTIVE.to_dict(),
        **GRID,
        "min_pt": MIN_PT,
    }
    candidates = {
        "none": jets,
        "awkjet": awkjet.subtract_area(jets, awkjet.grid_median(events, **GRID).rho),
        "FastJet C++": fastjet.lists("subtract_area", events, **request),
    }
    nearest = ak.argmin(jets.deltaR(leading), axis=1, keepdims=True)
    offsets = {
        name: ak.to_numpy(
            np.hypot(found["px"], found["py"])[nearest][:, 0] - leading.pt
        )
        for name, found in candidates.items()
    }
    print(
        f"### The leading jet's pt offset under 60 collisions, {len(events)} events\n"
    )
    report.print_table(
        ["Subtraction", "Mean (GeV)", "Spread (GeV)"],
        ([name, f"{x.mean():.2f}", f"{x.std():.2f}"] for name, x in offsets.items()),
    )
    gap = offsets["awkjet"].mean() - offsets["FastJet C++"].mean()
    return bool(abs(gap) < LARGEST_OFFSET_GAP)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_repeats(parser)


def run(arguments: argparse.Namespace) -> bool:
    report.print_heading("Areas and pile-up")
    print(
        "Processor time on one thread. The ghosts are equally dense: FastJet's stop at "
        "|y| = 6, and awkjet's follow the jets, however far forward those are.\n"
    )
    for name, own in (
        ("dijet", cases(samples.repeated("dijet"), 40, 1.0)),
        ("dijet+60", cases(samples.with_pileup("dijet", 60), 4, 70.0)),
        ("pbpb, with particles and ghosts within 0.9", heavy_ion_cases()),
    ):
        print(f"### {name}\n")
        report.print_table(
            ["Task", "awkjet (µs/event)", "FastJet C++ (µs/event)", "Speed-up"],
            (timed_row(case, arguments.repeats) for case in own),
        )
    return print_offsets()
