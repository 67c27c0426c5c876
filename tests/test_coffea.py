"""NanoEvents in each mode, and a processor under each executor."""

import pickle

import awkward as ak
import numpy as np
import pytest
from support import nano

import awkjet

nanoevents = pytest.importorskip("coffea.nanoevents")

pytestmark = pytest.mark.filterwarnings("ignore:Missing cross-reference index")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return nano.write_nano(tmp_path_factory.mktemp("coffea") / "nano.root")


@pytest.fixture(scope="module")
def plain():
    return nano.collections()


@pytest.fixture(params=["virtual", "eager", "dask"])
def mode(request):
    if request.param == "dask":
        pytest.importorskip("dask_awkward")
    return request.param


@pytest.fixture
def events(path, mode):
    return nano.nano_events(path, mode)


def value(array):
    return array.compute(scheduler="sync") if hasattr(array, "compute") else array


def test_jets_equal_those_of_plain_arrays(events, plain):
    jets = value(awkjet.cluster(events.PFCands))
    assert ak.all(jets.charge == 0)
    assert (
        ak.without_field(ak.with_name(jets, None), "charge").tolist()
        == awkjet.cluster(plain["PFCands"]).tolist()
    )


@pytest.mark.parametrize(
    "arrange",
    [
        lambda events: events.PFCands,
        lambda events: events.PFCands[events.PFCands.pt > 1],
        lambda events: events[::2].PFCands,
        lambda events: ak.mask(events, np.arange(12) % 2 == 0).PFCands,
        lambda events: awkjet.weighted(events[::2].PFCands, 0.5),
        lambda events: awkjet.weighted(events.PFCands[:, 5:], 0.5),
    ],
)
def test_only_what_is_used_is_read(arrange, path):
    log = []
    events = nano.nano_events(path, "virtual", access_log=log)

    def branches_read():
        return {access.branch for access in log} - {"nPFCands"}

    jets = awkjet.cluster(arrange(events), constituents=True)
    assert ak.sum(jets.pt) > 0
    assert branches_read() == nano.MOMENTUM_BRANCHES
    assert ak.any(jets.constituents.pdgId == 22)
    assert branches_read() == nano.MOMENTUM_BRANCHES | {"PFCands_pdgId"}


def test_nearest_and_delta_r(events, plain):
    jets = awkjet.cluster(events.PFCands, min_pt=20)
    count = ak.num(plain["Jet"]).tolist()
    # The file's jets are these same ones, as float32.
    for distances in (
        jets.delta_r(jets.nearest(events.Jet)),
        jets.nearest(events.Jet).delta_r(jets),
        events.Jet.nearest(jets).delta_r(events.Jet),
        events.Jet.delta_r(jets),
    ):
        assert ak.num(value(distances)).tolist() == count
        assert ak.max(value(distances)) < 1e-5


@pytest.mark.parametrize("name", ["Jet", "Muon", "PFCands"])
def test_sums(name, events, plain):
    jet, other = awkjet.cluster(events.PFCands)[:, 0], events[name][:, 0]
    ours = awkjet.cluster(plain["PFCands"])[:, 0]
    theirs = ak.Array(plain[name][:, 0], with_name="Momentum4D", behavior=ours.behavior)

    for result, expected in (
        (jet + other, ours + theirs),
        (other + jet, ours + theirs),
        (other - jet * 3, theirs - ours * 3),
        (jet + jet, ours * 2),
    ):
        assert ak.almost_equal(
            value(result.E), expected.E, rtol=1e-5, dtype_exact=False
        )
        assert ak.max(value(result.delta_r(result))) == 0


def test_sum_of_all_jets(events, plain):
    total = value(awkjet.cluster(events.PFCands).sum().E)
    assert ak.almost_equal(total, ak.sum(awkjet.cluster(plain["PFCands"]).E, axis=1))


def test_constituents_keep_behaviours_and_cross_references(events):
    muons = awkjet.weighted(events.Muon, 2)
    jets = awkjet.cluster(muons, R=1000, constituents=True)
    members = jets.constituents[:, 0]

    assert ak.max(value(members.delta_r(events.Muon))) == 0
    expected = value(events.Muon.matched_jet.pt).tolist()
    assert value(members.matched_jet.pt).tolist() == expected


def test_grouping(events, plain):
    grouped = awkjet.group_candidates(
        events.FatJet, events.PFCands, events.FatJetPFCands
    )
    fat = awkjet.cluster(plain["PFCands"], R=0.8, min_pt=150, constituents=True)

    assert value(grouped.pdgId).tolist() == fat.constituents.pdgId.tolist()
    assert ak.max(value(grouped.sum().delta_r(events.FatJet))) < 1e-4


def test_flat_jets_explain_themselves_and_pickle(path):
    events = nano.nano_events(path, "virtual")
    jets = pickle.loads(pickle.dumps(awkjet.cluster(events.PFCands, min_pt=20)))

    assert ak.max(jets.delta_r(jets.nearest(events.Jet))) < 1e-5
    assert (jets[0, 0] + events.Jet[0, 0]).pt == pytest.approx(2 * jets[0, 0].pt)
    with pytest.raises(AttributeError, match="constituents=True"):
        _ = jets.constituents


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_puppi_jets_of_cms():
    events = nano.nano_events(nano.public_file("pfnano_skim.root"), "virtual")
    candidates = awkjet.weighted(events.PFCands, events.PFCands.puppiWeight)
    ours = events.FatJet.nearest(awkjet.cluster(candidates, R=0.8, min_pt=50))

    ratios = value(ours.pt / (events.FatJet.pt * (1 - events.FatJet.rawFactor)))
    assert ak.flatten(ratios).tolist() == pytest.approx([1] * 6, abs=2e-3)
