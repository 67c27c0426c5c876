"""The command line from file to file, against a script with uproot and fastjet."""

from __future__ import annotations

import argparse
import contextlib
import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import awkward as ak
import numpy as np
import uproot

import awkjet
from awkjet.cli import main

from . import options, report, samples

SCRIPT = Path(__file__).with_name("files_fastjet.py")


class Task(NamedTuple):
    name: str
    R: float
    min_pt: float
    observables: tuple[str, ...] = ()


TASKS = (
    Task("jets", 0.4, 5),
    Task("ntuple", 0.8, 100, ("soft_drop_mass", "tau1", "tau2", "tau3", "D2")),
)


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--megabytes",
        type=options.count,
        nargs="+",
        default=[100, 300],
        help="sizes of the input (100 300)",
    )


def run(arguments: argparse.Namespace) -> bool:
    report.print_heading("From file to file")
    print(
        "Anti-kt with constituents, on dijet events in a TTree with zlib. Times are of the "
        "whole process, its start included.\n"
    )
    for task in TASKS:
        print(f"- {task}")
    print()
    agreements: list[bool] = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report.print_table(
            [
                "Input, MB",
                "Task",
                "Program",
                "Wall, s",
                "CPU, s",
                "Peak, MB",
                "Speed-up",
            ],
            (
                row
                for size in arguments.megabytes
                for source in [_write_input(folder / "in.root", size)]
                for task in TASKS
                for row in _compare(source, task, agreements)
            ),
            text_columns=3,
        )
        for task in TASKS:
            _print_shares(folder, task)
    print(f"The jets {'agree' if all(agreements) else 'DIFFER'}.")
    return all(agreements)


def _command(source: Path, output: Path, task: Task) -> list[str]:
    more = ["--observables", *task.observables] if task.observables else []
    cuts = [f"-R={task.R}", f"--min-pt={task.min_pt}"]
    return ["cluster", str(source), "-o", str(output), "--overwrite", *cuts, *more]


def _compare(source: Path, task: Task, agreements: list[bool]) -> list[list[str]]:
    def ours(given: Path, name: str) -> Usage:
        return _measure("-m", "awkjet", *_command(given, source.with_name(name), task))

    ours(samples.DATA / "dijet.root", "jets.parquet")  # compiles
    outputs = [source.with_name(name) for name in ("fastjet.parquet", "jets.parquet")]
    usages = {
        "uproot and fastjet": _measure(SCRIPT, source, outputs[0], *task[:3]),
        "awkjet to Parquet": ours(source, "jets.parquet"),
        "awkjet to ROOT": ours(source, "jets.root"),
    }
    for name in ("pt", *task.observables):
        first, second = (
            ak.to_numpy(
                ak.flatten(ak.from_parquet(x, columns=f"jets.{name}").jets[name])
            )
            for x in outputs
        )
        # A groomed jet of one massless particle has a mass of rounding errors.
        tolerance = {"rtol": 1e-9} if name == "pt" else {"rtol": 1e-6, "atol": 1e-5}
        agreements.append(np.allclose(first, second, equal_nan=True, **tolerance))
    baseline = usages["uproot and fastjet"].seconds
    return [
        [
            f"{source.stat().st_size / 1e6:,.0f}",
            task.name,
            name,
            f"{usage.seconds:.1f}",
            f"{usage.cpu_seconds:.1f}",
            f"{usage.peak_megabytes:,.0f}",
            f"{baseline / usage.seconds:.1f}×",
        ]
        for name, usage in usages.items()
    ]


def _write_input(path: Path, megabytes: int) -> Path:
    particles = samples.as_float32_polar(samples.repeated("dijet"))
    with uproot.recreate(path, compression=uproot.ZLIB(1)) as file:
        tree = file.mktree("Events", {"Particle": particles.type.content})
        while path.stat().st_size < megabytes * 1e6:
            tree.extend({"Particle": particles})
    return path


def _measure(*arguments: object) -> Usage:
    # A process starts with its parent's peak, so a small one goes between.
    launcher = (
        "import os, sys; child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]);"
        "_, status, u = os.wait4(child, 0);"
        "print(); print(u.ru_utime + u.ru_stime, u.ru_maxrss); sys.exit(status != 0)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, *map(str, arguments)]
    start = time.perf_counter()
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    seconds = time.perf_counter() - start
    cpu, peak = map(float, result.stdout.splitlines()[-1].split())
    return Usage(seconds, cpu, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def _print_shares(folder: Path, task: Task) -> None:
    def run_command(source: Path) -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            main([*_command(source, folder / "jets.parquet", task), "--threads=1"])

    run_command(samples.DATA / "dijet.root")
    start = time.process_time()
    for _ in awkjet.iterate(folder / "in.root", fields=()):
        pass
    reading = time.process_time() - start
    run_command(folder / "in.root")
    total = time.process_time() - start - reading
    print(
        f"Without the start, reading is {reading / total:.0%} of the CPU time for {task.name}."
    )
