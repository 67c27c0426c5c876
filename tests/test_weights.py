import awkward as ak
import numpy as np
import pytest
import uproot
from support.events import PUBLIC, rows, sample, stored

import awkjet

POLAR = ak.with_field(stored("dijet")[:4], 22, "pdgId")
WEIGHTS = ak.values_astype(ak.local_index(POLAR) % 4 / 3, np.float32)


def test_polar_and_cartesian_particles_scale_alike():
    cartesian = sample("dijet")[:4]
    by_hand = ak.zip({name: cartesian[name] * WEIGHTS for name in cartesian.fields})
    assert awkjet.weighted(cartesian, WEIGHTS).tolist() == by_hand.tolist()
    jets = awkjet.cluster(awkjet.weighted(POLAR, WEIGHTS))
    np.testing.assert_allclose(rows(jets), rows(awkjet.cluster(by_hand)), rtol=1e-10)


def test_constituents_keep_their_fields_and_sum_to_the_jet():
    jets = awkjet.cluster(awkjet.weighted(POLAR, WEIGHTS), min_pt=10, constituents=True)
    assert ak.all(jets.constituents.pdgId == 22)
    np.testing.assert_allclose(
        ak.ravel(ak.sum(jets.constituents, axis=-1).E), ak.ravel(jets.E), rtol=1e-6
    )


def test_weights_broadcast():
    doubled = (2 * ak.values_astype(POLAR.pt, np.float64)).tolist()
    assert awkjet.weighted(POLAR, 2).pt.tolist() == doubled
    assert awkjet.weighted(POLAR, np.full(4, 2.0)).pt.tolist() == doubled


def test_a_missing_weight_or_particle_stays_missing():
    scaled = awkjet.weighted(
        ak.mask(POLAR[:1, :3], [[False, True, True]]), [[1, None, 1]]
    )
    assert ak.is_none(scaled, axis=1).tolist() == [[True, True, False]]


def test_redundant_fields_scale_together():
    particle = {
        "px": 3.0,
        "py": 4.0,
        "pz": 0.0,
        "E": 13.0,
        "pt": 5.0,
        "mass": 12.0,
        "z": 7.0,
    }
    (scaled,) = awkjet.weighted([particle], [2]).tolist()
    assert scaled == {**{name: 2 * value for name, value in particle.items()}, "z": 7.0}


@pytest.mark.parametrize("bad", [-0.5, np.nan, np.inf])
def test_bad_weights_are_named(bad):
    with pytest.raises(ValueError, match=f"event 1, weight 0 is {bad}"):
        awkjet.weighted(POLAR[:2, :1], [[1.0], [bad]])


def test_weights_must_match_the_particles():
    with pytest.raises(ValueError, match="different lengths"):
        awkjet.weighted(POLAR, WEIGHTS[:, 1:])


@pytest.mark.skipif(not PUBLIC.exists(), reason="needs CMS's pfnano_skim.root")
def test_puppi_jets_match_those_stored_by_cms():
    with uproot.open(PUBLIC / "pfnano_skim.root") as file:
        events = file["Events"].arrays(
            filter_name=["PFCands_*", "FatJet_pt", "FatJet_rawFactor"]
        )
    candidates = ak.zip(
        {name: events[f"PFCands_{name}"] for name in ("pt", "eta", "phi", "mass")}
    )
    jets = awkjet.cluster(
        awkjet.weighted(candidates, events.PFCands_puppiWeight), R=0.8, min_pt=150
    )
    raw = ak.sort(events.FatJet_pt * (1 - events.FatJet_rawFactor), ascending=False)
    assert ak.num(jets).tolist() == ak.num(raw).tolist()
    np.testing.assert_allclose(ak.ravel(jets.pt), ak.ravel(raw), rtol=0.005)


def test_one_weight_for_each_event_also_in_regular_arrays():
    event = np.array([[1.0, 0, 0, 2], [0, 1, 0, 2]])
    assert awkjet.weighted(np.stack([event, event]), [1, 0]).E.tolist() == [
        [2, 2],
        [0, 0],
    ]


@pytest.mark.parametrize("weights", [None, "a", [1j] * 4])
def test_weights_must_be_real_numbers(weights):
    with pytest.raises(TypeError, match="weights must be"):
        awkjet.weighted(POLAR, weights)
