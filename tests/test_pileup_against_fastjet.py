"""Pile-up tools against FastJet's Python package, without which this module skips."""

import awkward as ak
import numpy as np
import pytest
from support import oracle
from support.areas import (
    DENSITIES,
    density_rows,
    mixed_events,
    piled_up,
)
from support.events import MOMENTUM, rows
from support.oracle import fastjet

import awkjet


def pseudojets(event):
    return [fastjet.PseudoJet(*row) for row in rows(event).tolist()]


def estimates(estimator, particles):
    found = []
    for event in particles:
        estimator.set_particles(pseudojets(event))
        found.append([getattr(estimator, name)() for name in DENSITIES])
    return np.array(found)


@pytest.mark.parametrize(
    ("max_rapidity", "size"), [(2.5, 0.55), (4.7, 0.3), (0.2, 1.0), (1.0, 6.0)]
)
def test_grid_median_equals_fastjets(max_rapidity, size):
    particles = mixed_events()
    theirs = estimates(
        fastjet.GridMedianBackgroundEstimator(max_rapidity, size), particles
    )
    ours = awkjet.grid_median(particles, max_rapidity=max_rapidity, tile_size=size)
    np.testing.assert_allclose(density_rows(ours), theirs, rtol=1e-9, atol=1e-11)


def jet_estimator(definition, area, max_rapidity):
    selector = fastjet.SelectorAbsRapMax(max_rapidity)
    return fastjet.JetMedianBackgroundEstimator(
        selector, oracle.jet_definition(definition), area
    )


@pytest.mark.parametrize("definition", [awkjet.Kt(), awkjet.Cambridge(0.6)])
@pytest.mark.parametrize("max_rapidity", [0.02, 0.8, 2.5])
def test_jet_median_of_voronoi_areas_equals_fastjets(definition, max_rapidity):
    area, particles = (
        fastjet.AreaDefinition(fastjet.VoronoiAreaSpec(1.0)),
        mixed_events(),
    )
    theirs = estimates(jet_estimator(definition, area, max_rapidity), particles)
    ours = awkjet.jet_median(
        particles, definition, max_rapidity=max_rapidity, area="voronoi"
    )
    np.testing.assert_allclose(density_rows(ours), theirs, rtol=1e-6, atol=1e-10)


@pytest.mark.parametrize("kind", ["active", "passive"])
@pytest.mark.parametrize("definition", [awkjet.Kt(), awkjet.Cambridge()])
def test_jet_median_of_ghosted_areas_agrees_with_fastjets(definition, kind):
    particles = piled_up(30, 2)  # sparse, so that the empty area matters
    area = fastjet.AreaDefinition(
        getattr(fastjet, f"{kind}_area"), fastjet.GhostedAreaSpec(3.5)
    )
    theirs = estimates(jet_estimator(definition, area, 2.5), particles)
    ours = density_rows(
        awkjet.jet_median(particles, definition, max_rapidity=2.5, area=kind)
    )
    np.testing.assert_allclose(ours.mean(axis=0), theirs.mean(axis=0), rtol=0.06)
    assert (ours - theirs)[:, 0].std() < 0.1 * theirs[:, 0].mean()


@pytest.mark.parametrize("definition", [awkjet.AntiKt(), awkjet.Cambridge()])
def test_passive_jet_median_at_the_edge_of_the_particles(definition):
    particles = piled_up(30, 20, max_eta=0.9)  # jets overhang the range of 0.8
    area = fastjet.AreaDefinition(fastjet.passive_area, fastjet.GhostedAreaSpec(2.0))
    theirs = estimates(jet_estimator(definition, area, 0.8), particles)
    ours = awkjet.jet_median(particles, definition, max_rapidity=0.8, area="passive")
    np.testing.assert_allclose(
        density_rows(ours).mean(axis=0), theirs.mean(axis=0), rtol=0.03
    )


@pytest.mark.parametrize("safe_mass", [False, True])
@pytest.mark.parametrize("rho_m", [0.0, 0.7])
def test_area_subtraction_equals_fastjets(rho_m, safe_mass):
    particles, expected = piled_up(), []
    rho = awkjet.grid_median(particles, max_rapidity=2.5).rho
    area = fastjet.AreaDefinition(fastjet.VoronoiAreaSpec(1.0))
    for event, own in zip(particles, rho.tolist(), strict=True):
        sequence = fastjet.ClusterSequenceArea(
            pseudojets(event), oracle.jet_definition(awkjet.AntiKt()), area
        )
        subtractor = fastjet.Subtractor(own, rho_m)
        subtractor.set_safe_mass(safe_mass)
        for jet in map(
            subtractor.result, fastjet.sorted_by_pt(sequence.inclusive_jets())
        ):
            expected.append([getattr(jet, name)() for name in MOMENTUM])
    jets = awkjet.cluster(particles, area="voronoi", constituents=True)
    ours = awkjet.subtract_area(jets, rho, rho_m=rho_m, safe_mass=safe_mass)
    np.testing.assert_allclose(rows(ours), expected, atol=1e-6)
    others = [name for name in jets.fields if name not in MOMENTUM]
    assert ours[others].tolist() == jets[others].tolist()
    assert (
        ak.num(awkjet.cluster(ours, R=0.01)).tolist()
        == ak.sum(ours.pt > 0, axis=1).tolist()
    )
