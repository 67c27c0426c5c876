"""Choosing how to measure an area for an algorithm, and measuring it for one batch."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from awkjet._arrays.layouts import offsets_of
from awkjet._arrays.marks import AREA_FIELDS
from awkjet._arrays.outward.columns import Column
from awkjet._engine.driver import Batch
from awkjet._engine.ghost_sizes import GhostSizes
from awkjet._engine.ghosts import JointEvents, ghost_scale
from awkjet._kernels.areas import joint, lattice, replay, sums, voronoi
from awkjet._kernels.areas.jet_ghosts import JetGhosts, note_owners
from awkjet._kernels.areas.lattice import Lattice
from awkjet._kernels.areas.sums import GhostTally, JetAreas, NodeAreas
from awkjet._kernels.compiler import Floats, Ints
from awkjet._kernels.kinematics import Particles
from awkjet._kernels.queries import Selection
from awkjet.definitions import Definition
from awkjet.definitions.areas import (
    AnyArea,
    GhostedArea,
    PassiveArea,
    Range,
    VoronoiArea,
)

_LARGEST_RADIUS = math.pi
_USUAL_SPAN = 20.0  # of an event in rapidity
_VORONOI_COST = 3.0  # costs are in particles clustered


class AreaMethod:
    """Measures the areas of a definition's jets."""

    def __init__(self, definition: Definition, radius: float) -> None:
        if radius > _LARGEST_RADIUS:
            msg = f"areas need a radius of at most π, not {radius:g}"
            raise ValueError(msg)
        self.radius, self._lone_area = radius, math.pi * radius**2
        scheme = definition.recombination
        self._rule = sums.VectorRule(
            massless=scheme != "E",
            along_jet=scheme.startswith("WTA"),
            sums_momentum=scheme == "WTA_modp",
        )

    def cost(self, counts: Ints) -> Floats:
        raise NotImplementedError

    def measure(self, batch: Batch, jets: Selection) -> tuple[JetAreas, NodeAreas]:
        areas, n_jets = NodeAreas.allocate(batch.history), int(jets.offsets[-1])
        self._add_to_nodes(batch, jets, areas)
        found = JetAreas(area=np.empty(n_jets), vector=Particles.allocate(n_jets))
        arguments = areas, self._rule, self._lone_area, found
        batch.run(sums.read_areas, batch.history, jets, *arguments)
        return found, areas

    def fields(self, batch: Batch, jets: Selection) -> dict[str, Column]:
        found, _ = self.measure(batch, jets)
        values = found.area, *found.vector.columns().values()
        return dict(zip(AREA_FIELDS, values, strict=True))

    def _add_to_nodes(self, batch: Batch, jets: Selection, areas: NodeAreas) -> None:
        raise NotImplementedError


class _Cells(AreaMethod):
    def __init__(self, definition: Definition, radius: float, factor: float) -> None:
        super().__init__(definition, radius)
        self._cell_radius = factor * radius
        self._lone_area = math.pi * self._cell_radius**2

    def cost(self, counts: Ints) -> Floats:
        return _VORONOI_COST * counts.astype(np.float64)

    def _add_to_nodes(self, batch: Batch, _: Selection, areas: NodeAreas) -> None:
        batch.run(voronoi.add_cells, batch.history, self._cell_radius, areas)


class GhostedMethod(AreaMethod):
    """Lays ghosts, and finds the nodes that they join."""

    # The lattice's margin and guard, in units of R.
    MARGIN: ClassVar[float]
    GUARD: ClassVar[float]
    GHOST_COST: ClassVar[float]

    def __init__(
        self,
        definition: Definition,
        radius: float,
        area: GhostedArea,
        empty_within: Range | None = None,
    ) -> None:
        super().__init__(definition, radius)
        self._definition, self._area = definition, area
        self._empty_within = empty_within
        self._sizes = GhostSizes(definition, radius, area.ghost_area)
        self._span = _USUAL_SPAN + 2 * self.MARGIN * self.radius
        if area.rapidity_range:
            low, high = area.rapidity_range
            self._sizes.check_span(high - low)
            self._span, self._lone_area = min(self._span, high - low), 0.0

    def cost(self, counts: Ints) -> Floats:
        return self._cost(counts, self._sizes.coarsest)

    def _cost(self, counts: Ints, ghost_area: float) -> Floats:
        n_ghosts = 2 * math.pi * self._span / ghost_area
        return self._area.repeats * (self.GHOST_COST * n_ghosts + counts)

    def lattices(self, ghost_area: float) -> Iterator[tuple[Lattice, float]]:
        """Each repeat's ghosts, and what one of them adds to the mean area."""
        # Ghosts further apart than R still sway their neighbours.
        unit = max(self.radius, math.sqrt(ghost_area))
        reach: dict[str, Any] = {}
        if self._empty_within:
            low, high = self._empty_within
            reach = {"low": low - self.radius, "high": high + self.radius}
        for repeat in range(self._area.repeats):
            ghosts = Lattice(
                **lattice.cells_of(ghost_area, self._area.rapidity_range),
                **reach,
                margin=self.MARGIN * unit,
                guard=self.GUARD * unit,
                pt=ghost_scale(self._definition),
                seed=self._area.seed,
                repeat=repeat,
            )
            yield ghosts, ghosts.height * ghosts.width / self._area.repeats

    def ghosts_in(self, batch: Batch, jets: Selection) -> JetGhosts:
        """The ghosts that make up each jet's area, which must have only one repeat."""
        room = np.zeros(len(batch), np.int64)
        for own, ghosts, _ in self._layers(batch, jets):
            room += _patches_for(batch, own, ghosts).n_rows * ghosts.n_columns
        found = JetGhosts.allocate(batch.history, jets, offsets_of(room))
        batch.run(note_owners, batch.history, found)
        self._add_to_nodes(batch, jets, found)
        return found

    def _layers(
        self, batch: Batch, jets: Selection
    ) -> Iterator[tuple[Selection, Lattice, float]]:
        for ghost_area, own in self._sizes.groups(batch.history, jets):
            for ghosts, share in self.lattices(ghost_area):
                yield own, ghosts, share

    def _add_to_nodes(self, batch: Batch, jets: Selection, areas: GhostTally) -> None:
        for own, ghosts, share in self._layers(batch, jets):
            self._add_ghosts(batch, own, ghosts, share, areas)

    def _add_ghosts(
        self,
        batch: Batch,
        jets: Selection,
        ghosts: Lattice,
        share: float,
        areas: GhostTally,
    ) -> None:
        """Add one set of ghosts, to those events that have jets."""
        raise NotImplementedError


class _Replayed(GhostedMethod):
    MARGIN = GUARD = 1.0
    GHOST_COST = 0.1

    def _add_ghosts(
        self,
        batch: Batch,
        jets: Selection,
        ghosts: Lattice,
        share: float,
        areas: GhostTally,
    ) -> None:
        measure = self._definition.measure()
        unhosted = replay.UnhostedArea()
        if self._empty_within and isinstance(areas, NodeAreas):
            low, high = self._empty_within
            unhosted = replay.UnhostedArea(low=low, high=high, area=areas.empty.area)
        arguments = ghosts, measure.power, measure.scale, share, areas, unhosted
        batch.run(replay.replay_ghosts, batch.history, jets, *arguments)


class _Joint(GhostedMethod):
    # Ghosts that cluster together feel the lattice's edge from afar. It biases no area
    # from 1.5 R away, and the chance that it changes one at all falls tenfold for each R.
    MARGIN = 2.5
    GUARD = 6.0
    GHOST_COST = 1.0

    def cost(self, counts: Ints) -> Floats:
        # A chunk holds all its ghosts at once, so it must allow for the most.
        return self._cost(counts, self._sizes.finest)

    def _add_ghosts(
        self,
        batch: Batch,
        jets: Selection,
        ghosts: Lattice,
        share: float,
        areas: GhostTally,
    ) -> None:
        patches = _patches_for(batch, jets, ghosts)
        n_ghosts = patches.n_rows * ghosts.n_columns
        self._sizes.check_counts(n_ghosts)
        events = JointEvents(batch, self._definition, n_ghosts)
        lattice.write_patches(ghosts, patches, events.ghost_starts, events.particles)
        history, hosts = events.cluster()
        sums.add_hosted_ghosts(areas, events.offsets, events.particles, hosts, share)
        if self._empty_within and isinstance(areas, NodeAreas):
            arguments = *self._empty_within, share, 1 / self._area.repeats, areas
            batch.run(joint.add_empty_jets, history, *arguments)


def _patches_for(batch: Batch, jets: Selection, ghosts: Lattice) -> lattice.Patches:
    patches = lattice.Patches.allocate(len(batch))
    batch.run(lattice.choose_patches, ghosts, batch.history, jets, patches)
    return patches


def area_method(
    definition: Definition, area: AnyArea, *, empty_within: Range | None = None
) -> AreaMethod:
    """With ``empty_within``, ghosts cover that range, and what stays empty is measured."""
    if area.name not in definition.areas:
        remedy = (
            f"use {' or '.join(map(repr, definition.areas))}"
            + ", since a Voronoi area needs a fixed radius" * (area.name == "voronoi")
            if definition.areas
            else "areas are regions in rapidity and azimuth, as the kt family's jets are"
        )
        msg = f"there is no {area.name} area for {definition.name}: {remedy}"
        raise ValueError(msg)
    radius, power = definition.radius, definition.power
    if isinstance(area, VoronoiArea):
        return _Cells(definition, radius, area.radius_factor)
    if isinstance(area, PassiveArea):
        # With p > 0 a lone ghost goes first, to the nearest particle within the radius.
        if power <= 0:
            return _Replayed(definition, radius, area, empty_within)
        if area.rapidity_range:
            msg = (
                f"the passive area for {definition.name} is the Voronoi area, which has no "
                "ghosts to limit: give rapidity_range to ActiveArea"
            )
            raise ValueError(msg)
        return _Cells(definition, radius, 1.0)
    if power < 0 and not empty_within:
        return _Replayed(definition, radius, area)
    return _Joint(definition, radius, area, empty_within)
