import pickle

import awkward as ak
import numpy as np
import pytest
import uproot
from hypothesis import given, settings
from hypothesis import strategies as st
from support import events, reference
from support.areas import (
    VECTOR,
    area_rows,
    central,
    cylinder,
    delta_r2,
    flat,
    ghosts_of,
    lone_ghost_counts,
)
from support.events import (
    MOMENTUM,
    batch,
    cartesian,
    random_events,
    records,
    rows,
    sample,
)

import awkjet
from awkjet import ActiveArea, AntiKt, Cambridge, GenKt, Kt, PassiveArea, VoronoiArea

AREAS = ("active", "passive", "voronoi")
ALGORITHMS = ("antikt", "kt", "cambridge")
COARSE = ActiveArea(ghost_area=0.04)


@given(
    random_events(events.WITHOUT_TIES + events.WITH_TIES[1:], 60),
    st.sampled_from([0.3, 1.0, 3.0]),
)
def test_voronoi_areas_equal_a_count_of_nearest_points(event, R):
    event = event[abs(event[:, 2]) < 20 * np.hypot(event[:, 0], event[:, 1])]
    event = event[event[:, 3] > 0]
    jets = awkjet.cluster(records(event), "kt", R=R, area="voronoi", constituents=True)
    if len(event):
        y, phi = cylinder(event)
        span, k = np.ptp(y) + 2 * R, np.arange(20_000)
        points = (
            y.min() - R + span * (k + 0.5) / len(k),
            2 * np.pi * (k * 0.6180339887 % 1),
        )
        table = delta_r2(y[:, None], phi[:, None], *points)
        counts = np.bincount(table.argmin(0)[table.min(0) < R * R], minlength=len(y))
        expected = np.array(
            [counts[index].sum() for index in jets.constituent_index.tolist()]
        )
        found = flat(jets.area) / (2 * np.pi * span / len(k))
        assert (abs(found - expected) < 5 + 1.5 * np.sqrt(expected)).all()


@given(
    random_events(events.WITHOUT_TIES[:3] + events.WITHOUT_TIES[5:], 50),
    st.sampled_from(
        [AntiKt(), AntiKt(2.0), AntiKt(3.1), Cambridge(0.8), GenKt(0.7, -0.3)]
    ),
)
def test_replay_equals_a_plain_one(event, definition):
    particles, area = batch([event]), PassiveArea(ghost_area=0.04)
    ghosts, share = ghosts_of(particles, definition, area)
    found = flat(awkjet.cluster(particles, definition, area=area).area)
    expected = lone_ghost_counts(particles[0], definition, rows(ghosts))
    np.testing.assert_allclose(found, share * expected, rtol=1e-10)


@pytest.mark.parametrize(
    "definition", [AntiKt(0.7), Kt(0.7), Cambridge(0.7), GenKt(0.7, 0.5)], ids=str
)
def test_active_areas_equal_a_plain_clustering_with_the_same_ghosts(definition):
    particles, area = central(sample("dijet")[:1], 0.5), ActiveArea(ghost_area=0.16)
    ghosts, share = ghosts_of(particles, definition, area)
    joint, n = np.concatenate([rows(particles), rows(ghosts)]), len(particles[0])
    scaled = share * joint / reference.pt(joint)[:, None]
    expected = []
    for members in map(np.array, reference.inclusive_jets(definition, joint)):
        if members[0] < n:
            own = members[members >= n]
            expected.append([share * len(own), *scaled[own].sum(axis=0)])
    found = area_rows(awkjet.cluster(particles, definition, area=area))
    np.testing.assert_allclose(found, expected, rtol=1e-10, atol=1e-12)


def test_exclusive_passive_areas_equal_a_plain_replay():
    particles, area = central(sample("dijet")[:1], 2), PassiveArea()
    ghosts, share = ghosts_of(particles, Cambridge(0.8), area)
    found = awkjet.cluster(particles, Cambridge(0.8), n_jets=40, area=area)
    expected = lone_ghost_counts(particles[0], Cambridge(0.8), rows(ghosts), 40)
    np.testing.assert_allclose(flat(found.area), share * expected, rtol=1e-10)


@pytest.mark.parametrize(
    ("algorithm", "area", "expected", "tolerance"),
    [
        ("antikt", "active", 1.0, 0.005),
        ("cambridge", "passive", 1.0, 0.005),
        ("kt", "passive", 1.0, 1e-12),
        # Table 1 of arXiv:0802.1188, with room for the ghosts' spacing.
        ("kt", "active", 0.812, 0.04),
        ("cambridge", "active", 0.814, 0.04),
    ],
)
def test_an_isolated_jet_at_any_rapidity(algorithm, area, expected, tolerance):
    random = np.random.default_rng(0)
    lone = cartesian(50.0, random.uniform(-14, 14, 400), random.uniform(-4, 4, 400))
    jets = awkjet.cluster(lone[:, None], algorithm, R=0.6, area=area)
    assert flat(jets.area).mean() / (np.pi * 0.36) == pytest.approx(
        expected, abs=tolerance
    )


@pytest.mark.parametrize("area", AREAS)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_jets_along_the_beam_have_the_area_of_a_lone_jet(algorithm, area):
    event = np.array([[0, 0, 5, 5], [0, 0, -1e90, 1e90], *cartesian(1, 30, 0)], float)
    jets = awkjet.cluster(event, algorithm, area=area)
    np.testing.assert_allclose(jets.area, [np.pi * 0.16] * 3)
    assert np.isfinite(area_rows(jets)).all()


@settings(max_examples=150)
@given(
    random_events(events.WITHOUT_TIES + events.WITH_TIES, 150),
    st.sampled_from([*ALGORITHMS, awkjet.GenKt(0.4, 20), awkjet.GenKt(0.4, -20)]),
    st.sampled_from([COARSE, PassiveArea(ghost_area=0.04), VoronoiArea()]),
)
def test_areas_change_no_jet(event, algorithm, area):
    particles = batch([event, event[:0], event[::2]])
    plain = awkjet.cluster(particles, algorithm, constituents=True)
    jets = awkjet.cluster(particles, algorithm, constituents=True, area=area)
    assert jets[plain.fields].tolist() == plain.tolist()
    assert np.isfinite(area_rows(jets)).all()
    assert ak.all(jets.area >= 0)


def test_tied_histories_share_out_the_ghosts_fairly():
    """On a calorimeter's grid, ghosts make C/A break its ties in another way."""
    cells = np.arange(32 * 20)
    pt = np.random.default_rng(0).uniform(1, 2, len(cells))
    grid = cartesian(pt, cells // 32 * np.pi / 16, cells % 32 * np.pi / 16)
    jets = awkjet.cluster(
        grid, "cambridge", R=0.6, area=ActiveArea(repeats=3), constituents=True
    )
    inner = jets[abs(jets.rapidity - 1.9) < 1.1]
    np.testing.assert_allclose(
        inner.area / ak.num(inner.constituents), (np.pi / 16) ** 2, rtol=0.2
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_areas_depend_only_on_the_event_and_the_seed(algorithm):
    particles = sample("dijet")[:12]

    def areas(particles, area=COARSE, **options):
        return awkjet.cluster(particles, algorithm, area=area, **options).area

    expected = areas(particles, threads=1)
    assert areas(particles[::-1], threads=3)[::-1].tolist() == expected.tolist()
    assert areas(particles[7]).tolist() == expected[7].tolist()
    assert ak.almost_equal(areas(ak.pad_none(particles[:, ::-1], 900)), expected)
    assert ak.almost_equal(areas(awkjet.weighted(particles, 1024)), expected)
    hard = awkjet.cluster(particles, algorithm).pt >= 20
    assert ak.almost_equal(areas(particles, min_pt=20), expected[hard])
    assert not ak.almost_equal(
        areas(particles, ActiveArea(ghost_area=0.04, seed=1)), expected
    )


def test_repeats_lessen_the_noise():
    lone = cartesian(1.0, np.linspace(-2, 2, 200), 0.0)[:, None]
    once, often = (
        flat(awkjet.cluster(lone, area=ActiveArea(repeats=n)).area) for n in (1, 16)
    )
    assert 3 < once.std() / often.std() < 5


@pytest.mark.parametrize("p", [-1, 0, 1])
@pytest.mark.parametrize("area", ["active", "passive"])
def test_variable_r(area, p):
    lone = cartesian(100.0, np.linspace(-2, 2, 100), 1.0)[:, None]
    jets = awkjet.cluster(lone, awkjet.VariableR(30, 0.1, 0.8, p), area=area)
    # Where ghosts go first they bring their own radius, the largest.
    share = flat(jets.area).mean() / (np.pi * (0.8 if p > 0 else 0.3) ** 2)
    assert share == pytest.approx(
        0.9 if area == "active" and p >= 0 else 1,
        abs=0.2 if area == "active" and p >= 0 else 0.02,
    )


def test_jets_stay_flat(tmp_path):
    jets = awkjet.cluster(sample("dijet")[:4], min_pt=10, area="active")
    assert jets.fields == [*MOMENTUM, "area", *VECTOR]
    assert ak.almost_equal(ak.sum(jets, axis=1).px, ak.sum(jets.px, axis=1))
    with uproot.recreate(tmp_path / "jets.root") as file:
        file.mktree("Events", {"Jet": jets.type.content}).extend({"Jet": jets})
    with uproot.open(tmp_path / "jets.root") as file:
        assert file["Events/Jet_area"].array().tolist() == jets.area.tolist()


@pytest.mark.parametrize("area", AREAS)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_type_does_not_depend_on_values(algorithm, area):
    particles = sample("dijet")[:1]
    found = [
        awkjet.cluster(given, algorithm, area=area)
        for given in (particles, particles[:0], particles[:, :0])
    ]
    assert len({str(jets.type.content) for jets in found}) == 1


def test_definitions_are_values():
    area = ActiveArea(ghost_area=np.float32(0.5), repeats=np.int8(2))
    assert {pickle.loads(pickle.dumps(area))} == {ActiveArea(ghost_area=0.5, repeats=2)}
    assert area.to_dict() == {
        "area": "active",
        "ghost_area": 0.5,
        "repeats": 2,
        "seed": 0,
    }
    assert ActiveArea() != PassiveArea()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: awkjet.cluster(p, area="big"), "unknown area 'big'"),
        (lambda p: awkjet.cluster(p, area=True), "area must be one of"),
        (
            lambda p: awkjet.cluster(p, "durham", n_jets=2, area="active"),
            "no active area for durham",
        ),
        (lambda p: awkjet.cluster(p, R=1000, area="active"), "radius of at most"),
        (
            lambda p: awkjet.cluster(p, awkjet.VariableR(1, 0, 1), area="voronoi"),
            "fixed radius",
        ),
        (lambda _: ActiveArea(ghost_area=1e-9), "ghost_area must be from"),
        (lambda _: ActiveArea(repeats=0), "repeats must be at least 1"),
        (lambda _: ActiveArea(repeats=10**6), "repeats must be at most"),
        (lambda _: PassiveArea(seed=2**64), "seed must be at most"),
        (lambda _: VoronoiArea(0), "radius_factor must be from"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(sample("dijet")[:1])


def test_siscone_has_its_known_areas():
    lone = np.array([[100.0, 0, 0, 100]])
    area = awkjet.ActiveArea(ghost_area=0.02, repeats=10)
    (active,) = awkjet.cluster(lone, "siscone", R=1.0, area=area)
    assert active.area == pytest.approx(
        np.pi / 4, rel=0.15
    )  # ghost cones cut it to R/2
    (voronoi,) = awkjet.cluster(lone, "siscone", R=1.0, area="voronoi")
    assert voronoi.area == pytest.approx(np.pi)
    with pytest.raises(ValueError, match="no passive area for siscone"):
        awkjet.cluster(lone, "siscone", area="passive")


def test_areas_do_not_depend_on_the_order_of_equally_hard_particles():
    pair = ak.zip({"pt": 5.0, "eta": [0.0, 2.0], "phi": 0, "mass": 0})
    areas = [sorted(awkjet.cluster(p, area="active").area) for p in (pair, pair[::-1])]
    assert areas[0] == pytest.approx(areas[1], rel=1e-12)


def test_subtracted_jets_are_still_no_particles():
    jets = awkjet.cluster(np.array([[[50.0, 0, 0, 50]]]), area="active")
    with pytest.raises(TypeError, match=r"jets\.constituents"):
        awkjet.nsubjettiness(awkjet.subtract_area(jets, 1.0), 1)
