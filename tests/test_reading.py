"""`read` and `iterate`, on small files of each format."""

import bz2
import gzip
import lzma
import shutil
import threading

import awkward as ak
import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
import uproot
import vector
from support.events import stored
from support.files import PARTICLES, hepmc, in_baskets, prefixed, write_root

import awkjet
from awkjet.io.readers import root

MOMENTA = vector.Array(PARTICLES)
IDENTIFIERS = {name: np.arange(3) for name in ("run", "luminosityBlock", "event")}
SPECIES = ak.Array([[22, -12, 211], [], [23]])
STATUS = ak.Array([[1, 1, 1], [], [2]])


def named(prefix, **names):
    return {prefix + name: getattr(MOMENTA, value) for name, value in names.items()}


def edm4hep(prefix, **more):
    momentum = {f"momentum.{axis}": f"p{axis}" for axis in "xyz"}
    return named(prefix, mass="mass", **momentum, **more)


def assert_momenta(particles, expected=MOMENTA):
    for name in ("px", "py", "pz", "E"):
        assert ak.almost_equal(getattr(particles, name), getattr(expected, name))


def write_rntuple(path, **trees):
    with uproot.recreate(path) as file:
        for name, branches in trees.items():
            file.mkrntuple(name, ak.Array(branches))
    return path


OTHERS = prefixed("Jet_", PARTICLES[:, :1])
FORMATS = {
    "PFNano": ("Events", IDENTIFIERS | OTHERS | prefixed("PFCands_"), "GeV"),
    "JetClass": ("tree", named("part_", px="px", py="py", pz="pz", energy="E"), "GeV"),
    "xAOD": (
        "CollectionTree",
        named("AnalysisJetsAuxDyn:", pt="pt", eta="eta", phi="phi", m="mass"),
        "MeV",
    ),
    "capitals": ("t", named("p_", Pt="pt", Eta="eta", Phi="phi", M="mass"), None),
}


@pytest.mark.parametrize("write", [write_root, write_rntuple])
@pytest.mark.parametrize("name", FORMATS)
def test_formats(name, write, tmp_path):
    tree, branches, unit = FORMATS[name]
    if write is write_root:
        branches = {key.replace(":", "."): value for key, value in branches.items()}
    particles = awkjet.read(write(tmp_path / "in.root", **{tree: branches}))

    assert_momenta(particles)
    assert particles.attrs.get("unit") == unit


def test_rntuple_of_records(tmp_path):
    path = write_rntuple(tmp_path / "in.root", t={"hits": PARTICLES, "pt": [1, 2, 3]})
    assert_momenta(awkjet.read(path, collection="hits"))


def test_edm4hep(tmp_path):
    branches = edm4hep("ReconstructedParticles.", energy="E") | edm4hep("MCParticles.")
    branches |= {"MCParticles.PDG": SPECIES, "MCParticles.generatorStatus": STATUS}
    path = write_root(tmp_path / "in.root", events=branches)

    assert_momenta(awkjet.read(path))
    generated = awkjet.read(path, collection="MCParticles")
    assert generated.PDG.tolist() == [[22, 211], [], []]


@pytest.mark.parametrize("with_mass", [False, True])
def test_delphes(with_mass, tmp_path):
    angles = {"Eta": "eta", "Phi": "phi"}
    branches = named("EFlowTrack.", PT="pt", T="E", **angles)
    branches |= named("EFlowTrack.", Mass="mass") if with_mass else {}
    branches |= {"EFlowTrack.PID": SPECIES}
    for tower in ("EFlowPhoton.", "EFlowNeutralHadron."):
        branches |= named(tower, ET="pt", E="E", **angles)
    particles = awkjet.read(write_root(tmp_path / "in.root", Delphes=branches))

    tracks = vector.Array(ak.with_field(PARTICLES, PARTICLES.mass * with_mass, "mass"))
    assert_momenta(particles[2:, :1], tracks[2:])
    assert_momenta(particles[:1, 3:6], MOMENTA[:1])
    assert_momenta(particles[:1, 6:], MOMENTA[:1])
    assert particles.PID[2].tolist() == [23, 22, 0]


def test_delphes_tracks_without_momentum(tmp_path):
    branches = {
        "EFlowTrack.PT": [[0.0]],
        "EFlowTrack.Eta": [[999.9]],
        "EFlowTrack.Phi": [[0.0]],
    }
    for tower in ("EFlowPhoton.", "EFlowNeutralHadron."):
        branches |= {tower + name: [[1.0]] for name in ("ET", "Eta", "Phi", "E")}
    particles = awkjet.read(write_root(tmp_path / "in.root", Delphes=branches))
    jets = awkjet.cluster(particles, constituents=True)
    assert jets.constituent_index.tolist() == [[[1, 2]]]


def test_a_time_is_no_energy(tmp_path):
    branches = named("Track_", pt="pt", eta="eta", phi="phi", t="E")
    with pytest.raises(
        ValueError, match=r"found Track_\{pt,eta,phi,t\}.*could be a time"
    ):
        awkjet.read(write_root(tmp_path / "in.root", t=branches))


@pytest.mark.parametrize(
    ("select", "expected"),
    [
        (None, [[22, 211], [], []]),
        ("Final", [[22, -12, 211], [], []]),
        ("all", SPECIES.tolist()),
    ],
)
def test_generator_records(select, expected, tmp_path):
    branches = prefixed("Gen_") | {"Gen_pdgId": SPECIES, "Gen_status": STATUS}
    path = write_root(tmp_path / "in.root", t=branches)
    assert awkjet.read(path, select=select).pdgId.tolist() == expected
    assert awkjet.read(path, select=select, fields=()).fields == [
        "pt",
        "phi",
        "eta",
        "mass",
    ]


def test_fields_and_weights(tmp_path):
    extras = {"P_w": STATUS * 0.5, "P_pdgId": SPECIES, "P_x": STATUS}
    path = write_root(tmp_path / "in.root", t=prefixed("P_") | extras)

    assert awkjet.read(path).fields[4:] == ["w", "pdgId"]
    particles = awkjet.read(path, fields="pdg*", weights="P_w")
    assert particles.fields[4:] == ["pdgId"]
    assert_momenta(particles, MOMENTA * (STATUS * 0.5))
    assert awkjet.read(path, fields=["pdgid"], weights="p_W").fields[4:] == ["pdgId"]
    with pytest.raises(ValueError, match="no field 'pgdId'; the closest are pdgId"):
        awkjet.read(path, fields=["pgdId"])


@pytest.mark.parametrize(
    "array",
    [
        PARTICLES,
        ak.Array({"run": [1, 2, 3], "label": ["a", "b", "c"], "particles": PARTICLES}),
        ak.Array(prefixed("part_")),
        ak.Array({"event": ak.Array({"all": PARTICLES})}),
    ],
)
def test_parquet(array, tmp_path):
    ak.to_parquet(array, tmp_path / "by-awkward")
    plain = pa.Table.from_pylist(
        (array if array.ndim == 1 else ak.Array({"p": array})).tolist()
    )
    pyarrow.parquet.write_table(plain, tmp_path / "by-arrow")
    for path in tmp_path.iterdir():
        assert_momenta(awkjet.read(path))
        assert "?" not in str(awkjet.read(path).type)


def test_missing_values_in_parquet(tmp_path):
    particles = ak.Array([[PARTICLES[0, 0].tolist(), None], None, []])
    ak.to_parquet(ak.Array({"p": particles}), tmp_path / "in.parquet")
    jets = awkjet.cluster(awkjet.read(tmp_path / "in.parquet"))
    assert ak.num(jets).tolist() == [1, None, 0]


@pytest.mark.parametrize("kind", ["TTree", "RNTuple", "Parquet"])
@pytest.mark.parametrize("step_size", [None, 64])
def test_chunks(kind, step_size, tmp_path, monkeypatch):
    monkeypatch.setattr("awkjet.io.readers.table.CHUNK_BYTES", 50_000)
    path, particles = tmp_path / "in", stored("dijet")
    if kind == "TTree":
        in_baskets(path)
    elif kind == "Parquet":
        ak.to_parquet(particles, path)
    else:
        with uproot.recreate(path) as file:
            ntuple = file.mkrntuple("t", ak.Array({"p": particles[:50]}))
            ntuple.extend(ak.Array({"p": ak.to_packed(particles[50:])}))

    chunks = list(awkjet.iterate(path, step_size=step_size))
    assert len(chunks) > 1
    assert step_size is None or list(map(len, chunks)) == [64, 64, 22]
    for name in particles.fields:
        assert ak.array_equal(ak.concatenate(chunks)[name], particles[name])


@pytest.mark.parametrize("write", [write_root, write_rntuple, None])
def test_no_entries(write, tmp_path):
    if write:
        write(tmp_path / "in", t=prefixed("P_", ak.to_packed(PARTICLES[:0])))
    else:
        ak.to_parquet(PARTICLES[:0], tmp_path / "in")
    assert awkjet.cluster(awkjet.read(tmp_path / "in")).tolist() == []


def test_reading_runs_ahead_but_not_far(tmp_path, monkeypatch):
    load, loaded, second = root._load, [], threading.Event()

    def noting(*arguments):
        loaded.append(arguments)
        if len(loaded) == 2:
            second.set()
        return load(*arguments)

    monkeypatch.setattr(root, "_load", noting)
    monkeypatch.setattr("awkjet.io.readers.table.CHUNK_BYTES", 1)
    chunks = awkjet.iterate(in_baskets(tmp_path / "in.root"), step_size=10)
    next(chunks)
    assert second.wait(60)
    chunks.close()
    assert len(loaded) == 2


def test_patterns_and_order(tmp_path):
    for name, events in {"b": PARTICLES[:1], "a": PARTICLES[1:]}.items():
        write_root(tmp_path / f"{name}.root", t=prefixed("P_", events))
    assert ak.num(awkjet.read(tmp_path / "*.root")).tolist() == [0, 1, 3]
    assert_momenta(awkjet.read([tmp_path / "b.root", str(tmp_path / "a.root")]))
    with pytest.raises(ValueError, match="given twice"):
        awkjet.read([tmp_path / "a.root", tmp_path / "*.root"])
    with pytest.raises(FileNotFoundError, match=r"c\*.root: no such file"):
        awkjet.read(tmp_path / "c*.root")


def test_a_rewritten_file_is_read_afresh(tmp_path):
    for entries in (3, 1):
        path = write_root(tmp_path / "in.root", t=prefixed("P_", PARTICLES[:entries]))
        assert len(awkjet.read(path)) == entries


def test_units_never_mix_silently(tmp_path):
    gev = write_root(tmp_path / "gev.root", Events=IDENTIFIERS | prefixed("P_"))
    mev = write_root(tmp_path / "mev.root", CollectionTree=prefixed("PAuxDyn."))
    unknown = write_root(tmp_path / "unknown.root", t=prefixed("P_"))

    with pytest.raises(ValueError, match=r"in GeV but .*mev.root in MeV"):
        awkjet.read([gev, mev])
    with pytest.raises(ValueError, match="no known unit"):
        awkjet.iterate([mev, unknown])
    particles = awkjet.read([gev, mev, unknown], unit="gev")
    assert particles.pt[2::3, 0].tolist() == pytest.approx([5, 0.005, 5])

    ak.to_parquet(awkjet.read(mev), tmp_path / "saved.parquet")
    assert awkjet.read(tmp_path / "saved.parquet").attrs["unit"] == "MeV"


class TestHepMC:
    TEXT = hepmc("GEV", "MEV", "GEV")

    @pytest.fixture(autouse=True)
    def _needs_pyhepmc(self):
        pytest.importorskip("pyhepmc")

    @pytest.mark.parametrize(
        ("name", "encode"),
        [
            ("in.hepmc", lambda text: text),
            ("in.gz", gzip.compress),
            ("in.bz2", bz2.compress),
            ("in.xz", lzma.compress),
            (
                "windows.txt",
                lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
            ),
            ("spaced", lambda text: b"\n" + text.replace(b"\nE", b" \n\nE").rstrip()),
            (
                "joined",
                lambda _: (hepmc("GEV") + hepmc() + hepmc("MEV", "GEV")).encode(),
            ),
        ],
    )
    def test_visible_final_state_in_one_unit(self, name, encode, tmp_path):
        (tmp_path / name).write_bytes(encode(self.TEXT.encode()))
        particles = awkjet.read(tmp_path / name)

        assert particles.px.tolist() == [[8, -5]] * 3
        assert particles.pdgId.tolist() == [[22, 211]] * 3
        assert particles.attrs["unit"] == "GeV"
        chunks = list(awkjet.iterate(tmp_path / name, step_size=1))
        assert list(map(len, chunks)) == [1, 1, 1]

    def test_no_events(self, tmp_path):
        (tmp_path / "in").write_text(hepmc())
        assert len(awkjet.read(tmp_path / "in")) == 0

    @pytest.mark.parametrize(
        ("damage", "cause"),
        [
            (lambda text: text[:-40], "truncated"),
            (lambda text: text[:-40] + "\n" + text, "truncated"),
            (
                lambda text: text.replace("P 2 1 22 8000 0 0 8000 0 1\n", ""),
                "entry 1 is damaged",
            ),
            (lambda text: text.replace("-5000", "-5,000"), "entry 1 has a particle"),
            (lambda text: text.replace("-5000", " -5000"), "entry 1 has a particle"),
        ],
    )
    def test_damage(self, damage, cause, tmp_path):
        (tmp_path / "in").write_text(damage(self.TEXT))
        with pytest.raises(ValueError, match=cause):
            awkjet.read(tmp_path / "in")

    def test_truncated_archive(self, tmp_path):
        (tmp_path / "in.gz").write_bytes(gzip.compress(self.TEXT.encode())[:-9])
        with pytest.raises(ValueError, match=r"in.gz: it is damaged or truncated"):
            awkjet.read(tmp_path / "in.gz")


def test_names_are_literal(tmp_path):
    source = write_root(tmp_path / "in.root", t=prefixed("P_"))
    assert_momenta(awkjet.read(shutil.copy(source, tmp_path / "a%20 [1] #β.root")))
