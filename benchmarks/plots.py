"""Pictures of benchmark results."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

_TITLES = {
    "minbias": "Overlaid minimum bias",
    "grid": "Calorimeter grid",
    "clump": "One dense spot",
}
_N_LOG_N = ("delaunay", "closest_pair", "auto", "FastJet NlnN")


def draw_ladder(
    results: Mapping[str, Mapping[str, Mapping[int, float]]], title: str, path: Path
) -> None:
    """Time against N, and below it time per particle against log N with straight fits."""
    figure = Figure(figsize=(5.5 * len(results), 8), layout="constrained")
    columns = figure.subplots(2, len(results), squeeze=False).T
    for (sample, series), (upper, lower) in zip(results.items(), columns, strict=True):
        for k, (name, times) in enumerate(series.items()):
            n, seconds = np.array(list(times)), np.array(list(times.values()))
            style = {
                "color": f"C{k}",
                "label": name,
                "marker": "x" if name == "auto" else ".",
            }
            upper.loglog(
                n, n * seconds, linestyle="--" if "FastJet" in name else "-", **style
            )
            large = n >= 3000
            if name in _N_LOG_N and large.sum() > 1:
                lower.semilogx(n[large], 1e6 * seconds[large], linestyle="", **style)
                line = np.polyfit(np.log(n[large]), 1e6 * seconds[large], 1)
                lower.plot(
                    n[large], np.polyval(line, np.log(n[large])), f"C{k}", linewidth=0.8
                )
        upper.set(
            title=f"{_TITLES[sample]}: {title}", xlabel="N", ylabel="Time per event [s]"
        )
        lower.set(xlabel="N", ylabel="Time per particle [µs]", ylim=(0, None))
        upper.legend()
        lower.legend(title="Lines are a + b log N")
    figure.savefig(path, dpi=80)


def draw_speedups(speedups: Mapping[str, Mapping[float, float]], path: Path) -> None:
    """For each definition, the speed-up against the mean number of particles."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for label, points in speedups.items():
        axes.semilogx(list(points), list(points.values()), "o-", label=label)
    axes.axhline(1, color="grey", linestyle="--", label="FastJet C++")
    axes.set(
        xlabel="Particles per event", ylabel="Speed-up on one thread", ylim=(0, None)
    )
    axes.legend(ncols=3, loc="upper left")
    figure.savefig(path, dpi=90)
