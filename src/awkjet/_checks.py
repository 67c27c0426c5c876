"""Checks on numbers and names that users pass, with errors that name the argument."""

from __future__ import annotations

import difflib
import math
import numbers
import re
import sys
from collections.abc import Collection, Iterable, Mapping

import numpy as np


def check_number(
    name: str, value: object, least: float = -math.inf, most: float = math.inf
) -> float:
    # Asking an abstract class is slow, and floats are the rule.
    if not isinstance(value, float) and (
        isinstance(value, bool) or not isinstance(value, numbers.Real)
    ):
        msg = f"{name} must be a number, not {value!r}"
        raise TypeError(msg)
    number = float(value)
    if not math.isfinite(number):
        msg = f"{name} must be finite, not {number}"
        raise ValueError(msg)
    if not least <= number <= most:
        bounds = (
            f"at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        )
        msg = f"{name} must be {bounds}, not {number:g}"
        raise ValueError(msg)
    return number


def check_count(name: str, value: object, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        msg = f"{name} must be a whole number, not {value!r}"
        raise TypeError(msg)
    if int(value) < least:
        msg = f"{name} must be at least {least}, not {value}"
        raise ValueError(msg)
    return min(
        int(value), sys.maxsize
    )  # kernels take 64 bits, and more changes nothing


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        msg = f"{name} must be True or False, not {value!r}"
        raise TypeError(msg)
    return bool(value)


def check_choice(
    name: str,
    value: object,
    choices: Collection[str],
    aliases: Mapping[str, str] | None = None,
) -> str:
    """The choice that a name means, whatever its case, spaces and punctuation."""
    if isinstance(value, str) and value in choices:
        return value
    meanings = {choice: choice for choice in choices}
    listed = ", ".join(map(repr, meanings))
    if not isinstance(value, str):
        msg = f"{name} must be one of {listed}, not {value!r}"
        raise TypeError(msg)
    for spelling, choice in {**meanings, **(aliases or {})}.items():
        if letters(spelling) == letters(value):
            return choice
    msg = f"unknown {name} {value!r}{hint(value, meanings)}: choose from {listed}"
    raise ValueError(msg)


def hint(typed: str, names: Iterable[str]) -> str:
    """Such as " (did you mean 'tau21'?)", or nothing if no name is close."""
    by_letters = {letters(name): name for name in names}
    close = difflib.get_close_matches(letters(typed), by_letters, n=1, cutoff=0.75)
    return f" (did you mean {by_letters[close[0]]!r}?)" if close else ""


def letters(name: str) -> str:
    """Without case or punctuation, as typed names are compared."""
    return re.sub(r"[\W_]", "", name).lower()


def check_device(device: object) -> str | None:
    """``"cpu"``, ``"cuda"`` or the like of ``"cuda:1"``, which a `torch.device` prints too."""
    if device is None:
        return None
    name = str(device).strip().lower()
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]*))?", name):
        msg = (
            f"device must be 'cpu', 'cuda' or one GPU, such as 'cuda:1', not {device!r}"
        )
        raise ValueError(msg)
    return name
