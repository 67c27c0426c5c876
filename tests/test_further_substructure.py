"""Recursive groomers, Lund trees, binned correlators and jet charge, beyond the contribs' results."""

import functools

import awkward as ak
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import reference, shapes_reference
from support.events import (
    WITH_TIES,
    WITHOUT_TIES,
    batch,
    random_events,
    records,
    rows,
    sample,
    stored,
)
from support.substructure_cases import ttbar_jets

import awkjet

BINS = np.append(0, np.geomspace(1e-3, 4, 30))
ONE = records([[3, 0, 4, 13]])
SHORT = ak.Array([[], ONE.tolist(), [None, *records([[0, 0, 0, 0]]).tolist()], None])


@functools.cache
def charged_jets():
    particles = ak.with_field(sample("ttbar")[:8], stored("ttbar").charge[:8], "charge")
    return ak.flatten(
        awkjet.cluster(particles, R=0.8, min_pt=200, constituents=True).constituents
    )


def test_one_recursion_is_soft_drop():
    jets, options = ttbar_jets(), {"beta": 1, "R0": 0.8, "constituents": True}
    plain = awkjet.soft_drop(jets, **options)
    once = awkjet.recursive_soft_drop(jets, n=1, **options)
    assert once.constituent_index.tolist() == plain.constituent_index.tolist()
    for found in (once, awkjet.recursive_soft_drop(jets, **options)):
        for name in ("z_g", "R_g", "mu"):
            np.testing.assert_allclose(
                ak.to_numpy(found[name]), ak.to_numpy(plain[name]), rtol=1e-12
            )


@given(random_events(WITH_TIES + WITHOUT_TIES, 60), st.none() | st.integers(0, 4))
def test_groomed_jets_are_the_sums_of_their_constituents(event, n):
    for groom in (
        functools.partial(awkjet.recursive_soft_drop, n=n),
        awkjet.dynamical_grooming,
    ):
        jets = ak.drop_none(groom(batch([event]), constituents=True))
        for jet in jets:
            members = event[jet.constituent_index]
            scale = abs(members).sum()
            np.testing.assert_allclose(
                members.sum(axis=0), rows(jets)[0], atol=1e-12 * scale
            )


def test_short_lists():
    for groom in (awkjet.recursive_soft_drop, awkjet.dynamical_grooming):
        jets = groom(SHORT)
        assert jets.E.tolist() == [None, 13, None, None]
        assert all(np.isnan(jets[name][1]) for name in jets.fields[4:])
    assert awkjet.iterated_soft_drop(SHORT).tolist() == [0, 0, 0, None]
    assert (
        awkjet.lund_tree(SHORT).tolist()
        == awkjet.ee_lund(SHORT).tolist()
        == [[], [], [], None]
    )
    assert awkjet.ee_lund(records([[1, 0, 0, 1], [0, 1, 0, 1]])).tolist() == []
    assert awkjet.eec(SHORT, [0, 1, 2]).tolist() == [[0, 0], [1, 0], [0, 0], None]
    charges = awkjet.jet_charge(ak.with_field(SHORT, -1, "charge"), kappa=0)
    np.testing.assert_equal(charges.tolist(), [np.nan, -1, np.nan, None])


def test_the_table_has_them_all_and_no_groomer_disturbs_another():
    jets, R0 = charged_jets(), {"R0": 0.6}
    recursive = awkjet.recursive_soft_drop(jets, n=3, constituents=True, **R0)
    dynamical = awkjet.dynamical_grooming(jets, constituents=True, **R0)
    expected = {
        "recursive_soft_drop_mass": recursive.mass,
        "recursive_soft_drop_jet_charge": awkjet.jet_charge(
            recursive.constituents, kappa=1
        ),
        "recursive_soft_drop_z_g": recursive.z_g,
        "soft_drop_mass": awkjet.soft_drop(jets, **R0).mass,
        "kt_g": dynamical.kt_g,
        "kappa": dynamical.kappa,
        "dynamical_grooming_R_g": dynamical.R_g,
        "dynamical_grooming_multiplicity": ak.num(dynamical.constituents),
        "n_SD": awkjet.iterated_soft_drop(jets, **R0),
        "jet_charge": awkjet.jet_charge(jets, kappa=1),
    }
    options = {"recursive_soft_drop": {"n": 3}, "jet_charge": {"kappa": 1}}
    table = awkjet.observables(jets, list(expected), **R0, **options)
    for name, values in expected.items():
        np.testing.assert_allclose(
            table[name], ak.to_numpy(values), rtol=1e-12, err_msg=name
        )


def pruned(tree, place, min_Delta, min_kt):
    """The kt of each splitting that the cuts leave, in order."""
    if place < 0 or tree[place]["Delta"] < min_Delta:
        return []
    own = tree[place]
    harder, softer = (
        pruned(tree, own[x], min_Delta, min_kt) for x in ("harder", "softer")
    )
    return harder if own["kt"] < min_kt else [own["kt"], *harder, *softer]


@pytest.mark.parametrize("cuts", [(0, 0), (0.1, 0), (0, 1), (0.05, 0.5)])
def test_the_trees_links_and_cuts(cuts):
    jets = ttbar_jets()[:12]
    whole, trees = (
        awkjet.lund_tree(jets),
        awkjet.lund_tree(jets, min_Delta=cuts[0], min_kt=cuts[1]),
    )
    assert ak.num(whole).tolist() == (ak.num(jets) - 1).tolist()
    assert ak.almost_equal(whole.kt[whole.depth == 0], awkjet.lund(jets).kt)
    assert ak.almost_equal((whole.harder_branch + whole.softer_branch).mass, whole.mass)
    for full, tree in zip(whole.tolist(), trees.tolist(), strict=True):
        kts = [x["kt"] for x in tree]
        assert kts == pruned(full, 0, *cuts) == pruned(tree, 0, 0, 0)
        assert [x["parent"] < 0 for x in tree] == [k == 0 for k in range(len(tree))]
        for place, own in enumerate(tree[1:], 1):
            parent = tree[own["parent"]]
            assert place in (parent["harder"], parent["softer"])
            assert own["depth"] == parent["depth"] + (place == parent["softer"])


@given(random_events(WITH_TIES + WITHOUT_TIES, 40))
def test_planes_of_odd_events_have_no_nan(event):
    for find in (awkjet.lund_tree, functools.partial(awkjet.ee_lund, max_depth=None)):
        found = find(batch([event]))
        assert not ak.any(np.isnan(ak.ravel(found)))
    assert ak.num(found)[0] == max(event.any(axis=1).sum() - 2, 0)


@pytest.mark.parametrize("n_points", [2, 3])
@pytest.mark.parametrize(
    "options", [{}, {"measure": "E_theta"}, {"power": 2}, {"charged_only": True}]
)
def test_binned_correlators(n_points, options):
    jets = sample("ee")[:6] if "measure" in options else charged_jets()[:6]
    found = awkjet.eec(jets, BINS, n_points=n_points, **options)
    assert str(found.type) == "6 * 30 * float64"
    for jet, row in zip(jets, found.to_numpy(), strict=True):
        more = (
            {"charges": jet.charge.to_numpy()} if "charged_only" in options else options
        )
        expected = shapes_reference.eec(rows(jet), BINS, n_points, **more)
        np.testing.assert_allclose(row, expected, rtol=1e-9)


@given(
    st.lists(
        st.floats(-1, 5) | st.floats(0.1, 0.1001) | st.just(np.inf),
        min_size=2,
        max_size=40,
        unique=True,
    )
    .map(sorted)
    .filter(lambda edges: edges[-1] > 0),
    st.sampled_from(["pt_R", "E_theta"]),
)
def test_any_edges(edges, measure):
    jet = rows(ttbar_jets()[0])
    expected = shapes_reference.eec(jet, np.array(edges), measure=measure)
    np.testing.assert_allclose(
        awkjet.eec(jet, edges, measure=measure), expected, rtol=1e-9
    )


def test_the_last_bin_has_its_upper_edge_and_threads_change_nothing():
    back_to_back = records([[0, 3, 4, 5], [0, -3, -4, 5]])
    assert awkjet.eec(back_to_back, [0, 1, np.pi], measure="E_theta").tolist() == [
        0.5,
        0.5,
    ]
    jets = ttbar_jets()
    whole = awkjet.eec(jets, BINS, n_points=3, threads=3)
    np.testing.assert_allclose(ak.sum(whole, axis=1), 1)
    assert whole[-3:].tolist() == awkjet.eec(jets[-3:], BINS, n_points=3).tolist()


@pytest.mark.parametrize(
    ("kappa", "weight"), [(0.5, "pt"), (0.3, "E"), (1, "pt"), (0, "pt")]
)
def test_jet_charge(kappa, weight):
    jets, size = charged_jets(), reference.pt if weight == "pt" else lambda p: p[..., 3]
    expected = [
        (
            jet.charge.to_numpy()
            * (size(rows(jet)) / size(rows(jet).sum(axis=0))) ** kappa
        ).sum()
        for jet in jets
    ]
    found = awkjet.jet_charge(jets, kappa=kappa, weight=weight)
    np.testing.assert_allclose(found, expected, rtol=1e-10, atol=1e-12)


def test_unknown_charges_and_neutral_noise():
    def correlator(energy, charge):
        event = {"px": [1, 0], "py": [0, energy], "pz": [0, 0], "E": [1, energy]}
        options = {"measure": "E_theta", "power": 0.5, "charged_only": True}
        particles = ak.zip({**event, "charge": [1, charge]})
        return awkjet.eec(particles, [0, 1, 2], **options).tolist()

    assert np.isnan(correlator(1, np.nan)).all()
    assert correlator(0, np.nan) == [1, 0]  # padding
    assert correlator(-0.5, 0) == pytest.approx([2, 0])


def test_durham_has_its_other_name():
    jets = charged_jets()
    found, expected = (
        awkjet.splitting_scale(jets, 1, algorithm=x) for x in ("ee_kt", "durham")
    )
    assert found.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        ("recursive_soft_drop", {"fixed_depth": True}, "needs n"),
        ("recursive_soft_drop", {"n": -1}, "n must be at least 0"),
        ("recursive_soft_drop", {"n": 1001}, "at most 1000"),
        ("dynamical_grooming", {"a": 0}, "a must be from"),
        ("eec", {"bins": 50}, "list of edges"),
        ("eec", {"bins": [0, 2, 1]}, "must rise"),
        ("eec", {"bins": [0, np.nan]}, "must rise"),
        ("eec", {"bins": [0, 1], "n_points": 4}, "2 or 3"),
        (
            "eec",
            {"bins": [0, 1], "n_points": 3},
            "limit for a binned 3-point correlator is 5,000",
        ),
        ("eec", {"bins": [0, 1], "charge": "q"}, "needs charged_only"),
        ("jet_charge", {}, "no field charge"),
        ("exclusive_subjets", {"n_jets": 2, "algorithm": "durham", "R0": 0.8}, "no R0"),
        ("njettiness", {"N": 2, "axes": "durham"}, "use nsubjettiness"),
    ],
)
def test_refusals(function, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        getattr(awkjet, function)(ONE[np.zeros(5001, int)], **options)
