"""Jets, their constituents and events are not mistaken for each other, or left stale."""

import awkward as ak
import numpy as np
import pytest
from support import nano
from support.events import rows, stored
from support.files import prefixed, write_root

import awkjet

pytestmark = pytest.mark.filterwarnings("ignore:Missing cross-reference index")

PARTICLES = stored("dijet")[:4]


@pytest.fixture(scope="module", params=["plain", "coffea"])
def jets(request, tmp_path_factory):
    particles = PARTICLES
    if request.param == "coffea":
        path = nano.write_nano(tmp_path_factory.mktemp("roles") / "nano.root", 4)
        particles = nano.nano_events(path, "eager").PFCands
    return awkjet.cluster(particles, R=0.8, min_pt=50, constituents=True, area="active")


SCALINGS = [
    lambda jets: jets * 1.05,
    lambda jets: 1.05 * jets,
    lambda jets: awkjet.weighted(jets, 1.05),
    lambda jets: jets / (1 / 1.05),
    lambda jets: jets.scale(factor=1.05),
    lambda jets: jets * ak.full_like(jets.pt, 1.05),
]
MOVES = [
    lambda jets: jets.rotateZ(np.pi),
    lambda jets: jets.rotateX(1.0),
    lambda jets: jets.boostZ(beta=0.5),
    lambda jets: jets.boostCM_of_p4(jets),
    lambda jets: -jets,
    lambda jets: jets.neg2D,
]


@pytest.mark.parametrize("scale", SCALINGS)
def test_constituents_scale_with_their_jet(scale, jets):
    scaled = scale(jets)
    np.testing.assert_allclose(
        rows(awkjet.soft_drop(scaled.constituents)),
        1.05 * rows(awkjet.soft_drop(jets.constituents)),
        rtol=1e-9,
    )
    assert ak.all(awkjet.subtract_area(scaled, 10).pt < scaled.pt)


def test_one_jet_scales_too(jets):
    assert (jets[0, 0] * 2).constituents.pt.tolist() == (
        2 * jets[0, 0].constituents.pt
    ).tolist()


@pytest.mark.parametrize("move", MOVES)
def test_a_moved_jet_leaves_constituents_and_area_behind(move, jets):
    with pytest.raises(AttributeError, match="leaves their constituents behind"):
        _ = move(jets).constituents
    with pytest.raises(TypeError, match="subtract before you rotate"):
        awkjet.subtract_area(move(jets), 10)


@pytest.mark.parametrize(
    "change", [*SCALINGS, *MOVES, lambda j: j.to_rhophietatau(), lambda j: j + j]
)
def test_changed_jets_are_still_no_particles(change, jets):
    flat = ak.without_field(ak.without_field(jets, "constituents"), "constituent_index")
    for given in (jets, flat):
        with pytest.raises(TypeError, match="these are jets"):
            awkjet.soft_drop(change(given))


def test_a_files_jets_are_no_particles(tmp_path):
    path = nano.write_nano(tmp_path / "nano.root", 4)
    events = nano.nano_events(path, "virtual")
    other = write_root(tmp_path / "other.root", t=prefixed("GenJetsAK8_"))
    assert len(awkjet.soft_drop(events.PFCands * 1.05)) == 4
    for given in (
        events.FatJet,
        events.FatJet * 1.05,
        events.Jet[events.Jet.pt > 30],
        awkjet.read(path, collection="FatJet"),
        awkjet.read(other),
    ):
        with pytest.raises(TypeError, match=r"these are jets.*group_candidates"):
            awkjet.soft_drop(given)
        assert len(awkjet.soft_drop(given[["pt", "eta", "phi", "mass"]])) == len(given)


@pytest.mark.parametrize(
    "function",
    [
        lambda p: awkjet.subtract_constituents(p, 10.0, max_eta=0.9),
        lambda p: awkjet.soft_killer(p, max_rapidity=2.5),
        lambda p: awkjet.grid_median(p, max_rapidity=2.5),
        lambda p: awkjet.jet_median(p, max_rapidity=2.5),
    ],
)
def test_constituents_are_no_event(function, jets):
    members = jets.constituents
    for given in (
        members,
        members[:, 0],
        members[0, 0],
        ak.flatten(members[members.pt > 1]),
        ak.firsts(jets).constituents,
        ak.flatten(jets).constituents,
        ak.flatten(members),
        ak.without_parameters(members),
    ):
        with pytest.raises(TypeError, match="constituents of jets"):
            function(given)
    assert len(function(ak.flatten(members, axis=2))) == len(jets)
    assert len(function(ak.unflatten(PARTICLES, 2))) == 2


def test_a_radius_that_would_be_ignored(jets):
    with pytest.raises(ValueError, match="leave it out with normalized=False"):
        awkjet.nsubjettiness(jets.constituents, 2, normalized=False, R0=0.4)
