"""The same calls on ``awkjet.fastjet`` and on the ``fastjet`` package give the same arrays."""

import inspect
import warnings

import awkward as ak
import numpy as np
import pytest
import vector.backends.awkward
from hypothesis import given, settings
from hypothesis import strategies as st
from support.drop_in import (
    CALLS,
    EVENT_CALLS,
    JET_CALLS,
    SUBSTRUCTURE_CALLS,
    ask,
    assert_close,
    hardest,
)
from support.events import batch, records, rows, sample, uniform
from support.oracle import fastjet as wheel

from awkjet import fastjet

pytestmark = pytest.mark.filterwarnings("ignore:.*exclusive (queries|jets)")

EVENTS = ak.to_packed(sample("ttbar")[:4, :90])
EVENTS = ak.with_field(EVENTS, ak.local_index(EVENTS), "label")
SCHEMES = [
    name for name in dir(wheel) if name.endswith("_scheme") and "external" not in name
]


def define(package, algorithm, *numbers, scheme="E_scheme"):
    make = getattr(package, f"JetDefinition{len(numbers)}Param")
    return make(
        getattr(package, f"{algorithm}_algorithm"), *numbers, getattr(package, scheme)
    )


def both(particles, *definition, **scheme):
    return [
        package.ClusterSequence(particles, define(package, *definition, **scheme))
        for package in (fastjet, wheel)
    ]


def plain_hardest(sequence):
    """The package refuses option types."""
    return ak.to_packed(ak.drop_none(hardest(sequence)))


def compare(sequences, calls):
    for name, arguments in calls:
        ours, theirs = (ask(each, name, arguments, plain_hardest) for each in sequences)
        assert_close(ours, theirs, f"{name}({arguments})")


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def test_every_method_is_there_with_its_arguments_and_is_compared():
    ours, theirs = both(EVENTS, "kt", 0.4)
    assert public(ours) == public(theirs) >= public(wheel.ClusterSequence)
    for name in public(theirs):
        mine, original = (
            [
                (p.name, list(p.default) if isinstance(p.default, tuple) else p.default)
                for p in inspect.signature(getattr(each, name)).parameters.values()
            ]
            for each in (ours, theirs)
        )
        assert mine == original, name
    # The package's exclusive_jets_constituents_index always raises.
    others = {"jet_def", "exclusive_jets_constituents_index"}
    assert {name for name, _ in CALLS} == public(theirs) - others


def test_every_constant_is_there():
    kinds = ("_algorithm", "_scheme", "_strategy")
    names = [
        n
        for n in dir(wheel)
        if n.endswith(kinds) or n.startswith(("N2", "N3", "Nln", "Best"))
    ]
    assert len(names) == 39
    for name in [*names, "pi", "twopi", "MaxRap"]:
        assert getattr(fastjet, name) == getattr(wheel, name)
    assert public(fastjet) >= {
        n for n in dir(wheel) if n.startswith(("JetDef", "sorted_by"))
    }


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    "definition",
    [
        ("kt", 1.0),
        ("cambridge", 0.8),
        ("antikt", 0.4),
        ("genkt", 0.7, 0.5),
        ("ee_kt",),
        ("ee_genkt", 2.0, -1.0),
    ],
)
def test_definitions(definition, scheme):
    ours, theirs = (define(p, *definition, scheme=scheme) for p in (fastjet, wheel))
    assert public(ours) == public(theirs) - {"this", "thisown"}
    for name in (
        "R",
        "extra_param",
        "jet_algorithm",
        "jet_finder",
        "recombination_scheme",
        "strategy",
        "is_spherical",
        "plugin",
    ):
        assert getattr(ours, name)() == getattr(theirs, name)(), name
    for name in ("description", "description_no_recombiner", "__str__"):
        once = getattr(theirs, name)().replace("(NB: no R) (NB: no R)", "(NB: no R)")
        assert getattr(ours, name)() == once


@pytest.mark.parametrize(
    "definition",
    [
        ("kt", 0.6),
        ("antikt", 0.4),
        ("antikt", 1.5),
        ("genkt", 0.7, 0.5),
        ("genkt", 0.7, -0.5),
        ("ee_kt",),
        ("ee_genkt", 0.5, 1.0),
        ("cambridge", 999.0),
    ],
    ids=str,
)
def test_algorithms(definition):
    # For e+e- the package has no jet scale.
    calls = [c for c in CALLS if "scale" not in c[0] or "ee" not in definition[0]]
    compare(both(EVENTS, *definition), calls)


def test_cambridge_differs_only_in_the_order_of_its_tied_final_steps():
    ours, theirs = both(EVENTS, "cambridge", 0.6)
    order = [ak.argsort(each.inclusive_jets()["px"]) for each in (ours, theirs)]
    for name in ("inclusive_jets", "constituents", "constituent_index"):
        assert_close(getattr(ours, name)()[order[0]], getattr(theirs, name)()[order[1]])
    compare((ours, theirs), JET_CALLS)


@pytest.mark.parametrize(
    "scheme", ["pt_scheme", "Et2_scheme", "BIpt_scheme", "WTA_pt_scheme"]
)
def test_schemes(scheme):
    # With these schemes the package does not recognise its own jets.
    compare(both(EVENTS, "kt", 1.0, scheme=scheme), EVENT_CALLS + SUBSTRUCTURE_CALLS)


@pytest.mark.parametrize("shape", ["single", "nested", "masked"])
def test_shapes(shape):
    particles = {
        "single": records(rows(EVENTS[1])),  # the package would drop other fields
        "nested": ak.unflatten(EVENTS, [3, 0, 1]),
        "masked": ak.Array([EVENTS[0].tolist(), None, EVENTS[1].tolist()]),
    }[shape]
    calls = CALLS if shape == "single" else EVENT_CALLS + SUBSTRUCTURE_CALLS
    compare(both(particles, "kt", 0.8), calls)


def test_types():
    sequences = both(EVENTS, "kt", 0.8)
    for name, arguments in CALLS:
        ours, theirs = (ask(each, name, arguments, plain_hardest) for each in sequences)
        if name.endswith(("grooming", "correlator")):  # None where the package fails
            ours = ak.drop_none(ours, axis=0)
        ours, theirs = (ak.without_parameters(each).type for each in (ours, theirs))
        assert ours == theirs, name


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.sampled_from(["kt", "antikt"]), st.floats(0.2, 2))
def test_random_events(seed, algorithm, R):
    random = np.random.default_rng(seed)
    particles = batch([uniform(random, n) for n in random.integers(10, 40, 3)])
    compare(both(particles, algorithm, R), EVENT_CALLS)


@pytest.mark.parametrize(
    "arguments",
    [
        {"beta": 1.0, "symmetry_cut": 0.2, "R0": 1.2},
        {"symmetry_cut": 0.6},
        {"symmetry_cut": 0.0},
        {"mu_cut": 0.4},
        *({"symmetry_measure": m} for m in ("vector_z", "y", "theta_E", "cos_theta_E")),
        *(
            {"recursion_choice": f"larger_{c}", "symmetry_cut": 0.4}
            for c in ("mt", "m", "E")
        ),
    ],
    ids=str,
)
def test_soft_drop(arguments):
    compare(
        both(EVENTS, "kt", 999.0), [("exclusive_jets_softdrop_grooming", arguments)]
    )


@pytest.mark.parametrize(
    "func",
    [
        "generalized",
        "generic",
        "ratio",
        "doubleratio",
        "cseries",
        "nseries",
        "mseries",
        "useries",
        "generalizedd2",
        "c1",
        "c2",
        "D2",
        "n2",
        "n3",
        "m2",
        "u1",
        "u2",
        "u3",
    ],
)
def test_correlators(func):
    options = [
        {"npoint": 2, "normalized": False},
        {"npoint": 3, "angles": 2},
        {"npoint": 1},
    ]
    calls = [
        (
            "exclusive_jets_energy_correlator",
            {"func": func, "beta": 1.5, "alpha": 2, **each},
        )
        for each in options
    ]
    compare(both(EVENTS[:, :25], "kt", 999.0), calls)


def test_several_jets_keep_the_event_axis_that_the_package_loses():
    ours, theirs = both(EVENTS, "kt", 999.0)
    values = [
        each.exclusive_jets_energy_correlator(2, npoint=2) for each in (ours, theirs)
    ]
    assert_close(values[0], ak.unflatten(values[1], 2))
    # Each jet alone is an event that the package grooms correctly.
    alone = ak.to_packed(ak.flatten(theirs.exclusive_jets_constituents(2)))
    expected = both(alone, "kt", 999.0)[1].exclusive_jets_softdrop_grooming()
    assert_close(ours.exclusive_jets_softdrop_grooming(2), ak.unflatten(expected, 2))


@pytest.mark.parametrize(
    "measure",
    [
        "Normalized",
        "Unnormalized",
        "NormalizedCutoff",
        "UnnormalizedCutoff",
        "OriginalGeometric",
        "GeometricCutoff",
    ],
)
def test_njettiness(measure):
    sequences = both(EVENTS, "antikt", 0.4)
    for seed in ("KT", "CA", "AntiKT", "WTA_KT", "WTA_CA", "Manual"):
        for start in ("", "OnePass_"):
            arguments = {
                "measure_definition": f"{measure}Measure",
                "axes_definition": f"{start}{seed}_Axes",
                "njets": [3, 1],
                "beta": 1.5,
                "R0": 0.6,
                "Rcutoff": 1.1,
                "akAxesR0": 0.3,
            }
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                compare(sequences, [("njettiness", arguments)])
            told = any("gives the result of" in str(each.message) for each in caught)
            assert told == (seed == "Manual" or measure == "GeometricCutoff")


@pytest.mark.parametrize("quantity", ["pt", "E", "pz", "rapidity"])
def test_sorting(quantity):
    name = f"sorted_by_{quantity}"
    vectors = ak.with_name(
        EVENTS, "Momentum4D", behavior=vector.backends.awkward.behavior
    )
    if quantity == "rapidity":  # the package sorts by η, which is y only without mass
        assert ak.all(np.diff(fastjet.sorted_by_rapidity(vectors)[0].rapidity) >= 0)
        assert ak.all(np.diff(wheel.sorted_by_rapidity(vectors)[0].eta) >= 0)
        vectors = ak.with_field(vectors, vectors.p, "E")
    for each in (vectors, vectors[0], ak.unflatten(vectors, [1, 3])):
        assert_close(getattr(fastjet, name)(each), getattr(wheel, name)(each))
    plain = ak.without_parameters(vectors)
    assert_close(getattr(fastjet, name)(plain), getattr(wheel, name)(vectors))


def test_the_packages_own_definition_is_accepted():
    jetdef = define(wheel, "genkt", 0.7, 0.5, scheme="pt_scheme")
    sequences = [each.ClusterSequence(EVENTS, jetdef) for each in (fastjet, wheel)]
    compare(sequences, [("inclusive_jets", {})])
