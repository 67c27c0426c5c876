"""Random and adversarial events: strategies agree, and every history replays as valid."""

import awkward as ak
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import events, reference
from support.definitions import kt_family, off_cylinder, on_cylinder, radii
from support.events import (
    WITH_TIES,
    WITHOUT_TIES,
    batch,
    cartesian,
    random_events,
    rows,
)

import awkjet
from awkjet._engine.strategies import STRATEGIES
from awkjet._kernels.strategies.tiled import Tiled

# The usual reach hides mistakes, and the usual threshold keeps small events in one cell.
tilings = st.just(Tiled()) | st.builds(
    lambda reach, single, ring: Tiled(
        reach_in_spacings=reach, single_cell_up_to=single, ring_from=ring
    ),
    st.sampled_from([1.6, 0.5, 0.02, 6.0]),
    st.sampled_from([0, 16]),
    st.sampled_from([0.0, 8.0]),
)


def history_with(tiling, event, definition):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(STRATEGIES, "tiled", (tiling,))
        return awkjet.ClusterSequence(event, definition, strategy="tiled").history


@given(random_events(), kt_family, tilings)
def test_tiled_equals_brute_without_ties(event, definition, tiling):
    expected = awkjet.ClusterSequence(event, definition, strategy="brute").history
    assert history_with(tiling, event, definition).tolist() == expected.tolist()


@pytest.mark.parametrize("algorithm", ["antikt", "kt", "cambridge"])
def test_rings_and_prefetching_change_nothing(algorithm):
    event, definition = (
        events.sample("pbpb")[0, ::4],
        awkjet.definition(algorithm, R=1.2),
    )
    eager = history_with(Tiled(ring_from=1.0, cached_up_to=1024), event, definition)
    plain = history_with(Tiled(ring_from=np.inf), event, definition)
    assert ak.array_equal(eager, plain)


@given(random_events(WITH_TIES + WITHOUT_TIES, 150), on_cylinder, tilings)
def test_tiled_replays_as_valid(event, definition, tiling):
    reference.assert_valid_history(
        definition, event, history_with(tiling, event, definition)
    )


@given(random_events(WITH_TIES, 60), kt_family)
def test_brute_replays_as_valid(event, definition):
    history = awkjet.ClusterSequence(event, definition, strategy="brute").history
    reference.assert_valid_history(definition, event, history)


@given(random_events(WITH_TIES + WITHOUT_TIES, 150), off_cylinder)
def test_ee_algorithms_replay_as_valid(event, definition):
    reference.assert_valid_history(
        definition, event, awkjet.ClusterSequence(event, definition).history
    )


@given(random_events((events.uniform, events.coincident, events.padded), 150), radii)
def test_centauro_replays_as_valid(event, R):
    definition = awkjet.Centauro(R=R)
    reference.assert_valid_history(
        definition, event, awkjet.ClusterSequence(event, definition).history
    )


@given(random_events(largest=60), kt_family)
def test_jets_equal_the_plain_reference(event, definition):
    jets = awkjet.cluster(event, definition, constituents=True)
    assert jets.constituent_index.tolist() == reference.inclusive_jets(
        definition, event
    )


@given(
    st.lists(random_events(WITH_TIES + WITHOUT_TIES, 600), min_size=2, max_size=4),
    kt_family,
)
def test_an_event_does_not_depend_on_its_neighbours(several, definition):
    together = awkjet.ClusterSequence(batch(several), definition).history
    for event, history in zip(several, together, strict=True):
        assert (
            awkjet.ClusterSequence(event, definition).history.tolist()
            == history.tolist()
        )


@given(
    random_events(WITH_TIES + WITHOUT_TIES),
    kt_family,
    st.sampled_from(["E", "pt2", "Et", "WTA_pt"]),
)
def test_every_particle_is_in_one_finite_jet(event, definition, scheme):
    jets = awkjet.cluster(event, definition, recombination=scheme, constituents=True)
    assert (
        sorted(ak.flatten(jets.constituent_index).tolist())
        == np.flatnonzero(event.any(axis=1)).tolist()
    )
    assert np.isfinite(rows(jets)).all()
    assert np.all(np.diff(ak.to_numpy(jets.pt2)) <= 0)


def test_the_replay_notices_a_wrong_history():
    event = events.uniform(np.random.default_rng(1), 30)
    history = awkjet.ClusterSequence(event, "kt", R=1.0).history
    with pytest.raises(AssertionError):
        reference.assert_valid_history(awkjet.Cambridge(R=1.0), event, history)


@pytest.mark.parametrize(
    ("algorithm", "strategy"),
    [
        (a, s)
        for a in ("antikt", "kt", "cambridge")
        for s in STRATEGIES
        if s != "closest_pair" or a == "cambridge"
    ],
)
@pytest.mark.parametrize(
    ("particles", "R"),
    [
        (np.array([[3.0, 0, 0, 3], [0, 5, 0, 5]]), np.pi / 2),
        (np.array([[3.0, 0, 0, 3], [-5, 0, 0, 5]]), np.pi),
        (ak.zip({"pt": [3, 5], "eta": [0.25, 0.75], "phi": 1.0, "mass": 0}), 0.5),
        (ak.zip({"pt": [3, 5], "eta": 0.0, "phi": [-0.2, 0.2], "mass": 1}), 0.4),
        (ak.zip({"pt": [3, 5], "eta": [0, 0.375], "phi": [0, 0.5], "mass": 0}), 0.625),
    ],
)
def test_a_pair_at_exactly_R_does_not_merge(particles, R, algorithm, strategy):
    assert len(awkjet.cluster(particles, algorithm, R=R, strategy=strategy)) == 2
    assert (
        len(awkjet.cluster(particles, algorithm, R=R * (1 + 1e-14), strategy=strategy))
        == 1
    )


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_cambridge_sends_the_softest_jet_to_the_beam_first(strategy):
    event = cartesian([5.0, 1.0, 9.0, 3.0], [-3.0, -1.0, 1.0, 3.0], 0.0)
    sequence = awkjet.ClusterSequence(event, "cambridge", strategy=strategy)
    assert sequence.history.parent1[4:].tolist() == [1, 3, 0, 2]
    assert sequence.exclusive_jets(2).pt.tolist() == [9.0, 5.0]
