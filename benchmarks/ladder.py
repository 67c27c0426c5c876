"""Time against the number of particles, for each strategy and for FastJet C++."""

from __future__ import annotations

import argparse
import functools
import math
from pathlib import Path

import numpy as np
from support import fastjet_cpp

import awkjet

from . import options, report, samples
from .comparison import INCLUSIVE
from .timing import Timer, timer

SAMPLES = {
    "minbias": samples.overlaid,
    "grid": samples.calorimeter,
    "clump": samples.clumped,
}
SIZES = (10, 30, 100, 300, 1000, 3000, 8000, 30_000, 100_000, 300_000, 1_000_000)
# The largest N for each, to keep the run to minutes.
OURS = {
    "brute": 300,
    "plain": 30_000,
    "tiled": math.inf,
    "delaunay": math.inf,
    "closest_pair": math.inf,
    "auto": math.inf,
}
THEIRS = {"FastJet Best": "Best", "FastJet NlnN": "NlnN"}

# Seconds per particle, by the name of the series and by N.
Series = dict[str, dict[int, float]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--algorithm", default="kt", help="kt, cambridge or antikt (kt)"
    )
    parser.add_argument("-R", type=float, default=1.0, help="the radius (1.0)")
    parser.add_argument(
        "--samples", nargs="+", choices=SAMPLES, default=["minbias", "grid"]
    )
    parser.add_argument("--sizes", nargs="+", type=options.count, default=SIZES)
    parser.add_argument(
        "--patience",
        type=float,
        default=20.0,
        help="end a series when one run would take more than this many seconds (20)",
    )
    parser.add_argument(
        "--plot", type=Path, help="draw the results into this image file"
    )


def run(arguments: argparse.Namespace) -> bool:
    definition = awkjet.definition(arguments.algorithm, R=arguments.R)
    report.print_heading(
        f"The ladder of strategies: {definition.name}, R = {arguments.R}"
    )
    results = {
        name: _measure(name, definition, arguments) for name in arguments.samples
    }
    if arguments.plot:
        from .plots import draw_ladder  # noqa: PLC0415 (only this needs matplotlib)

        draw_ladder(results, f"{definition.name}, R = {arguments.R}", arguments.plot)
    return True


def _measure(
    sample: str, definition: awkjet.Definition, arguments: argparse.Namespace
) -> Series:
    ours = [s for s in OURS if s != "closest_pair" or definition.name == "cambridge"]
    series: Series = {name: {} for name in (*ours, *THEIRS)}

    def row(n: int) -> list[str]:
        particles = SAMPLES[sample](n)
        count = samples.particle_count(particles)
        timers: dict[str, Timer] = {}
        for name, times in series.items():
            if (
                n > OURS.get(name, math.inf)
                or _predicted(times, n) * count > arguments.patience
            ):
                continue
            if name in THEIRS:
                timers[name] = functools.partial(
                    fastjet_cpp.seconds,
                    particles,
                    definition.to_dict(),
                    strategy=THEIRS[name],
                    **INCLUSIVE,
                )
            else:
                awkjet.cluster(particles[:1, :2], definition, strategy=name)
                timers[name] = timer(
                    awkjet.cluster,
                    particles,
                    definition,
                    strategy=name,
                    threads=1,
                    **INCLUSIVE,
                )
        for name, seconds in _best_of_quick_runs(timers).items():
            series[name][n] = seconds / count
        cells = [
            f"{1e9 * times[n]:,.0f}" if n in times else "" for times in series.values()
        ]
        best = min(series[name].get(n, math.inf) for name in ours if name != "auto")
        return [f"{n:,}", *cells, f"{series['auto'].get(n, math.nan) / best:.2f}"]

    print(f"### {sample}\n\nOne thread; ns per particle.\n")
    report.print_table(
        ["N", *series, "auto / best"], map(row, arguments.sizes), text_columns=0
    )
    for name, times in series.items():
        large = {n: seconds for n, seconds in times.items() if n >= 8000}
        if len(large) > 2:
            slope = np.polyfit(np.log(list(large)), np.log(list(large.values())), 1)[0]
            print(
                f"- {name}: time grows as N^{1 + slope:.2f} from N = {min(large):,} to {max(large):,}"
            )
    print()
    return series


def _predicted(times: dict[int, float], n: int) -> float:
    """Seconds per particle, by the power law through the last two sizes."""
    if len(times) < 2:
        return 0.0
    (small, first), (large, last) = list(times.items())[-2:]
    return last * (n / large) ** max(math.log(last / first, large / small), 0.0)


def _best_of_quick_runs(timers: dict[str, Timer]) -> dict[str, float]:
    """Take turns, up to five times, until each has had two seconds.

    Each turn is two runs if they are short, so that none inherits its forerunner's cache.
    """
    runs: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(5):
        for name, seconds in timers.items():
            for _ in range(2):
                if sum(runs[name]) < 2.0:
                    runs[name].append(seconds())
    return {name: min(times) for name, times in runs.items()}
