"""What the substructure functions take and give: structure, short lists, errors and limits."""

import functools
import pickle
import warnings

import awkward as ak
import numpy as np
import pytest
import uproot
from support.events import MOMENTUM, PUBLIC, batch, cartesian, records, sample, uniform

import awkjet

FUNCTIONS = {
    "soft_drop": functools.partial(awkjet.soft_drop, constituents=True),
    "mass_drop": awkjet.mass_drop,
    "trim": functools.partial(awkjet.trim, constituents=True),
    "filter_subjets": awkjet.filter_subjets,
    "prune": awkjet.prune,
    "lund": functools.partial(awkjet.lund, secondary=True),
    "nsubjettiness": functools.partial(awkjet.nsubjettiness, N=[1, 2]),
    "njettiness": functools.partial(awkjet.njettiness, N=2),
    "energy_correlator": functools.partial(awkjet.energy_correlator, name="D2"),
    "exclusive_subjets": functools.partial(awkjet.exclusive_subjets, n_jets=2),
    "splitting_scale": awkjet.splitting_scale,
    "angularity": awkjet.angularity,
    "angularity_jet": functools.partial(awkjet.angularity, axis="jet"),
}
each_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
EMPTY, ONE = np.zeros((0, 4)), cartesian(50, 0.5, 1, 0.1)


@pytest.fixture(scope="module")
def jets():
    return awkjet.cluster(sample("ttbar")[:6], R=0.8, min_pt=100, constituents=True)


@pytest.fixture(scope="module")
def flat_jets():
    return awkjet.cluster(sample("ttbar")[:6], R=0.8, min_pt=100)


@each_function
def test_structure_is_kept(function, jets):
    whole = function(jets.constituents)
    assert ak.is_valid(whole)
    assert ak.num(whole).tolist() == ak.num(jets).tolist()
    assert pickle.loads(pickle.dumps(whole)).tolist() == whole.tolist()
    hard = jets.pt > 400
    masked = function(ak.mask(jets, hard).constituents)
    assert masked.tolist() == ak.mask(whole, hard).tolist()
    assert function(jets.constituents[::-1, 1:]).tolist() == whole[::-1, 1:].tolist()
    assert ak.to_list(function(jets.constituents[2, 0])) == whole.tolist()[2][0]
    assert function(jets.constituents[:0]).type.content == whole.type.content


@each_function
def test_padding_changes_nothing(function, jets):
    lists = ak.flatten(jets.constituents)
    assert function(ak.pad_none(lists, 200)).tolist() == function(lists).tolist()


@each_function
def test_threads_and_neighbours_change_nothing(function):
    random = np.random.default_rng(1)
    lists = batch([uniform(random, n) for n in random.integers(0, 40, 1000)])
    together = function(lists, threads=3)
    np.testing.assert_equal(together.tolist(), function(lists, threads=1).tolist())
    np.testing.assert_equal(
        together[777:].tolist(), function(lists[777:], threads=1).tolist()
    )


def test_empty_and_one_particle_lists():
    lists = batch([EMPTY, np.zeros((2, 4)), ONE])
    for groom in (awkjet.soft_drop, awkjet.trim, awkjet.filter_subjets, awkjet.prune):
        assert groom(lists).E.tolist() == [None, None, ONE[0, 3]]
    nothing = [None] * 3
    np.testing.assert_equal(awkjet.soft_drop(lists).z_g.tolist(), [None, None, np.nan])
    assert awkjet.soft_drop(lists, tagging=True).tolist() == nothing
    assert awkjet.mass_drop(lists).tolist() == nothing
    assert ak.all(np.isnan(awkjet.splitting_scale(lists)))
    assert ak.all(np.isnan(awkjet.energy_correlator(lists, "D2")))
    assert awkjet.lund(lists).tolist() == [[]] * 3
    assert ak.num(awkjet.exclusive_subjets(lists, 2)).tolist() == [0, 0, 1]
    for zero in (
        awkjet.nsubjettiness(lists, 1),
        awkjet.energy_correlator(lists, "U1"),
        awkjet.angularity(lists, beta=0.1),
        awkjet.angularity(lists, beta=0.1, axis="jet"),
    ):
        np.testing.assert_equal(zero.tolist(), [np.nan, np.nan, 0])
    assert awkjet.nsubjettiness(lists, 1, normalized=False).tolist() == [0] * 3
    assert awkjet.energy_correlator(lists, "ECF", 3).tolist() == [0] * 3
    assert awkjet.energy_correlator(lists, "ECF", 0).tolist() == [1] * 3


def test_no_dcut_loses_the_jet():
    soft = records(cartesian([1e-3, 2e-3], [0, 0.1], 0))
    assert len(awkjet.exclusive_subjets(soft, dcut=1e9)) == 1


def test_several_in_one_call(jets):
    taus = awkjet.nsubjettiness(jets.constituents, range(1, 4))
    assert taus.fields == ["tau1", "tau2", "tau3"]
    assert taus.tau2.tolist() == awkjet.nsubjettiness(jets.constituents, 2).tolist()
    scales = awkjet.splitting_scale(jets.constituents, [2])
    assert (
        scales.sqrt_d23.tolist()
        == awkjet.splitting_scale(jets.constituents, 2).tolist()
    )


@each_function
def test_groomed_constituents_feed_every_function(function, jets):
    groomed = awkjet.mass_drop(jets.constituents, constituents=True)
    assert ak.any(ak.is_none(groomed, axis=1))
    chosen = jets.constituents[groomed.constituent_index]
    assert function(groomed.constituents).tolist() == function(chosen).tolist()


@each_function
def test_jets_themselves_are_refused(function, jets, flat_jets):
    for given in (jets, flat_jets):
        with pytest.raises(TypeError, match=r"pass jets\.constituents"):
            function(given)


def test_jets_are_still_known_as_jets(jets, flat_jets, tmp_path):
    ak.to_parquet(flat_jets, tmp_path / "jets.parquet")
    for given in (
        flat_jets[flat_jets.pt > 200][1:, :1],
        ak.firsts(flat_jets),
        flat_jets[0, 0],
        ak.concatenate([flat_jets, flat_jets]),
        ak.from_parquet(tmp_path / "jets.parquet"),
        awkjet.soft_drop(jets.constituents),
        jets.scale(2),
    ):
        with pytest.raises(TypeError, match=r"pass jets\.constituents"):
            awkjet.soft_drop(given)


def test_particles_that_look_like_jets_are_taken(jets, flat_jets):
    own = ak.with_name(flat_jets[list(MOMENTUM)], "Momentum4D")
    expected = awkjet.prune(own).pt.tolist()
    for small in (jets, flat_jets):
        large = awkjet.cluster(small, R=1000, constituents=True)
        assert awkjet.prune(large.constituents[:, 0]).pt.tolist() == expected


def test_jets_mix_with_other_vectors(flat_jets, tmp_path):
    own = ak.with_name(flat_jets[list(MOMENTUM)], "Momentum4D")
    assert ak.concatenate([flat_jets, own], axis=1).type == own.type
    assert ak.all((flat_jets + own).E == 2 * own.E)
    with uproot.recreate(tmp_path / "jets.root") as file:
        file.mktree("Events", {"Jet": flat_jets.type.content}).extend(
            {"Jet": flat_jets}
        )
    with uproot.open(tmp_path / "jets.root") as file:
        assert file["Events"]["Jet_E"].array().tolist() == flat_jets.E.tolist()


@each_function
def test_nan_is_named(function):
    lists = batch([ONE, np.concatenate([ONE, ONE * np.nan])])
    with pytest.raises(awkjet.InvalidMomentumError, match="event 1, particle 1"):
        function(lists)


@pytest.mark.parametrize(
    ("function", "options", "complaint"),
    [
        (awkjet.soft_drop, {"z_cut": -0.1}, "z_cut must be at least 0"),
        (awkjet.soft_drop, {"R0": 0}, "R0 must be from"),
        (awkjet.soft_drop, {"symmetry": "z"}, "unknown symmetry"),
        (awkjet.mass_drop, {"y_cut": np.nan}, "y_cut must be finite"),
        (awkjet.trim, {"pt_fraction": 5}, "pt_fraction must be from 0 to 1"),
        (awkjet.trim, {"algorithm": "durham"}, "unknown algorithm"),
        (awkjet.filter_subjets, {"n_subjets": 0}, "n_subjets must be at least 1"),
        (awkjet.nsubjettiness, {"N": []}, "N must be one or more"),
        (awkjet.nsubjettiness, {"N": 101}, "from 1 to 100"),
        (awkjet.nsubjettiness, {"N": 2.0}, "N must be a whole number"),
        (awkjet.nsubjettiness, {"N": 2, "beta": 0}, "beta must be from"),
        (awkjet.nsubjettiness, {"N": 2, "axes": "antikt"}, "axes_R"),
        (awkjet.nsubjettiness, {"N": 2, "axes": "kt", "R_cutoff": 1}, "no effect"),
        (awkjet.energy_correlator, {"name": "D3"}, "unknown correlator"),
        (awkjet.energy_correlator, {"name": "ECF"}, "needs its number of points"),
        (awkjet.energy_correlator, {"name": "ECF", "N": 6}, "from 0 to 5"),
        (awkjet.energy_correlator, {"name": "D2", "N": 3}, "D2 has no parameter N"),
        (awkjet.energy_correlator, {"name": "ECFG", "N": 3, "angles": 4}, "at most 3"),
        (awkjet.exclusive_subjets, {}, "give n_jets or dcut"),
        (awkjet.exclusive_subjets, {"n_jets": 2, "algorithm": "antikt"}, "anti-kt"),
    ],
)
def test_bad_arguments(function, options, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        function(batch([ONE]), **options)


@pytest.mark.parametrize(
    ("name", "limit"), [("U1", 500_000), ("D2", 10_000), ("N3", 1_500), ("U4", 500)]
)
def test_costly_correlators_are_refused(name, limit):
    lists = batch([ONE, np.repeat(ONE, limit + 1, axis=0)])
    with pytest.raises(ValueError, match=f"event 1 has .* correlator is {limit:,}"):
        awkjet.energy_correlator(lists, name)


@pytest.mark.skipif(not PUBLIC.exists(), reason="needs CMS's pfnano.root")
def test_only_the_momenta_of_virtual_candidates_are_read():
    read = []
    with warnings.catch_warnings(
        action="ignore"
    ):  # coffea's, about the file's other branches
        nanoevents = pytest.importorskip("coffea.nanoevents")
        events = nanoevents.NanoEventsFactory.from_root(
            {str(PUBLIC / "pfnano.root"): "Events"},
            schemaclass=nanoevents.PFNanoAODSchema,
            mode="virtual",
            access_log=read,
        ).events()
    jets = awkjet.cluster(events.PFCands, R=0.8, min_pt=100, constituents=True)
    groomed = awkjet.soft_drop(jets.constituents, constituents=True)
    for function in FUNCTIONS.values():
        function(groomed.constituents)
    momenta = {f"PFCands_{name}" for name in ("pt", "eta", "phi", "mass")}
    assert {access.branch for access in read} == {"nPFCands", *momenta}
    chosen = jets.constituents.pdgId[groomed.constituent_index]
    assert groomed.constituents.pdgId.tolist() == chosen.tolist()


@pytest.mark.parametrize(
    "options", [{"symmetry": "y"}, {"follow": "mass"}, {"mu_cut": 0.9}]
)
def test_soft_drop_uses_masses_only_in_the_E_scheme(options):
    pair = ak.zip({"pt": [[60.0, 40]], "eta": [[0, 0.3]], "phi": 0, "mass": 1})
    with pytest.raises(ValueError, match="need masses"):
        awkjet.soft_drop(pair, recombination="pt", **options)
    assert np.isnan(awkjet.soft_drop(pair, recombination="WTA_pt").mu[0])


def test_an_infinite_momentum_fraction_is_undefined():
    opposite = np.array([[[1.0, 0, 0, 1], [-1, 0, 0, 1]]])
    assert np.isnan(awkjet.soft_drop(opposite, symmetry="vector_z").z_g[0])


def test_trimming_at_zero_radius_keeps_or_drops_each_input():
    # The first two coincide, and would pass together.
    small = ak.zip({"pt": [[3, 3, 0, 90, 10], []], "eta": 0, "phi": 0, "mass": 0})
    trimmed = awkjet.trim(small, R=0, pt_fraction=0.05, constituents=True)
    assert trimmed.constituent_index.tolist() == [[3, 4], None]
    assert trimmed.pt.tolist() == [100, None]
    assert awkjet.filter_subjets(small, R=0, n_subjets=3).pt.tolist() == [103, None]


def test_trimming_reclustered_jets():
    small = awkjet.cluster(sample("ttbar")[:30], min_pt=10)
    large = awkjet.cluster(small, R=1.0, constituents=True)
    kept = large.constituents.pt >= 0.1 * large.pt
    trimmed = awkjet.trim(large.constituents, R=0, pt_fraction=0.1)
    assert not ak.all(kept)
    assert ak.almost_equal(
        ak.fill_none(trimmed.E, 0), ak.sum(large.constituents.E[kept], axis=-1)
    )
