"""Markdown output."""

from __future__ import annotations

import importlib.metadata
import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

PACKAGES = ("awkjet", "fastjet", "numba", "awkward", "numpy")


def print_heading(title: str) -> None:
    """Print a title, then the hardware and versions that its figures belong to."""
    processor = f"{_processor()}, {os.cpu_count()} logical cores"
    if target := os.environ.get("NUMBA_CPU_NAME"):
        processor += f", compiled for `{target}`"
    versions = ", ".join(
        f"{name} {importlib.metadata.version(name)}" for name in PACKAGES
    )
    print(f"## {title}\n")
    print(f"{processor}. Python {platform.python_version()}, {versions}.\n")


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], *, text_columns: int = 1
) -> None:
    """Print each row as it arrives, so that a long run shows its progress."""
    _print_row(header)
    _print_row(["---"] * text_columns + ["---:"] * (len(header) - text_columns))
    for row in rows:
        _print_row(row)
    print()


def _print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    model = re.search(r"^model name\s*: (.+)$", text, re.MULTILINE)
    name = model[1] if model else platform.processor() or platform.machine()
    # Virtual machines often hide the model, and the vector width matters most.
    for flag, label in (("avx512f", "AVX-512"), ("avx2", "AVX2")):
        if flag in text.split():
            return f"{name} ({label})"
    return name
