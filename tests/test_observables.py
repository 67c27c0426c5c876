"""`observables` gives the values of the separate functions, as plain floats."""

import functools
from typing import NamedTuple

import awkward as ak
import numpy as np
import pytest
import uproot
from support.events import sample

import awkjet
from awkjet._engine.plan import Plan


@pytest.fixture(scope="module")
def lists():
    """Jets' constituents, among them none, one, two, and some with padding."""
    particles = sample("ttbar")[:40]
    particles = ak.with_field(particles, ak.local_index(particles) % 3 - 1, "charge")
    members = awkjet.cluster(
        particles, R=0.8, min_pt=60, constituents=True
    ).constituents
    padded = awkjet.weighted(members[:5], ak.local_index(members[:5]) % 2)
    short = [members[:2, :, :n] for n in (0, 1, 2)]
    return ak.concatenate([members, padded, *short])


class Charges(NamedTuple):
    total: float
    count: int


@awkjet.per_list(fields=("pt", "charge"))
def charges(pt, charge, kappa=0.5):
    return Charges((charge * pt**kappa).sum(), len(pt))


@awkjet.per_list(fields="pt")
def leading(pt):
    return pt.max() if len(pt) else np.nan


def tau(c, n, **options):
    return awkjet.nsubjettiness(c, n, R0=0.6, **options)


def ratio(a, b):
    with np.errstate(invalid="ignore"):
        return a / b


SEPARATE = {
    "tau1": lambda c: tau(c, 1),
    "tau4": lambda c: tau(c, 4),
    "tau32": lambda c: ratio(tau(c, 3), tau(c, 2)),
    "tau21_beta2": lambda c: ratio(tau(c, 2, beta=2), tau(c, 1, beta=2)),
    **{
        name: functools.partial(awkjet.energy_correlator, name=name)
        for name in ("D2", "N2", "M2", "C2", "U1", "U2", "N1")
    },
    "D2_beta0.5": lambda c: awkjet.energy_correlator(c, "D2", beta=0.5),
    "sqrt_d12": lambda c: awkjet.splitting_scale(c, 1, R0=0.6),
    "sqrt_d34": lambda c: awkjet.splitting_scale(c, 3, R0=0.6),
    "LHA": lambda c: awkjet.angularity(c, beta=0.5, R0=0.6),
    "width": lambda c: awkjet.angularity(c, R0=0.6),
    "angularity_beta2": lambda c: awkjet.angularity(c, beta=2, R0=0.6),
    "ptD": lambda c: np.sqrt(awkjet.angularity(c, kappa=2, beta=0)),
    "multiplicity": lambda c: ak.sum(c.E != 0, axis=-1),
}
GROOMERS = {
    "soft_drop": functools.partial(awkjet.soft_drop, beta=1, R0=0.6),
    "trim": functools.partial(awkjet.trim, pt_fraction=0.6),
    "prune": awkjet.prune,
    "filter": awkjet.filter_subjets,
}


def assert_same(column, expected, tolerance=0.0):
    assert str(column.type.content) == "var * float64"
    expected = ak.to_numpy(ak.flatten(ak.fill_none(expected, np.nan)))
    np.testing.assert_allclose(ak.to_numpy(ak.flatten(column)), expected, tolerance)


def test_equal_to_the_separate_calls(lists):
    table = awkjet.observables(lists, SEPARATE.keys(), R0=0.6, threads=2)
    assert table.fields == list(SEPARATE)
    for name, call in SEPARATE.items():
        assert_same(table[name], call(lists))


def test_groomed_jets(lists):
    names = [
        *(f"{g}_{name}" for g in GROOMERS for name in ("mass", "pt", *SEPARATE)),
        *((g, leading) for g in GROOMERS),
        "z_g",
        "soft_drop_R_g",
    ]
    options = {"soft_drop": {"beta": 1}, "trim": {"pt_fraction": 0.6}}
    table = awkjet.observables(lists, names, R0=0.6, **options)
    for prefix, groomer in GROOMERS.items():
        jets = groomer(lists, constituents=True)
        assert_same(table[f"{prefix}_mass"], jets.mass)
        assert_same(table[f"{prefix}_pt"], jets.pt, 1e-15)
        assert_same(table[f"{prefix}_leading"], leading(jets.constituents))
        for name, call in SEPARATE.items():
            assert_same(table[f"{prefix}_{name}"], call(jets.constituents))
    jets = GROOMERS["soft_drop"](lists)
    assert_same(table.z_g, jets.z_g)
    assert_same(table.soft_drop_R_g, jets.R_g)


def test_trimming_and_filtering_at_one_radius(lists):
    table = awkjet.observables(lists, ["trim_mass", "filter_mass"], trim={"R": 0.3})
    assert_same(table.trim_mass, awkjet.trim(lists, R=0.3).mass)
    assert_same(table.filter_mass, awkjet.filter_subjets(lists, R=0.3).mass)


def test_the_whole_jet():
    jets = awkjet.cluster(sample("ttbar")[:9], R=0.8, min_pt=60, constituents=True)
    table = awkjet.observables(jets.constituents, ["mass", "pt", "eta", "phi"])
    for name in table.fields:
        assert_same(table[name], getattr(jets, name), 1e-9)


def test_functions_and_chosen_names(lists):
    wta = functools.partial(awkjet.nsubjettiness, N=2, axes="wta_kt")
    names = {
        "q": functools.partial(charges, kappa=1),
        "wta": wta,
        "m": "Soft-Drop Mass",
    }
    table = awkjet.observables(lists, names)
    assert table.fields == ["q_total", "q_count", "wta", "m"]
    assert_same(table.q_total, charges(lists, kappa=1).total)
    assert_same(table.q_count, charges(lists).count)
    assert_same(table.wta, wta(lists))
    assert_same(table.m, awkjet.soft_drop(lists).mass)


def test_functions_get_R0_and_their_options(lists):
    names = {
        "tau": functools.partial(awkjet.nsubjettiness, N=[1, 2]),
        "own": functools.partial(awkjet.angularity, R0=2),
        "trimmed": ("trim", "tau1"),
    }
    table = awkjet.observables(lists, names, R0=0.6, angularity={"beta": 3})
    assert_same(table.tau_tau2, tau(lists, 2))
    assert_same(table.own, awkjet.angularity(lists, R0=2, beta=3))
    assert_same(
        table.trimmed, tau(awkjet.trim(lists, constituents=True).constituents, 1)
    )


def test_an_empty_list_has_no_direction(lists):
    row = awkjet.observables(lists[0, 0, :0], ["pt", "eta", "phi"], fill=-9)
    assert row.tolist() == {"pt": 0, "eta": -9, "phi": -9}


def test_each_reclustering_is_made_once(lists, monkeypatch):
    made, history = [], Plan.history

    def spy(plan, *arguments):
        made.append(plan.definition.name)
        return history(plan, *arguments)

    monkeypatch.setattr(Plan, "history", spy)
    names = ["soft_drop_mass", "z_g", "tau1", "tau32", "sqrt_d12", "soft_drop_N2"]
    awkjet.observables(lists[:3], names)
    assert sorted(made) == ["cambridge", "kt"]


def test_fill_and_a_ttree(lists, tmp_path):
    masked = ak.mask(lists, ak.local_index(lists, axis=1) != 1)
    table = awkjet.observables(masked, ["N2", "trim_mass"], fill=-1)
    n2 = ak.fill_none(ak.nan_to_none(awkjet.energy_correlator(masked, "N2")), -1)
    assert table.N2.tolist() == n2.tolist()
    assert ak.sum(table.N2 == -1) > ak.sum(ak.is_none(masked, axis=1)) > 0

    with uproot.recreate(tmp_path / "out.root") as file:
        file.mktree("Events", {"Jet": table.type.content}).extend({"Jet": table})
    with uproot.open(tmp_path / "out.root") as file:
        assert file["Events/Jet_N2"].array().tolist() == n2.tolist()


def test_one_list_and_no_lists(lists):
    names = ["tau21", "soft_drop_mass", leading]
    table = awkjet.observables(lists, names)
    assert awkjet.observables(lists[0, 0], names).tolist() == table[0, 0].tolist()
    assert awkjet.observables(lists[:0], names).fields == table.fields


@pytest.mark.parametrize(
    ("names", "options", "error", "message"),
    [
        (["tau"], {}, ValueError, "unknown observable 'tau'"),
        ([], {}, ValueError, "at least one"),
        (["mass", "mass"], {}, ValueError, "two observables are called mass"),
        (["trim_z_g"], {}, ValueError, "unknown groomer for z_g"),
        (["sqrt_d12_beta2"], {}, ValueError, "no β to choose"),
        ([3], {}, TypeError, "a name or a per_list function"),
        ([lambda _: 1], {}, TypeError, "must come from per_list"),
        ([awkjet.sphericity], {}, TypeError, "^A function in names must come from"),
        ([awkjet.lund], {}, TypeError, "must give numbers"),
        (["z_g"], {"z_cut": 0.2}, TypeError, "under its name"),
        (["z_g"], {"soft_drop": {"z_cut": -1}}, ValueError, "z_cut"),
        (["tau1"], {"trim": {"R": 0.1}}, ValueError, "trim would have no effect"),
        (["tau1"], {"fill": None}, TypeError, "fill must be a number"),
    ],
)
def test_mistakes(lists, names, options, error, message):
    with pytest.raises(error, match=message):
        awkjet.observables(lists, names, **options)


def test_limits_and_jets_for_particles():
    with pytest.raises(ValueError, match="limit for a 4-point correlator"):
        awkjet.observables(np.tile([1.0, 0, 0, 1], (2000, 1)), ["mass", "N3"])
    with pytest.raises(TypeError, match="these are jets"):
        awkjet.observables(awkjet.cluster(sample("ttbar")[:2]), "mass")
