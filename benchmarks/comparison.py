"""Time awkjet against FastJet, cell by cell, and check that their jets agree."""

from __future__ import annotations

import dataclasses
import functools
import statistics
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import awkward as ak
from support import fastjet_cpp
from support.fastjet_cpp import MOMENTUM

import awkjet

from . import fastjet_python, report, samples
from .agreement import disagreement
from .timing import Timer, best_seconds, timer

MIN_PT = 5.0
INCLUSIVE = {"min_pt": MIN_PT}

OURS, CPP, PYTHON = "awkjet", "FastJet C++", "fastjet Python"


class Definition(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


@dataclasses.dataclass(frozen=True)
class Cell:
    """One definition on one sample. ``selection`` holds ``min_pt`` or ``n_jets``."""

    sample: str
    particles: ak.Array
    label: str
    definition: Definition
    selection: Mapping[str, Any]
    # The same particles in another layout or in other coordinates, for awkjet alone.
    as_given: ak.Array | None = None
    has_ties: bool = False  # then no order is the right one, and jets are not compared


@dataclasses.dataclass(frozen=True)
class Result:
    cell: Cell
    seconds: Mapping[str, float]
    disagreement: str | None

    def speedup(self, rival: str) -> float:
        return self.seconds[rival] / self.seconds[OURS]


def compare(
    cells: Iterable[Cell],
    repeats: int,
    *,
    python_package: bool = False,
    plot: Path | None = None,
) -> bool:
    """Print a table of the cells and its summary; return whether all jets agree."""
    rivals = [CPP, PYTHON] if python_package else [CPP]
    results: list[Result] = []

    def measured_row(cell: Cell) -> list[str]:
        results.append(measure(cell, repeats, python_package=python_package))
        return _row(results[-1], rivals)

    print(f"One thread, best of {repeats}; times in ns per input particle.\n")
    speedups = [f"Speed-up over {rival}" for rival in rivals]
    header = ["Sample", "Definition", "Mean N", OURS, *rivals, *speedups, "Same jets"]
    report.print_table(header, map(measured_row, cells), text_columns=2)
    report.print_table(
        ["Speed-up over", "Geometric mean", "Minimum"],
        (_summary_row(results, rival) for rival in rivals),
    )
    if plot:
        _plot(results, plot)
    failures = [result for result in results if result.disagreement]
    for failure in failures:
        cell = failure.cell
        print(f"**{cell.sample}, {cell.label}: {failure.disagreement}**\n")
    return not failures


def measure(cell: Cell, repeats: int, *, python_package: bool = False) -> Result:
    """Check and time one cell."""
    problem = None if cell.has_ties else _disagreement(cell)
    theirs = (cell.particles, cell.definition.to_dict())
    timers: dict[str, Timer] = {
        OURS: timer(_our_jets, cell),
        CPP: functools.partial(fastjet_cpp.seconds, *theirs, **cell.selection),
    }
    if python_package:
        timers[PYTHON] = timer(fastjet_python.inclusive_jets, *theirs, **cell.selection)
    return Result(cell, best_seconds(timers, repeats), problem)


def _our_jets(cell: Cell, **options: Any) -> ak.Array:
    particles = cell.particles if cell.as_given is None else cell.as_given
    return awkjet.cluster(
        particles, cell.definition, threads=1, **cell.selection, **options
    )


def _disagreement(cell: Cell) -> str | None:
    timed, checked = _our_jets(cell), _our_jets(cell, constituents=True)
    # The timed call returns no constituents, so tie it to the one that does.
    if not all(ak.array_equal(timed[name], checked[name]) for name in MOMENTUM):
        return "asking for constituents changes the jets"
    theirs = fastjet_cpp.jets(
        cell.particles, cell.definition.to_dict(), **cell.selection
    )
    return disagreement(checked, theirs)


def _row(result: Result, rivals: Sequence[str]) -> list[str]:
    cell = result.cell
    count = samples.particle_count(cell.particles)
    return [
        cell.sample,
        cell.label,
        f"{count / len(cell.particles):,.0f}",
        *(f"{1e9 * result.seconds[name] / count:.0f}" for name in (OURS, *rivals)),
        *(f"{result.speedup(rival):.2f}×" for rival in rivals),
        "**no**" if result.disagreement else "ties" if cell.has_ties else "yes",
    ]


def _plot(results: Sequence[Result], path: Path) -> None:
    from .plots import draw_speedups  # noqa: PLC0415 (only this needs matplotlib)

    speedups: dict[str, dict[float, float]] = {}
    for result in results:
        particles = result.cell.particles
        mean = samples.particle_count(particles) / len(particles)
        speedups.setdefault(result.cell.label, {})[mean] = result.speedup(CPP)
    draw_speedups(speedups, path)


def _summary_row(results: Sequence[Result], rival: str) -> list[str]:
    speedups = [result.speedup(rival) for result in results]
    return [
        rival,
        f"{statistics.geometric_mean(speedups):.2f}×",
        f"{min(speedups):.2f}×",
    ]
