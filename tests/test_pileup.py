import functools

import awkward as ak
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import events, reference
from support.areas import (
    CONTRIB_CASES,
    DENSITIES,
    STORED,
    area_rows,
    cylinder,
    delta_r2,
    density_rows,
    flat,
    mixed_events,
    piled_up,
    pt_of,
)
from support.events import batch, random_events, records, rows, sample, stored

import awkjet
from awkjet._kernels.pileup.matching import Matching

TOOLS = {
    "grid_median": functools.partial(awkjet.grid_median, max_rapidity=2.5),
    "jet_median": functools.partial(awkjet.jet_median, max_rapidity=1.0),
    "soft_killer": functools.partial(awkjet.soft_killer, max_rapidity=2.5),
    "subtract_constituents": functools.partial(
        awkjet.subtract_constituents, rho=2.0, max_eta=2.5
    ),
}


def median_and_spread(values, area, n_empty=0.0):
    """Empty jets, of which there may be a fraction, rank below all the values."""
    ranks = np.array([0.5, (1 - 0.6827) / 2]) * (len(values) + n_empty) - n_empty - 0.5
    found = np.interp(ranks, np.arange(len(values)), np.sort(values))
    median, low = np.where(ranks > -0.5, found, 0.0)
    return [median, (median - low) * np.sqrt(area)]


def mass_excess(p):
    return np.sqrt((p[:, 3] + p[:, 2]) * (p[:, 3] - p[:, 2])) - reference.pt(p)


def test_grid_median_equals_a_histogram():
    particles, expected, area = piled_up(), [], 5 / 9 * 2 * np.pi / 11
    for p in map(rows, particles):
        y, phi = cylinder(p)
        for weights in (reference.pt(p), mass_excess(p)):
            tiles, _, _ = np.histogram2d(
                y,
                phi % (2 * np.pi),
                (9, 11),
                [(-2.5, 2.5), (0, 2 * np.pi)],
                weights=weights,
            )
            expected += median_and_spread(tiles.ravel() / area, area)
    found = density_rows(awkjet.grid_median(particles, max_rapidity=2.5))
    np.testing.assert_allclose(found.ravel(), expected, rtol=1e-9, atol=1e-11)


def test_jet_median_equals_a_plain_median():
    particles, expected = mixed_events()[:8], []
    jets = awkjet.cluster(particles, "kt", area="voronoi", constituents=True)
    for own in jets[abs(jets.rapidity) <= 2]:
        area, vector = flat(own.area), flat(np.hypot(own.area_px, own.area_py))
        empty = 8 * np.pi - area.sum()
        n_empty = empty / (0.55 * np.pi * 0.16)
        mean = (vector.sum() + empty) / (len(own) + n_empty)
        masses = np.array([mass_excess(rows(c)).sum() for c in own.constituents])
        for values in (flat(own.pt) / vector, masses / area):
            expected += median_and_spread(values, mean, n_empty)
    found = density_rows(awkjet.jet_median(particles, max_rapidity=2, area="voronoi"))
    np.testing.assert_allclose(found.ravel(), expected, rtol=1e-6, atol=1e-10)


@pytest.mark.parametrize("rho_m", [0.0, 0.7])
def test_area_subtraction_equals_its_formula(rho_m):
    jets = awkjet.cluster(piled_up(), area="active")
    before, taken = rows(jets), area_rows(jets)[:, 1:] * [6, 6, 6 + rho_m, 6 + rho_m]
    left = reference.pt(taken) < reference.pt(before)
    assert 0 < left.sum() < len(left)
    np.testing.assert_allclose(
        rows(awkjet.subtract_area(jets, 6.0, rho_m=rho_m, safe_mass=False)),
        (before - taken) * left[:, None],
        atol=1e-10,
    )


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


def subtracted(particles, rho, patience, **options):
    """With no patience the chain makes every trade, and with enough it makes none."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Matching, "patience", patience)
        return awkjet.subtract_constituents(particles, rho, **options)


def spots(n, width, n_spots=1):
    random = np.random.default_rng(5)
    centres = np.array([[0.3, 0.0], [-1.0, np.pi], [1.9, 2.0]])[np.arange(n) % n_spots]
    places = centres + random.uniform(-width, width, (n, 2))
    return events.cartesian(random.exponential(1.0, n) + 0.1, *places.T)


@pytest.mark.parametrize(("width", "n_spots"), [(1e-6, 1), (1e-3, 3), (0.5, 2)])
@pytest.mark.parametrize("alpha", [0.0, 0.01, 1.0, -2.0])
@pytest.mark.parametrize("max_distance", [None, 1.5])
def test_the_chain_subtracts_crowds_as_the_queue_does(
    width, n_spots, alpha, max_distance
):
    particles = batch([spots(700, width, n_spots), spots(0, 0), spots(9, width)])
    options = {"max_eta": 2.0, "max_distance": max_distance, "alpha": alpha}
    expected = subtracted(particles, 15.0, 10**6, **options).tolist()
    for patience in (0, 1, Matching.patience):
        assert subtracted(particles, 15.0, patience, **options).tolist() == expected


def test_a_crowd_on_one_point_pays_for_every_ghost():
    """The queue alone would need a search for each of 10¹⁰ pairs."""
    event = events.cartesian(np.ones(40_000), 0.0, 0.0)
    left = awkjet.subtract_constituents(event, 1000.0, max_eta=2, ghost_area=1e-4)
    assert ak.sum(pt_of(left)) == pytest.approx(40_000 - 1000 * 8 * np.pi, rel=1e-9)


@given(
    random_events(events.WITHOUT_TIES[:3], 40),
    st.sampled_from([0.0, 0.1, 3.0, 1e4]),
    st.sampled_from([None, 0.0, 0.7]),
    st.sampled_from([0.0, 1.0, -2.0]),
    st.sampled_from([0, 1, Matching.patience]),
)
def test_constituent_subtraction_equals_sorting_all_pairs(
    event, rho, max_distance, alpha, patience
):
    options = {
        "max_eta": 2.0,
        "max_distance": max_distance,
        "alpha": alpha,
        "ghost_area": 0.25,
    }
    found = subtracted(records(event), rho, patience, **options)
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
