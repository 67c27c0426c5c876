"""How many threads a call uses."""

from __future__ import annotations

import functools
import multiprocessing
import os
import sys
from pathlib import Path

import loky

from awkjet._checks import check_count

_OPENMP = "OMP_NUM_THREADS"


def thread_count(threads: int | None) -> int:
    """The number asked for, or else the cores that the process may use."""
    if threads is not None:
        return check_count("threads", threads, least=1)
    affinity = getattr(os, "sched_getaffinity", None)
    limits = [_usable_cores(len(affinity(0)) if affinity else None)]
    for name in (_OPENMP, "NUMBA_NUM_THREADS"):
        # OpenMP allows a list, whose first entry is for the outermost level.
        value = os.environ.get(name, "").partition(",")[0].strip()
        if name == _OPENMP and value == "1" and _is_meant_for_dask_workers():
            continue
        if value.isdecimal() and int(value):
            limits.append(int(value))
    return min(limits)


@functools.cache
def _usable_cores(_affinity: int | None) -> int:
    """Finding a container's quota reads files, so only a new affinity asks again."""
    return int(loky.cpu_count())


def _is_meant_for_dask_workers() -> bool:
    """Whether OMP_NUM_THREADS is here only because this process started dask workers.

    For them to inherit, dask sets a hash seed of its own, and those of a few variables
    that are not set yet. It never removes them. `os.environ` keeps the order in which
    names were added, so a user's OMP_NUM_THREADS comes before the first of dask's.
    """
    get_worker = getattr(sys.modules.get("distributed"), "get_worker", None)
    if not get_worker or os.environ.get("PYTHONHASHSEED") != "6640":
        return False
    if _was_inherited() or "Dask Worker" in multiprocessing.current_process().name:
        return False
    try:
        get_worker()
    except ValueError:  # not in a task
        names = list(os.environ)
        return "MALLOC_TRIM_THRESHOLD_" in names[: names.index(_OPENMP)]
    return False


@functools.cache
def _was_inherited() -> bool:
    """Whether the process began with OMP_NUM_THREADS, which only Linux remembers."""
    try:
        return (
            f"\0{_OPENMP}=".encode() in b"\0" + Path("/proc/self/environ").read_bytes()
        )
    except OSError:
        return False
