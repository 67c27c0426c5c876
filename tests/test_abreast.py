"""Short lists, which `auto` clusters eight at a time."""

import awkward as ak
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import events, reference
from support.definitions import kt_family, off_cylinder, on_cylinder
from support.events import WITH_TIES, WITHOUT_TIES, batch, random_events

import awkjet
from awkjet._engine.strategies import LONGEST_ABREAST
from awkjet._kernels import merge_loop


def histories(lists, definition, strategy="auto"):
    return awkjet.ClusterSequence(batch(lists), definition, strategy=strategy).history


def several(kinds, largest):
    return st.lists(random_events(kinds, largest), min_size=1, max_size=12)


@given(several(WITHOUT_TIES, LONGEST_ABREAST), kt_family)
def test_same_histories_as_one_by_one(lists, definition):
    assert ak.array_equal(
        histories(lists, definition), histories(lists, definition, "tiled")
    )


@pytest.mark.parametrize(
    "definition",
    [
        *(
            algorithm(1.0, recombination=scheme)
            for algorithm in (awkjet.Kt, awkjet.Cambridge)
            for scheme in ("pt", "Et2", "WTA_pt", "WTA_modp", "E0", "p")
        ),
        awkjet.VariableR(3, 0.1, 1),
        awkjet.EEGenKt(0.7, -1),
        awkjet.Valencia(1, 1.2),
        awkjet.EECambridge(0.001),
        awkjet.Centauro(1),
        awkjet.Durham(),
        awkjet.Jade(),
    ],
    ids=str,
)
def test_every_measure_and_scheme(definition):
    particles = events.sample("ee")[:100]
    cut = {} if definition.has_inclusive_jets else {"n_jets": 4}
    auto, tiled = (
        awkjet.cluster(particles, definition, strategy=s, constituents=True, **cut)
        for s in ("auto", "tiled")
    )
    reference.assert_same_jets(auto, tiled)


@given(several(WITH_TIES + WITHOUT_TIES, 90), on_cylinder | off_cylinder)
def test_valid_histories_with_ties(lists, definition):
    found = histories(lists, definition)
    for k in {0, len(lists) - 1}:
        reference.assert_valid_history(definition, lists[k], found[k])


@given(several(WITH_TIES, LONGEST_ABREAST), on_cylinder | off_cylinder)
def test_ties_do_not_depend_on_a_lists_neighbours(lists, definition):
    together = histories(lists, definition)
    for k, alone in enumerate(lists):
        assert together[k].tolist() == histories([alone], definition)[0].tolist()


def test_only_live_particles_count(monkeypatch):
    particles = events.sample("dijet")[:20]
    kept = ak.local_index(particles) % 12 == 0
    weighted = awkjet.weighted(particles, 1.0 * kept)
    expected = awkjet.cluster(particles[kept], constituents=True, strategy="tiled")
    assert ak.max(ak.num(particles)) > LONGEST_ABREAST

    monkeypatch.delattr(merge_loop, "cluster_events")
    jets = awkjet.cluster(weighted, constituents=True)
    assert jets.px.tolist() == expected.px.tolist()
    assert jets.constituent_index.tolist() == (12 * expected.constituent_index).tolist()


def test_every_length_up_to_and_past_the_limit():
    event = events.uniform(np.random.default_rng(1), LONGEST_ABREAST + 3)
    lists = [event[:n] for n in range(len(event), -1, -1)] + [0 * event[:5]]
    definition = awkjet.Kt(1.0)
    assert ak.array_equal(
        histories(lists, definition), histories(lists, definition, "tiled")
    )
