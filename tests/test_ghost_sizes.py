"""Ghosts follow the jets' radius, so that small jets have areas too."""

import awkward as ak
import numpy as np
import pytest
from support.areas import area_rows, flat
from support.events import batch, cartesian, sample

import awkjet
from awkjet import ActiveArea, PassiveArea, VariableR


def lone_jets(n, pt=50.0):
    random = np.random.default_rng(0)
    return cartesian(pt, random.uniform(-3, 3, n), random.uniform(-4, 4, n))[:, None]


@pytest.mark.parametrize("R", [0.018, 0.02, 0.05, 0.15])
@pytest.mark.parametrize(
    ("algorithm", "area", "expected", "tolerance"),
    [
        ("antikt", "active", 1.0, 0.03),
        ("antikt", "passive", 1.0, 0.03),
        ("cambridge", "passive", 1.0, 0.03),
        # Table 1 of arXiv:0802.1188 has 0.81, and coarse ghosts raise that.
        ("kt", "active", 0.85, 0.1),
        ("cambridge", "active", 0.85, 0.1),
    ],
)
def test_a_small_lone_jet_has_its_area(algorithm, area, expected, tolerance, R):
    found = flat(awkjet.cluster(lone_jets(150), algorithm, R=R, area=area).area)
    assert found.min() > 0
    assert found.mean() / (np.pi * R**2) == pytest.approx(expected, abs=tolerance)


def test_a_small_cone_has_its_area():
    found = flat(awkjet.cluster(lone_jets(6), "siscone", R=0.08, area="active").area)
    assert found.min() > 0
    assert found.mean() / (np.pi * 0.08**2) == pytest.approx(0.3, abs=0.1)


@pytest.mark.parametrize("algorithm", ["antikt", "kt"])
@pytest.mark.parametrize("R", [0.2, 0.4, 1.0])
def test_ordinary_radii_have_fastjets_ghost_area(algorithm, R):
    default, given = (
        area_rows(awkjet.cluster(sample("dijet")[:2], algorithm, R=R, area=area))
        for area in ("active", ActiveArea(ghost_area=0.01))
    )
    assert np.array_equal(default, given)


@pytest.mark.parametrize("R_min", [0.0, 0.02])
@pytest.mark.parametrize("area", ["active", "passive"])
def test_variable_r_follows_each_events_hardest_jet(area, R_min):
    pt, definition = np.geomspace(80, 1500, 60), VariableR(30, R_min, 0.4)
    particles = lone_jets(60, pt)
    found = flat(awkjet.cluster(particles, definition, area=area).area)
    shares = found / (np.pi * (30 / pt) ** 2)
    assert shares.min() > 0.6
    assert shares.mean() == pytest.approx(1, abs=0.03)
    usual = awkjet.cluster(
        particles[pt < 150], definition, area=ActiveArea(ghost_area=0.01)
    )
    assert np.array_equal(found[pt < 150], flat(usual.area))


@pytest.mark.parametrize("p", [-1, 0])
def test_variable_r_areas_do_not_depend_on_other_events(p):
    events = [cartesian([pt, 20], [0, 0.5], [1, 2]) for pt in (600, 50, 300, 5, 610)]
    particles = batch([*events, events[0][:0]])
    options = {"algorithm": VariableR(30, 0.02, 0.4, p), "area": "active", "min_pt": 30}
    together = awkjet.cluster(particles, **options).area
    assert together.tolist() == [
        awkjet.cluster(event, **options).area.tolist() for event in particles
    ]
    assert ak.all(together > 0)


@pytest.mark.parametrize("area", ["active", "passive"])
def test_jet_median_of_small_jets(area):
    random, n = np.random.default_rng(1), 30_000
    event = cartesian(
        1.0, random.uniform(-0.3, 0.3, n), random.uniform(-4, 4, n) * np.pi / 4
    )
    found = awkjet.jet_median(
        event[None], "cambridge", R=0.04, max_rapidity=0.2, area=area
    )
    assert found.rho[0] == pytest.approx(n / (1.2 * np.pi), rel=0.03)


@pytest.mark.parametrize("algorithm", ["antikt", "kt", "cambridge"])
def test_the_coarsest_ghosts_allowed_miss_no_jet(algorithm):
    area = ActiveArea(ghost_area=0.12)
    assert ak.all(awkjet.cluster(lone_jets(3000), algorithm, R=0.6, area=area).area > 0)


@pytest.mark.parametrize(
    ("definition", "area", "message"),
    [
        (awkjet.AntiKt(0.05), ActiveArea(ghost_area=0.01), "too coarse.* 0.000833"),
        (awkjet.Cambridge(0.4), PassiveArea(ghost_area=0.5), "too coarse.* 0.0533"),
        (VariableR(2, 0.02, 0.4), ActiveArea(ghost_area=0.01), "too coarse.* 0.04,"),
        (awkjet.SISCone(0.4), ActiveArea(ghost_area=0.05), "too coarse.* 0.04"),
        (awkjet.SISCone(0.019), "active", "too many ghosts.* 0.02$"),
        (awkjet.AntiKt(0.001), "active", "too many ghosts.*voronoi"),
        (awkjet.Kt(0.01), ActiveArea(ghost_area=1e-4), "too many ghosts.*voronoi"),
        (VariableR(0.1, 0, 0.4), "passive", "too many ghosts.*R_min"),
    ],
)
def test_jets_that_could_miss_every_ghost_are_refused(definition, area, message):
    with pytest.raises(ValueError, match=message):
        awkjet.cluster(lone_jets(1), definition, area=area)
    with pytest.raises(ValueError, match=message):
        awkjet.jet_median(lone_jets(1), definition, max_rapidity=1, area=area)


def test_small_cones_far_apart_are_refused():
    event = cartesian(50.0, [-4, 4], 0.0)
    with pytest.raises(ValueError, match=r"ghosts for siscone.*min_pt.*voronoi"):
        awkjet.cluster(event, "siscone", R=0.05, area="active")


@pytest.mark.parametrize(
    ("algorithm", "area"), [("antikt", "voronoi"), ("kt", "passive")]
)
def test_areas_without_ghosts_serve_any_radius(algorithm, area):
    jets = awkjet.cluster(lone_jets(3), algorithm, R=0.001, area=area)
    np.testing.assert_allclose(flat(jets.area), np.pi * 1e-6)
