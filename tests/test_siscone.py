"""SISCone through the public interface: FastJet's jets, odd input, and bad requests."""

import json
import pickle

import awkward as ak
import numpy as np
import pytest
from support import cones, events
from support.events import batch, cartesian, rows, sample

import awkjet
from awkjet import SISCone, SphericalSISCone
from awkjet._engine import cone_plan

EVENT = cartesian([30, 20], [0, 0.6], 0)


def members(particles, definition, **options):
    jets = awkjet.cluster(particles, definition, constituents=True, **options)
    return jets.constituent_index.tolist()


def test_the_default_strategy_may_be_typed_in_any_case():
    assert members(EVENT, "siscone", strategy="Auto") == members(EVENT, "siscone")


@pytest.mark.parametrize("name", cones.EVENTS)
def test_jets_are_fastjets_in_every_mode(name):
    particles = cones.particles_of(name)
    with np.load(cones.STORED) as stored:
        expected = dict(zip(stored["cases"], stored[name], strict=True))
    for case, definition in cones.CASES.items():
        jets = awkjet.cluster(particles, definition, constituents=True, threads=1)
        assert np.array_equal(cones.jet_numbers(jets, particles), expected[case]), case


@pytest.mark.parametrize("find", [awkjet.cluster, awkjet.stable_cones])
def test_momenta_are_sums_by_falling_pt(find):
    found = find(sample("ttbar")[3:9], "siscone", R=0.7, constituents=True)
    sums = {name: ak.sum(found.constituents[name], axis=2) for name in events.MOMENTUM}
    np.testing.assert_allclose(rows(found), rows(sums), rtol=1e-10, atol=1e-10)
    assert ak.all(found.pt[:, 1:] <= found.pt[:, :-1])
    index = found.constituent_index
    assert ak.all(index[..., 1:] > index[..., :-1])


@pytest.mark.parametrize("find", [awkjet.cluster, awkjet.stable_cones])
def test_an_event_depends_on_nothing_else(find):
    particles = sample("dijet")[:12]
    options = {"R": 0.7, "constituents": True}
    together = find(particles, "siscone", threads=3, **options).tolist()
    assert together == [find(one, "siscone", **options).tolist() for one in particles]


@pytest.mark.parametrize("find", [awkjet.cluster, awkjet.stable_cones])
def test_structure_and_type_survive(find):
    one = events.records(EVENT).tolist()
    particles = ak.Array([[one, None, []], [], [[None, one[1]]]])
    found = find(particles, "siscone", constituents=True)
    assert ak.num(found, axis=2).tolist()[0][1:] == [None, 0]
    assert found.constituent_index[2].tolist() == [[[1]]]
    nothing = find(particles[:0], "siscone", constituents=True)
    assert nothing.type.content == found.type.content


def test_the_name_means_overlap_three_quarters():
    assert awkjet.definition("SISCone", R=0.7) == SISCone(0.7, 0.75)


def test_min_pt_cuts_only_the_result():
    particles = sample("dijet")[:5]
    jets = awkjet.cluster(particles, "siscone")
    cut = awkjet.cluster(particles, "siscone", min_pt=5)
    assert cut.tolist() == jets[jets.pt >= 5].tolist()


def test_particles_without_a_rapidity_or_a_direction_join_no_jet():
    event = np.array(
        [[0, 0, 5, 5], [1, 0, 5, 4], [0, 0, 0, 0], [0, 9, 0, 9], [0, 0, 0, 1.0]]
    )
    assert members(event, SISCone()) == [[3], [4]]
    assert members(event, SphericalSISCone()) == [[3], [0, 1]]


@pytest.mark.parametrize("cone", [SISCone, SphericalSISCone])
def test_back_to_back_particles_stay_apart(cone):
    event = np.array([[2, 0, 0, 2], [-1, 0, 0, 1.0]])
    assert members(event, cone(R=1.5707)) == [[0], [1]]


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("scale", ["pttilde", "pt"])
def test_particles_without_pt_make_only_ties(scale, progressive):
    random = np.random.default_rng(0)
    definition = SISCone(0.7, scale=scale, progressive=progressive)
    for _ in range(30):
        event = cones.with_massive_along_beam(random, 30)
        jets = members(event, definition)
        assert cones.follows_the_definition(jets, event, definition)
        wrong = [jets[0] + jets[1], *jets[2:]]
        assert not cones.follows_the_definition(wrong, event, definition)
        order = random.permutation(len(event))
        shuffled = [sorted(order[jet]) for jet in members(event[order], definition)]
        assert sorted(shuffled) == sorted(jets)


@pytest.mark.parametrize("unit", [2.0**-300, 2.0**300])
def test_no_unit_is_assumed(unit):
    event = rows(sample("ee")[0])
    for definition in SISCone(0.7), SISCone(0.7, scale="Et"), SphericalSISCone(0.7):
        assert members(unit * event, definition) == members(event, definition)


@pytest.mark.parametrize("spread", [0, 1e-14, 1e-9, 1e-4])
def test_crowds_of_nearly_coincident_particles(spread):
    random = np.random.default_rng(0)
    eta, phi = random.normal(0, spread, (2, 800))
    event = cartesian(np.repeat([2, 1], 400), eta + np.repeat([0, 0.5], 400), phi + 1)
    found = awkjet.stable_cones(event, constituents=True).constituent_index.tolist()
    assert found == [list(range(800)), list(range(400)), list(range(400, 800))]


def test_more_cones_than_particles():
    random = np.random.default_rng(0)
    spacing = 0.5 * np.arange(12)
    eta, phi = random.normal(np.meshgrid(spacing, spacing), 0.003).reshape(2, -1)
    event = cartesian(random.uniform(1, 1.1, len(eta)), eta, phi)
    found = awkjet.stable_cones(event, constituents=True).constituent_index.tolist()
    assert len(found) > 3 * len(event)
    expected = cones.stable_among(cones.sets_in_circles(event, 0.4), event, SISCone())
    assert sorted(map(tuple, found)) == sorted(expected)
    jets = members(event, SISCone())
    assert sorted(index for jet in jets for index in jet) == list(range(len(event)))


@pytest.mark.parametrize("find", [awkjet.cluster, awkjet.stable_cones])
def test_too_many_particles_are_refused(find):
    particles = batch([EVENT, np.ones((100_001, 4))])
    with pytest.raises(ValueError, match=r"event 1 has 100,001 .* siscone is 100,000"):
        find(particles, "siscone")


def clump(n, width):
    eta, phi = np.random.default_rng(0).normal(0, width, (2, n))
    return cartesian(1, eta, phi)


@pytest.mark.parametrize(
    ("find", "definition"),
    [
        (awkjet.cluster, SISCone()),
        (awkjet.cluster, SISCone(progressive=True)),
        (awkjet.cluster, SphericalSISCone()),
        (awkjet.stable_cones, SISCone()),
    ],
)
def test_a_dense_event_is_refused(find, definition):
    with pytest.raises(ValueError, match=r"60,000 particles.* too dense .* smaller R"):
        find(batch([EVENT, clump(60_000, 0.1), EVENT]), definition)


def test_dense_ghosts_are_refused():
    area = awkjet.ActiveArea(ghost_area=0.001)
    with pytest.raises(ValueError, match=r"too dense .* fewer particles or ghosts"):
        awkjet.cluster(EVENT, SISCone(1.5), area=area)


def test_a_heavy_ion_event_is_within_the_limit():
    event = sample("pbpb")[0]
    jets = members(event, SISCone(0.2))
    assert sum(map(len, jets)) > 0.9 * len(event)


def test_the_limit_counts_all_work_on_one_event(monkeypatch):
    monkeypatch.setattr(cone_plan, "MOST_STEPS", 10**7)
    assert len(members(batch([clump(300, 0.01)] * 10), SISCone())) == 10
    with pytest.raises(ValueError, match="too dense"):
        members(clump(300, 1e-10), SISCone())  # nearly every arc is a candidate
    spread = clump(1000, 1.5)
    assert len(members(spread, SISCone(progressive=True, max_passes=1))) == 1
    with pytest.raises(ValueError, match=r"too dense .* use max_passes"):
        members(spread, SISCone(progressive=True))


@pytest.mark.parametrize("cone", [SISCone, SphericalSISCone])
def test_a_large_event_has_the_jets_of_its_distant_parts(cone):
    """The whole is large enough for a sampled search, and for cones of many words."""
    random = np.random.default_rng(0)
    eta, phi = random.uniform(-0.6, 0.6, (2, 3, 1500))
    parts = [
        cartesian(
            random.exponential(1.0, 1500), eta[k], phi[k] + 2 * np.pi * k / 3 + np.pi
        )
        for k in range(3)
    ]
    expected = [
        [1500 * k + index for index in jet]
        for k, part in enumerate(parts)
        for jet in members(part, cone(0.3))
    ]
    assert sorted(members(np.vstack(parts), cone(0.3))) == sorted(expected)


@pytest.mark.parametrize(
    "definition",
    [
        SISCone(np.float32(0.5), 0.5, scale="ET", max_passes=np.int64(2)),
        SISCone(progressive=np.True_, protojet_min_pt=3),
        SphericalSISCone(1, scale="E", weighted_splitting=True, stopping_scale=2),
    ],
    ids=str,
)
def test_definitions_survive_pickle_and_json(definition):
    assert {pickle.loads(pickle.dumps(definition))} == {definition}
    values = json.loads(json.dumps(definition.to_dict()))
    assert awkjet.definition(**values) == definition


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SISCone(R=np.pi / 2), "R must be below π/2"),
        (lambda: SISCone(R=0), r"R must be from 1e-06 to 1\.57"),
        (lambda: SISCone(overlap=1), "overlap must be above 0 and below 1"),
        (lambda: SISCone(overlap=-0.5), "overlap must be"),
        (lambda: SISCone(max_passes=0), "max_passes must be at least 1"),
        (lambda: SISCone(scale="E"), "unknown scale 'E': choose from 'pttilde'"),
        (lambda: SphericalSISCone(scale="pt"), "choose from 'Etilde', 'E'"),
        (lambda: SISCone(protojet_min_pt=-1), "protojet_min_pt must be at least 0"),
        (lambda: SISCone(progressive=True, weighted_splitting=True), "splits nothing"),
        (lambda: SISCone(progressive=True, stopping_scale=1), "ends split-merge"),
        (lambda: awkjet.cluster(EVENT, "siscone", p=1), "no parameter p"),
        (lambda: awkjet.cluster(EVENT, "siscone", n_jets=1), "inclusive jets only"),
        (lambda: awkjet.cluster(EVENT, "siscone", strategy="tiled"), "no choice of"),
        (lambda: awkjet.cluster(EVENT, SISCone(), recombination="pt"), "no recomb"),
        (lambda: awkjet.stable_cones(EVENT, SISCone(progressive=True)), "progressive"),
        (lambda: awkjet.stable_cones(EVENT * np.nan), "particle 0 has px = nan"),
    ],
)
def test_bad_values(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SISCone(progressive="yes"), "progressive must be True or False"),
        (lambda: SISCone(max_passes=1.5), "max_passes must be a whole number"),
        (lambda: awkjet.ClusterSequence(EVENT, "siscone"), "has no history"),
        (lambda: awkjet.stable_cones(EVENT, "kt"), "kt has no stable cones"),
    ],
)
def test_wrong_kinds(call, message):
    with pytest.raises(TypeError, match=message):
        call()
