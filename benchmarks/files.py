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
import uproot

import awkjet
from awkjet.cli import main

from . import options, report, samples

MIN_PT = 5
SCRIPT = Path(__file__).with_name("files_fastjet.py")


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
        f"Anti-kt, R = 0.4, above {MIN_PT} GeV with constituents, on dijet events in a TTree "
        "with zlib. Times are of the whole process, its start included.\n"
    )
    agreements: list[bool] = []
    with tempfile.TemporaryDirectory() as folder:
        report.print_table(
            ["Input, MB", "Program", "Wall, s", "CPU, s", "Peak, MB", "Speed-up"],
            (
                row
                for size in arguments.megabytes
                for row in _compare(Path(folder), size, agreements)
            ),
            text_columns=2,
        )
        _print_shares(Path(folder))
    print(f"The jets {'agree' if all(agreements) else 'DIFFER'}.")
    return all(agreements)


def _command(source: Path, output: Path) -> list[str]:
    return [
        "cluster",
        str(source),
        "-o",
        str(output),
        "--overwrite",
        f"--min-pt={MIN_PT}",
    ]


def _compare(folder: Path, megabytes: int, agreements: list[bool]) -> list[list[str]]:
    source = _write_input(folder / "in.root", megabytes)
    theirs, ours = folder / "fastjet.parquet", folder / "jets.parquet"
    _measure("-m", "awkjet", *_command(samples.DATA / "dijet.root", ours))  # compiles
    usages = {
        "uproot and fastjet": _measure(SCRIPT, source, theirs, MIN_PT),
        "awkjet to Parquet": _measure("-m", "awkjet", *_command(source, ours)),
        "awkjet to ROOT": _measure(
            "-m", "awkjet", *_command(source, folder / "jets.root")
        ),
    }
    first, second = (
        ak.from_parquet(path, columns="jets.pt") for path in (theirs, ours)
    )
    agreements.append(ak.almost_equal(first.jets.pt, second.jets.pt, rtol=1e-9))
    baseline = usages["uproot and fastjet"].seconds
    return [
        [
            f"{source.stat().st_size / 1e6:,.0f}",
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


def _print_shares(folder: Path) -> None:
    source = folder / "in.root"
    settings = {"min_pt": MIN_PT, "constituents": True, "threads": 1}
    awkjet.cluster(next(awkjet.iterate(source, fields=())), **settings)
    start, clustering = time.process_time(), 0.0
    for particles in awkjet.iterate(source, fields=()):
        before = time.thread_time()
        awkjet.cluster(particles, **settings)
        clustering += time.thread_time() - before
    reading = time.process_time() - start - clustering

    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        main([*_command(source, folder / "jets.parquet"), "--threads=1"])
    total = time.process_time() - start
    print(
        f"CPU time to Parquet, without the start: reading {reading / total:.0%}, clustering "
        f"{clustering / total:.0%}, writing and the rest {1 - (reading + clustering) / total:.0%}."
    )
