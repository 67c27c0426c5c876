"""ClusterSequence and jet_index: structure, short events and misuse."""

import pickle

import awkward as ak
import numpy as np
import pytest
from support.events import batch, cartesian, sample

import awkjet
from awkjet._kernels import merge_loop

EE = sample("ee")
SHORT = batch(
    [np.empty((0, 4)), np.zeros((2, 4)), cartesian([3.0, 5.0], 0.0, [0.0, np.pi / 2])]
)


def test_short_events_give_what_exists():
    sequence = awkjet.ClusterSequence(SHORT, "durham")
    assert ak.num(sequence.exclusive_jets(3)).tolist() == [0, 0, 2]
    assert ak.num(sequence.exclusive_jets(0)).tolist() == [0, 0, 0]
    assert sequence.n_exclusive_jets(ycut=0.1).tolist() == [0, 0, 2]
    np.testing.assert_allclose(sequence.exclusive_dmerge(1), [np.nan, np.nan, 18])
    np.testing.assert_allclose(
        sequence.exclusive_ymerge_max(1), [np.nan, np.nan, 18 / 64]
    )
    assert ak.all(np.isnan(sequence.exclusive_dmerge(2)))
    subjets = sequence.exclusive_subjets(sequence.exclusive_jets(1), 5)
    assert subjets.E.tolist() == [[], [], [[5.0, 3.0]]]


def test_history_is_a_tree_over_the_inputs():
    particles = ak.Array(
        [
            [
                {"px": 3, "py": 0, "pz": 0, "E": 3},
                None,
                {"px": 0, "py": 4, "pz": 0, "E": 4},
            ]
        ]
    )
    (history,) = awkjet.ClusterSequence(particles, "durham").history
    assert history.parent1.tolist() == [None, None, None, 2, 3]
    assert history.parent2.tolist() == [None, None, None, 0, None]
    assert history.child.tolist() == [3, None, 3, 4, None]
    assert history.distance.tolist() == [None, None, None, 18, 16 * 49]
    assert history.pt.tolist() == [3, 0, 4, 5, 5]


def test_no_query_clusters_again(monkeypatch):
    expected = awkjet.cluster(EE, "kt", R=1.0, min_pt=5, constituents=True)
    sequence = awkjet.ClusterSequence(EE, "kt", R=1.0, threads=2)
    monkeypatch.delattr(merge_loop, "cluster_events")
    jets = sequence.inclusive_jets(min_pt=5, constituents=True)
    assert ak.array_equal(jets, expected)
    assert ak.all(
        ak.num(sequence.exclusive_jets(dcut=9)) == sequence.n_exclusive_jets(9)
    )
    assert ak.all(ak.num(sequence.history) == 2 * ak.num(EE))
    subjets = sequence.exclusive_subjets(jets, 3, constituents=True)
    np.testing.assert_allclose(
        ak.ravel(ak.sum(subjets.E, axis=-1)), ak.ravel(jets.E), rtol=1e-13
    )
    assert ak.array_equal(
        ak.sort(ak.flatten(subjets.constituent_index, axis=-1)), jets.constituent_index
    )


def test_the_largest_scale_so_far_is_the_least_dcut():
    sequence = awkjet.ClusterSequence(EE[0], "jade")
    for n in range(1, 30):
        dcut = sequence.exclusive_dmerge_max(n)
        assert (
            sequence.n_exclusive_jets(dcut)
            <= n
            < sequence.n_exclusive_jets(np.nextafter(dcut, 0))
        )


def test_anti_kt_answers_exclusive_queries_with_a_warning():
    sequence = awkjet.ClusterSequence(EE[:3])
    for query in (
        sequence.exclusive_jets,
        sequence.exclusive_dmerge,
        sequence.n_exclusive_jets,
    ):
        with pytest.warns(UserWarning, match="no physical meaning") as caught:
            assert len(query(2)) == 3
        assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "choose",
    [
        lambda jets: jets[:, ::-1],
        lambda jets: jets[:, [0, 0, 2]],
        lambda jets: jets[:, 1],
        lambda jets: jets[:, :0],
        lambda jets: ak.pad_none(jets, 6),
        lambda jets: ak.mask(jets, np.arange(len(jets)) % 2 == 0),
        lambda jets: ak.firsts(jets[:, 4:]),
    ],
)
def test_subjets_of_chosen_jets(choose):
    sequence = awkjet.ClusterSequence(EE, "durham", threads=2)
    jets = sequence.exclusive_jets(4)
    expected = choose(sequence.exclusive_subjets(jets, 2))
    assert sequence.exclusive_subjets(choose(jets), 2).tolist() == expected.tolist()


def test_subjets_in_one_event_and_in_nested_masked_events():
    whole = awkjet.ClusterSequence(EE[:4], "durham")
    expected = whole.exclusive_subjets(whole.exclusive_jets(2), 3)
    for select in (
        lambda a: a[1],
        lambda a: ak.unflatten(ak.mask(a, [True, False, True, True]), [3, 0, 1]),
    ):
        sequence = awkjet.ClusterSequence(select(EE[:4]), "durham")
        assert (
            sequence.exclusive_subjets(sequence.exclusive_jets(2), 3).tolist()
            == select(expected).tolist()
        )
    single = awkjet.ClusterSequence(EE[1], "durham")
    assert (
        single.exclusive_subjets(single.exclusive_jets(2)[0], 3).tolist()
        == expected[1, 0].tolist()
    )


def test_subjets_of_foreign_jets_are_refused():
    sequence = awkjet.ClusterSequence(EE[:4], "durham")
    jets = sequence.exclusive_jets(2)
    with pytest.raises(ValueError, match="event 0 is not in its history"):
        sequence.exclusive_subjets(jets[::-1], 2)
    for fewer in (jets[1:], jets[:1]):
        with pytest.raises(ValueError, match="same events"):
            sequence.exclusive_subjets(fewer, 2)
    with pytest.raises(ValueError, match="part of another"):
        sequence.exclusive_subjets(
            ak.concatenate([jets, sequence.exclusive_jets(1)], axis=1), 2
        )
    with pytest.raises(ValueError, match="give n_jets, dcut or ycut"):
        sequence.exclusive_subjets(jets)


def test_a_sequence_survives_pickle():
    sequence = awkjet.ClusterSequence(EE[5:9], "durham")
    restored = pickle.loads(pickle.dumps(sequence))
    assert (
        restored.exclusive_jets(2, constituents=True).tolist()
        == sequence.exclusive_jets(2, constituents=True).tolist()
    )


def test_jet_index_follows_cut_and_reordered_jets():
    particles = ak.mask(ak.pad_none(EE[:5], 120), [True, False, True, True, True])
    jets = awkjet.cluster(particles, min_pt=2, constituents=True)[:, :3][:, ::-1]
    expected = [None if event is None else [None] * len(event) for event in particles]
    for event, lists in zip(expected, jets.constituent_index.tolist(), strict=True):
        for jet, members in enumerate(lists or []):
            for member in members:
                event[member] = jet
    assert awkjet.jet_index(jets, particles).tolist() == expected
    assert awkjet.jet_index(jets[0], particles[0]).tolist() == expected[0]


def test_jet_index_of_subjets_counts_through_the_event():
    sequence = awkjet.ClusterSequence(EE[:5], "durham")
    subjets = sequence.exclusive_subjets(
        sequence.exclusive_jets(2), 2, constituents=True
    )
    index = awkjet.jet_index(subjets, EE[:5])
    assert (
        ak.local_index(index)[index == 3].tolist()
        == subjets.constituent_index[:, 1, 1].tolist()
    )


def test_jet_index_refuses_what_does_not_match():
    jets = awkjet.cluster(EE[:5], constituents=True)
    with pytest.raises(ValueError, match="other particles"):
        awkjet.jet_index(jets, EE[:5, :3])
    with pytest.raises(ValueError, match="same events"):
        awkjet.jet_index(jets, EE[:4])
    with pytest.raises(IndexError, match="constituents=True"):
        awkjet.jet_index(awkjet.cluster(EE[:5]), EE[:5])


def test_jet_index_leaves_out_masked_constituents():
    particles = EE[:5]
    jets = awkjet.cluster(particles, constituents=True)
    expected = ak.mask(awkjet.jet_index(jets, particles), particles.E > 1)
    is_hard = jets.constituents.E > 1
    for name in ("constituent_index", "constituents"):
        jets[name] = ak.mask(jets[name], is_hard)
    assert awkjet.jet_index(jets, particles).tolist() == expected.tolist()


def test_jet_index_tells_indices_into_constituents_from_those_into_events():
    particles = ak.zip(
        {"pt": [[10.0, 1, 50, 5]], "eta": [[0, 0.1, 2, 2.1]], "phi": 0, "mass": 0}
    )
    jets = awkjet.cluster(awkjet.weighted(particles, 2), constituents=True)
    assert awkjet.jet_index(jets, particles).tolist() == [[1, 1, 0, 0]]
    subjets = awkjet.cluster(jets.constituents, R=0.05, constituents=True)
    assert awkjet.jet_index(subjets, jets.constituents).tolist() == [[[0, 1], [0, 1]]]
    for misplaced in (subjets, subjets[:, 0], subjets[:, 0, 0]):
        with pytest.raises(ValueError, match=r"may be jets\.constituents"):
            awkjet.jet_index(misplaced, particles)
