"""What threads gain, and what polar input, constituents, ghosts, a call and start-up cost."""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

import awkward as ak

import awkjet
from awkjet._kernels import conversion
from awkjet._kernels.compiler import Scratch

from . import options, report, samples
from .comparison import INCLUSIVE
from .timing import best_seconds, timer

SMALL_CALLS = 1000

FIRST_CALL = """
import time

start = time.perf_counter()
import awkward as ak
import awkjet

particles = [{"px": 9.0, "py": py, "pz": 1.0, "E": 10.0} for py in (0.0, 1.0, 2.0)]
awkjet.cluster(ak.Array([particles, particles]))
print(time.perf_counter() - start)
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_repeats(parser)
    parser.add_argument(
        "--no-startup",
        action="store_true",
        help="leave out the fresh processes, one of which compiles from nothing",
    )


def run(arguments: argparse.Namespace) -> bool:
    events = samples.standard()
    report.print_heading("Overheads")
    print(
        f"Anti-kt, R = 0.4, best of {arguments.repeats}, relative to one thread on "
        "float64 `px, py, pz, E`.\n"
    )
    report.print_table(
        [
            "Sample",
            "ns per particle",
            "Speed-up on two threads",
            "float32 `pt, eta, phi, mass`",
            "`constituents=True`",
        ],
        (_batch_row(*sample, arguments.repeats) for sample in events.items()),
    )
    report.print_table(
        ["Ten times the batch", "Speed-up on two threads", "Share outside the kernels"],
        (
            _scaling_row(name, ak.concatenate([events[name]] * 10), arguments.repeats)
            for name in ("constituents", "dijet", "dijet+60")
        ),
    )
    report.print_table(
        ["Call on one event", f"Median of {SMALL_CALLS}"],
        [
            _call_row(awkjet.cluster, events["constituents"][:1]),
            _call_row(awkjet.cluster, events["dijet"][:1]),
            _call_row(awkjet.soft_drop, events["constituents"][:1]),
        ],
    )
    report.print_table(
        ["Four collections of 18 ghosts in all", "Time over plain clustering"],
        (
            _ghost_row(name, events["dijet"], arguments.repeats)
            for name in ("antikt", "kt", "cambridge")
        ),
    )
    if not arguments.no_startup:
        report.print_table(
            ["Import and first call", "Time"], _startup_rows(arguments.repeats)
        )
    return True


def _batch_row(name: str, particles: ak.Array, repeats: int) -> list[str]:
    polar = samples.as_float32_polar(particles)
    serial = {"threads": 1, **INCLUSIVE}
    timers = {
        "plain": timer(awkjet.cluster, particles, **serial),
        "threads": timer(awkjet.cluster, particles, threads=2, **INCLUSIVE),
        "polar": timer(awkjet.cluster, polar, **serial),
        "constituents": timer(awkjet.cluster, particles, constituents=True, **serial),
    }
    seconds = best_seconds(timers, repeats)
    plain = seconds["plain"]
    return [
        name,
        f"{1e9 * plain / samples.particle_count(particles):.0f}",
        f"{plain / seconds['threads']:.2f}×",
        f"{seconds['polar'] / plain - 1:+.1%}",
        f"{seconds['constituents'] / plain - 1:+.1%}",
    ]


def _scaling_row(name: str, particles: ak.Array, repeats: int) -> list[str]:
    """Only what is outside the kernels can hold the GIL, so that bounds the serial share."""
    calls = {
        str(n): timer(awkjet.cluster, particles, threads=n, **INCLUSIVE) for n in (1, 2)
    }
    seconds = best_seconds(calls, repeats)
    inside = []

    def timed(kernel: Callable[..., object]) -> Callable[..., object]:
        def call(*arguments: object) -> object:
            start = time.perf_counter()
            result = kernel(*arguments)
            inside.append(time.perf_counter() - start)
            return result

        return call

    with (
        mock.patch.object(Scratch, "run", timed(Scratch.run)),
        mock.patch.object(conversion, "first_invalid", timed(conversion.first_invalid)),
    ):
        whole = sum(calls["1"]() for _ in range(repeats))
    return [
        name,
        f"{seconds['1'] / seconds['2']:.2f}×",
        f"{1 - sum(inside) / whole:.1%}",
    ]


def _call_row(function: Callable[..., object], event: ak.Array) -> list[str]:
    call = timer(function, event)
    seconds = statistics.median(call() for _ in range(SMALL_CALLS))
    label = f"`{function.__name__}`, {samples.particle_count(event)} particles"
    return [label, f"{1e3 * seconds:.3f} ms"]


def _ghost_row(algorithm: str, particles: ak.Array, repeats: int) -> list[str]:
    """The ghosts lie beside the hardest particles, as hadrons and partons would."""
    hardest = particles[ak.argsort(-(particles.px**2) - particles.py**2)]
    beside = ak.with_field(hardest, 0.96 * hardest.px, "px")
    parts = {
        "b": slice(2),
        "c": slice(2, 5),
        "taus": slice(5, 6),
        "partons": slice(6, 18),
    }
    ghosts = {name: ak.to_packed(beside[:, part]) for name, part in parts.items()}
    timers = {
        name: timer(
            awkjet.cluster, particles, algorithm, threads=1, ghosts=given, **INCLUSIVE
        )
        for name, given in (("plain", None), ("ghosts", ghosts))
    }
    seconds = best_seconds(timers, repeats)
    return [algorithm, f"{seconds['ghosts'] / seconds['plain']:.2f}×"]


def _startup_rows(repeats: int) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as cache:
        empty = _first_call_seconds(cache)
        if not any(Path(cache).rglob("*.nbc")):
            message = (
                "awkjet did not cache in NUMBA_CACHE_DIR, so the start was not cold."
            )
            raise SystemExit(message)
        yield ["Empty cache, one run", f"{empty:.2f} s"]
        filled = min(_first_call_seconds(cache) for _ in range(repeats))
        yield [f"Filled cache, best of {repeats}", f"{filled:.2f} s"]


def _first_call_seconds(cache: str) -> float:
    output = subprocess.check_output(
        [sys.executable, "-c", FIRST_CALL], env={**os.environ, "NUMBA_CACHE_DIR": cache}
    )
    return float(output)
