"""One substructure call, made to awkjet and to FastJet, with results that can be compared.

A result is a list of numbers for each jet, in which whatever is ``None`` is left out. A
checksum stands for the constituents.
"""

from __future__ import annotations

import inspect
from typing import Any

import awkward as ak
import numpy as np

import awkjet

from .fastjet_cpp._binding import MOMENTUM, run

TOLERANCE = 1e-6
LEADING_EMISSION = 0.025  # the z from which FastJet is asked for a secondary Lund plane


class Call:
    def __init__(self, function: str, **options: Any) -> None:
        self.function, self.options = getattr(awkjet, function), options
        listed = ", ".join(f"{name}={value}" for name, value in options.items())
        self.label = f"{function}({listed})"
        self._parameters = inspect.signature(self.function).parameters

    @property
    def is_for_ee(self) -> bool:
        return "ee_" in self.label or "durham" in self.label

    def __call__(self, jets: ak.Array, **more: Any) -> ak.Array:
        return self.function(jets, threads=1, **self.options, **more)

    def ours(self, jets: ak.Array) -> ak.Array:
        if "constituents" in self._parameters:
            result = self(jets, constituents=True)
            checksum = ak.sum(np.sqrt(result.constituent_index + 1.0), axis=-1)
            further = [
                x for x in ("z_g", "R_g", "mu", "kt_g", "kappa") if x in result.fields
            ]
            if self.function is awkjet.recursive_soft_drop:
                further = []  # other tests compare them with soft drop's
            if self.options.get("recombination", "E") != "E":
                further = further[
                    :2
                ]  # other schemes leave μ a ratio of rounding errors
            columns = [*(result[name] for name in MOMENTUM), checksum]
            return _interleaved(columns + [result[name] for name in further])
        result = self(jets)
        if self.function is awkjet.lund_tree:
            branches = [result.harder_branch.E, result.softer_branch.px]
            return _interleaved([*ak.unzip(result)[:7], *branches])
        if "secondary" in result.fields:
            leading = result.secondary[result.z > LEADING_EMISSION][:, :1]
            planes = [
                ak.without_field(result, "secondary"),
                ak.flatten(leading, axis=2),
            ]
            result = ak.concatenate(planes, axis=1)
        return _interleaved(ak.unzip(result))

    def theirs(self, jets: ak.Array) -> ak.Array:
        answer = run(jets, self._request(timed=0), ("values", "ends"))
        counts = np.diff(answer["ends"], prepend=0).astype(np.int64)
        values = ak.unflatten(answer["values"], counts)
        return values[np.isfinite(values)]

    def their_seconds(self, jets: ak.Array) -> float:
        return float(run(jets, self._request(timed=1), ["seconds"])["seconds"][0])

    def _request(self, timed: int) -> dict[str, object]:
        defaults = {
            name: parameter.default
            for name, parameter in self._parameters.items()
            if parameter.default is not parameter.empty
        }
        query = {"query": "substructure", "function": self.function.__name__}
        if defaults.get("R0", 1.0) is None:
            defaults["R0"] = 0.8  # N-subjettiness takes none unless it is normalised
        return {**query, **defaults, **self.options, "timed": timed}


# The usual calls: the benchmark times them, and the tests compare them among others.
CALLS = {
    "soft_drop": Call("soft_drop", z_cut=0.1, beta=0, R0=0.8),
    "soft_drop_beta": Call("soft_drop", z_cut=0.1, beta=1, R0=0.8),
    "mass_drop": Call("mass_drop"),
    "trim": Call("trim", R=0.2, pt_fraction=0.05, algorithm="kt"),
    "filter": Call("filter_subjets", R=0.3, n_subjets=3),
    "prune": Call("prune"),
    "tau2_kt": Call("nsubjettiness", N=2, axes="kt"),
    "tau2_wta": Call("nsubjettiness", N=2, axes="wta_kt"),
    "tau2_one_pass": Call("nsubjettiness", N=2, axes="one_pass_kt"),
    "njettiness": Call("njettiness", N=2),
    **{
        name: Call("energy_correlator", name=name)
        for name in ("D2", "C2", "N2", "M2", "U1", "N3")
    },
    "D2_beta2": Call("energy_correlator", name="D2", beta=2),
    "ECF3": Call("energy_correlator", name="ECF", N=3),
    "ECF4": Call("energy_correlator", name="ECF", N=4),
    "lund": Call("lund"),
    "lund_secondary": Call("lund", secondary=True),
    "recursive_soft_drop": Call("recursive_soft_drop"),
    "recursive_soft_drop_2": Call("recursive_soft_drop", n=2),
    "iterated_soft_drop": Call("iterated_soft_drop"),
    "dynamical_grooming": Call("dynamical_grooming"),
    "lund_tree": Call("lund_tree"),
    "ee_lund": Call("ee_lund"),
    "ee_lund_all": Call("ee_lund", max_depth=None),
    "tau2_durham": Call("nsubjettiness", N=2, axes="durham"),
    "subjets": Call("exclusive_subjets", n_jets=3),
    "splitting_scale": Call("splitting_scale", n=1),
    "angularity_wta": Call("angularity", beta=0.5, axis="wta"),
    "angularity_jet": Call("angularity", beta=2, axis="jet"),
}


def _interleaved(columns: Any) -> ak.Array:
    rows = ak.concatenate(
        [
            ak.singletons(ak.nan_to_none(column), axis=column.ndim - 1)
            for column in columns
        ],
        axis=-1,
    )
    return rows if rows.ndim == 2 else ak.flatten(rows, axis=2)


def largest_difference(call: Call, ours: ak.Array, theirs: ak.Array) -> float:
    """The largest relative difference, or infinity if a jet has more numbers on one side."""
    if not ak.array_equal(ak.num(ours), ak.num(theirs)):
        return np.inf
    a, b = (ak.to_numpy(ak.flatten(values)) for values in (ours, theirs))
    scale, place = np.abs(b), ak.to_numpy(ak.flatten(ak.local_index(theirs)))
    if width := {awkjet.lund: 6, awkjet.lund_tree: 9, awkjet.ee_lund: 8}.get(
        call.function
    ):
        # ψ is an angle: at equal rapidities, rounding decides between π and -π.
        is_psi = place % width == 4
        a = np.where(is_psi, b + np.angle(np.exp(1j * (a - b))), a)
        # Where two planes are nearly opposite, the e+e- contrib's own azimuth is 2e-4 off.
        scale = np.where(
            is_psi, 200.0 if call.function is awkjet.ee_lund else 1.0, scale
        )
    if call.function in (awkjet.soft_drop, awkjet.mass_drop):
        # Where both branches are massless, μ is the square root of rounding errors.
        is_mu = place == 7
        a, b = (np.where(is_mu, values**2, values) for values in (a, b))
        scale = np.where(is_mu, np.maximum(b, 1e-2), scale)
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.max(np.abs(a - b) / scale, where=a != b, initial=0.0))
