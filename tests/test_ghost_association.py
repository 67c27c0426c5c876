import awkward as ak
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import events
from support.areas import pt_of
from support.events import batch, random_events, sample

import awkjet
from awkjet import AntiKt, Cambridge, Durham, GenKt, Kt


def at(*places, **fields):
    """Massless objects at these azimuths."""
    return [
        {"pt": 10.0 + phi, "eta": 0.0, "phi": phi, "mass": 0.0, **fields}
        for phi in places
    ]


@pytest.mark.parametrize(
    ("name", "definition", "n_jets"),
    [
        ("dijet", AntiKt(), None),
        ("dijet", Kt(0.6), None),
        ("dijet", Cambridge(0.8), None),
        ("dijet", GenKt(0.5, 0.5, recombination="WTA_pt"), None),
        ("dijet", Kt(1.0), 4),
        ("ee", Durham(), 4),
    ],
)
def test_equals_fastjet_with_scaled_ghosts(name, definition, n_jets):
    from support import oracle  # noqa: PLC0415 (it skips without FastJet)

    particles, objects = sample(name)[:10], sample(name)[10:20]
    joint = ak.concatenate([particles, awkjet.weighted(objects, 1e-30)], axis=1)
    jets = awkjet.cluster(particles, definition, n_jets=n_jets, ghosts={"b": objects})
    for found, n, sequence in zip(
        jets, ak.num(particles), oracle.sequences(joint, definition), strict=True
    ):
        theirs = (
            sequence.exclusive_jets(n_jets) if n_jets else sequence.inclusive_jets(1e-9)
        )
        expected = [
            [k - n for k in jet["constituent_index"] if k >= n]
            for jet in oracle.as_records(theirs)
        ]
        assert found.b_index.tolist() == expected
    assert ak.sum(ak.num(jets.b, axis=2)) > 100
    assert (
        ak.flatten(jets.b.px, axis=2).tolist()
        == objects.px[ak.flatten(jets.b_index, axis=2)].tolist()
    )


@pytest.mark.parametrize(
    "definition",
    [
        AntiKt(),
        AntiKt(1.0, recombination="Et"),
        Kt(0.6),
        Kt(1.0, recombination="pt2"),
        Cambridge(0.8),
        Cambridge(0.4, recombination="WTA_pt"),
        GenKt(0.5, 0.5),
        GenKt(0.7, -0.3),
        awkjet.VariableR(10, 0.1, 1.0),
    ],
    ids=str,
)
@pytest.mark.parametrize("n_ghosts", [1, 4, 30])
def test_few_ghosts_join_the_jets_that_clustering_them_gives(definition, n_ghosts):
    particles = sample("dijet")[:60]
    # Some lie amid the jets, and some anywhere.
    near = ak.with_field(particles, 1.06 * particles.px, "px")[:, :n_ghosts]
    ghosts = {"near": near, "any": sample("dijet")[60:120, :n_ghosts]}
    jets = awkjet.cluster(particles, definition, ghosts=ghosts)
    for name, objects in ghosts.items():
        parts = [awkjet.weighted(particles, 1.0), awkjet.weighted(objects, 2.0**-100)]
        joint = awkjet.cluster(
            ak.concatenate(parts, axis=1), definition, min_pt=1e-9, constituents=True
        )
        index = joint.constituent_index - ak.num(particles)
        assert jets[f"{name}_index"].tolist() == index[index >= 0].tolist()


@pytest.mark.parametrize("algorithm", ["kt", "cambridge"])
def test_ghosts_that_meet_go_on_together(algorithm):
    particles = ak.Array([at(0.0)] * 3)
    ghosts = ak.Array([at(0.35), at(0.35, 0.41), at(0.39, 0.5)])
    jets = awkjet.cluster(particles, algorithm, ghosts={"b": ghosts})
    assert jets.b_index.tolist() == [[[0]], [[0, 1]], [[]]]


@given(
    random_events(events.WITHOUT_TIES + events.WITH_TIES, 150),
    random_events(events.WITHOUT_TIES + events.WITH_TIES, 150),
    st.sampled_from(["antikt", "kt", "cambridge"]),
)
def test_ghosts_change_no_jet_and_join_one_at_most(event, others, algorithm):
    particles, objects = (
        batch([event, event[:0], event]),
        batch([others, others, others[:0]]),
    )
    plain = awkjet.cluster(particles, algorithm, constituents=True)
    jets = awkjet.cluster(
        particles, algorithm, constituents=True, ghosts={"b": objects}
    )
    assert ak.is_valid(jets)
    assert jets[plain.fields].tolist() == plain.tolist()
    taken = ak.flatten(jets.b_index, axis=2).tolist()
    assert len(set(taken[0])) == len(taken[0])
    assert taken[1:] == [[], []]


@pytest.mark.parametrize("algorithm", ["antikt", "kt", "cambridge"])
def test_a_particles_own_ghost_joins_its_jet(algorithm):
    particles = sample("dijet")[:150]
    jets = awkjet.cluster(
        particles,
        algorithm,
        min_pt=5,
        constituents=True,
        ghosts={"b": particles},
        threads=2,
    )
    assert jets.b_index.tolist() == jets.constituent_index.tolist()


def test_collections_and_areas_do_not_sway_each_other():
    particles, one, other = (sample("dijet")[k : k + 3] for k in (0, 3, 6))
    both = awkjet.cluster(particles, "kt", ghosts={"a": one, "b": other}, area="active")
    assert (
        both.a.tolist() == awkjet.cluster(particles, "kt", ghosts={"a": one}).a.tolist()
    )
    assert (
        both.area.tolist()
        == awkjet.cluster(particles, "kt", area="active").area.tolist()
    )


def test_structures_line_up():
    particles = ak.Array([at(1.0, 2.0), None, at(1.0), at(2.0)])
    objects = ak.Array(
        [[None, *at(1.1, 3.0, 2.1, id=5)], at(1.0, id=5), None, at(2.2, id=5)]
    )
    jets = awkjet.cluster(particles, ghosts={"b": objects})
    assert jets.b_index.tolist() == [[[3], [1]], None, [[]], [[0]]]
    assert jets.b.id.tolist() == [[[5], [5]], None, [[]], [[5]]]
    assert awkjet.cluster(particles[0], ghosts={"b": objects[0]}).b_index.tolist() == [
        [3],
        [1],
    ]
    empty = awkjet.cluster(particles[:0], ghosts={"b": objects[:0]})
    assert empty.type.content == jets.type.content
    assert awkjet.cluster(particles[:1], ghosts={"b": [[]]}).b_index.tolist() == [
        [[], []]
    ]


def test_ghosts_keep_their_methods_and_attributes():
    class Tagged(ak.Array):
        def twice(self):
            return 2 * self["pt"]

    objects = ak.Array(
        [at(1.0)],
        with_name="Tagged",
        behavior={("*", "Tagged"): Tagged},
        attrs={"a": 1, "b": 1},
    )
    jets = awkjet.cluster(ak.Array([at(1.0)], attrs={"a": 0}), ghosts={"b": objects})
    assert jets.b.twice().tolist() == [[[22.0]]]
    assert dict(jets.attrs) == {"a": 0, "b": 1}


def test_ghosts_count_towards_an_algorithms_limit():
    with pytest.raises(ValueError, match="200,001 particles and ghosts, but the limit"):
        awkjet.cluster(
            np.ones((1, 4)), "durham", n_jets=1, ghosts={"b": np.ones((200_000, 4))}
        )


def test_an_events_ghosts_serve_all_its_subjets():
    particles, objects = ak.Array([at(1.0, 1.3, 3.0)]), ak.Array([at(3.0, 1.29)])
    jets = awkjet.cluster(particles, constituents=True)
    subjets = awkjet.cluster(jets.constituents, R=0.1, ghosts={"b": objects})
    assert subjets.b_index.tolist() == [[[[1], []], [[0]]]]
    assert ak.all(pt_of(subjets) > 10)


@pytest.mark.parametrize(
    ("ghosts", "message"),
    [
        (ak.Array([at(1.0)] * 2), "must be a dict"),
        ({"pt": [at(1.0)] * 2}, "clashes"),
        ({"area": [at(1.0)] * 2}, "clashes"),
        ({"constituent": [at(1.0)] * 2}, "clashes"),
        ({"b": [at(1.0)] * 2, "b_index": [at(1.0)] * 2}, "clashes"),
        ({"b": [at(1.0)]}, r"ghosts\['b'\] must be for the same events"),
        ({"b": at(1.0, 2.0)}, r"ghosts\['b'\] must be .* list"),
        ({"b": [[at(1.0)]] * 2}, "nested more deeply"),
        ({"b": [[{"pt": 1.0}]] * 2}, r"ghosts\['b'\]: .* no momentum"),
        (
            {"b": [at(1.0), at(1.0, np.nan)]},
            r"event 1, particle 1 of ghosts\['b'\] has",
        ),
    ],
)
def test_bad_ghosts(ghosts, message):
    with pytest.raises((ValueError, TypeError), match=message):
        awkjet.cluster(ak.Array([at(1.0)] * 2), ghosts=ghosts)
