"""Jets, distances and queries equal FastJet's on simulated events."""

import awkward as ak
import numpy as np
import pytest
from support import oracle
from support.events import sample, stored
from support.reference import assert_same_jets

import awkjet
from awkjet.definitions import RECOMBINATION_SCHEMES

FAMILY = {"antikt": {}, "kt": {}, "cambridge": {}, "genkt": {"p": 0.5}}


def check_inclusive(particles, definition):
    jets = awkjet.cluster(particles, definition, constituents=True)
    assert_same_jets(jets, oracle.inclusive_jets(particles, definition))


@pytest.mark.parametrize("R", [0.1, 0.4, 1.0, 4.0])
@pytest.mark.parametrize("algorithm", FAMILY)
@pytest.mark.parametrize("name", ["dijet", "ttbar", "minbias", "ee"])
def test_inclusive_jets(name, algorithm, R):
    check_inclusive(
        sample(name), awkjet.definition(algorithm, R=R, **FAMILY[algorithm])
    )


@pytest.mark.parametrize("R", [0.1, 0.6])
@pytest.mark.parametrize("algorithm", FAMILY)
def test_heavy_ions(algorithm, R):
    particles = sample("pbpb")
    # FastJet gives the nuclear remnants no finite rapidity.
    particles = particles[
        (np.hypot(particles.px, particles.py) > 0) & (particles.E > 0)
    ]
    check_inclusive(particles, awkjet.definition(algorithm, R=R, **FAMILY[algorithm]))


@pytest.mark.parametrize(
    "definition",
    [awkjet.GenKt(R=0.7, p=-2), awkjet.Kt(R=1000), awkjet.AntiKt(R=7)],
    ids=str,
)
def test_unusual_parameters(definition):
    check_inclusive(sample("dijet")[:30], definition)


def test_float32_polar_input_is_converted_in_float64():
    jets = awkjet.cluster(stored("ttbar"), R=0.8, constituents=True)
    assert_same_jets(jets, oracle.inclusive_jets(sample("ttbar"), awkjet.AntiKt(R=0.8)))


@pytest.mark.parametrize("R", [0.4, 1.0, np.pi, 4.0])
@pytest.mark.parametrize("p", [-1, 0, 1, 0.5])
def test_ee_generalised_kt(R, p):
    check_inclusive(sample("ee"), awkjet.EEGenKt(R=R, p=p))


@pytest.mark.parametrize(
    "scheme", [x for x in RECOMBINATION_SCHEMES if x not in ("E0", "p")]
)
@pytest.mark.parametrize("algorithm", ["antikt", "kt", "cambridge"])
def test_recombination_schemes(algorithm, scheme):
    check_inclusive(
        sample("dijet")[:60], awkjet.definition(algorithm, R=0.6, recombination=scheme)
    )


EXCLUSIVE = [
    ("dijet", awkjet.Kt(R=1.0), 50.0),
    ("dijet", awkjet.Kt(R=0.6, recombination="WTA_pt"), 50.0),
    ("ttbar", awkjet.Cambridge(R=0.8), 0.3),
    ("ee", awkjet.Durham(), 20.0),
    ("ee", awkjet.Durham(recombination="WTA_modp"), 20.0),
    ("ee", awkjet.EEGenKt(R=1.5, p=0.5), 2.0),
]


@pytest.mark.parametrize(("name", "definition", "dcut"), EXCLUSIVE, ids=str)
def test_exclusive_queries(name, definition, dcut):
    particles = sample(name)[:25]
    ours = awkjet.ClusterSequence(particles, definition)
    theirs = list(oracle.sequences(particles, definition))
    # Below its number of inclusive jets, C/A's exclusive jets hang on ties.
    n_jets = 100 if definition.name == "cambridge" else 4
    ycut = dcut / 240**2 if name == "ee" else dcut / 1e8

    for request, method, value in [
        ("n_jets", "exclusive_jets", n_jets),
        ("dcut", "exclusive_jets", dcut),
        ("ycut", "exclusive_jets_ycut", ycut),
    ]:
        expected = ak.Array(
            [oracle.as_records(getattr(s, method)(value)) for s in theirs]
        )
        options = {request: value, "constituents": True}
        assert_same_jets(ours.exclusive_jets(**options), expected)
        assert_same_jets(awkjet.cluster(particles, definition, **options), expected)

    assert ours.n_exclusive_jets(dcut).tolist() == [
        s.n_exclusive_jets(dcut) for s in theirs
    ]
    assert ours.n_exclusive_jets(ycut=ycut).tolist() == [
        s.n_exclusive_jets_ycut(ycut) for s in theirs
    ]
    for scale in ("dmerge", "dmerge_max", "ymerge", "ymerge_max"):
        for n in (0, 1, n_jets, 15):
            expected = [getattr(s, f"exclusive_{scale}")(n) for s in theirs]
            found = getattr(ours, f"exclusive_{scale}")(n).tolist()
            assert found == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(("name", "definition", "dcut"), EXCLUSIVE, ids=str)
def test_exclusive_subjets(name, definition, dcut):
    particles = sample(name)[:25]
    ours = awkjet.ClusterSequence(particles, definition)
    jets = ours.inclusive_jets()[:, :2]
    for options, method in [
        ({"n_jets": 3}, "exclusive_subjets_up_to"),
        ({"dcut": dcut / 10}, "exclusive_subjets"),
    ]:
        expected = [
            [
                oracle.as_records(getattr(s, method)(jet, *options.values()))
                for jet in oracle.fastjet.sorted_by_pt(s.inclusive_jets())[:2]
            ]
            for s in oracle.sequences(particles, definition)
        ]
        assert_same_jets(
            ours.exclusive_subjets(jets, **options, constituents=True),
            ak.Array(expected),
        )
