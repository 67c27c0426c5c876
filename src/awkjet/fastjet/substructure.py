"""The methods for soft drop, energy correlators, the Lund plane and N-jettiness."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable
from typing import Any

import awkward as ak
import numpy as np

import awkjet
from awkjet._arrays.outward.columns import Array
from awkjet._engine.selections import JetRequest
from awkjet.fastjet import observables
from awkjet.fastjet.base import SequenceBase
from awkjet.fastjet.nodes import Nodes, lengths
from awkjet.fastjet.traversal import constituent_order


class Substructure(SequenceBase):
    """Grooming and correlators give a value for each event at ``njets=1``, otherwise a list."""

    def exclusive_jets_softdrop_grooming(
        self,
        njets: int = 1,
        beta: float = 0.0,
        symmetry_cut: float = 0.1,
        symmetry_measure: str = "scalar_z",
        R0: float = 0.8,
        recursion_choice: str = "larger_pt",
        mu_cut: float = math.inf,
    ) -> Any:
        """`awkjet.soft_drop` of each exclusive jet.

        The fields are ``constituents``, and ``m``, ``pt``, ``eta``, ``phi``, ``E``, ``pz``,
        ``deltaR`` and ``symmetry``, each followed by ``softdrop``. The last two are -1 if no
        splitting passes.
        """
        rows, counts = self._members(njets)
        recombination = self._histories.definition.recombination
        jets = awkjet.soft_drop(
            self._particles(rows),
            z_cut=symmetry_cut,
            beta=beta,
            R0=R0,
            symmetry=symmetry_measure,
            follow=observables.choose(
                "recursion_choice", recursion_choice, observables.BRANCHES
            ),
            mu_cut=None if mu_cut == math.inf else mu_cut,
            recombination=recombination,
            constituents=True,
            threads=self._threads,
        )
        jets = ak.drop_none(jets, axis=0)  # only from the type: a jet is never empty
        kept = rows[jets["constituent_index"]]
        fields = {
            "constituents": self._in_angular_order(kept, "theta" in symmetry_measure),
            "msoftdrop": jets.mass,
            "ptsoftdrop": jets.pt,
            "etasoftdrop": jets.eta,
            "phisoftdrop": jets.phi % math.tau,
            "Esoftdrop": jets["E"],
            "pzsoftdrop": jets["pz"],
            "deltaRsoftdrop": ak.nan_to_num(jets["R_g"], nan=-1.0),
            "symmetrysoftdrop": ak.nan_to_num(jets["z_g"], nan=-1.0),
        }
        by_event = {name: _by_event(x, counts, njets) for name, x in fields.items()}
        return self._wrap(ak.zip(by_event, depth_limit=1 if njets == 1 else 2))

    def exclusive_jets_energy_correlator(
        self,
        njets: int = 1,
        beta: float = 1,
        npoint: int = 0,
        angles: int = -1,
        alpha: float = 0,
        func: str = "generalized",
        normalized: bool = True,
    ) -> Any:
        """`awkjet.energy_correlator` of each exclusive jet.

        ``func`` is ``"generalized"``, ``"generic"``, ``"ratio"``, ``"doubleratio"``,
        ``"generalizedd2"``, ``"cseries"``, ``"nseries"``, ``"mseries"``, ``"useries"`` or a
        name such as ``"d2"``. Only ``"generic"`` heeds ``normalized``.
        """
        rows, counts = self._members(njets)
        correlator = functools.partial(
            awkjet.energy_correlator,
            self._particles(rows),
            beta=beta,
            threads=self._threads,
        )
        values = observables.correlate(
            correlator, func, npoint, angles, alpha, normalized
        )
        return self._wrap(_by_event(values, counts, njets))

    def exclusive_jets_lund_declusterings(self, njets: int = 10) -> ak.Array:
        """For each exclusive jet, the ``Delta`` and ``kt`` of `awkjet.lund`."""
        rows, counts = self._members(njets)
        splittings = awkjet.lund(self._particles(rows), threads=self._threads)
        return self._wrap(ak.unflatten(splittings[["Delta", "kt"]], counts))

    def njettiness(
        self,
        measure_definition: str = "NormalizedMeasure",
        axes_definition: str = "OnePass_KT_Axes",
        njets: int | Iterable[int] = (1, 2, 3, 4),
        beta: float = 1.0,
        R0: float = 0.8,
        Rcutoff: float | None = None,
        nPass: int | None = None,  # noqa: ARG002 (for the multi-pass axes, which are refused)
        akAxesR0: float | None = None,
    ) -> ak.Array:
        """For each event, a list with the τ_N of all its particles for each N in ``njets``."""
        counts = list(njets) if isinstance(njets, Iterable) else [njets]
        measure = observables.tau_function(
            measure_definition, axes_definition, beta, R0, Rcutoff, akAxesR0
        )
        taus = measure(self._inputs(), counts, threads=self._threads)
        table = np.column_stack(
            [np.nan_to_num(np.asarray(taus[f"tau{n}"])) for n in counts]
        )
        result = self._wrap(table)
        # As the package does, one event gives a list of one.
        return result[np.newaxis] if self._histories.lists.is_one_list else result

    def _inputs(self) -> ak.Array:
        """As they were given, whereas some schemes make those in the history massless."""
        jets = self._flat(JetRequest(constituents=True).answer)
        index = ak.flatten(jets["constituent_index"], axis=2)
        return ak.flatten(jets["constituents"], axis=2)[ak.argsort(index, axis=1)]

    def _members(self, njets: int) -> tuple[ak.Array, Array]:
        """A list of input rows for each exclusive jet, and the number of jets in each event."""
        index = self._exclusive("constituent_index", n_jets=njets)
        return ak.flatten(index + self._nodes.starts, axis=1), lengths(index)

    def _particles(self, rows: ak.Array) -> ak.Array:
        return ak.unflatten(
            self._nodes.vectors(np.asarray(ak.flatten(rows))), lengths(rows)
        )

    def _in_angular_order(self, rows: ak.Array, spherical: bool) -> ak.Array:
        """Groomed constituents, as FastJet reads them off the tree of its reclustering."""
        particles = self._particles(rows[ak.argsort(self._ranks(rows), axis=1)])
        recombination = self._histories.definition.recombination
        angular = (
            awkjet.EEGenKt(math.tau, 0.0) if spherical else awkjet.Cambridge(1000.0)
        )
        sequence = awkjet.ClusterSequence(
            particles, angular, recombination=recombination, threads=self._threads
        )
        nodes = Nodes(sequence.history)
        return ak.unflatten(nodes.vectors(constituent_order(nodes)), lengths(rows))

    def _ranks(self, rows: ak.Array) -> ak.Array:
        """The places of inputs in FastJet's lists of constituents, which it reclusters."""
        order = constituent_order(self._nodes)
        ranks = np.empty(len(self._nodes.is_input), np.int64)
        ranks[order] = np.arange(len(order))
        return ak.unflatten(ranks[np.asarray(ak.flatten(rows))], lengths(rows))


def _by_event(values: ak.Array, counts: Array, njets: int) -> ak.Array:
    """With ``njets=1``, an empty event has NaN or an empty list."""
    if njets != 1:
        return ak.unflatten(values, counts)
    if values.ndim > 1:
        sizes = np.zeros_like(counts)
        sizes[counts > 0] = lengths(values)
        return ak.unflatten(ak.flatten(values), sizes)
    numbers = np.full(len(counts), math.nan)
    numbers[counts > 0] = values
    return ak.Array(numbers)
