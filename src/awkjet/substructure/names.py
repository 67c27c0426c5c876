"""The names that `observables` knows, in terms of the separate functions."""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from awkjet._arrays.coordinates import coordinate
from awkjet._arrays.layouts import offsets_of
from awkjet._checks import check_choice
from awkjet._engine.per_jet import Planning, Task
from awkjet._engine.sharing import SharedBatch
from awkjet._kernels.compiler import Floats
from awkjet.substructure.arguments import check_radius
from awkjet.substructure.charge import jet_charge
from awkjet.substructure.correlators import NAMED, energy_correlator
from awkjet.substructure.declustering import soft_drop
from awkjet.substructure.grooming import filter_subjets, prune, trim
from awkjet.substructure.recursive import (
    dynamical_grooming,
    iterated_soft_drop,
    recursive_soft_drop,
)
from awkjet.substructure.shapes import angularity, nsubjettiness
from awkjet.substructure.subjets import splitting_scale

Measurement: TypeAlias = Callable[[SharedBatch], dict[str, Floats]]

_GROOMERS: dict[str, Callable[..., Any]] = {
    "soft_drop": soft_drop,
    "recursive_soft_drop": recursive_soft_drop,
    "dynamical_grooming": dynamical_grooming,
    "trim": trim,
    "prune": prune,
    "filter": filter_subjets,
}
_WITH_R0 = (
    soft_drop,
    nsubjettiness,
    angularity,
    splitting_scale,
    recursive_soft_drop,
    iterated_soft_drop,
    dynamical_grooming,
)
_WITH_BETA = (nsubjettiness, energy_correlator, angularity)
_FUNCTIONS: dict[str, Any] = {
    function.__name__: function
    for function in (
        *_GROOMERS.values(),
        *_WITH_BETA,
        splitting_scale,
        iterated_soft_drop,
        jet_charge,
    )
}

_DIRECTIONS = ("eta", "phi", "rapidity")
_COORDINATES = ("mass", "pt", "E", *_DIRECTIONS)
# The fields of groomed jets, and the groomers that give each, the default first.
_SOFT_DROPS = ("soft_drop", "recursive_soft_drop")
_OF_GROOMERS = {
    **dict.fromkeys(("z_g", "R_g"), (*_SOFT_DROPS, "dynamical_grooming")),
    **dict.fromkeys(("kt_g", "kappa"), ("dynamical_grooming",)),
    "mu": _SOFT_DROPS,
}
_CALLS: dict[str, tuple[Callable[..., Any], dict[str, Any]]] = {
    **{f"tau{n}": (nsubjettiness, {"N": n}) for n in range(1, 10)},
    **{name: (energy_correlator, {"name": name}) for name in NAMED},
    **{f"sqrt_d{n}{n + 1}": (splitting_scale, {"n": n}) for n in range(1, 9)},
    "n_SD": (iterated_soft_drop, {}),
    "jet_charge": (jet_charge, {}),
    "angularity": (angularity, {}),
    "LHA": (angularity, {"kappa": 1, "beta": 0.5}),
    "width": (angularity, {"kappa": 1, "beta": 1}),
    "ptD": (angularity, {"kappa": 2, "beta": 0}),  # which is its square
}
_RATIOS = {f"tau{a}{b}": (f"tau{a}", f"tau{b}") for a in range(10) for b in range(1, a)}
_NAMES = (*_COORDINATES, "multiplicity", *_OF_GROOMERS, *_CALLS, *_RATIOS)
_ANY_GROOMER = "|".join(name.replace("_", r"[\W_]?") for name in _GROOMERS)
_SPELLING = re.compile(
    rf"(?is)\s*(?:({_ANY_GROOMER})[\W_])?"
    r"(.*?)(?:[\W_]beta(\d+(?:\.\d+)?))?\s*"
)


class Entry(NamedTuple):
    label: str
    groomer: Task | None
    measure: Measurement


def standard_spelling(typed: str) -> str:
    """Such as ``soft_drop_D2`` for ``SoftDrop-d2``."""
    prefix, name, beta = _parts(typed)
    return "_".join(filter(None, [prefix, name, beta and f"beta{beta}"]))


def spelled_option(function: str, argument: str) -> tuple[str, str]:
    """The names of a function and of one of its arguments, as `observables` takes them."""
    function = check_choice("function", function, _FUNCTIONS)
    _, *known = inspect.signature(_FUNCTIONS[function]).parameters
    return function, check_choice(f"argument of {function}", argument, known)


def _parts(typed: Any) -> tuple[str | None, str, str | None]:
    """The groomer, the observable and β."""
    if not (isinstance(typed, str) and (match := _SPELLING.fullmatch(typed))):
        msg = f"an observable must be a name or a per_list function, not {typed!r}"
        raise TypeError(msg)
    prefix = match[1] and check_choice("groomer", match[1], _GROOMERS)
    return prefix, check_choice("observable", match[2], _NAMES), match[3]


class Catalogue:
    """Turns names into entries, and collects the tasks that those need."""

    def __init__(
        self, particles: Any, R0: float | None, options: Mapping[str, Any]
    ) -> None:
        for name, given in options.items():
            if name not in _FUNCTIONS or not isinstance(given, Mapping):
                msg = (
                    f"observables has no parameter {name}={given!r}: give a function's "
                    "arguments under its name, as in soft_drop={'z_cut': 0.2}, for "
                    f"{', '.join(_FUNCTIONS)}"
                )
                raise TypeError(msg)
        self._planning, self._options = Planning(particles), options
        self._R0 = None if R0 is None else check_radius("R0", R0)
        self._tasks: dict[tuple[Any, ...], Task] = {}

    @property
    def tasks(self) -> list[Task]:
        return list(self._tasks.values())

    def entries(self, names: Iterable[Any] | Mapping[str, Any]) -> list[Entry]:
        if isinstance(names, Mapping):
            entries = [self._entry(x)._replace(label=key) for key, x in names.items()]
        else:
            is_one = isinstance(names, str) or callable(names)
            entries = [self._entry(x) for x in ([names] if is_one else names)]
        if not entries:
            msg = "names must hold at least one observable"
            raise ValueError(msg)
        used = {getattr(key[0], "__name__", "") for key in self._tasks}
        if unused := sorted(self._options.keys() - used):
            msg = f"the arguments for {unused[0]} would have no effect: no name uses it"
            raise ValueError(msg)
        return entries

    def _entry(self, wanted: Any) -> Entry:
        if isinstance(wanted, tuple) and len(wanted) == 2:
            groomer, entry = self._groomer(wanted[0]), self._entry(wanted[1])
            if entry.groomer not in (None, groomer):
                msg = f"{wanted!r} would be groomed twice"
                raise ValueError(msg)
            return Entry(f"{wanted[0]}_{entry.label}", groomer, entry.measure)
        if callable(wanted):
            name = getattr(getattr(wanted, "func", wanted), "__name__", "observable")
            return Entry(name, None, self._own(wanted))
        prefix, name, power = _parts(wanted)
        if groomers := _OF_GROOMERS.get(name):
            prefix = check_choice(
                f"groomer for {name}", prefix or groomers[0], groomers
            )
        beta = {"beta": float(power)} if power else {}
        function, fixed = _CALLS.get(_RATIOS.get(name, [name])[0], (None, {}))
        if beta and (function not in _WITH_BETA or "beta" in fixed):
            msg = f"{wanted!r} is no observable, since {name} has no β to choose"
            raise ValueError(msg)
        return Entry(wanted, self._groomer(prefix), self._named(name, beta))

    def _groomer(self, name: str | None) -> Task | None:
        if name is None:
            return None
        return self._task(_GROOMERS[check_choice("groomer", name, _GROOMERS)])

    def _named(self, name: str, beta: dict[str, float]) -> Measurement:
        if name in _RATIOS:
            above, below = (self._named(part, beta) for part in _RATIOS[name])
            return lambda batch: {"": _ratio(above(batch)[""], below(batch)[""])}
        if name == "multiplicity":
            return _multiplicity
        if name not in _CALLS:
            return functools.partial(_of_the_jet, name)
        function, fixed = _CALLS[name]
        task = self._task(function, **fixed, **beta)
        if name == "ptD":
            return lambda batch: {"": np.sqrt(batch.numbers_of(task)[""])}
        return functools.partial(SharedBatch.numbers_of, task=task)

    def _task(self, function: Callable[..., Any], **fixed: Any) -> Task:
        key = function, repr(fixed)
        if key not in self._tasks:
            given = {**self._options.get(function.__name__, {}), **fixed}
            is_durham = str(given.get("algorithm")).lower() == "durham"
            has_unit = given.get("normalized", True) and not is_durham
            if self._R0 and function in _WITH_R0 and has_unit:
                given.setdefault("R0", self._R0)
            self._tasks[key] = function(self._planning, **given)
        return self._tasks[key]

    def _own(self, function: Callable[..., Any]) -> Measurement:
        plain = getattr(function, "func", function)
        if plain in _FUNCTIONS.values():
            task = self._task(plain, **getattr(function, "keywords", {}))
            return functools.partial(SharedBatch.numbers_of, task=task)
        what = "A function in names must come from per_list, or be one of awkjet's for jets."
        try:
            task = function(self._planning)
        except (TypeError, AttributeError) as error:
            if Planning.__name__ in str(error):  # it took that for particles
                raise TypeError(what) from None
            error.add_note(what)
            raise
        if not isinstance(task, Task):
            raise TypeError(what)
        self._tasks[(task.work,)] = task
        return functools.partial(SharedBatch.numbers_of, task=task)


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below != 0, below, np.nan)


def _of_the_jet(name: str, batch: SharedBatch) -> dict[str, Floats]:
    jets = batch.jets
    values = coordinate(name, jets)
    if name in _DIRECTIONS:
        has_none = (jets["px"] == 0) & (jets["py"] == 0) & (jets["pz"] == 0)
        values = np.where(has_none, np.nan, values)
    return {"": values}


def _multiplicity(batch: SharedBatch) -> dict[str, Floats]:
    live = batch.particles.are_live()
    return {"": np.diff(offsets_of(live)[batch.offsets]).astype(np.float64)}
