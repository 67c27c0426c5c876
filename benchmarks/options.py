"""Command-line options that several benchmarks share."""

from __future__ import annotations

import argparse
from collections.abc import Mapping, Sequence
from typing import TypeVar

Value = TypeVar("Value")


def count(text: str) -> int:
    """Parse a positive whole number, which may be written like ``1e8``."""
    number = float(text)
    if number < 1 or not number.is_integer():
        message = f"{text} is not a positive whole number"
        raise argparse.ArgumentTypeError(message)
    return int(number)


def add_repeats(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--repeats", type=count, default=5, help="report the best of this many (5)"
    )


def chosen(
    available: Mapping[str, Value], wanted: Sequence[str] | None
) -> dict[str, Value]:
    """Return the entries that an option names, or all of them if it was left out."""
    if unknown := [name for name in wanted or () if name not in available]:
        message = f"Unknown: {' '.join(unknown)}. Choose from: {' '.join(available)}"
        raise SystemExit(message)
    return {name: available[name] for name in wanted or available}
