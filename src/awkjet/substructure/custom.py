"""`per_list`: a physicist's own observable."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from awkjet._arrays.inward.live import LiveColumns
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward.columns import Column
from awkjet._engine.driver import Batch, Driver
from awkjet._engine.per_jet import Planning, Task
from awkjet._engine.user_kernels import UserKernel, jit


def per_list(
    *, fields: Sequence[str]
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make an observable of a plain Numba function of one list's columns.

    Parameters
    ----------
    fields
        The columns that the function takes first, as float64 or int64 arrays: any field of
        the particles, and ``px``, ``py``, ``pz``, ``E``, ``pt``, ``eta``, ``phi``, ``theta``,
        ``rapidity`` or ``mass`` whatever their coordinates. Padding and ``None`` are left out.

    Returns
    -------
    A decorator. The function may take further parameters, and returns a number, a tuple or a
    named tuple. The observable takes lists of particles, those parameters and ``threads``, and
    gives a number or a record for each list.

    Examples
    --------
    >>> import awkward as ak
    >>> @per_list(fields=("pt", "charge"))
    ... def weighted_charge(pt, charge, kappa=0.5):
    ...     return (charge * pt**kappa).sum()
    >>> jets = ak.zip({"pt": [[9, 4], []], "eta": 0, "phi": 0, "mass": 0, "charge": [[1, -1], []]})
    >>> weighted_charge(jets).tolist(), weighted_charge(jets, kappa=1).tolist()
    ([1.0, 0.0], [5.0, 0.0])
    """
    names = (fields,) if isinstance(fields, str) else tuple(fields)
    if not names or not all(isinstance(name, str) for name in names):
        msg = f"fields must be the names of one or more columns, not {fields!r}"
        raise TypeError(msg)

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        plain = getattr(function, "py_func", function)  # it may be jitted already
        signature, compiled = _signature(plain, names), jit(plain)

        @functools.wraps(plain, updated=())
        def observable(
            particles: Any, /, *args: Any, threads: int | None = None, **kwargs: Any
        ) -> Any:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            return _per_list(
                compiled, names, particles, threads, *bound.arguments.values()
            )

        del observable.__wrapped__  # its signature is not the function's
        return observable

    return decorate


def _signature(
    function: Callable[..., Any], fields: Sequence[str]
) -> inspect.Signature:
    """That of the parameters after the columns."""
    given = list(inspect.signature(function).parameters.values())
    if any(x.kind in (x.VAR_POSITIONAL, x.VAR_KEYWORD) for x in given):
        problem = "cannot take *args or **kwargs"
    elif len(given) < len(fields):
        problem = f"must take an argument for each of the fields {', '.join(fields)}"
    elif any(x.name == "threads" for x in given):
        problem = "cannot have a parameter threads, which the observable takes itself"
    else:
        return inspect.Signature(given[len(fields) :])
    msg = f"{function.__name__} {problem}"
    raise TypeError(msg)


@lazy
def _per_list(
    function: Any,
    names: Sequence[str],
    particles: Any,
    threads: int | None,
    *parameters: Any,
) -> Any:
    is_planning = isinstance(particles, Planning)
    live = LiveColumns(particles.particles if is_planning else particles, names)
    kernel = UserKernel(function, live.read(0, 0)[1], parameters)

    def work(batch: Batch) -> Column:
        start, stop = batch.own.start, batch.own.stop
        return kernel.run(
            *live.read(start, stop, batch.kept), lambda k: live.lists.place(start + k)
        )

    if is_planning:
        return Task(work, is_users=True)
    return Driver(live.lists, threads, cost=live.lists.counts + 4).run(work)
