"""The ``awkjet cluster`` command, from one ROOT file to one file."""

import argparse
import dataclasses
import functools
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import ANY

import awkward as ak
import numpy as np
import pyarrow.parquet
import pytest
import uproot
import vector
from support.files import (
    CONSTITUENTS,
    PARTICLES,
    cluster,
    in_baskets,
    prefixed,
    refused,
    write_root,
)

import awkjet
from awkjet.cli import options as jet_options

DATA = Path(__file__).parents[1] / "data"
DIJET = DATA / "dijet.root"
FORMAT_1 = Path(__file__).parent / "reference" / "jets-format-1.parquet"

HANG_UP = [signal.SIGHUP] if hasattr(signal, "SIGHUP") else []

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


def read_particles(path):
    columns = uproot.open({path: "Events"}).arrays(filter_name="Particle_*")
    return ak.zip({name.split("_")[1]: columns[name] for name in columns.fields})


def constituents(output):
    return ak.from_parquet(output).jets.constituent_index.tolist()


@pytest.fixture
def source(tmp_path):
    return write_root(tmp_path / "events.root", Events=prefixed("Particle_"))


@pytest.fixture
def output(tmp_path):
    return tmp_path / "jets.parquet"


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr("awkjet.io.readers.table.CHUNK_BYTES", 1)


@pytest.fixture
def refusal(tmp_path, capfd):
    return functools.partial(refused, tmp_path, capfd)


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize("sample", ["dijet", "ee", "pbpb"])
def test_chunked_output_equals_one_call(sample, tmp_path, output):
    assert cluster(in_baskets(tmp_path / "in.root", sample), output) == 0

    assert pyarrow.parquet.read_metadata(output).num_row_groups > 1
    written = ak.from_parquet(output).jets
    jets = awkjet.cluster(read_particles(DATA / f"{sample}.root"), constituents=True)
    assert written.fields == ["pt", "eta", "phi", "mass", "constituent_index"]
    for field in written.fields:
        assert written[field].tolist() == getattr(jets, field).tolist()


def test_options_reach_the_clustering_and_the_metadata(output, capsys):
    options = "--algorithm genkt -R 0.7 -p -0.5 --min-pt 20 --threads 2"
    assert cluster(DIJET, output, *options.split()) == 0

    definition = awkjet.definition("genkt", R=0.7, p=-0.5)
    jets = awkjet.cluster(read_particles(DIJET), definition, min_pt=20)
    events = ak.from_parquet(output)
    assert events.jets.pt.tolist() == jets.pt.tolist()
    assert events.attrs["awkjet"] == {
        "format_version": 1,
        "version": awkjet.__version__,
        "definition": {"algorithm": "genkt", "R": 0.7, "p": -0.5, "recombination": "E"},
        "min_pt": 20,
        "tree": "Events",
        "collection": "Particle",
        "constituents": True,
        "name": "jets",
        "keep": [],
        "unit": None,
        "weights": None,
        "select": "all",
        "inputs": [ANY],
    }
    assert events.attrs["awkjet"]["inputs"][0]["file"] == str(DIJET)
    assert f"{ak.count(jets.pt):,} jets in 150 events" in capsys.readouterr().out


def test_areas_are_written_and_recorded(output):
    assert cluster(DIJET, output, "--area", "active", "--min-pt", "20") == 0
    jets = awkjet.cluster(read_particles(DIJET), min_pt=20, area="active")
    events = ak.from_parquet(output)
    assert events.jets.area.tolist() == jets.area.tolist()
    assert events.jets.area_E.tolist() == jets.area_E.tolist()
    assert events.attrs["awkjet"]["area"] == "active"


def test_output_opens_without_awkward(source, output):
    assert cluster(source, output) == 0

    table = pyarrow.parquet.read_table(output)
    assert table["jets"][0].as_py()[0]["constituent_index"] == [0, 2]
    metadata = pyarrow.parquet.read_metadata(output).metadata
    assert json.loads(metadata[b"AWKWARD_ATTRS"])["awkjet"]["format_version"] == 1


def test_format_1_opens_and_is_what_we_write(source, output):
    assert cluster(source, output) == 0

    stored, fresh = ak.from_parquet(FORMAT_1), ak.from_parquet(output)
    assert stored.jets.constituent_index.tolist() == CONSTITUENTS
    assert stored.type == fresh.type
    assert ak.almost_equal(stored, fresh, rtol=1e-9)
    stored_metadata = stored.attrs["awkjet"] | {"version": awkjet.__version__}
    assert stored_metadata.items() <= fresh.attrs["awkjet"].items()


@pytest.mark.parametrize(
    ("prefix", "coordinates"),
    [
        ("part_", "px py pz energy"),
        ("PF_cands_", "pt eta phi M"),
        ("Track-1.0_", "pt theta phi e"),
        ("v_", "x y z t"),
        ("v_", "rho phi z tau"),
        ("", "px py pz m"),
    ],
)
def test_any_prefix_and_coordinates(prefix, coordinates, tmp_path, output):
    momenta = vector.Array(PARTICLES)
    branches = {prefix + name: getattr(momenta, name) for name in coordinates.split()}
    assert cluster(write_root(tmp_path / "in.root", tree=branches), output) == 0

    assert constituents(output) == CONSTITUENTS
    assert ak.from_parquet(output).jets.mass[0, 1] == pytest.approx(4.0)


def test_only_lists_of_momenta_count(tmp_path, output):
    vertices = {f"Particle_{name}": PARTICLES.pt * 0 + 1 for name in "xyzt"}
    one_per_event = prefixed("MET_", PARTICLES[0])
    source = write_root(
        tmp_path / "in.root",
        Runs={"run": ak.Array([1])},
        Events=vertices | prefixed("Particle_") | one_per_event,
    )
    assert cluster(source, output) == 0
    assert constituents(output) == CONSTITUENTS


@pytest.mark.parametrize("entries", [0, 1])
def test_input_without_particles(entries, tmp_path, output):
    branches = prefixed("Particle_", PARTICLES[1 : 1 + entries])
    assert cluster(write_root(tmp_path / "in.root", Events=branches), output) == 0

    events = ak.from_parquet(output)
    assert events.jets.tolist() == [[]] * entries
    assert events.type.content == ak.from_parquet(FORMAT_1).type.content


def test_choosing_a_collection(tmp_path, output, refusal):
    branches = prefixed("Gen_", PARTICLES[:, :1]) | prefixed("PFCands_")
    source = write_root(tmp_path / "in.root", Events=branches)

    assert refusal(source, output).endswith("--collection: Gen, PFCands")
    message = refusal(source, output, "--collection", "Jet")
    assert message.endswith("'Jet'; choose with --collection: Gen, PFCands")
    assert cluster(source, output, "--collection", "PFCands") == 0
    assert constituents(output) == CONSTITUENTS


def test_choosing_a_tree(tmp_path, output, refusal):
    trees = {"gen": prefixed("P_", PARTICLES[:1]), "run/reco": prefixed("P_")}
    source = write_root(tmp_path / "in.root", **trees)

    assert refusal(source, output).endswith("--tree: gen, run/reco")
    message = refusal(source, output, "--tree", "Events")
    assert message.endswith("'Events'; choose with --tree: gen, run/reco")
    assert cluster(source, output, "--tree", "run/reco") == 0
    assert constituents(output) == CONSTITUENTS


@pytest.mark.parametrize(
    ("trees", "cause"),
    [
        ({}, "no TTree"),
        ({"Events": {"run": ak.Array([1])}}, "found none"),
        ({"Events": prefixed("T_", PARTICLES[["pt", "phi"]])}, "found T_{pt,phi}"),
        (
            {"Events": prefixed("P_") | {"P_mass": PARTICLES.mass[:, :2]}},
            "differ in length",
        ),
    ],
)
def test_file_without_four_vectors(trees, cause, tmp_path, output, refusal):
    assert cause in refusal(write_root(tmp_path / "in.root", **trees), output)


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda data: data[: len(data) // 2], id="truncated"),
        pytest.param(
            lambda data: data[:100_000] + bytes(400_000) + data[500_000:], id="zeroed"
        ),
    ],
)
def test_damaged_input(damage, tmp_path, output, refusal):
    source = tmp_path / "damaged.root"
    source.write_bytes(damage(DIJET.read_bytes()))
    assert f"cannot read {source}: it is damaged" in refusal(source, output)


def test_missing_input(tmp_path, output, refusal):
    source = tmp_path / "absent.root"
    assert f"cannot read {source}" in refusal(source, output)


@pytest.mark.usefixtures("small_chunks")
def test_nan_is_located_in_the_file_and_the_old_output_survives(
    tmp_path, output, refusal
):
    particles = read_particles(DIJET)
    bad = (np.arange(150) == 140) & (ak.local_index(particles) == 3)
    particles["pt"] = ak.where(bad, np.nan, particles.pt)
    source = write_root(
        tmp_path / "in.root", 3, Events=prefixed("Particle_", particles)
    )
    output.write_text("old")

    message = refusal(source, output, "--overwrite")
    assert message.endswith(f"{source}: entry 140, particle 3 has pt = nan")


@pytest.mark.usefixtures("small_chunks")
def test_other_refusals_name_the_entry(tmp_path, output, refusal):
    particles = ak.concatenate([PARTICLES, PARTICLES[:1, [0] * 5001]])
    source = write_root(tmp_path / "in.root", 2, Events=prefixed("P_", particles))
    message = refusal(source, output, "--strategy", "brute")
    assert f"{source}: entry 3 has 5,001 particles" in message


@pytest.mark.parametrize(
    ("options", "definition", "others"),
    [
        ("--algorithm kt --n-jets 3", awkjet.Kt(), {"n_jets": 3}),
        ("--algorithm C/A -R 1 --dcut .1", awkjet.Cambridge(1), {"dcut": 0.1}),
        ("--algorithm durham --ycut 1e-2", awkjet.Durham(), {"ycut": 0.01}),
        ("--algorithm EE-Cambridge --ycut 0.01", awkjet.EECambridge(0.01), {}),
        ("--recombination wta-pt", awkjet.AntiKt(recombination="WTA_pt"), {}),
        (
            "--algorithm variable_r --rho 9 --R-min 0.1 --R-max 1",
            awkjet.VariableR(9, 0.1, 1),
            {},
        ),
    ],
)
def test_definitions(options, definition, others, output):
    assert cluster(DATA / "ee.root", output, *options.split()) == 0

    jets = awkjet.cluster(read_particles(DATA / "ee.root"), definition, **others)
    events = ak.from_parquet(output)
    assert ak.array_equal(events.jets.pt, jets.pt)
    assert awkjet.definition(**events.attrs["awkjet"]["definition"]) == definition
    assert others.items() <= events.attrs["awkjet"].items()


def test_options_follow_the_fields_of_definitions(monkeypatch):
    @dataclasses.dataclass(frozen=True)
    class Other(awkjet.Definition):
        name = "other"
        n_rounds: int | None = None
        ranking: str = "pt"
        is_greedy: bool = False

    monkeypatch.setattr(awkjet, "Other", Other, raising=False)
    monkeypatch.setattr(awkjet, "__all__", [*awkjet.__all__, "Other"])
    parser = argparse.ArgumentParser()
    jet_options.add_arguments(parser)
    given = parser.parse_args(["--n-rounds", "2", "--ranking", "mt", "--is-greedy"])
    assert (given.n_rounds, given.ranking, given.is_greedy) == (2, "mt", True)


@pytest.mark.parametrize("name", ["jets.parquet", "jets.root"])
def test_further_fields_of_jets_are_written(name, source, tmp_path, monkeypatch):
    real_cluster = awkjet.cluster
    monkeypatch.setattr(
        awkjet,
        "cluster",
        lambda *a, **k: ak.with_field(real_cluster(*a, **k), 0.5, "size"),
    )
    assert cluster(source, tmp_path / name, "--no-constituents") == 0

    jets = awkjet.read(tmp_path / name)
    assert jets.fields[4:] == ["size"]
    assert jets["size"].tolist() == [[0.5, 0.5], [], [0.5]]


def test_progress_shows_on_a_terminal(source, output, monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert cluster(source, output) == 0
    printed = capsys.readouterr()
    assert "0/3" in printed.err
    assert "Found Particle_{pt,phi,eta,mass} in tree Events: 1 file" in printed.out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--algorithm cone", "cone"),
        ("--algorithm genkt", "p"),
        ("-p 1", "p"),
        ("-R 0", "R"),
        ("--min-pt nan", "min_pt"),
        ("--threads 0", "threads"),
        ("--workers 0", "workers"),
        ("--unit eV", "unit"),
        ("--select final", "generator"),
        ("--weights puppi", "weights"),
        ("--keep absent", "absent"),
        ("--name my_jets", "--name"),
        ("--algorithm durham", "n_jets"),
        ("--beta 1", "beta"),
    ],
)
def test_invalid_value(options, cause, source, output, refusal):
    words = refusal(source, output, *options.split()).split()
    assert cause in [word.strip("'\",;:=") for word in words]


def test_existing_output_is_replaced_only_on_request(source, output, refusal):
    output.write_text("old")
    assert "--overwrite" in refusal(source, output)
    assert cluster(source, output, "--overwrite") == 0
    assert constituents(output) == CONSTITUENTS
    assert sorted(output.parent.iterdir()) == [source, output]


def test_output_that_appears_meanwhile_is_kept(source, output, monkeypatch):
    real_cluster = awkjet.cluster

    def cluster_while_another_job_writes(*args, **kwargs):
        if list(output.parent.glob(".awkjet-*")):
            output.write_text("theirs")
        return real_cluster(*args, **kwargs)

    monkeypatch.setattr(awkjet, "cluster", cluster_while_another_job_writes)
    assert cluster(source, output) == 1
    assert output.read_text() == "theirs"


def test_input_is_never_replaced(source, refusal):
    assert "is an input" in refusal(source, source, "--overwrite")


@posix_only
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_input_is_never_replaced_through_a_link(link, source, output, refusal):
    link(output, source)
    assert "is an input" in refusal(source, output, "--overwrite")


def test_unusable_output(source, output, tmp_path, refusal):
    assert "cannot write" in refusal(source, tmp_path / "absent" / "jets.parquet")
    assert ".parquet" in refusal(source, tmp_path / "jets.csv")
    output.mkdir()
    assert "not a regular file" in refusal(source, output, "--overwrite")


def test_file_names_are_taken_literally(source, tmp_path):
    odd = shutil.copy(source, tmp_path / "run [1] β.root")
    assert cluster(odd, tmp_path / "jets 1.parquet") == 0
    assert constituents(tmp_path / "jets 1.parquet") == CONSTITUENTS


def run_python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_running_as_a_module(source, output):
    result = run_python("-m", "awkjet", "cluster", source, "-o", output)
    assert (result.returncode, result.stderr) == (0, "")
    assert constituents(output) == CONSTITUENTS


@posix_only
@pytest.mark.parametrize("name", ["jets.parquet", "jets.root"])
def test_no_room_for_the_output(name, tmp_path):
    output = tmp_path / name
    # The first run compiles, so that the limit meets the output and not the cache.
    script = """
import resource, sys
from awkjet.cli import main
main(sys.argv[1:])
resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
sys.exit(main([*sys.argv[1:], "--overwrite"]))
"""
    result = run_python("-c", script, "cluster", DIJET, "-o", output)

    assert result.returncode == 1
    (message,) = result.stderr.splitlines()
    assert f"cannot write {output}" in message
    assert list(output.parent.iterdir()) == [output]
    assert len(awkjet.read(output)) == 150


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, *HANG_UP])
@pytest.mark.parametrize("name", ["jets.parquet", "jets.root"])
def test_interruption_leaves_nothing(stop, name, tmp_path_factory, monkeypatch, capsys):
    source = in_baskets(tmp_path_factory.mktemp("input") / "in.root")
    output = tmp_path_factory.mktemp("output") / name
    real_cluster = awkjet.cluster

    def stop_once_writing_has_begun(*args, **kwargs):
        if any(path.is_file() for path in output.parent.rglob("*")):
            signal.raise_signal(stop)
        return real_cluster(*args, **kwargs)

    monkeypatch.setattr(awkjet, "cluster", stop_once_writing_has_begun)
    # Background jobs start with SIGINT ignored, and those under nohup with SIGHUP.
    usual = signal.default_int_handler if stop == signal.SIGINT else signal.SIG_DFL
    previous = signal.signal(stop, usual)
    try:
        assert cluster(source, output) == 130
    finally:
        signal.signal(stop, previous)
    assert capsys.readouterr().err == "awkjet: interrupted\n"
    assert not list(output.parent.iterdir())


@posix_only
def test_nohup_is_respected(source, output, monkeypatch):
    real_cluster = awkjet.cluster

    def hang_up(*args, **kwargs):
        signal.raise_signal(signal.SIGHUP)
        return real_cluster(*args, **kwargs)

    monkeypatch.setattr(awkjet, "cluster", hang_up)
    previous = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert cluster(source, output) == 0
    finally:
        signal.signal(signal.SIGHUP, previous)
    assert constituents(output) == CONSTITUENTS


@posix_only
def test_a_closed_pipe_is_quiet(source):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "awkjet", "inspect", source]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")
