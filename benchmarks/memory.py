"""Peak resident memory that one large call adds, against the size of its output."""

from __future__ import annotations

import argparse
import ctypes
import gc
import math
import platform
import re
from pathlib import Path

import awkward as ak
import numpy as np

import awkjet

from . import options, report, samples
from .comparison import INCLUSIVE

THIS_PROCESS = Path("/proc/self")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--particles",
        type=options.count,
        default=10**8,
        help="size of the input, at 32 bytes each (1e8)",
    )
    parser.add_argument(
        "--threads", type=options.count, help="threads (awkjet's default)"
    )


def run(arguments: argparse.Namespace) -> bool:
    if platform.libc_ver()[0] != "glibc":
        message = "The memory benchmark needs Linux with glibc, to reset the peak."
        raise SystemExit(message)
    cartesian = samples.repeated("dijet")
    cases = (
        ("float64 `px, py, pz, E`", cartesian, False),
        ("float32 `pt, eta, phi, mass`", samples.as_float32_polar(cartesian), False),
        ("float64, `constituents=True`", cartesian, True),
    )
    report.print_heading("Memory")
    print(
        f"Anti-kt, R = 0.4, on dijet events; threads: {arguments.threads or 'default'}.\n"
    )
    report.print_table(
        ["Call", "Particles", "Input, MB", "Output, MB", "Peak extra, MB"],
        (
            [label, *_measure(sample, arguments, constituents=constituents)]
            for label, sample, constituents in cases
        ),
    )
    return True


def _measure(
    sample: ak.Array, arguments: argparse.Namespace, *, constituents: bool
) -> list[str]:
    settings = {"threads": arguments.threads, "constituents": constituents, **INCLUSIVE}
    awkjet.cluster(sample[:2], **settings)  # The compiler's memory is not the call's.
    particles = _tiled(sample, arguments.particles)
    _reset_peak()
    before = _status_bytes("VmRSS")
    jets = awkjet.cluster(particles, **settings)
    extra = _status_bytes("VmHWM") - before
    sizes = (particles.nbytes, _new_bytes(jets, particles), extra)
    return [
        f"{samples.particle_count(particles):,}",
        *(f"{size / 1e6:,.1f}" for size in sizes),
    ]


def _tiled(sample: ak.Array, particles: int) -> ak.Array:
    copies = math.ceil(particles / samples.particle_count(sample))
    columns = {
        name: np.tile(ak.to_numpy(ak.flatten(sample[name])), copies)
        for name in sample.fields
    }
    return ak.unflatten(ak.zip(columns), np.tile(ak.to_numpy(ak.num(sample)), copies))


def _reset_peak() -> None:
    gc.collect()
    # Freed pages that malloc keeps are resident, and reusing them would look free.
    ctypes.CDLL(None).malloc_trim(0)
    (THIS_PROCESS / "clear_refs").write_text("5")


def _status_bytes(field: str) -> int:
    status = (THIS_PROCESS / "status").read_text()
    (kibibytes,) = re.findall(rf"^{field}:\s*(\d+) kB", status, re.MULTILINE)
    return 1024 * int(kibibytes)


def _new_bytes(jets: ak.Array, particles: ak.Array) -> int:
    """Count each of the jets' buffers once, and none that they borrow from the input."""
    seen = list(ak.to_buffers(particles)[2].values())
    total = 0
    for buffer in ak.to_buffers(jets)[2].values():
        if not any(np.shares_memory(buffer, other) for other in seen):
            total += buffer.nbytes
            seen.append(buffer)
    return total
