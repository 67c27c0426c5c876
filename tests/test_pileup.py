import functools

import awkward as ak
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import events, oracle
from support.areas import (
    CONTRIB_CASES,
    STORED,
    cylinder,
    delta_r2,
    flat,
    piled_up,
    pt_of,
)
from support.events import MOMENTUM, batch, random_events, records, rows, sample, stored
from support.oracle import fastjet

import awkjet

DENSITIES = ("rho", "sigma", "rho_m", "sigma_m")
TOOLS = {
    "grid_median": functools.partial(awkjet.grid_median, max_rapidity=2.5),
    "jet_median": functools.partial(awkjet.jet_median, max_rapidity=1.0),
    "soft_killer": functools.partial(awkjet.soft_killer, max_rapidity=2.5),
    "subtract_constituents": functools.partial(
        awkjet.subtract_constituents, rho=2.0, max_eta=2.5
    ),
}


def pseudojets(event):
    return [fastjet.PseudoJet(*row) for row in rows(event).tolist()]


def estimates(estimator, particles):
    found = []
    for event in particles:
        estimator.set_particles(pseudojets(event))
        found.append([getattr(estimator, name)() for name in DENSITIES])
    return np.array(found)


def table(background):
    return np.column_stack([flat(background[name]) for name in DENSITIES])


def mixed_events():
    return ak.concatenate([piled_up(), sample("dijet")[:12], sample("minbias")[:8]])


@pytest.mark.parametrize(
    ("max_rapidity", "size"), [(2.5, 0.55), (4.7, 0.3), (0.2, 1.0), (1.0, 6.0)]
)
def test_grid_median_equals_fastjets(max_rapidity, size):
    particles = mixed_events()
    theirs = estimates(
        fastjet.GridMedianBackgroundEstimator(max_rapidity, size), particles
    )
    ours = awkjet.grid_median(particles, max_rapidity=max_rapidity, tile_size=size)
    np.testing.assert_allclose(table(ours), theirs, rtol=1e-9, atol=1e-11)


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
    np.testing.assert_allclose(table(ours), theirs, rtol=1e-6, atol=1e-10)


@pytest.mark.parametrize("kind", ["active", "passive"])
@pytest.mark.parametrize("definition", [awkjet.Kt(), awkjet.Cambridge()])
def test_jet_median_of_ghosted_areas_agrees_with_fastjets(definition, kind):
    particles = piled_up(30, 2)  # sparse, so that the empty area matters
    area = fastjet.AreaDefinition(
        getattr(fastjet, f"{kind}_area"), fastjet.GhostedAreaSpec(3.5)
    )
    theirs = estimates(jet_estimator(definition, area, 2.5), particles)
    ours = table(awkjet.jet_median(particles, definition, max_rapidity=2.5, area=kind))
    np.testing.assert_allclose(ours.mean(axis=0), theirs.mean(axis=0), rtol=0.06)
    assert (ours - theirs)[:, 0].std() < 0.1 * theirs[:, 0].mean()


def test_jet_median_leaves_out_the_hardest_jets_in_range():
    particles = piled_up()
    jets = awkjet.cluster(particles, "kt", area="voronoi")
    found = awkjet.jet_median(
        particles, max_rapidity=2, area="voronoi", exclude_hardest=20
    )
    for rho, own in zip(found.rho, jets[abs(jets.rapidity) <= 2], strict=True):
        values = np.sort(flat(own.pt / np.hypot(own.area_px, own.area_py))[20:])
        n_empty = (8 * np.pi - ak.sum(own.area)) / (0.55 * np.pi * 0.16)
        position = (len(values) - n_empty - 1) / 2
        assert rho == pytest.approx(np.interp(position, np.arange(len(values)), values))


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


def test_area_subtraction_takes_any_selection_of_jets():
    jets, rho = (
        awkjet.cluster(piled_up(), min_pt=20, area="active"),
        ak.Array([1.0, 2, 3]),
    )
    expected, keep = awkjet.subtract_area(jets, rho), np.array([True, False, True])
    for select in (
        lambda x: x[:, 0],
        lambda x: x[:, ::-1],
        lambda x: ak.pad_none(x, 30),
        ak.firsts,
    ):
        assert (
            awkjet.subtract_area(select(jets), rho).tolist()
            == select(expected).tolist()
        )
    masked = awkjet.subtract_area(ak.mask(jets, keep), ak.mask(rho, keep))
    assert masked.tolist() == ak.mask(expected, keep).tolist()
    assert awkjet.subtract_area(jets[1], 2).tolist() == expected[1].tolist()
    assert awkjet.subtract_area(jets, rho + 0 * jets.pt).tolist() == expected.tolist()
    assert awkjet.subtract_area(jets[:0], rho[:0]).type.content == expected.type.content


def test_subtraction_restores_the_leading_jet():
    particles = piled_up(20, 15)
    alone = awkjet.cluster(piled_up(20, 0))[:, 0]
    jets = awkjet.cluster(particles, area="active", min_pt=20)
    jets = jets[ak.argmin(jets.deltaR(alone), axis=1, keepdims=True)][:, 0]
    rho = awkjet.jet_median(particles, max_rapidity=2.5).rho
    before, after = (
        ak.mean(x.pt - alone.pt) for x in (jets, awkjet.subtract_area(jets, rho))
    )
    assert before > 5
    assert abs(after) < 2.5


@pytest.mark.parametrize("case", CONTRIB_CASES)
def test_particle_methods_equal_fastjets(case):
    (tool, parameters), particles = CONTRIB_CASES[case], piled_up()
    theirs = ak.from_parquet(STORED)[case][0]
    particles = ak.with_field(particles, ak.local_index(particles), "index")
    if "rho" in parameters:  # its results show that the contrib takes π as 3.14159265
        parameters = {**parameters, "rho": parameters["rho"] * 3.14159265 / np.pi}
    ours = getattr(awkjet, tool)(particles, **parameters)
    assert ours["index"].tolist() == theirs["index"].tolist()
    for name in theirs.fields:
        np.testing.assert_allclose(
            flat(ours[name]), flat(theirs[name]), rtol=1e-9, atol=1e-10
        )


@given(
    random_events(events.WITHOUT_TIES[:3], 40),
    st.sampled_from([0.0, 0.1, 3.0, 1e4]),
    st.sampled_from([None, 0.0, 0.7]),
    st.sampled_from([0.0, 1.0, -2.0]),
)
def test_constituent_subtraction_equals_sorting_all_pairs(
    event, rho, max_distance, alpha
):
    options = {
        "max_eta": 2.0,
        "max_distance": max_distance,
        "alpha": alpha,
        "ghost_area": 0.25,
    }
    found = awkjet.subtract_constituents(records(event), rho, **options)
    pt = np.hypot(event[:, 0], event[:, 1])
    inside = abs(event[:, 2]) <= np.sinh(2) * pt
    pt, (y, phi), cell = pt[inside], cylinder(event[inside]), np.arange(8 * 13)
    distance = delta_r2(
        y[:, None],
        phi[:, None],
        cell // 13 / 2 - 1.75,
        (cell % 13 + 0.5) * 2 * np.pi / 13,
    )
    ghosts = np.full(len(cell), rho * np.pi / 13)
    for pair in np.argsort(pt[:, None] ** alpha * distance, axis=None):
        i, k = divmod(pair, len(cell))
        if max_distance is None or distance[i, k] <= max_distance**2:
            amount = min(pt[i], ghosts[k])
            pt[i], ghosts[k] = pt[i] - amount, ghosts[k] - amount
    np.testing.assert_allclose(
        rows(found), events.cartesian(pt, y, phi)[pt > 0], rtol=1e-8, atol=1e-10
    )


def test_constituent_subtraction_keeps_coordinates_and_fields():
    particles = ak.with_name(
        ak.with_field(stored("dijet")[:3], 7, "pdgId"), "Candidate"
    )
    expected = TOOLS["subtract_constituents"](sample("dijet")[:3])
    found = TOOLS["subtract_constituents"](ak.pad_none(particles, 900))
    assert (
        str(found.type)
        == "3 * var * Candidate[pt: float64, eta: float64, phi: float64, mass: float64, pdgId: int64, charge: int32]"
    )
    assert ak.all(found.mass == 0)
    np.testing.assert_allclose(
        rows(awkjet.cluster(found)), rows(awkjet.cluster(expected)), rtol=1e-9
    )


@pytest.mark.parametrize("tool", ["soft_killer", "subtract_constituents"])
def test_unions_keep_their_kinds(tool):
    polar, cartesian = stored("dijet")[:2], sample("dijet")[2:4]
    found = TOOLS[tool](ak.concatenate([polar, cartesian], axis=1))
    expected = TOOLS[tool](ak.concatenate([sample("dijet")[:2], cartesian], axis=1))
    assert ak.is_valid(found)
    np.testing.assert_allclose(
        rows(awkjet.cluster(found)), rows(awkjet.cluster(expected)), rtol=1e-9
    )


@pytest.mark.parametrize("tool", TOOLS)
def test_structure_is_kept(tool):
    run, particles = TOOLS[tool], sample("dijet")[:40]
    expected, keep = run(particles, threads=1), np.arange(40) % 3 > 0
    assert run(particles[::-1], threads=3)[::-1].tolist() == expected.tolist()
    assert run(ak.mask(particles, keep)).tolist() == ak.mask(expected, keep).tolist()
    assert (
        run(ak.unflatten(particles[:6], 2)).tolist()
        == ak.unflatten(expected[:6], 2).tolist()
    )
    assert run(ak.pad_none(particles[:2], 2000)).tolist() == expected[:2].tolist()
    assert run(particles[3]).tolist() == expected[3].tolist()
    assert run(particles[:0]).type.content == expected.type.content
    assert run(ak.Array([[]])).tolist() in ([[]], [dict.fromkeys(DENSITIES, 0.0)])


@pytest.mark.parametrize("tool", TOOLS)
def test_only_momenta_are_loaded(tool):
    form, length, buffers = ak.to_buffers(
        ak.with_field(sample("dijet")[:2], 1, "pdgId")
    )
    lazy = {key: (lambda value=value: value) for key, value in buffers.items()}
    lazy[f"{form.content.content('pdgId').form_key}-data"] = pytest.fail
    assert len(TOOLS[tool](ak.from_buffers(form, length, lazy))) == 2


@given(
    random_events(events.WITHOUT_TIES + events.WITH_TIES), st.sampled_from(list(TOOLS))
)
def test_odd_events_give_finite_results(event, tool):
    found = TOOLS[tool](batch([event, event[:0]]))
    assert ak.is_valid(found)
    assert all(np.isfinite(flat(found[name])).all() for name in found.fields)
    if "rho" in found.fields:
        assert ak.all((found.rho >= 0) & (found.sigma >= 0))
    else:
        assert ak.sum(pt_of(found)) <= np.hypot(event[:, 0], event[:, 1]).sum() * (
            1 + 1e-12
        )


def with_areas(particles):
    return awkjet.cluster(particles, area="active")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: awkjet.grid_median(p, max_rapidity=0), "max_rapidity must be from"),
        (
            lambda p: awkjet.grid_median(p, max_rapidity=2, tile_size=1e-9),
            "tile_size must be",
        ),
        (
            lambda p: awkjet.soft_killer(p, max_rapidity=1, tile_size=6),
            "at least two tiles",
        ),
        (
            lambda p: awkjet.jet_median(p, "durham", max_rapidity=2),
            "no active area for durham",
        ),
        (lambda p: awkjet.subtract_area(awkjet.cluster(p), 1), "have no area"),
        (
            lambda p: awkjet.subtract_area(with_areas(p), [1.0]),
            "rho must be for the same events",
        ),
        (lambda p: awkjet.subtract_area(with_areas(p), -1), "rho must be from 0"),
        (lambda p: awkjet.subtract_area(with_areas(p), np.inf), "rho must be finite"),
        (lambda p: awkjet.subtract_area(with_areas(p), "1"), "rho must"),
        (
            lambda p: awkjet.subtract_area(with_areas(p), [1, None]),
            "None or NaN .* event 1",
        ),
        (
            lambda p: awkjet.subtract_area(with_areas(p), TOOLS["grid_median"](p)),
            "background.rho",
        ),
        (
            lambda p: awkjet.subtract_constituents(p, [1, np.nan], max_eta=2),
            "NaN for event 1",
        ),
        (
            lambda p: awkjet.subtract_constituents(p, p.E, max_eta=2),
            "nested more deeply",
        ),
        (
            lambda p: awkjet.subtract_constituents(p, 1, max_eta=2, max_distance=-1),
            "max_distance",
        ),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(sample("dijet")[:2])
