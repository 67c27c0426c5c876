"""Sound files as other programs write them are read, or refused for the true cause."""

import datetime as dt
import fnmatch
import gzip
import lzma
import os
from decimal import Decimal

import awkward as ak
import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
from support.files import CONSTITUENTS, PARTICLES, cluster, hepmc, prefixed
from support.nano import public_file

import awkjet
from awkjet.io.sources import open_inputs

HEPMC = hepmc("GEV", "MEV")
NOON = dt.datetime(2020, 1, 1, 12, tzinfo=dt.UTC)
OTHER_COLUMNS = {
    "categorical": pa.array(["a", "b", "a"]).dictionary_encode(),
    "map": pa.array([[("a", 1)], [], None], pa.map_(pa.string(), pa.int8())),
    "string": pa.array(["a", None, "c"], pa.large_string()),
    "zoned": pa.array([NOON] * 3),
    "date": pa.array([NOON.date()] * 3),
    "time": pa.array([NOON.time()] * 3),
    "decimal": pa.array([Decimal("1.10")] * 3),
    "null": pa.nulls(3),
    "bytes": pa.array([b"ab"] * 3, pa.binary(2)),
    "record": pa.array([{"label": "a", "tags": ["b"]}] * 3),
}
KEPT_COLUMNS = {
    "stamp": pa.array([1, None, 3], pa.timestamp("us")),
    "wait": pa.array([1, 2, None], pa.duration("ms")),
    "flag": pa.array([True, None, False]),
    "large": pa.array([2**64 - 1, None, 0], pa.uint64()),
    "pair": pa.array([[1, 2], [3, None], [5, 6]], pa.list_(pa.int8(), 2)),
    "nested": pa.array([[[1.5], None], None, []]),
}


def write(path, columns, **options):
    pyarrow.parquet.write_table(pa.table(columns), path, **options)
    return path


def momenta(kind=None):
    lists = {name: pa.array(value.tolist()) for name, value in prefixed("P_").items()}
    return {name: value.cast(kind or value.type) for name, value in lists.items()}


def assert_particles(path, expected=PARTICLES):
    for step_size in (None, 2):
        particles = ak.concatenate(list(awkjet.iterate(path, step_size=step_size)))
        for name in expected.fields:
            assert particles[name].tolist() == expected[name].tolist()


@pytest.mark.parametrize("entries", [3, 0])
def test_parquet_with_columns_of_every_type(entries, tmp_path):
    columns = OTHER_COLUMNS | KEPT_COLUMNS | momenta()
    columns = {name: column[:entries] for name, column in columns.items()}
    assert_particles(write(tmp_path / "in", columns), PARTICLES[:entries])


def test_parquet_columns_are_kept_unchanged(tmp_path, monkeypatch):
    monkeypatch.setattr("awkjet.io.readers.table.CHUNK_BYTES", 1)
    source = write(tmp_path / "in", OTHER_COLUMNS | KEPT_COLUMNS | momenta())
    assert cluster(source, tmp_path / "jets.parquet", "--keep", "*") == 0

    written = pyarrow.parquet.read_table(tmp_path / "jets.parquet")
    assert written.column_names == ["jets", *KEPT_COLUMNS, *momenta()]
    for name, column in KEPT_COLUMNS.items():
        assert written[name].to_pylist() == column.to_pylist()


@pytest.mark.parametrize("item", [pa.float64(), pa.decimal128(10, 2)])
@pytest.mark.parametrize("compliant", [True, False])
def test_parquet_lists(item, compliant, tmp_path):
    columns = momenta(pa.large_list(item))
    assert_particles(
        write(tmp_path / "in", columns, use_compliant_nested_type=compliant)
    )


@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_parquet_lists_of_a_fixed_size(dtype, tmp_path):
    columns = {
        name: pa.FixedSizeListArray.from_arrays(
            np.tile(value[0].tolist(), 3).astype(dtype), 3
        )
        for name, value in prefixed("P_").items()
    }
    jets = awkjet.cluster(
        awkjet.read(write(tmp_path / "in", columns)), constituents=True
    )
    assert jets.constituent_index.tolist() == CONSTITUENTS[:1] * 3


@pytest.mark.parametrize("extensionarray", [True, False])
@pytest.mark.parametrize(
    "nest", [lambda p: p, lambda p: ak.Array({"n": [1, 2, 3], "p": p})]
)
def test_parquet_from_an_awkward_table(nest, extensionarray, tmp_path):
    labelled = ak.with_field(PARTICLES, ak.unflatten(list("abcd"), [3, 0, 1]), "label")
    for entries in (3, 0):
        array = nest(labelled)[:entries]
        table = ak.to_arrow_table(array, extensionarray=extensionarray)
        assert_particles(write(tmp_path / "in", table), PARTICLES[:entries])


def test_parquet_columns_of_one_name(tmp_path):
    table = pa.table(momenta()).append_column("P_pt", momenta()["P_mass"])
    with pytest.raises(ValueError, match="several columns 'P_pt'"):
        awkjet.read(write(tmp_path / "in", table))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("W Weight", "W one two three"),
        ("W Weight", "W same\\|same"),
        ("W Weight", "W"),
        ("W Weight\n", ""),
        ("W 2.5", "W 2.5\nA 0 note <LesHouchesEvents>\nA broken"),
        ("HepMC::Version", "A generator's banner\n" * 500 + "HepMC::Version"),
    ],
    ids=range(6),
)
def test_hepmc_whatever_is_beside_the_particles(old, new, tmp_path):
    pytest.importorskip("pyhepmc")
    source, output = tmp_path / "in", tmp_path / "jets.parquet"
    source.write_text(HEPMC.replace(old, new))
    assert cluster(source, output, "--keep", "weights") == 0
    assert ak.from_parquet(output).jets.pt.tolist() == [[8, 5]] * 2
    assert ak.from_parquet(output).weights.tolist() == [[2.5]] * 2


def test_hepmc_event_without_particles_and_with_a_large_number(tmp_path):
    pytest.importorskip("pyhepmc")
    source, output = tmp_path / "in", tmp_path / "jets.parquet"
    source.write_text(HEPMC.replace("E 8", f"E 0 0 0\nU GEV MM\nE {2**40}"))
    assert cluster(source, output, "--keep", "event") == 0
    assert ak.from_parquet(output).jets.pt.tolist() == [[8, 5], [], [8, 5]]
    assert ak.from_parquet(output).event.tolist() == [7, 0, 2**40]


@pytest.mark.parametrize(
    ("name", "branches"),
    [("delphes.root", "Particle.*"), ("PHYSLITE_example.root", "EventInfo*")],
)
def test_branches_that_hold_no_numbers_are_not_offered(name, branches):
    for table in open_inputs(public_file(name))[0].tables:
        if names := fnmatch.filter(table.types, branches):
            assert next(table.loaders(names, range(100))).load().keys() == set(names)


def cause_for(path):
    with pytest.raises(ValueError, match="cannot read") as caught:
        awkjet.read(path)
    assert "damaged" not in caught.value.args[1]
    return caught.value.args[1]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("in.root", b"", "it is empty"),
        ("in.gz", b"", "it is empty"),
        ("in.gz", gzip.compress(b""), "it is empty"),
        ("in.hepmc", gzip.compress(HEPMC.encode()), "end its name in .gz"),
        ("in.gz", lzma.compress(HEPMC.encode()), "end its name in .xz"),
        ("in.gz", HEPMC.encode(), "take .gz off"),
        ("in.gz", gzip.compress(gzip.compress(HEPMC.encode())), "compressed twice"),
        ("in.root.gz", gzip.compress(b"root\0\0"), "decompress it"),
        ("in.hepmc", HEPMC.encode("utf-16"), "UTF-16"),
        ("in.hepmc", b"HepMC::IO_Ascii-START_EVENT_LISTING\n", "not supported"),
        ("in.h5", b"\x89HDF\r\n", "HDF5"),
        ("in.zip", b"PK\x03\x04", "zip archive"),
        ("in.gz", b"<!DOCTYPE html>", "web page"),
        ("in.root", b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        (
            "in.csv",
            b"root,pt,eta,phi\n",
            "not a ROOT, Parquet, HepMC or Les Houches file",
        ),
    ],
    ids=range(15),
)
def test_the_true_cause(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert cause in cause_for(tmp_path / name)


def test_a_folder(tmp_path):
    assert "it is a folder" in cause_for(tmp_path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs POSIX")
def test_a_pipe_is_refused_without_waiting_for_a_writer(tmp_path):
    os.mkfifo(tmp_path / "in.hepmc")
    assert "it is a pipe" in cause_for(tmp_path / "in.hepmc")
