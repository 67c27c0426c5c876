"""Giving jets their flavours: what each definition needs, and its kernel calls."""

from __future__ import annotations

import numpy as np

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.layouts import offsets_of, positions
from awkjet._arrays.outward.columns import Column
from awkjet._engine.driver import Batch
from awkjet._engine.flavour_inputs import allocate, read_flavours
from awkjet._engine.plan import AnyPlan, Plan, reclustering_plan
from awkjet._engine.selections import find_constituents
from awkjet._kernels import merge_loop
from awkjet._kernels.compiler import Ints
from awkjet._kernels.flavour import cmp, ghs, ifn, sdf, species
from awkjet._kernels.flavour.pool import Metric
from awkjet._kernels.flavour.species import FLAVOURED, OPPOSITE, Flavours
from awkjet._kernels.history import HELD, History
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.queries import Selection
from awkjet._kernels.strategies.tiled import Tiled
from awkjet.definitions import AntiKt, Cambridge, Definition, GenKt, Jade
from awkjet.definitions.flavour import CMP, GHS, IFN, SDF, Flavour, NetFlavour
from awkjet.errors import Argument, InputError

# Their time goes as the square of the flavoured particles, or for GHS and SDF of all.
_MOST_PARTICLES = 200_000


class Flavouring:
    """Every algorithm starts from the plain sum over constituents, which serves most events."""

    def __init__(self, flavour: Flavour, definition: Definition) -> None:
        self.flavour, self.definition = flavour, definition
        self.names = [f"net_{letter}" for letter in flavour.species]

    def cost(self, lists: ParticleLists) -> Ints:
        """It may refuse long lists."""
        if isinstance(self.flavour, NetFlavour):
            return 0 * lists.counts
        kind = type(self.flavour).__name__
        lists.refuse_above(
            _MOST_PARTICLES, f"the limit for {kind} is {_MOST_PARTICLES:,}"
        )
        return lists.counts**2 // (1000 if isinstance(self.flavour, GHS) else 10_000)

    def history(self, batch: Batch, plan: AnyPlan) -> History:
        """CMP's. Events without opposite flavours go the ordinary way."""
        assert isinstance(plan, Plan)
        assert isinstance(self.flavour, CMP)
        flavours, kinds = self._read(batch)
        history, is_special = History.allocate(batch.offsets), kinds == OPPOSITE
        history.n_steps[is_special] = HELD
        plan.complete(batch.scratch, batch.particles, history)
        if is_special.any():
            metric = Metric(alpha=2.0, omega=2.0)
            strategy = cmp.Suppressing(
                a=self.flavour.a, flavours=flavours, metric=metric, tiled=Tiled()
            )
            rules = plan.measure, self.definition.scheme(), strategy
            special = np.flatnonzero(is_special)
            batch.run(
                merge_loop.cluster_events, *rules, batch.particles, history, special
            )
        return history

    def fields(self, batch: Batch, jets: Selection) -> dict[str, Column]:
        flavour, (flavours, kinds) = self.flavour, self._read(batch)
        found = allocate(flavour, int(jets.offsets[-1]))
        history = batch.history
        batch.run(species.sum_over_jets, history, jets, kinds, flavours, found)
        if isinstance(flavour, SDF) and kinds.any():
            self._groom(flavour, batch, jets, flavours, found)
        elif isinstance(flavour, IFN) and OPPOSITE in kinds:
            metric = Metric(
                alpha=flavour.alpha, omega=flavour.omega or 3 - flavour.alpha
            )
            batch.run(ifn.neutralise, metric, history, jets, kinds, flavours, found)
        elif isinstance(flavour, GHS) and OPPOSITE in kinds:
            metric = Metric(alpha=flavour.alpha, omega=flavour.omega)
            batch.run(
                ghs.dress,
                metric,
                self.definition.measure(),
                history,
                jets,
                kinds,
                flavours,
                History.allocate(batch.offsets),
                found,
            )
        by_species = found.net.reshape(-1, len(self.names)).T
        return dict(zip(self.names, np.ascontiguousarray(by_species), strict=True))

    def _read(self, batch: Batch) -> tuple[Flavours, Ints]:
        if self not in batch.known:
            batch.known[self] = read_flavours(self.flavour, batch)
        found: tuple[Flavours, Ints] = batch.known[self]
        return found

    def _groom(
        self,
        flavour: SDF,
        batch: Batch,
        jets: Selection,
        flavours: Flavours,
        found: Flavours,
    ) -> None:
        """Recluster the jets that have a flavoured constituent."""
        members = find_constituents(batch, jets, batch.offsets)
        n_species = flavours.n_species
        has_flavour = np.empty(jets.offsets[-1], np.bool_)
        sdf.mark_flavoured(members, flavours, has_flavour)
        chosen = np.flatnonzero(has_flavour)
        offsets = offsets_of(np.diff(members.offsets)[chosen])
        places = members.position[positions(members.offsets[chosen], offsets)]
        particles = Particles(
            **{k: x[places] for k, x in batch.particles.columns().items()}
        )
        history = reclustering_plan(Jade()).history(batch.scratch, offsets, particles)

        groomed, R0 = Selection.allocate(history), flavour.R0 or self.definition.radius
        batch.run(sdf.select_groomed, history, flavour.z_cut, flavour.beta, R0, groomed)
        own, sums = allocate(flavour, 0), allocate(flavour, len(chosen))
        own.net = flavours.net.reshape(-1, n_species)[places].ravel()
        kinds = np.full(len(chosen), FLAVOURED)
        batch.run(species.sum_over_jets, history, groomed, kinds, own, sums)
        found.net.reshape(-1, n_species)[chosen] = sums.net.reshape(-1, n_species)


def flavouring_for(
    flavour: object, definition: Definition, others: list[str]
) -> Flavouring:
    """``others`` are those arguments of `cluster` that were given and may not go with it."""
    if not isinstance(flavour, Flavour) or type(flavour) is Flavour:
        msg = (
            "flavour must be a definition such as awkjet.IFN('b'), CMP, GHS, SDF or "
            f"NetFlavour, not {flavour!r}"
        )
        raise TypeError(msg)
    if flavour.powers is None:
        return Flavouring(flavour, definition)
    kind = type(flavour).__name__
    plain = " or count the constituents' flavours with NetFlavour"
    if not (
        isinstance(definition, AntiKt | Cambridge | GenKt)
        and definition.power in flavour.powers
    ):
        served = " or ".join(
            "cambridge" if p == 0 else "antikt" for p in flavour.powers
        )
        raise InputError(
            f"{kind} is not defined for {definition.name}: use {served},{plain}"
        )
    if definition.recombination != "E":
        raise InputError(
            f"{kind} is defined only for the E scheme: leave out ",
            Argument("recombination"),
            f",{plain}",
        )
    for name in others:
        if name in ("n_jets", "dcut", "ycut"):
            raise InputError(
                f"{kind} is defined only for inclusive jets: leave out ",
                Argument(name),
                f",{plain}",
            )
        if isinstance(flavour, CMP):
            raise InputError(
                "CMP clusters in its own way: leave out ",
                Argument(name),
                ", or use IFN, which keeps the ordinary jets",
            )
    return Flavouring(flavour, definition)
