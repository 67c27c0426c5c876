"""Results in an analysis: coffea's idioms, corrections, histograms and TTrees."""

import pickle

import awkward as ak
import numpy as np
import pytest
import uproot
from support import nano
from support.cluster import local_client

import awkjet
from awkjet import fastjet as drop_in

nanoevents = pytest.importorskip("coffea.nanoevents")
processor = pytest.importorskip("coffea.processor")
hist = pytest.importorskip("hist")

pytestmark = pytest.mark.filterwarnings("ignore:Missing cross-reference index")

# Multiplies pt by 1.5 at negative η, and by 1.1 at positive η.
CORRECTION = """{1 JetEta 1 JetPt [0]+0*x Correction L2Relative}
-20 0 3 0.01 9000 1.5
0 20 3 0.01 9000 1.1
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return nano.write_nano(tmp_path_factory.mktemp("analysis") / "nano.root")


@pytest.fixture(params=["virtual", "eager", "dask"])
def events(request, path):
    if request.param == "dask":
        pytest.importorskip("dask_awkward")
    return nano.nano_events(path, request.param)


@pytest.fixture
def factory(tmp_path):
    from examples.coffea_processor import corrections  # noqa: PLC0415

    path = tmp_path / "Test_V1_MC_L2Relative_AK8PFPuppi.jec.txt"
    path.write_text(CORRECTION)
    return corrections(path)


def value(array):
    return array.compute(scheduler="sync") if hasattr(array, "compute") else array


def assert_close(found, expected):
    found, expected = (
        ak.to_numpy(ak.flatten(value(x), None)) for x in (found, expected)
    )
    assert len(found)
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


def fat_jets(events):
    return awkjet.cluster(events.PFCands, R=0.8, min_pt=150, constituents=True)


RESULTS = {
    "jets": fat_jets,
    "polar": lambda events: awkjet.as_polar(fat_jets(events)),
    "groomed": lambda events: awkjet.soft_drop(fat_jets(events).constituents, z_cut=0),
    "sequence": lambda events: awkjet.ClusterSequence(
        events.PFCands, R=0.8
    ).inclusive_jets(150),
}


@pytest.mark.parametrize("name", RESULTS)
def test_methods_outlast_assignment(name, events):
    known, everywhere = dict(events.behavior), dict(ak.behavior)
    jets, stored = RESULTS[name](events), events.FatJet
    events["AK8"] = jets
    events["FatJet", "ours"] = jets
    zipped = ak.zip({"stored": stored, "ours": jets})

    for ours in (events.AK8, events.FatJet.ours, zipped.ours):
        assert_close(ours.pt, stored.pt)
        assert_close(ours.nearest(stored).pt, stored.pt)
        assert_close(stored.nearest(ours).pt, stored.pt)
        assert_close((ours + stored).pt, 2 * stored.pt)
        assert_close((ours * 3).pt, 3 * stored.pt)
    pairs, theirs = (
        ak.cartesian({"mu": events.Muon, "j": x}) for x in (events.AK8, stored)
    )
    assert_close((pairs.mu + pairs.j).E, (theirs.mu + theirs.j).E)
    assert_close(pairs.j.delta_r(pairs.mu), theirs.j.delta_r(theirs.mu))
    pairs, theirs = (
        ak.combinations(x, 2, fields=["a", "b"]) for x in (events.AK8, stored)
    )
    assert_close((pairs.a + pairs.b).mass, (theirs.a + theirs.b).mass)
    assert (dict(events.behavior).keys(), ak.behavior) == (known.keys(), everywhere)


def test_further_results_outlast_assignment(events):
    events["AK8"] = fat_jets(events)
    events["AK8", "subjets"] = awkjet.exclusive_subjets(events.AK8.constituents, 2)
    events["Steps"] = awkjet.ClusterSequence(events.FatJet).history
    assert_close(events.AK8.subjets.sum().pt, events.FatJet.pt)
    assert_close(events.AK8.constituents.sum().pt, events.FatJet.pt)
    assert_close(events.Steps[:, 0].delta_r(events.FatJet[:, 0]), np.zeros(12))
    with pytest.raises(TypeError, match="these are jets"):
        awkjet.soft_drop(events.AK8)


@pytest.mark.parametrize("other", ["Muon", "Jet"])
def test_concatenated_with_stored_objects(events, other):
    ours, theirs = (
        ak.concatenate([events[other], jets], axis=1)
        for jets in (awkjet.as_polar(fat_jets(events)), events.FatJet)
    )
    assert_close(ours.pt, theirs.pt)
    ours, theirs = (ak.with_name(x, "PtEtaPhiMCandidate") for x in (ours, theirs))
    assert_close((ours[:, 0] + ours[:, -1]).E, (theirs[:, 0] + theirs[:, -1]).E)


def test_pickle_and_parquet(events, tmp_path):
    jets = value(fat_jets(events))
    ak.to_parquet(jets, tmp_path / "jets.parquet")
    behavior = nanoevents.NanoAODSchema.behavior()
    stored = ak.from_parquet(tmp_path / "jets.parquet", behavior=behavior)
    muons = value(events.Muon)[:, 0]
    for back in (stored, pickle.loads(pickle.dumps(jets, pickle.HIGHEST_PROTOCOL))):
        assert_close(back.delta_r(muons), jets.delta_r(muons))
        assert_close((back + muons).mass, (jets + muons).mass)


def test_corrections(events, factory):
    def corrected(jets):
        jets["pt_raw"], jets["mass_raw"] = jets.pt, jets.mass
        return factory.build(jets)

    ours, theirs = (
        corrected(awkjet.as_polar(fat_jets(events))),
        corrected(events.FatJet),
    )
    assert_close(ours.pt, events.FatJet.pt * ak.where(events.FatJet.eta < 0, 1.5, 1.1))
    assert_close(ours.E, theirs.E)
    assert_close(ours.nearest(theirs).pt, theirs.pt)
    assert_close(ours.constituents.sum().pt, events.FatJet.pt)


@pytest.mark.filterwarnings("ignore:Branch .* already exists")
def test_cms_corrections():
    from examples.coffea_processor import corrections  # noqa: PLC0415

    name = "Summer16_23Sep2016V3_MC_L2Relative_AK4PFPuppi.jec.txt.gz"
    factory = corrections(nano.public_file(name))
    events = nano.nano_events(nano.public_file("pfnano_skim.root"), "virtual")
    candidates = awkjet.weighted(events.PFCands, events.PFCands.puppiWeight)
    jets = awkjet.as_polar(awkjet.cluster(candidates, min_pt=20))
    jets["pt_raw"], jets["mass_raw"] = jets.pt, jets.mass
    factors = factory.jec_stack.jec.getCorrection(JetEta=jets.eta, JetPt=jets.pt)
    assert_close(factory.build(jets).px, jets.px * factors)
    assert ak.min(factors) > 1


def test_correctionlib(events):
    schema = pytest.importorskip("correctionlib.schemav2")
    correction = schema.Correction(
        name="scale",
        version=1,
        inputs=[schema.Variable(name="eta", type="real")],
        output=schema.Variable(name="factor", type="real"),
        data=schema.Binning(
            nodetype="binning",
            input="eta",
            edges=[-9, 0, 9],
            content=[1.5, 1.1],
            flow="clamp",
        ),
    ).to_evaluator()
    jets = awkjet.as_polar(fat_jets(events))
    factors = correction.evaluate(jets.eta)
    jets["pt"], jets["mass"] = factors * jets.pt, factors * jets.mass
    assert_close(jets.E, events.FatJet.E * ak.where(events.FatJet.eta < 0, 1.5, 1.1))


def test_as_polar_keeps_the_momentum_and_the_rest():
    particles = nano.collections(3)["PFCands"]
    jets = awkjet.cluster(particles, min_pt=20, constituents=True, area="active")
    masked = ak.mask(jets, jets.pt > 50)[::-1]
    polar = awkjet.as_polar(masked)
    assert polar.fields == ["pt", "eta", "phi", "mass", *jets.fields[4:]]
    for name in ("px", "py", "pz", "E", "area", "constituent_index"):
        assert ak.almost_equal(getattr(polar, name), masked[name], rtol=1e-12)
    assert awkjet.as_polar(polar).tolist() == polar.tolist()
    assert awkjet.as_polar(jets[0, 0]).pt == pytest.approx(jets[0, 0].pt)
    with pytest.raises(TypeError, match="these are jets"):
        awkjet.soft_drop(polar)


def test_as_polar_invents_no_value():
    momenta = ak.zip({"px": [3, None, np.nan], "py": 4, "pz": 0, "E": 5})
    assert awkjet.as_polar(momenta).pt.tolist() == [5, None, None]


UNDEFINED = {
    "N2": lambda c: awkjet.energy_correlator(c, "N2"),
    "tau": lambda c: awkjet.nsubjettiness(c, [1, 2]).tau2,
    "angularity": awkjet.angularity,
    "splitting_scale": awkjet.splitting_scale,
    "thrust": lambda c: awkjet.thrust(c).thrust,
    "dmerge": lambda c: awkjet.ClusterSequence(c, "kt").exclusive_dmerge(1),
    "observables": lambda c: awkjet.observables(c, "trim_mass").trim_mass,
}


@pytest.mark.parametrize("name", UNDEFINED)
def test_undefined_values_are_histogrammed_and_written(name, tmp_path):
    jet = ak.zip({"pt": [3.0, 2, 1], "eta": [0, 0.1, 0.3], "phi": 0.0, "mass": 0.0})
    values = UNDEFINED[name](
        ak.unflatten(ak.unflatten(jet[[0, 0, 1, 2]], [0, 1, 3]), 3)
    )
    assert np.isnan(values[0]).tolist()[::2] == [True, False]
    assert (
        hist.Hist.new.Reg(2, 0, 9).Int64().fill(ak.flatten(values)).sum(flow=True) == 3
    )
    with uproot.recreate(tmp_path / "out.root") as file:
        file.mktree("Events", {"x": values.type.content}).extend({"x": values})
    with uproot.open(tmp_path / "out.root") as file:
        np.testing.assert_array_equal(file["Events/x"].array(), values)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("way", ["futures", "dask executor", "dask mode"])
def test_example_analysis(way, path, factory):
    from examples import coffea_processor as example  # noqa: PLC0415

    events = nano.nano_events(path, "virtual")
    analysis = example.Analysis(factory, min_pt=0.1)
    expected = analysis.process(events)
    members = events.AK8.constituents
    assert ak.any(ak.num(members, axis=2) == 1)
    assert ak.any(ak.sum(members.charge != 0, axis=2) == 0)
    assert expected["matched_pt"].sum() >= 12
    assert (
        expected["N2"].sum() < expected["N2"].sum(flow=True) == ak.count(events.AK8.pt)
    )

    if way == "futures":
        futures = processor.FuturesExecutor(workers=2, status=False)
        result = example.run([str(path)], analysis, futures, chunksize=4)
    elif way == "dask executor":
        with local_client() as client:
            dask = processor.DaskExecutor(client=client, status=False)
            result = example.run([str(path)], analysis, dask, chunksize=4)
    else:
        pytest.importorskip("dask_awkward")
        analysis = example.Analysis(factory, 0.1, pytest.importorskip("hist.dask").Hist)
        lazy = analysis.process(nano.nano_events(path, "dask"))
        result = {name: value(histogram) for name, histogram in lazy.items()}
    assert result == expected


def idioms(module, events, folder):
    """What a user of the package does with its jets."""
    definition = module.JetDefinition(module.antikt_algorithm, 0.8)
    jets = module.ClusterSequence(events.PFCands, definition).inclusive_jets(150)
    events["AK8"] = jets
    events["FatJet", "again"] = jets[ak.argsort(-jets.pt)]
    pairs = ak.combinations(events.AK8, 2, fields=["a", "b"])
    with_muons = ak.cartesian({"mu": events.Muon, "jet": jets})
    ak.to_parquet(value(jets), folder / "jets.parquet")
    stored = ak.from_parquet(folder / "jets.parquet", behavior=events.behavior)
    return {
        "type": str(value(jets).type.content.content)
        .split(", parameters")[0]
        .strip("]"),
        "assigned": events.AK8.pt,
        "in a collection": events.FatJet.again.eta,
        "combined": (pairs.a + pairs.b).mass,
        "with muons": with_muons.jet.deltaR(with_muons.mu),
        "matched": events.Muon.nearest(events.AK8).pt,
        "concatenated": ak.concatenate([events.AK8, jets], axis=1).mass,
        "stored": stored.rapidity,
    }


@pytest.mark.parametrize("mode", ["virtual", "eager", "dask"])
def test_the_drop_in_does_what_the_package_does(mode, path, tmp_path):
    package = pytest.importorskip("fastjet")
    if mode == "dask":
        pytest.importorskip("dask_awkward")
    ours = idioms(drop_in, nano.nano_events(path, mode), tmp_path)
    theirs = idioms(package, nano.nano_events(path, "eager"), tmp_path)
    assert ours.pop("type") == theirs.pop("type")
    for name, values in ours.items():
        np.testing.assert_allclose(
            *(ak.flatten(value(x), None) for x in (values, theirs[name])), 1e-3, 1e-3
        )


@pytest.mark.parametrize("func", ["d2", "n2", "c2", "m2", "ratio", "doubleratio"])
def test_the_drop_ins_undefined_values_are_the_packages(func):
    package = pytest.importorskip("fastjet")
    flat = {
        "px": [3.0, 3, 2, 1],
        "py": [0, 0, 0.1, 0.3],
        "pz": 0.0,
        "E": [3, 3, 2.1, 1.1],
    }
    particles = ak.unflatten(ak.zip(flat), [1, 3])
    results = []
    for module in (drop_in, package):
        definition = module.JetDefinition(module.cambridge_algorithm, 1.0)
        sequence = module.ClusterSequence(particles, definition)
        groomed = sequence.exclusive_jets_softdrop_grooming()
        values = sequence.exclusive_jets_energy_correlator(func=func, npoint=2)
        results.append([values, groomed.msoftdrop, groomed.symmetrysoftdrop])
    for ours, theirs in zip(*results, strict=True):
        assert ours.type == theirs.type
        np.testing.assert_allclose(ours, theirs, 1e-9)
