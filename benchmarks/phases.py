"""Where a call's time goes, by sampling. Needs Linux's perf and binutils."""

from __future__ import annotations

import argparse
import collections
import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numba
from numba.core.registry import CPUDispatcher

import awkjet

from . import report, samples
from .comparison import INCLUSIVE

OUTSIDE = "Python, Awkward and the system"
# A sample belongs to the first phase that matches its stack of inlined functions.
PHASES = {
    "Conversion": "to_cartesian|first_invalid",
    "Input kinematics": "load_inputs",
    "Building cells": r"tiling.py|Cells\W+(sort|count|hold)|survey|_rebuild|close_up|choose_short",
    "First keys": "find_first_keys",
    "Searches": r"search.py|LaneFinder\W+settle",
    "Priority tree": "tournament.py",
    "Merge kinematics": "elementary.py|kinematics.py|recombination.py|cylinder.py",
    "Rest of the merge loop": "merge_loop.py|strategies|abreast",
    "Constituents": "list_constituents",
    "Selecting and sorting jets": "",
}
CASES = (
    ("constituents", awkjet.AntiKt(R=0.4)),
    ("dijet", awkjet.AntiKt(R=0.4)),
    ("dijet+60", awkjet.Kt(R=0.4)),
    ("pbpb", awkjet.AntiKt(R=0.8)),
)
SECONDS = 2.0


def add_arguments(_: argparse.ArgumentParser) -> None:
    pass


def run(_: argparse.Namespace) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        if not numba.config.DEBUGINFO_DEFAULT:
            # Kernels must be compiled afresh, with line tables.
            settings = {**os.environ, "NUMBA_DEBUGINFO": "1", "NUMBA_CACHE_DIR": folder}
            command = [sys.executable, "-m", "benchmarks", "phases"]
            return subprocess.run(command, env=settings, check=False).returncode == 0
        events = {
            name: samples.as_float32_polar(p) for name, p in samples.standard().items()
        }
        calls = [
            lambda p=events[name], d=definition: awkjet.cluster(
                p, d, constituents=True, threads=1, **INCLUSIVE
            )
            for name, definition in CASES
        ]
        with _compiled_kernels() as kernels:
            for call in calls:
                call()
        objects = [
            _Object(kernel, Path(folder, f"{k}.o")) for k, kernel in enumerate(kernels)
        ]
        shares = [
            _shares(_sampled(call, Path(folder, "perf.data")), objects)
            for call in calls
        ]
    report.print_heading("Phases")
    print(
        "Share of one thread's time, from float32 polar input to jets with constituents.\n"
    )
    report.print_table(
        ["Phase", *(f"{name}, {d.name} {d.R}" for name, d in CASES)],
        (
            [phase, *(f"{share[phase]:.1%}" for share in shares)]
            for phase in (*PHASES, OUTSIDE)
        ),
    )
    return True


@contextlib.contextmanager
def _compiled_kernels() -> Iterator[Iterable[Any]]:
    kernels: dict[int, Any] = {}
    compile_ = CPUDispatcher.compile

    def record(dispatcher: Any, signature: Any) -> Any:
        entry = compile_(dispatcher, signature)
        if not dispatcher.targetoptions.get("forceinline"):
            kernels.update({id(code): code for code in dispatcher.overloads.values()})
        return entry

    with mock.patch.object(CPUDispatcher, "compile", record):
        yield kernels.values()


class _Object:
    """A kernel's machine code as a file, and where it lies in memory."""

    def __init__(self, kernel: Any, path: Path) -> None:
        library, name = kernel.library, kernel.fndesc.mangled_name
        path.write_bytes(library.codegen._tm.emit_object(library._final_module))
        symbols = [
            line.split()
            for line in _output("nm", "-S", path)
            if re.search(" [TtWw] ", line)
        ]
        offsets = {
            symbol: (int(at, 16), int(size, 16)) for at, size, _, symbol in symbols
        }
        self.path, self.start = (
            path,
            library.get_pointer_to_function(name) - offsets[name][0],
        )
        self.size = max(at + size for at, size in offsets.values())

    def stacks(self, addresses: list[int]) -> list[str]:
        offsets = (hex(address - self.start) for address in addresses)
        lines = _output("addr2line", "-afiC", "-j", ".ltext", "-e", self.path, *offsets)
        return re.split(r"^0x\w+$", "\n".join(lines), flags=re.MULTILINE)[1:]


def _sampled(call: Callable[[], object], data: Path) -> collections.Counter[int]:
    record = ["perf", "record", "-q", "-e", "cpu-clock", "-F", "10000", "-o", str(data)]
    with subprocess.Popen([*record, "-p", str(os.getpid())]) as perf:
        end = time.perf_counter() + SECONDS
        while time.perf_counter() < end:
            call()
        perf.send_signal(signal.SIGINT)
    return collections.Counter(
        int(line, 16) for line in _output("perf", "script", "-i", data, "-F", "ip")
    )


def _shares(
    counts: collections.Counter[int], objects: list[_Object]
) -> dict[str, float]:
    shares = dict.fromkeys(PHASES, 0.0)
    for code in objects:
        inside = [
            address for address in counts if 0 <= address - code.start < code.size
        ]
        for address, stack in zip(
            inside, code.stacks(inside) if inside else [], strict=True
        ):
            phase = next(
                name for name, pattern in PHASES.items() if re.search(pattern, stack)
            )
            shares[phase] += counts[address] / counts.total()
    return {**shares, OUTSIDE: 1 - sum(shares.values())}


def _output(*command: str | Path) -> list[str]:
    return subprocess.run(
        command, capture_output=True, text=True, check=True
    ).stdout.splitlines()
