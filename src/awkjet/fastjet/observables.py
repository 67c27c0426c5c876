"""The package's names for observables and their options, in terms of awkjet's functions."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import awkward as ak
import numpy as np

import awkjet
from awkjet.fastjet.base import UNSET

Meaning = TypeVar("Meaning")

BRANCHES = {"larger_pt": "pt", "larger_mt": "mt", "larger_m": "mass", "larger_E": "E"}

_CORRELATORS = {
    "generalized": "ECFG",
    "generic": "ECF",
    "ratio": "ratio",
    "generalizedd2": "D2(alpha)",
    "doubleratio": "C{}",
    **{f"{letter}series": letter.upper() + "{}" for letter in "cnmu"},
    **{
        name: name.upper()
        for name in ("c1", "c2", "d2", "n2", "n3", "m2", "u1", "u2", "u3")
    },
}
_SEEDS = ("KT", "CA", "AntiKT", "WTA_KT", "WTA_CA")
_AXES = {
    **{f"{seed}_Axes": seed.lower() for seed in _SEEDS},
    **{f"OnePass_{seed}_Axes": f"one_pass_{seed.lower()}" for seed in _SEEDS},
}
# Whether each is normalised, and whether it has a cutoff. The geometric measure has neither.
_MEASURES = {
    "NormalizedMeasure": (True, False),
    "UnnormalizedMeasure": (False, False),
    "NormalizedCutoffMeasure": (True, True),
    "UnnormalizedCutoffMeasure": (False, True),
    "OriginalGeometricMeasure": None,
}
# Names that the package takes, but answers with something else.
_SUBSTITUTES = {
    "GeometricCutoffMeasure": "NormalizedMeasure",
    "Manual_Axes": "KT_Axes",
    "OnePass_Manual_Axes": "KT_Axes",
}


def choose(argument: str, name: str, meanings: Mapping[str, Meaning]) -> Meaning:
    if name not in meanings:
        msg = f"{argument} {name!r} is not offered: choose from {', '.join(meanings)}"
        raise ValueError(msg)
    return meanings[name]


def correlate(
    correlator: Callable[..., ak.Array],
    func: str,
    npoint: int,
    angles: int,
    alpha: float,
    normalized: bool,
) -> ak.Array:
    """``correlator`` is `awkjet.energy_correlator` with its particles and β."""
    name = choose("func", func.lower(), _CORRELATORS)
    if name == "ratio":
        with np.errstate(invalid="ignore"):
            return correlator("ECF", npoint + 1) / correlator("ECF", npoint)
    if name == "D2(alpha)":
        return correlator("D2", alpha=alpha)
    if name == "ECF" and not normalized:
        return correlator("ECF", npoint)
    if name in ("ECF", "ECFG"):
        return correlator(
            "ECFG", npoint, angles=None if angles == UNSET or npoint < 2 else angles
        )
    return correlator(name.format(npoint))


def tau_function(
    measure_definition: str,
    axes_definition: str,
    beta: float,
    R0: float,
    Rcutoff: float | None,
    akAxesR0: float | None,
) -> Callable[..., ak.Array]:
    """The package ignores the parameters that a measure or axes lack, where awkjet refuses."""
    measure = choose("measure_definition", _substitute(measure_definition), _MEASURES)
    axes = choose("axes_definition", _substitute(axes_definition), _AXES)
    options: dict[str, Any] = {"axes": axes}
    if axes.endswith("antikt"):
        if akAxesR0 is None:
            msg = f"{axes_definition} needs the radius akAxesR0"
            raise ValueError(msg)
        options["axes_R"] = akAxesR0
    if measure is None:
        return functools.partial(awkjet.njettiness, R=beta, **options)
    normalized, has_cutoff = measure
    if has_cutoff and (axes.startswith("one_pass") or not normalized):
        options["R_cutoff"] = Rcutoff
    return functools.partial(
        awkjet.nsubjettiness,
        beta=beta,
        R0=R0 if normalized else None,
        normalized=normalized,
        **options,
    )


def _substitute(name: str) -> str:
    if name in _SUBSTITUTES:
        msg = f"as in the fastjet package, {name} gives the result of {_SUBSTITUTES[name]}"
        warnings.warn(msg, stacklevel=4)
    return _SUBSTITUTES.get(name, name)
