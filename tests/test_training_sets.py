"""`padded`, tensors as input, and `constituents_of`."""

import awkward as ak
import numpy as np
import pytest
from support import nano
from support.training import padded_by_awkward

import awkjet
from awkjet._kernels.substructure.features import FEATURES


@pytest.fixture(scope="module")
def particles():
    return nano.collections()["PFCands"]


@pytest.fixture(scope="module")
def jets(particles):
    wide = ak.values_astype(particles, np.float64)
    return awkjet.cluster(wide, R=0.8, min_pt=20, constituents=True)


@pytest.mark.parametrize("length", [1, 8, 21, 300])
def test_equal_to_the_awkward_spelling(jets, length):
    fields = ["pdgId", "px", "pt"]
    found = awkjet.padded(
        jets.constituents, length, features=FEATURES, fields=fields, dtype=np.float64
    )
    values, mask = padded_by_awkward(jets.constituents, length, FEATURES, fields)
    assert found.names == (*FEATURES, *fields)
    np.testing.assert_array_equal(found.mask, mask)
    np.testing.assert_allclose(found.values, values, rtol=1e-9, atol=1e-9)


def test_defaults_and_threads(jets):
    many = ak.concatenate([jets.constituents] * 20)
    values, mask, names = awkjet.padded(many, 30, threads=2)
    assert (values.dtype, mask.dtype, names) == (np.float32, bool, FEATURES[:7])
    expected, _ = padded_by_awkward(many, 30, names, [])
    np.testing.assert_allclose(values, expected, rtol=1e-6, atol=1e-7)


def test_rows_line_up_with_observables(jets):
    members = awkjet.weighted(jets.constituents, ak.local_index(jets.constituents) % 2)
    members = ak.mask(members, ak.local_index(members, axis=1) != 1)
    members = ak.mask(members, np.arange(len(members)) != 2)
    counts = awkjet.observables(members, "multiplicity", fill=0).multiplicity
    mask = awkjet.padded(members, 200).mask
    assert mask.sum(axis=1).tolist() == ak.flatten(counts).tolist()
    assert not mask[1].any()


def test_features_are_finite_along_the_beam_and_at_rest():
    event = np.array([[0, 0, 5.0, 5], [0, 0, 0, 1.0], [0, 0, -5.0, 5]])
    values, mask, _ = awkjet.padded(event, 4, features=FEATURES)
    assert np.isfinite(values).all()
    assert mask.tolist() == [[True, True, True, False]]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"n_particles": 0}, ValueError, "n_particles"),
        ({"features": ["charge"]}, ValueError, "unknown feature 'charge'"),
        ({"fields": ["d0"]}, TypeError, "no field d0"),
        ({"dtype": int}, ValueError, "float32 or float64"),
    ],
)
def test_mistakes(jets, options, error, message):
    with pytest.raises(error, match=message):
        awkjet.padded(jets.constituents, **{"n_particles": 5, **options})


class Tensor:
    """All that a tensor has to offer."""

    def __init__(self, array, device=1):
        self._array, self._device = array, device

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._device, 0


def test_tensors(jets):
    names = ["px", "py", "pz", "E"]
    block = awkjet.padded(jets.constituents, 50, features=[], fields=names).values
    expected = awkjet.cluster(block, R=0.2).tolist()
    columns = {name: Tensor(block[..., k]) for k, name in enumerate(names)}
    for given in (
        Tensor(block),
        columns,
        awkjet.as_particles(Tensor(block), names),
        awkjet.as_particles([Tensor(event) for event in block], names),
        awkjet.weighted(Tensor(block), Tensor(np.ones(block.shape[:2]))),
    ):
        assert awkjet.cluster(given, R=0.2).tolist() == expected
    with pytest.raises(TypeError, match="neither on the host nor on a CUDA GPU"):
        awkjet.cluster(Tensor(block, device=10))  # AMD's


@pytest.mark.parametrize("phi", [-2.5, -1, 1, 2.5])
def test_a_jet_that_was_subtracted_away_keeps_its_constituents(phi):
    particles = ak.zip({"pt": [[5]], "eta": 0, "phi": phi, "mass": 0})
    jets = awkjet.cluster(particles, area="active", constituents=True)
    found = awkjet.constituents_of(awkjet.subtract_area(jets, 100), particles)
    assert found.pt.tolist() == [[[5]]]


def test_constituents_from_a_stored_index(particles, tmp_path):
    jets = awkjet.cluster(particles, min_pt=100, constituents=True)
    ak.to_parquet(ak.without_field(jets, "constituents"), tmp_path / "jets.parquet")
    stored = ak.from_parquet(tmp_path / "jets.parquet")
    for given in (stored, stored.constituent_index):
        found = awkjet.constituents_of(given, particles)
        assert found.tolist() == jets.constituents.tolist()
    assert ak.array_equal(
        awkjet.soft_drop(found).mass, awkjet.soft_drop(jets.constituents).mass
    )

    for keep in (jets.pt > 200, np.arange(len(jets)) % 2 == 0):
        found = awkjet.constituents_of(ak.mask(stored, keep), particles)
        assert found.tolist() == ak.mask(jets, keep).constituents.tolist()
    with pytest.raises(ValueError, match="which has 9 particles"):
        awkjet.constituents_of(stored, particles[:, :9])
    with pytest.raises(TypeError, match="constituent_index"):
        awkjet.constituents_of(awkjet.cluster(particles), particles)


def test_an_index_counts_in_the_lists_that_the_jets_were_made_of(particles):
    jets = awkjet.cluster(particles, R=0.8, min_pt=100, constituents=True)
    groomed = awkjet.soft_drop(jets.constituents, constituents=True)
    for given, lists in (
        (groomed, jets.constituents),
        (ak.firsts(jets), particles),
        (jets[0], particles[0]),
        (jets[0, 1], particles[0]),
        (awkjet.as_polar(jets), awkjet.weighted(particles, 1)),
    ):
        found = awkjet.constituents_of(given, lists)
        assert found.phi.tolist() == given.constituents.phi.tolist()
    with pytest.raises(ValueError, match="point away from these particles"):
        awkjet.constituents_of(groomed, particles)
    with pytest.raises(ValueError, match="same events"):
        awkjet.constituents_of(jets[:3], particles)
