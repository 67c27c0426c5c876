"""Whole calls on a GPU, against one core of the host and of FastJet C++."""

from __future__ import annotations

import argparse
import functools
import os
from collections.abc import Callable
from typing import Any

import awkward as ak
from support import fastjet_cpp

import awkjet
from awkjet._kernels.compiler.cuda.devices import open_device

from . import options, report, samples
from .comparison import INCLUSIVE
from .timing import best_seconds, timer

SAMPLES = {
    "constituents": samples.jet_constituents,
    "dijet": functools.partial(samples.repeated, "dijet"),
    "dijet+15": functools.partial(samples.with_pileup, "dijet", 15),
}
NAMES = ["soft_drop_mass", "tau1", "tau2", "tau3", "D2"]
# A sample, what is done to it, and the definition if FastJet does the same.
CELLS: list[tuple[str, str, Callable[..., ak.Array] | awkjet.Definition]] = [
    ("constituents", "cambridge-0.8", awkjet.Cambridge(0.8)),
    ("constituents", "antikt-0.4", awkjet.AntiKt(0.4)),
    ("constituents", "soft_drop", awkjet.soft_drop),
    ("constituents", "observables", functools.partial(awkjet.observables, names=NAMES)),
    ("dijet", "antikt-0.4", awkjet.AntiKt(0.4)),
    ("dijet", "kt-0.4", awkjet.Kt(0.4)),
    (
        "dijet",
        "antikt-0.4, constituents",
        functools.partial(awkjet.cluster, constituents=True, **INCLUSIVE),
    ),
    ("dijet+15", "antikt-0.4", awkjet.AntiKt(0.4)),
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_repeats(parser)
    parser.add_argument(
        "--particles",
        nargs="+",
        type=options.count,
        default=[1_000_000, 16_000_000],
        help="in each call on the GPU (1e6 and 1.6e7)",
    )


def run(arguments: argparse.Namespace) -> bool:
    try:
        gpu = open_device(None)
    except awkjet.DeviceError as error:
        raise SystemExit(str(error)) from None
    is_emulated = gpu.architecture == "emulated"
    report.print_heading("On a GPU")
    if is_emulated:
        print(
            "**Emulated: these times say nothing of a GPU, and all input is on the host.**"
        )
    else:
        runtime = gpu.arrays.cuda.runtime
        name = os.fsdecode(runtime.getDeviceProperties(runtime.getDevice())["name"])
        print(f"{name}, CuPy {gpu.arrays.__version__}.")
    print(f"Best of {arguments.repeats}; times in ns per particle.\n")
    verdicts = []

    def row(particles: int, sample: str, label: str, work: Any) -> list[str]:
        # The host has only the usual batch, and the GPU as many copies of it as are needed.
        small = SAMPLES[sample](min(particles, samples.SAMPLE_PARTICLES))
        n_small = samples.particle_count(small)
        large = ak.to_packed(ak.concatenate([small] * max(particles // n_small, 1)))
        resident = large if is_emulated else ak.to_backend(large, "cuda")
        call = work
        if isinstance(work, awkjet.Definition):
            call = functools.partial(awkjet.cluster, algorithm=work, **INCLUSIVE)

        def on_gpu(given: ak.Array) -> None:
            call(given, device="cuda")
            if not is_emulated:
                gpu.arrays.cuda.Device().synchronize()

        found = ak.to_backend(call(resident, device="cuda"), "cpu")[-len(small) :]
        tolerance = {"rtol": 1e-12 * (label == "observables"), "atol": 0}
        verdicts.append(
            ak.almost_equal(*map(ak.nan_to_num, (found, call(small))), **tolerance)
        )
        timers = {
            "resident": timer(on_gpu, resident),
            "copied": timer(on_gpu, large),
            "host": timer(call, small, threads=1),
        }
        if call is not work:
            timers["FastJet"] = functools.partial(
                fastjet_cpp.seconds, small, work.to_dict(), **INCLUSIVE
            )
        n_large = samples.particle_count(large)
        times = {
            name: 1e9
            * seconds
            / (n_large if name in ("resident", "copied") else n_small)
            for name, seconds in best_seconds(timers, arguments.repeats).items()
        }
        cells = [f"{time:,.2f}" for time in times.values()]
        if "FastJet" in times:
            cells.append(f"{times['FastJet'] / times['resident']:,.0f}×")
        cells += [""] * (5 - len(cells))
        return [
            sample,
            label,
            f"{n_large:,}",
            *cells,
            "yes" if verdicts[-1] else "**no**",
        ]

    header = [
        "Sample",
        "Call",
        "Particles",
        "From the GPU",
        "From the host",
        "One core",
    ]
    report.print_table(
        [*header, "FastJet C++", "Speed-up", "The host's result"],
        (row(particles, *cell) for particles in arguments.particles for cell in CELLS),
        text_columns=2,
    )
    return all(verdicts)
