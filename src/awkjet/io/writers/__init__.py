"""One module for each output format, as described in docs/command-line.md.

Each has ``DEFAULT_NAME``, ``FORMAT_VERSION``, ``columns_to_keep``, ``write_jets`` and
``read_metadata``. A format's version rises when a column or a key of the metadata is removed
or changes its meaning.
"""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any, NamedTuple

import awkward as ak

from awkjet.errors import Argument, InputError

SUFFIXES = (".parquet", ".root")


class Rows(NamedTuple):
    """Consecutive entries of an output."""

    jets: ak.Array
    kept: dict[str, ak.Array]


def name_is_taken(column: str) -> InputError:
    return InputError(f"cannot keep {column}: give the jets another ", Argument("name"))


def writer_for(path: Path) -> Any:
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(
            f"cannot write {path}: the name must end in {' or '.join(SUFFIXES)}"
        )
    return importlib.import_module(__name__ + path.suffix.lower())
