"""Les Houches files, ROOT's vectors, HepMC3's tree, fixed-size arrays and xAOD."""

import gzip
import re
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
import uproot
from support import oracle
from support.events import MOMENTUM, rows, sample, stored
from support.files import PARTICLES, cluster, les_houches, prefixed, write_root

import awkjet

REFERENCE = Path(__file__).parent / "reference"
EVENTS = sample("dijet")[:4]
LHE = les_houches(EVENTS[:, :5])


def assert_fastjets(particles, expected=EVENTS):
    found, right = (
        awkjet.cluster(particles),
        oracle.inclusive_jets(expected, awkjet.AntiKt()),
    )
    assert ak.num(found).tolist() == ak.num(right).tolist()
    np.testing.assert_allclose(rows(found), rows(right), rtol=1e-9, atol=1e-9)


@pytest.fixture
def read_lhe(tmp_path, pylhe):  # noqa: ARG001
    def read(text, **options):
        (tmp_path / "in.lhe").write_bytes(text.encode())
        return awkjet.read(tmp_path / "in.lhe", **options)

    return read


@pytest.mark.usefixtures("pylhe")
def test_les_houches(tmp_path):
    (path := tmp_path / "in.lhe.gz").write_bytes(
        gzip.compress(les_houches(EVENTS).encode())
    )
    events = awkjet.read(path, keep=["weight*", "scale"])
    assert_fastjets(events.particles)
    assert events.weight.tolist() == [0.5, 1.5, 2.5, 3.5]
    assert events.weights.tolist() == [[k, -1] for k in range(4)]
    assert events.weight_up.tolist() == [0, 1, 2, 3]
    assert events.attrs["unit"] == "GeV"
    assert awkjet.read(path, select="all").pdgId[0, :4].tolist() == [21, 21, 23, 12]


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x.replace("\n", "\r\n"),
        lambda x: x.replace("</init>", "</init><!-- next: <event> -->"),
        lambda x: '\ufeff<?xml version="1.0"?>\n' + x,
        lambda x: x.replace(
            "<header>", "<!-- a --><!-- b --><header> ptj < 20 & <event> "
        ),
        lambda x: re.sub(r"(\d)e([-+])", r"\1D\2", x),
        lambda x: x.replace("<rwgt>", "\n#aMCatNLO 1 < 2\n<mgrwt>&</mgrwt><rwgt>"),
        lambda x: x.replace(" 0 0 9\n", " 0 0 9\n\n").replace(" 1 2 ", "\t1\t2\t"),
        lambda x: x.replace("<event>", "<eventgroup><event npLO=' -1 '>").replace(
            "</event>", "</event></eventgroup>"
        ),
        lambda x: re.sub(r"<rwgt>.*'up'>(\d).*", r"<weights>\1 -1</weights>", x),
        lambda x: re.sub(r"<weight id=('\w+')>", r"<weightinfo name=\1>", x),
    ],
)
def test_les_houches_as_generators_write_it(change, read_lhe):
    assert change(LHE) != LHE
    assert (
        read_lhe(change(LHE), keep="weight*").tolist()
        == read_lhe(LHE, keep="weight*").tolist()
    )


@pytest.mark.parametrize(
    "old_style", ["<weight>2</weight>", "#new weight,renfact 2.0 1"]
)
def test_weights_that_pylhe_would_pass_over(old_style, read_lhe):
    text = LHE.replace("<rwgt>", f"{old_style}\n<rwgt>")
    assert read_lhe(text, keep="weight").weight[1] == 1.5
    with pytest.raises(ValueError, match="weights that the header does not declare"):
        read_lhe(text, keep="weights")


def test_joined_and_empty_les_houches_files(read_lhe):
    assert read_lhe(LHE + LHE).tolist() == 2 * read_lhe(LHE).tolist()
    assert len(read_lhe(les_houches(EVENTS[:0]))) == 0


def test_undeclared_weights_are_not_left_out_of_the_list(read_lhe):
    start, end, rest = LHE.rpartition("</rwgt>")
    late = f"{start}<wgt id='late'>7</wgt>{end}{rest}"
    unnamed = re.sub("(?s)<initrwgt>.*</initrwgt>", "", LHE)
    unnamed = re.sub("<rwgt>.*</rwgt>", "<weights>1 2</weights>", unnamed)
    for text in (late, unnamed):
        assert read_lhe(text, keep="weight").weight[0] == 0.5
        with pytest.raises(ValueError, match="the header does not declare"):
            read_lhe(text, keep="weights")


def test_a_repeated_weight_is_not_dropped(read_lhe):
    text = LHE.replace("<rwgt>", "<rwgt><wgt id='up'>7</wgt>")
    assert read_lhe(text, keep="weight").weight[0] == 0.5
    for keep in ("weights", "weight_up"):
        with pytest.raises(ValueError, match="several weights with the id 'up'"):
            read_lhe(text, keep=keep)


def test_les_houches_may_not_end_early(read_lhe):
    for place in [*range(30, len(LHE) - 2, 97), LHE.rindex("<event>")]:
        with pytest.raises(ValueError, match="truncated"):
            read_lhe(LHE[:place])
    assert len(read_lhe(LHE[:place], entry_stop=3)) == 3


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            " 9 1 1.5",
            " 10 1 1.5",
            "entry 1 is damaged: it counts 10 particles, but lists 9",
        ),
        (" 9 1 2.5 91.2", " 9 1 2.5", "entry 2 is damaged: a line has too few numbers"),
        (" 9 1 2.5", " 9 1 2,5", "entry 2 is damaged: .*'2,5'"),
        ("<event>\n 9 1 1.5", "9 1 1.5", "entry 1 lacks its opening or closing tag"),
        ("0</wgt></rwgt>\n</event>", "", "entry 0 lacks its opening or closing tag"),
        (" 9 1 3.5", " 9 1 \0\0", "entry 3 is damaged"),
    ],
)
def test_damaged_les_houches(old, new, cause, read_lhe):
    with pytest.raises(ValueError, match=cause):
        read_lhe(LHE.replace(old, new))


@pytest.mark.parametrize("branch", ["cands", "clones"])
def test_roots_vectors(branch):
    right = awkjet.cluster(PARTICLES)
    routes = [awkjet.read(REFERENCE / "objects.root", collection=branch)]
    with uproot.open({REFERENCE / "objects.root": "Events"}) as tree:
        if branch != "clones":
            routes += [tree[branch].array(), awkjet.as_particles(tree[branch].array())]
    for particles in routes:
        jets = awkjet.cluster(particles, constituents=True)
        np.testing.assert_allclose(rows(jets), rows(right), rtol=1e-12)
        assert ak.almost_equal(jets.constituents.pt[0, 1], [30.0])
    if branch == "cands":
        assert routes[0].charge.tolist() == [[1, -1, 1], [], [1]]


def test_hepmc_tree(tmp_path):
    in_mev = np.array([False, True, False, True])
    decayed = ak.concatenate([EVENTS[:, :1], EVENTS], axis=1)
    branches = {
        f"particles.particles.momentum.m_v{k}": decayed[name]
        * np.where(in_mev, 1000, 1)
        for k, name in enumerate(MOMENTUM, 1)
    } | {
        "particles.particles.pid": ak.full_like(decayed.E, 211, dtype=np.int32),
        "particles.particles.status": 1 + (ak.local_index(decayed) == 0),
        "event_number": [7, 8, 9, 10],
        "momentum_unit": 1 - in_mev,
        "weights": [[2.0, 3.0], [], [4.0], [5.0]],
    }
    tree = {f"hepmc3_event.{name}": values for name, values in branches.items()}
    events = awkjet.read(
        write_root(tmp_path / "in.root", hepmc3_tree=tree), keep=["event", "weight"]
    )
    assert_fastjets(events.particles)
    assert events.attrs["unit"] == "GeV"
    assert events[["event", "weight"]].tolist()[:2] == [
        {"event": 7, "weight": 2},
        {"event": 8, "weight": 1},
    ]


def test_xaod_has_the_same_names_in_both_formats(tmp_path):
    polar = ak.values_astype(
        ak.zip(dict(zip(["pt", "eta", "phi", "m"], ak.unzip(PARTICLES), strict=True))),
        np.float32,
    )
    branches = prefixed("AnalysisJetsAuxDyn.", polar) | prefixed("TruthJetsAux.", polar)
    branches["TruthJetsAuxDyn.label"] = ak.full_like(polar.pt, 5, dtype=np.int32)
    tree = write_root(tmp_path / "in.root", CollectionTree=branches)
    for name in ("AnalysisJets", "TruthJets"):
        found = [
            awkjet.read(x, collection=name)
            for x in (tree, REFERENCE / "xaod-rntuple.root")
        ]
        assert found[0].tolist() == found[1].tolist()
        assert found[1].pt.tolist() == PARTICLES.pt.tolist()
    assert found[1].label.tolist() == [[5, 5, 5], [], [5]]


SIZE = 900
COUNTS = np.array(ak.num(EVENTS), np.int32)


def fixed_size(filler):
    """As a program writes them that fills one array again and again, if there is no filler."""
    columns = {}
    for name in ("pt", "eta", "phi", "mass"):
        array, block = np.zeros(SIZE, np.float32), []
        for event in stored("dijet")[name][:4]:
            if filler is not None:
                array[:] = filler
            array[: len(event)] = event
            block.append(array.copy())
        columns[f"Track_{name}"] = np.array(block)
    return columns


@pytest.mark.parametrize("suffix", [".root", ".parquet"])
@pytest.mark.parametrize(
    ("filler", "counter", "options"),
    [
        (0, "other", {}),
        (-999, "nTrack", {}),
        (None, "Track_n", {}),
        (None, "ntrk", {"counter": "NTRK"}),
    ],
)
def test_fixed_size_arrays(filler, counter, options, suffix, tmp_path):
    branches, path = fixed_size(filler) | {counter: COUNTS}, tmp_path / f"in{suffix}"
    if suffix == ".root":
        write_root(path, t=branches)
    else:
        ak.to_parquet(ak.Array(branches), path)
    assert_fastjets(awkjet.read(path, **options))
    flags = [f"--{key}={value}" for key, value in options.items()]
    assert cluster(path, tmp_path / "jets.root", *flags, "--keep", "Track_pt") == 0
    assert ak.almost_equal(
        awkjet.read(tmp_path / "jets.root").pt, awkjet.cluster(EVENTS).pt, rtol=1e-9
    )


def test_leftovers_in_fixed_size_arrays_are_refused(tmp_path):
    path = write_root(
        tmp_path / "in.root", t=fixed_size(None) | {"ntrk": COUNTS, "bad": -COUNTS}
    )
    with pytest.raises(ValueError, match=r"entry \d repeats particles.*counter="):
        awkjet.read(path)
    assert ak.all(ak.num(awkjet.read(path, counter="none")) == SIZE)
    with pytest.raises(ValueError, match="entry 0 has bad = -"):
        awkjet.read(path, counter="bad")
    with pytest.raises(ValueError, match="the integers are ntrk, bad"):
        awkjet.read(path, counter="n")


def test_a_fixed_size_array_is_no_field_of_other_lists(tmp_path):
    path = write_root(
        tmp_path / "in.root", t=prefixed("P_") | {"P_cov": np.ones((3, 6))}
    )
    assert awkjet.read(path).fields == ["pt", "phi", "eta", "mass"]
    with pytest.raises(ValueError, match="counter= would have no effect"):
        awkjet.read(path, counter="nP")


def test_delphes_fields_that_only_some_have(tmp_path):
    branches = {f"EFlowTrack.{x}": [[0.5, 0.7]] for x in ("PT", "Eta", "Phi", "D0")}
    branches["EFlowTrack.VertexIndex"] = [[3, 4]]
    for tower in ("EFlowPhoton.", "EFlowNeutralHadron."):
        branches |= {tower + name: [[0.6]] for name in ("ET", "Eta", "Phi", "E", "Eem")}
    path = write_root(tmp_path / "in.root", Delphes=branches)
    particles = awkjet.read(path)
    assert particles.D0.tolist() == [[0.5, 0.7, None, None]]
    assert particles.Eem.tolist() == [[None, None, 0.6, 0.6]]
    with pytest.raises(ValueError, match="no weights 'D0'"):
        awkjet.read(path, weights="D0")

    assert (
        cluster(path, tmp_path / "jets.root", "--constituent-fields", "d0,VertexIndex")
        == 0
    )
    with uproot.open({tmp_path / "jets.root": "Events"}) as tree:
        found = tree.arrays(["JetConstituent_D0", "JetConstituent_VertexIndex"])
    assert [ak.nan_to_none(x).tolist() for x in ak.unzip(found)] == [
        [[0.5, 0.7, None, None]],
        [[3, 4, None, None]],
    ]
