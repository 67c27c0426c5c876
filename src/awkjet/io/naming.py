"""Matching the names that users type with those in a file."""

from __future__ import annotations

import difflib
import fnmatch
from collections.abc import Iterable, Sequence


def spelled(typed: str, names: Iterable[str]) -> str:
    """The name as the file has it, if just one fits whatever the case."""
    names = set(names)
    alike = [name for name in names if name.casefold() == typed.casefold()]
    return alike[0] if len(alike) == 1 else typed


def matching(problem: str, patterns: Sequence[str], names: Iterable[str]) -> list[str]:
    """Those that some names or patterns pick. The case counts unless then nothing fits."""
    names, matched = list(names), []
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        if not isinstance(pattern, str):
            raise TypeError(f"names of columns must be strings, not {pattern!r}")
        matches = (
            [name for name in names if name == pattern]
            or [name for name in names if fnmatch.fnmatchcase(name, pattern)]
            or [
                x
                for x in names
                if fnmatch.fnmatchcase(x.casefold(), pattern.casefold())
            ]
        )
        if not matches:
            close = difflib.get_close_matches(pattern, names, n=8, cutoff=0)
            raise ValueError(f"{problem} {pattern!r}; the closest are {listed(close)}")
        matched += matches
    return list(dict.fromkeys(matched))


def listed(names: Iterable[str]) -> str:
    # Meanings without a prefix are chosen with an empty name, as a shell spells it.
    return ", ".join(name or "''" for name in dict.fromkeys(names)) or "none"
