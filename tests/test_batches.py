"""The command line on several files: outputs, kept branches, resuming and workers."""

import functools
import json
import os
import shutil
import signal
import sys

import awkward as ak
import numpy as np
import pytest
import uproot
from support import nano
from support.cluster import local_client
from support.files import (
    CONSTITUENTS,
    PARTICLES,
    cluster,
    hepmc,
    in_baskets,
    prefixed,
    refused,
    write_root,
)

import awkjet
from awkjet.cli import main


@pytest.fixture(autouse=True)
def _small_chunks_in_a_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("awkjet.io.readers.table.CHUNK_BYTES", 1)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def refusal(tmp_path, capfd):
    return functools.partial(refused, tmp_path, capfd)


@pytest.fixture
def inputs(tmp_path):
    """Files of three events, none and two."""
    (tmp_path / "in").mkdir()
    for name, events in {
        "a": PARTICLES,
        "b": PARTICLES[:0],
        "c": PARTICLES[1:],
    }.items():
        numbers = {"event": np.arange(len(events)) + ord(name)}
        write_root(f"in/{name}.root", 2, t=prefixed("P_", events) | numbers)
    return "in/*.root"


def root_contents(path):
    with uproot.open(path) as file:
        return file["Events"].arrays(), json.loads(file["awkjet"])


def test_one_output_has_every_entry_in_order(inputs):
    for output in ("jets.parquet", "jets.root"):
        assert cluster(inputs, output, "--keep", "event, P_pt") == 0

    events = ak.from_parquet("jets.parquet")
    assert events.jets.constituent_index.tolist() == CONSTITUENTS + CONSTITUENTS[1:]
    assert events.event.tolist() == [97, 98, 99, 99, 100]
    assert [given["entries"] for given in events.attrs["awkjet"]["inputs"]] == [3, 0, 2]

    tree, metadata = root_contents("jets.root")
    assert metadata["format_version"] == 1
    assert metadata["version"] == awkjet.__version__
    assert awkjet.definition(**metadata["definition"]) == awkjet.AntiKt()
    assert tree.nJet.tolist() == [2, 0, 1, 0, 1]
    assert tree.Jet_nConstituents[0].tolist() == [2, 1]
    assert tree.JetConstituent_jetIdx[0].tolist() == [0, 0, 1]
    assert tree.JetConstituent_candIdx[0].tolist() == [0, 2, 1]
    for name in ("pt", "eta", "phi", "mass"):
        assert tree[f"Jet_{name}"].tolist() == events.jets[name].tolist()
    for name in ("event", "P_pt"):
        assert tree[name].tolist() == events[name].tolist()


@pytest.mark.filterwarnings("ignore:Missing cross-reference index")
def test_coffea_opens_the_tree_as_a_friend():
    source = nano.write_nano("nano.root")
    options = ["--weights", "puppiWeight", "--min-pt", "20", "--keep", "Muon_*"]
    assert cluster(source, "friend.root", *options) == 0

    events, friend = (
        nano.nano_events(path, "virtual") for path in (source, "friend.root")
    )
    candidates = awkjet.weighted(events.PFCands, events.PFCands.puppiWeight)
    jets = awkjet.cluster(candidates, min_pt=20, constituents=True)
    assert friend.event.tolist() == events.event.tolist()
    assert friend.Muon.pt.tolist() == events.Muon.pt.tolist()
    assert ak.max(friend.Jet.delta_r(jets)) < 1e-12
    members = awkjet.group_candidates(friend.Jet, events.PFCands, friend.JetConstituent)
    assert members.pdgId.tolist() == jets.constituents.pdgId.tolist()


def test_identifiers_are_numbered_where_the_input_has_none():
    assert cluster(write_root("in.root", 3, t=prefixed("P_")), "jets.root") == 0
    assert root_contents("jets.root")[0].event.tolist() == [0, 1, 2]
    assert "unit" not in awkjet.read("jets.root").attrs


def test_kept_branches_never_collide(refusal):
    source = nano.write_nano("nano.root")
    assert "another --name" in refusal(source, "jets.root", "--keep", "Jet_pt")
    assert cluster(source, "jets.root", "--keep", "Jet_pt", "--name", "Ours") == 0
    assert {"nJet", "Jet_pt", "nOurs", "Ours_pt"} <= set(
        root_contents("jets.root")[0].fields
    )


def test_kept_branches_have_one_type(inputs, refusal):
    write_root("in/d.root", t=prefixed("P_") | {"event": np.ones(3)})
    assert "event is int64 in" in refusal(inputs, "jets.parquet", "--keep", "event")


def test_missing_values(refusal):
    particles = ak.mask(PARTICLES, [True, True, False])
    ak.to_parquet(ak.Array({"p": particles, "w": [1.0, 2.0, None]}), "in.parquet")
    assert cluster("in.parquet", "jets.parquet", "--keep", "w") == 0

    events = ak.from_parquet("jets.parquet")
    assert events.w.tolist() == [1, 2, None]
    assert events.jets.constituent_index.tolist() == [CONSTITUENTS[0], [], []]
    assert "values are missing" in refusal("in.parquet", "jets.root", "--keep", "w")


def test_generator_constituents_are_numbered_as_in_the_file(tmp_path, refusal):
    pytest.importorskip("pyhepmc")
    (tmp_path / "gev.hepmc").write_text(hepmc("GEV"))
    (tmp_path / "mev.hepmc").write_text(hepmc("MEV"))
    assert "--unit" in refusal("*.hepmc", "jets.parquet")
    options = ["--unit", "GeV", "--keep", "event", "weights"]
    assert cluster("*.hepmc", "jets.parquet", *options) == 0

    events = ak.from_parquet("jets.parquet")
    assert events.jets.constituent_index.tolist() == [[[1], [3]]] * 2
    assert events.jets.pt.tolist() == [[8, 5]] * 2
    assert events[["event", "weights"]].tolist() == [{"event": 7, "weights": [2.5]}] * 2
    assert events.attrs["awkjet"]["unit"] == "GeV"


def test_a_bad_weight_is_located(refusal):
    weights = {"P_w": ak.Array([[1.0, 1.0, 1.0], [], [np.nan]])}
    source = write_root("in.root", 3, t=prefixed("P_") | weights)
    message = refusal(source, "jets.root", "--weights", "w")
    assert "in.root" in message
    assert "entry 2, weight 0 is nan" in message


@pytest.mark.parametrize("output", ["out/", "out/{stem}.root"])
def test_resuming(output, inputs, tmp_path, refusal, capfd):
    shutil.move("in/c.root", "good")
    write_root("in/c.root", t=prefixed("P_", ak.with_field(PARTICLES, np.nan, "eta")))
    assert cluster(inputs, output) == 1
    done = {path: path.stat().st_ino for path in (tmp_path / "out").iterdir()}
    assert sorted(path.stem for path in done) == ["a", "b"]

    shutil.move("good", "in/c.root")
    assert "exists" in refusal(inputs, output)
    assert "differs in definition" in refusal(inputs, output, "--resume", "-R", "1")
    assert cluster(inputs, output, "--resume") == 0
    assert "Skipping 2 finished outputs" in capfd.readouterr().out
    assert all(path.stat().st_ino == inode for path, inode in done.items())
    assert ak.num(awkjet.read("out/*")).tolist() == [2, 0, 1, 0, 1]

    write_root("in/b.root", t=prefixed("P_", PARTICLES[:1]) | {"event": np.arange(1)})
    assert "differs in inputs" in refusal(inputs, output, "--resume")
    assert cluster(inputs, output, "--resume", "--overwrite") == 0
    assert "Skipping 2" in capfd.readouterr().out
    assert ak.num(awkjet.read("out/*")).tolist() == [2, 0, 1, 2, 0, 1]


def test_resuming_keeps_a_foreign_file(inputs, tmp_path, refusal):
    (tmp_path / "a.parquet").write_text("notes")
    assert "no output of awkjet" in refusal(inputs, ".", "--resume")


def test_outputs_never_replace_inputs_or_each_other(inputs, refusal):
    assert "is an input" in refusal(inputs, "in/{stem}.root", "--overwrite")
    assert "is an input" in refusal(inputs, "in/c.root", "--overwrite", "--resume")
    shutil.copytree("in", "more")
    assert "would both go to" in refusal("*/a.root", "out/")
    assert cluster("*/a.root", "out/{parent}/{stem}.root") == 0
    assert len(awkjet.read("out/more/a.root")) == 3


def test_a_bad_input_stops_the_batch_before_it_starts(inputs, tmp_path, refusal):
    (tmp_path / "in" / "z.root").write_text("pt,eta,phi,mass")
    assert "z.root" in refusal(inputs, "out/")


def test_inspect(inputs, capsys):
    nano.write_nano("in/nano.root")
    assert main(["inspect", inputs]) == 0
    printed = capsys.readouterr().out
    assert "tree t: 3 entries, no known unit" in printed
    assert "tree Events: 12 entries, PFNano, GeV" in printed
    assert "PFCands (default): PFCands_{pt,phi,eta,mass}" in printed
    assert "puppiWeight" in printed


def test_a_missing_extra_is_named(inputs, monkeypatch, refusal):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "awkjet[distributed]" in refusal(inputs, "jets.root", "--workers", "2")


def test_a_malformed_dask_address(inputs, refusal):
    pytest.importorskip("distributed")
    assert "port" in refusal(inputs, "jets.root", "--scheduler", "127.0.0.1")


def test_dask_workers_give_the_serial_output(tmp_path):
    pytest.importorskip("distributed")
    pytest.importorskip("pyhepmc")
    (tmp_path / "b.hepmc").write_text(hepmc("GEV", "MEV"))
    ak.to_parquet(ak.Array({"Particle": PARTICLES}), "c.parquet")
    inputs = [in_baskets("a.root"), "b.hepmc", "c.parquet"]

    assert cluster(inputs, "serial.parquet", "--unit", "GeV") == 0
    assert cluster(inputs, "spread.parquet", "--unit", "GeV", "--workers", "2") == 0
    serial, spread = (tmp_path / f"{name}.parquet" for name in ("serial", "spread"))
    assert spread.read_bytes() == serial.read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
def test_a_killed_dask_worker_changes_nothing(tmp_path, refusal):
    pytest.importorskip("distributed")
    source, marker = in_baskets("in.root"), tmp_path / "killed"

    def die_during_the_second_chunk():
        real_cluster, calls = awkjet.cluster, []

        def dying(*args, **kwargs):
            calls.append(None)
            if len(calls) == 2 and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return real_cluster(*args, **kwargs)

        awkjet.cluster = dying

    assert cluster(source, "serial.parquet") == 0
    with local_client() as client:
        remote = ["--scheduler", client.scheduler.address]
        bad = write_root(
            "nan.root", t=prefixed("P_", ak.with_field(PARTICLES, np.nan, "pt"))
        )
        assert "nan.root: entry 0, particle 0" in refusal(bad, "x.root", *remote)

        client.run(die_during_the_second_chunk)
        assert cluster(source, "spread.parquet", *remote) == 0
    assert marker.exists()
    serial, spread = (tmp_path / f"{name}.parquet" for name in ("serial", "spread"))
    assert spread.read_bytes() == serial.read_bytes()
