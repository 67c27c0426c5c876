"""Areas against FastJet's Python package, without which this module skips."""

import awkward as ak
import numpy as np
import pytest
from support import oracle
from support.areas import (
    area_rows,
    central,
    flat,
    ghosts_of,
    piled_up,
    pt_of,
)
from support.events import (
    MOMENTUM,
    rows,
    sample,
)
from support.oracle import fastjet

import awkjet
from awkjet import ActiveArea, AntiKt, Cambridge, GenKt, Kt, PassiveArea, VoronoiArea

COARSE = ActiveArea(ghost_area=0.04)


def fastjet_areas(particles, definition, area, select=lambda s: s.inclusive_jets()):
    """Rows of the scalar and the four-vector area, for jets by falling pt."""
    found = []
    for event in particles:
        inputs = [fastjet.PseudoJet(*row) for row in rows(event).tolist()]
        sequence = fastjet.ClusterSequenceArea(
            inputs, oracle.jet_definition(definition), area
        )
        for jet in fastjet.sorted_by_pt(select(sequence)):
            vector = jet.area_4vector()
            found.append([jet.area(), *(getattr(vector, k)() for k in MOMENTUM)])
    return np.array(found)


def ghosted(kind, *arguments):
    spec = fastjet.GhostedAreaSpec(*arguments)
    return fastjet.AreaDefinition(getattr(fastjet, f"{kind}_area"), spec)


@pytest.mark.parametrize(
    ("definition", "factor"),
    [(Kt(0.4), 1.0), (AntiKt(1.0), 0.9), (Cambridge(0.1), 2.0), (Kt(1.5), 1.0)],
)
def test_voronoi_areas_equal_fastjets(definition, factor):
    particles = ak.concatenate(
        [sample("dijet")[:8], piled_up(), sample("ttbar")[:4, :3]]
    )
    theirs = fastjet_areas(
        particles, definition, fastjet.AreaDefinition(fastjet.VoronoiAreaSpec(factor))
    )
    ours = area_rows(awkjet.cluster(particles, definition, area=VoronoiArea(factor)))
    np.testing.assert_allclose(ours[:, 0], theirs[:, 0], rtol=1e-6)
    assert (abs(ours - theirs) <= 1e-6 * theirs[:, 4:]).all()


@pytest.mark.parametrize(
    "definition",
    [
        AntiKt(),
        AntiKt(1.3),
        Kt(),
        Cambridge(0.7),
        GenKt(0.5, -0.5),
        GenKt(0.6, 0.5),
        GenKt(0.6, 1.4),
    ]
    + [AntiKt(recombination=scheme) for scheme in ("pt", "WTA_pt")]
    + [Kt(recombination=scheme) for scheme in ("Et2", "WTA_modp")],
    ids=str,
)
def test_active_areas_equal_fastjets_with_the_same_ghosts(definition):
    particles = ak.concatenate(
        [central(sample("ttbar")[:3], 2), central(piled_up()[:1], 1)]
    )
    ghosts, share = ghosts_of(particles, definition, ActiveArea())
    theirs = oracle.inclusive_jets(
        ak.concatenate([particles, ghosts], axis=1), definition
    )
    theirs = theirs[pt_of(theirs) > 1e-9]
    counts = ak.sum(theirs.constituent_index >= ak.num(particles), axis=2)
    jets = awkjet.cluster(particles, definition, area="active")
    np.testing.assert_allclose(flat(jets.area), share * flat(counts), rtol=1e-10)


def test_exclusive_active_areas_equal_fastjets_with_the_same_ghosts():
    particles = central(sample("dijet")[:2], 1.5)
    ghosts, share = ghosts_of(particles, Kt(1.0), COARSE)
    joint = oracle.sequences(ak.concatenate([particles, ghosts], axis=1), Kt(1.0))
    found = awkjet.cluster(particles, Kt(1.0), n_jets=8, area=COARSE)
    for own, n, sequence in zip(found, ak.num(particles), joint, strict=True):
        theirs = ak.Array(oracle.as_records(sequence.exclusive_jets(8)))
        counts = ak.sum(theirs.constituent_index >= n, axis=1)
        np.testing.assert_allclose(own.area, share * counts, rtol=1e-10)


@pytest.mark.parametrize("kind", ["active", "passive"])
@pytest.mark.parametrize(
    ("definition", "n_jets"),
    [
        (AntiKt(), None),
        (Kt(), None),
        (Cambridge(), None),
        (Kt(1.0), 6),
    ],
)
def test_areas_agree_with_fastjets_within_the_noise(definition, n_jets, kind):
    particles = central(sample("dijet")[:25], 2)
    particles = particles[ak.num(particles) > 50]
    select = (
        (lambda s: s.exclusive_jets(n_jets))
        if n_jets
        else (lambda s: s.inclusive_jets())
    )
    theirs = fastjet_areas(
        particles, definition, ghosted(kind, 2 + 2.5 * definition.R), select
    )
    ours, again = (
        area_rows(awkjet.cluster(particles, definition, n_jets=n_jets, area=area))
        for area in (kind, (ActiveArea if kind == "active" else PassiveArea)(seed=1))
    )
    gap, noise = ours - theirs, (ours - again).std(axis=0) + 1e-6
    assert (gap.std(axis=0) < 1.3 * noise).all()
    assert (abs(gap.mean(axis=0)) < 4 * noise / np.sqrt(len(gap))).all()


@pytest.mark.parametrize("scheme", ["pt", "Et", "BIpt", "pt2", "WTA_pt", "WTA_modp"])
def test_four_vector_areas_follow_the_scheme(scheme):
    particles, definition = (
        central(sample("dijet")[:10], 1.5),
        AntiKt(recombination=scheme),
    )
    theirs = fastjet_areas(
        particles,
        definition,
        ghosted("active", 2.0, 4),
        lambda s: s.inclusive_jets(20.0),
    )
    jets = awkjet.cluster(particles, definition, min_pt=20, area=ActiveArea(repeats=4))
    ours = area_rows(jets)
    np.testing.assert_allclose(np.linalg.norm(ours[:, 1:4], axis=1), ours[:, 4])
    np.testing.assert_allclose(
        np.hypot(ours[:, 1], ours[:, 2]),
        ours[:, 0],
        rtol=0.3 if scheme == "WTA_modp" else 1e-12,
    )
    if scheme.startswith("WTA"):  # pile-up does not move the axis
        np.testing.assert_allclose(np.arctan2(ours[:, 2], ours[:, 1]), flat(jets.phi))
    else:
        assert (abs(ours - theirs) < 0.15 * theirs[:, 4:]).all()
