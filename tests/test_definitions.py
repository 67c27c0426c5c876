"""Definitions and arguments are checked, and requests that mean nothing say what to use."""

import json
import pickle

import numpy as np
import pytest
from support.plugins import CASES

import awkjet

EVENT = np.array([[1.0, 0, 0, 1]])


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("anti-kt", awkjet.AntiKt()),
        ("Anti_kT", awkjet.AntiKt(R=0.4)),
        (" kt ", awkjet.Kt()),
        ("CA", awkjet.Cambridge()),
        ("C/A", awkjet.Cambridge()),
        ("Cambridge-Aachen", awkjet.Cambridge()),
        ("ee_kt", awkjet.Durham()),
        ("JADE", awkjet.Jade()),
    ],
)
def test_usual_spellings(spelling, expected):
    assert awkjet.definition(spelling) == expected


@pytest.mark.parametrize(
    "definition",
    [
        awkjet.GenKt(np.float32(0.5), 1, recombination="wta-pt"),
        *(case[1] for case in CASES.values()),
    ],
    ids=str,
)
def test_definitions_survive_pickle_and_json(definition):
    assert {pickle.loads(pickle.dumps(definition))} == {definition}
    assert (
        awkjet.definition(**json.loads(json.dumps(definition.to_dict()))) == definition
    )


@pytest.mark.parametrize(
    ("algorithm", "options", "message"),
    [
        ("antikt", {"R": 0}, "R must be from 1e-06 to 1000"),
        ("antikt", {"R": 1001}, "R must be from"),
        ("antikt", {"R": np.nan}, "R must be finite"),
        ("antikt", {"p": 1}, "no parameter p.*genkt"),
        ("genkt", {}, "needs p"),
        ("genkt", {"p": 500}, "p must be from -20 to 20"),
        ("valencia", {"R": 1}, r"needs beta, as in awkjet.Valencia\("),
        (
            "antkit",
            {},
            "unknown algorithm 'antkit' .did you mean 'antikt'..: choose from .*'antikt'",
        ),
        ("kt", {"recombination": "Q"}, "unknown recombination"),
        ("kt", {"strategy": "best"}, "unknown strategy"),
        ("kt", {"min_pt": -1}, "min_pt must be at least 0"),
        ("kt", {"threads": 0}, "threads must be at least 1"),
        (awkjet.Kt(), {"R": 0.8}, r"give R inside awkjet.Kt\("),
        (
            awkjet.Kt(recombination="pt"),
            {"recombination": "Et"},
            "give recombination inside",
        ),
        ("antikt", {"n_jets": 2}, "use 'kt'"),
        ("genkt", {"p": -0.5, "dcut": 2}, "use 'kt'"),
        ("durham", {}, "give n_jets, dcut or ycut"),
        ("jade", {"R": 1, "n_jets": 2}, "jade has no parameter R.*ee_genkt"),
        ("kt", {"n_jets": 2, "dcut": 1}, "n_jets and dcut.*only one"),
        ("kt", {"n_jets": -1}, "n_jets must be at least 0"),
        ("kt", {"dcut": -1}, "dcut must be at least 0"),
        (awkjet.EECambridge(0.01), {"ycut": 0.1}, r"EECambridge\(ycut="),
    ],
)
def test_bad_requests(algorithm, options, message):
    with pytest.raises(ValueError, match=message):
        awkjet.cluster(EVENT, algorithm, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"R": "0.4"},
        {"R": True},
        {"n_jets": 2.5},
        {"constituents": "no"},
        {"algorithm": 0.4},
    ],
)
def test_wrong_types_name_the_argument(options):
    with pytest.raises(TypeError, match=f"{next(iter(options))} must be"):
        awkjet.cluster(EVENT, **{"algorithm": "kt", **options})


@pytest.mark.parametrize(
    "make",
    [
        lambda: awkjet.VariableR(30, R_min=1, R_max=0.5),
        lambda: awkjet.Centauro(1, photon_E=2),
        lambda: awkjet.Centauro(1, photon_E=5, photon_pz=-2),
    ],
)
def test_inconsistent_parameters(make):
    with pytest.raises(ValueError, match=r"R_max|photon"):
        make()
