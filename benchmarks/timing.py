"""Clocks, and the best-of-several loop that every benchmark uses."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping

# Does its work once and returns the seconds that count.
Timer = Callable[[], float]


def timer(function: Callable[..., object], *args: object, **kwargs: object) -> Timer:
    """Return a timer of the whole call, the release of its result included."""

    def seconds() -> float:
        start = time.perf_counter()
        function(*args, **kwargs)
        return time.perf_counter() - start

    return seconds


def best_seconds(timers: Mapping[str, Timer], repeats: int) -> dict[str, float]:
    """Return each timer's shortest time, after one unrecorded round to warm up.

    They take turns, so that a slow spell of the machine hits them all alike.
    """
    for seconds in timers.values():
        seconds()
    best = dict.fromkeys(timers, math.inf)
    for _ in range(repeats):
        for name, seconds in timers.items():
            best[name] = min(best[name], seconds())
    return best
