"""Jets behave as vectors and as ordinary Awkward arrays."""

import pickle

import awkward as ak
import numpy as np
import pytest
import uproot
import vector
from support.events import rows, sample, stored

import awkjet

PARTICLES = ak.with_field(stored("dijet")[:5], 211, "pdgId")


def test_jets_are_flat_float64_momenta():
    jets = awkjet.cluster(PARTICLES, min_pt=20)
    assert str(jets.type) == (
        "5 * var * Momentum4D[px: float64, py: float64, pz: float64, E: float64, "
        'parameters={"awkjet": "jet"}]'
    )
    assert ak.all(jets[:, 0].deltaR(jets[:, 1]) > 0.4)
    assert (jets[0, 0] + jets[0, 1]).mass == pytest.approx(
        (jets[:, 0] + jets[:, 1]).mass[0]
    )
    assert (2 * jets[0, 0]).pt == pytest.approx(2 * jets.pt[0, 0])
    assert ak.all(abs(jets.boostCM_of_p4(jets).p) < 1e-6)


def test_jets_sum_to_the_event():
    total = ak.sum(awkjet.cluster(PARTICLES), axis=1)
    np.testing.assert_allclose(
        total.E, ak.sum(sample("dijet")[:5].E, axis=1), rtol=1e-12
    )


def test_min_pt_keeps_a_jet_at_the_threshold():
    event = np.array([[3.0, 4, 0, 5], [-3, 0, 0, 3]])
    assert awkjet.cluster(event, min_pt=5).pt.tolist() == [5]
    assert len(awkjet.cluster(event, min_pt=5.000001)) == 0


def test_uproot_writes_jets(tmp_path):
    jets = awkjet.cluster(PARTICLES, min_pt=20)
    with uproot.recreate(tmp_path / "jets.root") as file:
        file.mktree("Events", {"Jet": jets})
    with uproot.open(tmp_path / "jets.root") as file:
        assert file["Events"]["Jet_px"].array().tolist() == jets.px.tolist()


def test_constituents_are_the_input_records_and_no_copy():
    jets = awkjet.cluster(PARTICLES, min_pt=5, constituents=True)
    chosen = PARTICLES[ak.flatten(jets.constituent_index, axis=2)]
    assert ak.flatten(jets.constituents, axis=2).tolist() == chosen.tolist()
    np.testing.assert_allclose(
        ak.ravel(ak.sum(jets.constituents, axis=-1).px), ak.ravel(jets.px), atol=1e-3
    )
    column = jets.constituents.layout.content.content.content.content("pt").data
    assert np.shares_memory(column, PARTICLES.layout.content.content("pt").data)


def test_only_momentum_columns_are_loaded():
    form, length, buffers = ak.to_buffers(ak.to_packed(PARTICLES))
    loaded = set()

    def lazy(key):
        return lambda: loaded.add(key) or buffers[key]

    particles = ak.from_buffers(form, length, {key: lazy(key) for key in buffers})
    jets = awkjet.cluster(particles[1:], constituents=True)
    columns = [form.content.content(name) for name in ("pt", "eta", "phi", "mass")]
    assert loaded == {
        f"{form.form_key}-offsets",
        *(f"{c.form_key}-data" for c in columns),
    }
    assert ak.all(jets.constituents.pdgId == 211)


def test_flat_jets_say_how_to_get_constituents():
    jets = awkjet.cluster(PARTICLES)
    for flat in (jets, jets[:, :2], jets[0, 0]):
        with pytest.raises(AttributeError, match="constituents=True"):
            _ = flat.constituents
        with pytest.raises(ak.errors.FieldNotFoundError, match="constituents=True"):
            flat["constituent_index"]


class Tagged(ak.Array):
    @property
    def is_pion(self):
        return self.pdgId == 211


@pytest.mark.parametrize("base", [{}, vector.backends.awkward.behavior])
def test_behaviour_and_attrs_are_kept_and_survive_pickle(base):
    behavior = {**base, ("*", "Tagged"): Tagged}
    particles = ak.Array(
        PARTICLES, with_name="Tagged", behavior=behavior, attrs={"year": 2018}
    )
    jets = awkjet.cluster(particles, min_pt=20, constituents=True)
    restored = pickle.loads(pickle.dumps(jets[:, :1]))
    assert restored.attrs == {"year": 2018}
    assert restored.mass.tolist() == jets[:, :1].mass.tolist()
    assert ak.all(restored.constituents.is_pion)


def test_jets_can_be_clustered_again():
    small = awkjet.cluster(PARTICLES, R=0.2, min_pt=10, constituents=True)
    large = awkjet.cluster(small, R=1000, constituents=True)
    assert large.constituents[:, 0].tolist() == small.tolist()
    subjets = awkjet.cluster(small.constituents, "kt", R=1000)
    np.testing.assert_allclose(rows(subjets), rows(small), rtol=1e-12)


@pytest.mark.parametrize("added", [{}, {("*", "Tagged"): Tagged}])
def test_results_of_several_calls_can_be_joined_and_pickled(added):
    def chunk():
        behavior = {**vector.backends.awkward.behavior, **added}
        return awkjet.weighted(ak.Array(PARTICLES, behavior=behavior), 2)

    joined = ak.concatenate([awkjet.cluster(chunk()), awkjet.cluster(chunk())])
    assert pickle.loads(pickle.dumps(joined)).mass.tolist() == joined.mass.tolist()
    assert pickle.loads(pickle.dumps(chunk())).tolist() == chunk().tolist()
