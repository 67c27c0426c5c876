"""``awkjet.fastjet`` on input that the ``fastjet`` package gets wrong, and its errors."""

import pickle
import subprocess
import sys

import awkward as ak
import numpy as np
import pytest
from support.drop_in import CALLS, ask, assert_close
from support.events import MOMENTUM, batch, cartesian, sample, stored

import awkjet
from awkjet import fastjet

EVENTS = ak.to_packed(sample("ttbar")[:5, :60])
KT = fastjet.JetDefinition(fastjet.kt_algorithm, 0.8)
EVERY_CALL = pytest.mark.parametrize(("name", "arguments"), CALLS, ids=str)


def answer(particles, name, arguments):
    result = ask(fastjet.ClusterSequence(particles, KT), name, arguments)
    assert ak.is_valid(result)
    return result


def test_importing_awkjet_imports_neither_the_drop_in_nor_the_package():
    code = (
        "import sys, awkjet; assert 'awkjet.fastjet' not in sys.modules;"
        "from awkjet import fastjet; assert 'fastjet' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=100)


@EVERY_CALL
def test_an_events_result_depends_on_no_slice_mask_nesting_or_short_neighbour(
    name, arguments
):
    whole = answer(EVENTS, name, arguments)
    expected = whole.tolist()
    for where in (slice(1, None), [3, 0, 0], slice(0)):
        assert answer(EVENTS[where], name, arguments).tolist() == whole[where].tolist()
    assert answer(EVENTS[:0], name, arguments).type.content == whole.type.content

    short = ak.concatenate([EVENTS[:1, :0], EVENTS[:1], EVENTS[:1, :1], EVENTS[:1, :0]])
    result = answer(short, name, arguments)
    assert (len(result), result.tolist()[1]) == (4, expected[0])

    masked = ak.mask(EVENTS, [True, False, True, True, False])
    nested = ak.mask(ak.unflatten(masked, [2, 0, 1, 2]), [True, True, False, True])
    assert answer(nested, name, arguments).tolist() == [
        [expected[0], None],
        [],
        None,
        [expected[3], None],
    ]
    regular = ak.to_regular(ak.unflatten(EVENTS[:4], 2), axis=None)
    assert answer(regular, name, arguments).tolist() == [expected[:2], expected[2:4]]

    cut = EVENTS[EVENTS.px > 0]
    assert (
        answer(cut, name, arguments).tolist()
        == answer(ak.to_packed(cut), name, arguments).tolist()
    )


@pytest.mark.parametrize("length", [0, 1])
@EVERY_CALL
def test_a_short_single_event_is_a_batch_of_one(name, arguments, length):
    def first(sequence):
        jets = sequence.inclusive_jets()
        return jets if jets.ndim == 1 or not length else jets[:, 0]

    alone, in_batch = (
        ask(fastjet.ClusterSequence(each, KT), name, arguments, first)
        for each in (EVENTS[0, :length], EVENTS[:1, :length])
    )
    expected = in_batch.tolist() if name == "njettiness" else in_batch.tolist()[0]
    np.testing.assert_equal(ak.to_list(alone), expected)


def test_padding_is_in_no_jet_and_keeps_its_place():
    rows = cartesian([5, 0, 7], [0, 0, 2], 0)
    sequence = fastjet.ClusterSequence(ak.pad_none(batch([rows]), 4), KT)
    assert sequence.constituent_index().tolist() == [[[2], [0]]]
    assert sequence.n_particles().tolist() == [4]
    assert sequence.unclustered_particles().E.tolist() == [[0, 0]]
    assert sequence.unique_history_order().tolist() == [[0, 4, 1, 2, 5, 3]]
    assert sequence.exclusive_jets_softdrop_grooming().ptsoftdrop.tolist() == [7]


def test_equal_particles_stay_with_their_own_indices():
    particles = batch([cartesian([5, 5, 5, 5], [1, -1, 1, -1], 0)])
    sequence = fastjet.ClusterSequence(particles, KT)
    index = ak.flatten(sequence.exclusive_jets_constituent_index(4), axis=2)
    assert sorted(index[0]) == [0, 1, 2, 3]
    assert sequence.exclusive_jets(4).tolist() == particles[index].tolist()


def test_any_jets_of_the_history_may_be_handed_back():
    sequence = fastjet.ClusterSequence(EVENTS, KT)
    jets = sequence.inclusive_jets(2)
    merged = jets[sequence.has_parents(jets)]
    parents = sequence.get_parents(merged)
    assert ak.count(parents.px) > 20
    assert_close(ak.sum(parents.px, axis=-1), merged.px)
    assert ak.all(sequence.has_child(parents))
    assert sequence.get_child(parents[:, :, 1])[:, :, 0].tolist() == merged.tolist()
    assert not ak.any(sequence.has_parents(EVENTS))
    counts = sequence.n_exclusive_subjets(jets)
    assert counts.tolist() == ak.num(sequence.constituents(2), axis=2).tolist()


def test_jets_may_be_clustered_again():
    jets = fastjet.ClusterSequence(EVENTS, KT).inclusive_jets()
    plain = ak.zip({name: jets[name] for name in MOMENTUM})
    for call in CALLS:
        assert answer(jets, *call).tolist() == answer(plain, *call).tolist()


def test_only_momentum_columns_are_loaded_and_attributes_are_kept():
    particles = ak.to_packed(stored("ttbar")[:3][["pt", "eta", "phi", "mass"]])
    form, length, buffers = ak.to_buffers(ak.with_field(particles, 1, "charge"))
    charge = f"{form.content.content('charge').form_key}-data"
    loaders = {key: lambda value=value: value for key, value in buffers.items()}
    loaders[charge] = lambda: pytest.fail("the charge was loaded")
    virtual = ak.from_buffers(form, length, loaders, attrs={"origin": "file"})
    sequence = fastjet.ClusterSequence(virtual, KT)
    for call in CALLS:
        assert ask(sequence, *call).attrs["origin"] == "file"
    assert ak.count(sequence.constituents().pt) == ak.count(particles.pt)


def test_a_sequence_clusters_once(monkeypatch):
    sequence = fastjet.ClusterSequence(EVENTS, KT)
    monkeypatch.setattr(awkjet, "cluster", None)
    monkeypatch.setattr(awkjet, "ClusterSequence", None)
    for name, arguments in CALLS:
        if "softdrop" not in name:  # which reclusters the jets by angle
            assert len(ask(sequence, name, arguments)) == len(EVENTS)


def test_definitions():
    make, genkt = fastjet.JetDefinition, fastjet.genkt_algorithm
    jetdef = make(genkt, np.float32(0.5), 1, fastjet.WTA_pt_scheme, fastjet.N2Tiled)
    assert pickle.loads(pickle.dumps(jetdef)) == jetdef == make(3, 0.5, 1.0, 7, -3)
    assert jetdef == make(genkt, 0.5, 1, fastjet.N2Tiled, fastjet.WTA_pt_scheme)
    assert jetdef != make(genkt, 0.5, 1)
    assert (
        make(2, 0.4, fastjet.E_scheme, fastjet.Best)
        == make(2, 0.4, fastjet.Best)
        == make(2, 0.4)
    )
    assert make(fastjet.ee_kt_algorithm).is_spherical()

    jetdef = make(fastjet.antikt_algorithm, 0.8)
    jetdef.set_jet_algorithm(genkt)
    jetdef.set_extra_param(1)
    sequence = fastjet.ClusterSequence(EVENTS, jetdef)
    jetdef.set_recombination_scheme(fastjet.pt_scheme)
    assert sequence.jet_def() is jetdef
    assert not jetdef.has_same_recombiner(KT)
    assert_close(sequence.inclusive_jets(), answer(EVENTS, "inclusive_jets", {}))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda _: fastjet.PseudoJet(1, 0, 0, 1), NotImplementedError, "ak.zip"),
        (lambda _: fastjet.PtYPhiM(1, 0, 0), NotImplementedError, "ak.zip"),
        (lambda _: fastjet.ClusterSequence([], KT), NotImplementedError, "ak.zip"),
        (lambda _: fastjet.sorted_by_pt([]), NotImplementedError, "ak.zip"),
        (lambda _: KT([]), NotImplementedError, "ak.zip"),
        (lambda _: fastjet.SelectorPtMin, AttributeError, r"jets\[jets.pt"),
        (lambda _: fastjet.ClusterSequence(EVENTS, "kt"), TypeError, "JetDefinition"),
        (lambda _: fastjet.JetDefinition(3, 0.4), TypeError, "genkt_algorithm, R, p"),
        (lambda _: fastjet.JetDefinition(3, 0.4, fastjet.pt_scheme), TypeError, "R, p"),
        (lambda _: fastjet.JetDefinition(2, 0.4, 1.0), TypeError, r"algorithm, R\["),
        (lambda _: fastjet.JetDefinition(2, -1), ValueError, "R must be"),
        (lambda _: fastjet.JetDefinition(7, 0.4), ValueError, "no JetAlgorithm"),
        (lambda _: fastjet.JetDefinition(99, 0.4), NotImplementedError, "plugin"),
        (lambda _: fastjet.JetDefinition(2, 0.4, 99), NotImplementedError, "external"),
        (lambda s: s.exclusive_jets(), ValueError, "either n_jets or dcut"),
        (lambda s: s.exclusive_jets(2, 1.0), ValueError, "either n_jets or dcut"),
        (
            lambda s: s.has_parents(s.inclusive_jets()[:, 0] * 2),
            TypeError,
            "as awkjet returns",
        ),
        (lambda s: s.has_parents(s.inclusive_jets()[::-1, 0]), ValueError, "own jets"),
        (lambda s: s.has_parents(s.inclusive_jets()[:1, 0]), ValueError, "same events"),
        (lambda s: s.has_parents(3), TypeError, "px, py, pz and E"),
        (lambda s: s.njettiness("Normalised"), ValueError, "NormalizedMeasure"),
        (
            lambda s: s.njettiness(axes_definition="MultiPass_Axes"),
            ValueError,
            "offered",
        ),
        (lambda s: s.njettiness(axes_definition="AntiKT_Axes"), ValueError, "akAxesR0"),
        (lambda s: s.exclusive_jets_energy_correlator(func="e2"), ValueError, "func"),
        (
            lambda s: s.exclusive_jets_softdrop_grooming(recursion_choice="pt"),
            ValueError,
            "larger_pt",
        ),
        (
            lambda _: fastjet.ClusterSequence(batch([[[1, 0, np.nan, 1]]]), KT),
            ValueError,
            "event 0, particle 0",
        ),
    ],
)
def test_errors(call, error, message):
    sequence = fastjet.ClusterSequence(EVENTS, KT)
    with pytest.raises(error, match=message):
        call(sequence)
