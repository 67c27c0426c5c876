"""Every shape and spelling of input gives the same jets; bad input says what is wrong."""

import pickle

import awkward as ak
import numpy as np
import pytest
import vector
from support.events import rows, sample, stored

import awkjet

EVENTS = ak.to_packed(sample("minbias")[:6, :40])


def jets_of(particles, **options):
    jets = awkjet.cluster(particles, R=0.8, constituents=True, **options)
    assert ak.is_valid(jets)
    return jets


def plain(particles):
    return jets_of(particles)[["px", "py", "pz", "E", "constituent_index"]].tolist()


EXPECTED = plain(EVENTS)


@pytest.mark.parametrize(
    "names",
    [
        "x y z t",
        "px py pz energy",
        "px y theta e",
        "x py eta tau",
        "pt phi eta mass",
        "rho phi theta M",
        "pt phi pz m",
        "pt phi eta E",
    ],
)
@pytest.mark.parametrize("with_behaviour", [False, True])
def test_coordinate_systems(names, with_behaviour):
    source = vector.zip({name: EVENTS[name] for name in EVENTS.fields})
    columns = {name: getattr(source, name) for name in names.split()}
    as_vector = ak.zip(columns, with_name="Momentum4D", behavior=source.behavior)
    converted = {name: getattr(as_vector, name) for name in EVENTS.fields}
    jets = jets_of(vector.zip(columns) if with_behaviour else ak.zip(columns))
    assert jets.constituent_index.tolist() == jets_of(EVENTS).constituent_index.tolist()
    np.testing.assert_allclose(rows(jets), rows(jets_of(ak.zip(converted))), rtol=1e-10)
    np.testing.assert_allclose(
        ak.ravel(ak.sum(jets.constituents.x, axis=-1)), ak.ravel(jets.px), rtol=1e-9
    )


def test_a_position_or_rapidity_is_not_taken_for_momentum():
    cluttered = ak.zip(
        {
            **{n: EVENTS[n] for n in EVENTS.fields},
            "x": 1.0,
            "y": 2.0,
            "z": 3.0,
            "t": 4.0,
        }
    )
    assert plain(cluttered) == EXPECTED
    assert jets_of(cluttered).constituents.y[0, 0, 0] == 2.0


def test_negative_mass_means_negative_mass_squared():
    (jet,) = awkjet.cluster(ak.zip({"pt": [5], "eta": 0, "phi": 0, "mass": -3}))
    assert jet.E == 4


@pytest.mark.parametrize(
    "select",
    [
        lambda a: a[1:],
        lambda a: a[::-2],
        lambda a: a[[3, 3, 0]],
        lambda a: a[np.arange(6) % 2 == 0],
        lambda a: a[:0],
        lambda a: a[2],
        lambda a: ak.mask(a, np.arange(6) % 3 > 0),
        lambda a: ak.pad_none(a, 8, axis=0),
        lambda a: ak.unflatten(a, [2, 0, 4]),
        lambda a: ak.unflatten(a, [2, 0, 4])[::-1, 1:],
        lambda a: ak.firsts(ak.unflatten(a, [2, 0, 4])),
        lambda a: ak.to_regular(ak.unflatten(a, 3), axis=1),
        lambda a: ak.mask(
            ak.unflatten(ak.mask(a, np.arange(6) > 0), 2), [True, False, True]
        ),
    ],
)
def test_outer_structure_comes_back(select):
    jets, expected = jets_of(select(EVENTS)), select(jets_of(EVENTS))
    assert jets.tolist() == expected.tolist()
    assert jets.type == expected.type


def test_particles_after_a_cut():
    cut = EVENTS[EVENTS.pz > 0][:, 1:][:, ::-1]
    assert jets_of(cut).tolist() == jets_of(ak.Array(cut.tolist())).tolist()


@pytest.mark.parametrize("through_arrow", [False, True])
def test_missing_and_zero_particles_join_no_jet_and_keep_their_places(through_arrow):
    keep = EVENTS.pz > 0
    places = ak.local_index(EVENTS)[keep]
    expected = jets_of(EVENTS[keep])
    one_field_missing = ak.with_field(EVENTS, ak.mask(EVENTS.E, keep), "E")
    for particles in (
        ak.mask(EVENTS, keep),
        awkjet.weighted(EVENTS, keep),
        one_field_missing,
    ):
        jets = jets_of(
            ak.from_arrow(ak.to_arrow(particles)) if through_arrow else particles
        )
        assert np.array_equal(rows(jets), rows(expected))
        assert (
            ak.flatten(jets.constituent_index, axis=2).tolist()
            == places[ak.flatten(expected.constituent_index, axis=2)].tolist()
        )
        assert jets.constituents.tolist() == expected.constituents.tolist()


def test_unions_of_different_particles():
    polar = ak.with_field(stored("minbias")[:6, :40], 13, "pdgId")
    expected = jets_of(EVENTS).constituent_index.tolist()
    within = jets_of(ak.concatenate([EVENTS[:, :10], polar[:, 10:]], axis=1))
    assert within.constituent_index.tolist() == expected
    assert sum(
        "pdgId" in c for c in ak.flatten(ak.flatten(within.constituents)).tolist()
    ) == ak.count(polar.pt[:, 10:])
    across = ak.concatenate([EVENTS[:2], polar[2:]])
    assert jets_of(across).constituent_index.tolist() == expected
    masked = ak.concatenate([ak.mask(EVENTS[:2], [False, True]), polar[2:]])
    assert jets_of(masked).constituent_index.tolist() == [None, *expected[1:]]


def test_records_of_lists():
    columns = {name: EVENTS[name] for name in EVENTS.fields}
    extras = {
        "charge": ak.ones_like(EVENTS.px),
        "run": np.arange(6),
        "muons": EVENTS.px[:, :2],
    }
    record = ak.zip({**columns, **extras}, depth_limit=1)
    assert plain(record) == plain(columns) == EXPECTED
    assert plain(record[1]) == EXPECTED[1]
    assert jets_of(record).constituents.fields == [*columns, "charge"]


def test_numpy_and_regular_arrays():
    short = EVENTS[:, :5]
    block = rows(short).reshape(6, 5, 4)
    for particles in (
        block,
        np.asfortranarray(block),
        block.astype(">f8"),
        ak.Array(block),
        ak.to_regular(short),
        ak.to_numpy(ak.to_regular(short)),
        short.tolist(),
    ):
        assert plain(particles) == plain(short)
    assert plain(block[0]) == plain(short)[0]
    assert len(awkjet.cluster(np.array([[3, 0, 4, 5]]))) == 1


@pytest.mark.parametrize(
    "particles", [[], [[], []], [[None], None], np.empty((0, 4)), EVENTS[:, :0]]
)
def test_no_particles_give_no_jets(particles):
    jets = jets_of(particles)
    assert len(jets) == len(particles)
    assert ak.count(jets.pt) == 0


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, 1e200])
@pytest.mark.parametrize("field", ["pt", "eta", "phi", "mass"])
def test_the_first_bad_value_is_named(field, bad):
    particles = ak.values_astype(stored("minbias"), np.float64)
    event = ak.local_index(particles, axis=0)
    spoilt = ((event == 700) | (event == 900)) & (ak.local_index(particles) >= 3)
    particles = ak.with_field(particles, ak.where(spoilt, bad, particles[field]), field)
    with pytest.raises(
        ValueError, match=f"event 700, particle 3 has {field} = "
    ) as caught:
        awkjet.cluster(particles, threads=2)
    assert pickle.loads(pickle.dumps(caught.value)).location == (700, 3)
    assert len(
        awkjet.cluster(ak.mask(particles, (event != 700) & (event != 900)))
    ) == len(particles)


def test_a_bad_value_is_named_through_lists_and_options():
    good = {"px": 1.0, "py": 0.0, "pz": 0.0, "E": 1.0}
    nested = ak.Array([None, [], [[good], None, [None, good, {**good, "pz": np.nan}]]])
    with pytest.raises(ValueError, match="event 2, list 2, particle 2 has pz = nan"):
        awkjet.cluster(nested)


@pytest.mark.parametrize(
    ("particles", "error", "message"),
    [
        (
            stored("ee")[["px", "py", "pz"]],
            TypeError,
            "fields px, py, pz, with neither.*with_field",
        ),
        (ak.Array([[{"a": 1}]]), TypeError, "fields a, which give no momentum"),
        (ak.Array([[1.0, 2.0]]), TypeError, "must be records"),
        (np.ones((5, 3)), TypeError, "last axis"),
        ("events.root", TypeError, "not str"),
        (EVENTS[0, 0], TypeError, "not a single one"),
        (ak.with_field(EVENTS, 1j, "E"), TypeError, "real numbers"),
        (
            {"px": [[1]], "py": [[1, 2]], "pz": [[1]], "E": [[1]]},
            ValueError,
            "different lengths",
        ),
        (ak.zip({"pt": [1], "eta": 999, "phi": 0, "mass": 0}), ValueError, "eta = 999"),
    ],
)
def test_bad_input_names_its_cause(particles, error, message):
    with pytest.raises(error, match=message):
        awkjet.cluster(particles)


def test_oversized_events_are_refused_before_they_are_read():
    def event(n):
        return np.broadcast_to(np.nan, (n, 4))

    with pytest.raises(
        ValueError, match="10,000,001 particles, but the limit is 10,000,000"
    ):
        awkjet.cluster(event(10_000_001))
    with pytest.raises(ValueError, match="'brute' takes at most 5,000: use 'tiled'"):
        awkjet.cluster(event(5_001), strategy="brute")
    with pytest.raises(ValueError, match="the limit for durham is 200,000"):
        awkjet.cluster(event(200_001), "durham", n_jets=2)


def test_a_record_of_lists_keeps_its_fields_where_events_are_masked():
    record = {
        "pt": [[1.0], None],
        "eta": [[0], [0]],
        "phi": [[0], [0]],
        "mass": [[0], [0]],
        "id": [[7], [8]],
    }
    assert jets_of(ak.Array(record)).constituents.id.tolist() == [[[7]], None]
