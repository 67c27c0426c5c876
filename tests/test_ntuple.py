"""The command's ntuples equal the Python calls, and `write` stores whatever it is given."""

import json
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
import uproot
import vector
from support.events import stored
from support.files import PARTICLES, cluster, prefixed, refused, write_root
from support.nano import nano_events, write_nano

import awkjet

EVENTS = stored("ttbar")[:30]
TRUTH = EVENTS[EVENTS.pt > 10]
FAT = ["-R", "0.8", "--min-pt", "100"]
each_format = pytest.mark.parametrize("suffix", [".parquet", ".root"])


@pytest.fixture(autouse=True)
def _input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("awkjet.io.readers.table.CHUNK_BYTES", 1)
    extras = {"weight": np.arange(30.0), "luminosityBlock": np.ones(30, np.uint32)}
    branches = prefixed("PFCands_", EVENTS) | prefixed("Truth_", TRUTH) | extras
    write_root("in.root", 3, Events=branches)


def columns_of(path, name):
    """A collection's fields as Python's calls have them, from either format."""
    if path.endswith(".parquet"):
        jets = ak.from_parquet(path)[name]
        found = {field: jets[field] for field in jets.fields}
        inner = found.pop("constituents", ak.Array([]))
        return found | {f"constituents.{x}": inner[x] for x in inner.fields}
    with uproot.open({path: "Events"}) as tree:
        flat = tree.arrays(how=dict)
    found = {
        k.removeprefix(f"{name}_"): x
        for k, x in flat.items()
        if k.startswith(f"{name}_")
    }
    for table, count, stem in (
        ("Constituent", "nConstituents", "constituent"),
        ("B", "nB", "b"),
    ):
        counts = found.pop(count, None)
        for key, values in flat.items():
            field = key.removeprefix(f"{name}{table}_")
            if field not in (key, "jetIdx"):
                lists = ak.unflatten(
                    ak.unflatten(ak.flatten(values), ak.flatten(counts)), ak.num(counts)
                )
                found[f"{stem}_index" if field == "candIdx" else f"{stem}s.{field}"] = (
                    lists
                )
    return found


def assert_columns(found, expected):
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        assert ak.num(found[name]).tolist() == ak.num(values).tolist()
        np.testing.assert_array_equal(ak.ravel(found[name]), ak.ravel(values), name)


def plain(jets):
    return {
        name: getattr(jets, name)
        for name in ("pt", "eta", "phi", "mass", "constituent_index")
    }


@each_format
def test_the_ntuple_equals_the_python_calls(suffix):
    options = """--observables SoftDrop_mass,tau2 d2 n=multiplicity N2_beta0.5
        --observable-options soft_drop.Z_cut=0.2 nsubjettiness.axes=WTA_kt
        --constituent-fields pt,E,PDGID --ghosts b=truth:-211,321 --ghost-min-pt 15
        --particle-min-pt 0.5 --particle-max-eta 2.5 --name AK8"""
    assert cluster("in.root", f"out{suffix}", *FAT, *options.split()) == 0

    particles, truth = (awkjet.read("in.root", collection=x) for x in (None, "Truth"))
    is_b = ((abs(truth.pdgId) == 211) | (abs(truth.pdgId) == 321)) & (truth.pt >= 15)
    jets = awkjet.cluster(
        particles.mask[(particles.pt >= 0.5) & (abs(particles.eta) <= 2.5)],
        R=0.8,
        min_pt=100,
        constituents=True,
        ghosts={"b": truth.mask[is_b]},
    )
    names = {x: x for x in ("soft_drop_mass", "tau2", "D2")} | {
        "n": "multiplicity",
        "N2_beta0p5": "N2_beta0.5",
    }
    table = awkjet.observables(
        jets.constituents,
        names,
        R0=0.8,
        soft_drop={"z_cut": 0.2},
        nsubjettiness={"axes": "wta_kt"},
    )
    expected = plain(jets) | {name: table[name] for name in names}
    expected |= {"b_index": jets.b_index, "n_b": ak.num(jets.b, axis=2)}
    expected |= {
        f"constituents.{x}": getattr(jets.constituents, x) for x in ("pt", "E", "pdgId")
    }
    assert ak.sum(expected["n_b"]) > 30
    assert_columns(columns_of(f"out{suffix}", "AK8"), expected)
    assert ak.array_equal(
        awkjet.read(f"out{suffix}", collection="AK8").tau2, table.tau2
    )


@each_format
def test_new_columns_leave_the_old_ones(suffix):
    more = [
        "--observables",
        "tau21",
        "--constituent-fields",
        "charge",
        "--ghosts",
        "b=Truth",
    ]
    assert cluster("in.root", f"old{suffix}", *FAT, "--name", "J") == 0
    assert cluster("in.root", f"new{suffix}", *FAT, "--name", "J", *more) == 0
    old, new = (columns_of(f"{x}{suffix}", "J") for x in ("old", "new"))
    for name, values in old.items():
        assert values.type == new[name].type
        assert ak.array_equal(values, new[name])


def test_tau2_is_never_the_squared_mass():
    assert (
        cluster(
            "in.root",
            "out.parquet",
            *FAT,
            "--observables",
            "tau2,M2",
            "--no-constituents",
        )
        == 0
    )
    stored_jets = ak.from_parquet(
        "out.parquet", behavior=vector.backends.awkward.behavior
    ).jets
    assert stored_jets.fields == ["pt", "eta", "phi", "mass", "tau2", "M2"]
    for jets in (stored_jets, awkjet.read("out.parquet")):
        assert ak.all((jets.tau2 < 1) & (jets.M2 < 1))
    assert ak.almost_equal(jets.mass2, jets.mass**2)


CONFIG = """\ufeff# As an editor on Windows saves it
keep = ["weight"]
Min-Pt = 30

[jets.AK4]
constituents = false

[jets.AK8]
R = 0.8
min_pt = 200
observables = {msd = "soft_drop_mass"}
observable_options.soft_drop = {beta = 1}
ghosts = ["b=Truth:211,321", "all=Truth"]

[jets.Gen]
collection = "Truth"
algorithm = "KT"
""".replace("\n", "\r\n")


@each_format
def test_several_collections_from_one_read(suffix, monkeypatch, capfd):
    Path("jets.toml").write_bytes(CONFIG.encode())
    from awkjet.io.readers.root_trees import TTree  # noqa: PLC0415

    reads, read = [], TTree.read
    monkeypatch.setattr(
        TTree, "read", lambda *given: reads.append(given) or read(*given)
    )
    command = [
        "in.root",
        f"all{suffix}",
        "--config",
        "jets.toml",
        "--recombination",
        "pt",
    ]
    assert cluster(*command) == 0
    assert len(reads) == 3
    for name, options in {
        "AK4": "--min-pt 30 --no-constituents",
        "AK8": "-R 0.8 --min-pt 200 --observables msd=soft_drop_mass --ghosts b=Truth:211,321 "
        "all=Truth --observable-options soft_drop.beta=1",
        "Gen": "--min-pt 30 --collection Truth --algorithm kt",
    }.items():
        alone = f"{name}{suffix}"
        assert (
            cluster("in.root", alone, "--name", name, *command[4:], *options.split())
            == 0
        )
        assert_columns(columns_of(f"all{suffix}", name), columns_of(alone, name))
    assert awkjet.read(f"all{suffix}", collection="Gen", keep="weight").weight[3] == 3

    assert cluster(*command, "--resume") == 0
    assert "Skipping 1" in capfd.readouterr().out
    Path("jets.toml").write_bytes(CONFIG.replace("beta = 1", "beta = 2").encode())
    assert "differs in further_jets" in refused(Path(), capfd, *command, "--resume")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("R = 0.4", [], "give each collection a table"),
        ("[jets.A]\nR = 0,4", [], "not valid TOML"),
        (
            "[jets.A]\nmin_ptt = 4",
            [],
            "[jets.A]: no option 'min_ptt' (did you mean 'min_pt'?)",
        ),
        ("[jets.A]\nR = 'big'", [], "invalid float value: 'big'"),
        ("[jets.A]\nR = -1", [], "[jets.A]: R must be"),
        ("[jets.A]\nR = 1\nr = 2", [], "R is given twice"),
        ("[jets.A]\narea = false", [], "area cannot be false"),
        ("[jets.A]\nR = 1", ["-R", "2"], "-R is given both"),
        ("[jets.A]", ["--name", "B"], "--name has no effect"),
    ],
)
def test_bad_configs(content, options, message, capfd):
    Path("jets.toml").write_text(content)
    assert message in refused(
        Path(), capfd, "in.root", "out.root", "--config=jets.toml", *options
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--observables soft_drop_mas", "did you mean 'mass'?"),
        ("--observables tau1,TAU1", "tau1 is given twice"),
        ("--observables mass", "the jets have mass already"),
        ("--observables b_index=D2 --ghosts b=Truth", "the jets have b_index already"),
        ("--ghosts b=Truth B=Truth:211", "the branch JetB_candIdx"),
        ("--R0 1", "--R0 has no effect without --observables"),
        (
            "--observables tau1 --observable-options z_cut=1",
            "takes soft_drop.z_cut=0.2",
        ),
        ("--observables tau1 --observable-options trim.R=0.1", "would have no effect"),
        ("--constituent-fields pgdId", "the closest are pdgId"),
        ("--flavour b", "as in ifn:b"),
        ("--flavour ifn:b --flavour-options alfa=1", "unknown option of ifn 'alfa'"),
        ("--flavour sdf:b --recombination pt", "leave out --recombination"),
        ("--ghosts b=Hadron", "no collection 'Hadron'"),
        ("--particle-min-pt -1", "--particle-min-pt must be at least 0"),
    ],
)
def test_bad_options(options, message, capfd):
    assert message in refused(Path(), capfd, "in.root", "out.root", *options.split())


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--njets 4", "--n-jets"),
        ("--min_pt=4", "--min-pt"),
        ("--observable D2", "--observables"),
        ("-r 1", "-R"),
    ],
)
def test_a_near_miss_gets_a_hint(typed, meant, capfd):
    with pytest.raises(SystemExit, match="2"):
        cluster("in.root", "out.root", *typed.split())
    assert f"did you mean '{meant}'?" in capfd.readouterr().err


@each_format
@pytest.mark.parametrize(
    "kind", [awkjet.IFN, awkjet.CMP, awkjet.GHS, awkjet.SDF, awkjet.NetFlavour]
)
def test_flavours_charges_and_order(kind, suffix):
    named = {"PID" if x == "pdgId" else x.title(): EVENTS[x] for x in EVENTS.fields}
    write_root("named.root", t=prefixed("P.", ak.zip(named)))
    options = f"""--flavour {kind.name.upper()}:sU --flavour-options Modulo_2=True --name J
        --min-E 150 --order e --observables jet_charge,n_sd"""
    assert cluster("named.root", f"out{suffix}", *options.split()) == 0
    flavour = kind("su", modulo_2=True)
    jets = awkjet.cluster(
        EVENTS, min_E=150, order="E", flavour=flavour, constituents=True
    )
    expected = plain(jets) | {"net_s": jets.net_s, "net_u": jets.net_u}
    expected["jet_charge"] = awkjet.jet_charge(jets.constituents)
    expected["n_SD"] = awkjet.iterated_soft_drop(jets.constituents, R0=0.4)
    assert_columns(columns_of(f"out{suffix}", "J"), expected)


def test_flavour_from_counts_in_a_config(capfd):
    counts = prefixed("P_") | {
        "P_nb": [[1, 0, 1], [], [0]],
        "P_nc": [[0, -1, 0], [], [1]],
    }
    write_root("counts.root", t=counts)
    Path("jets.toml").write_text(
        '[jets.J]\nflavour = "net:bc"\nflavour_options.counts = ["nb", "nc"]'
    )
    assert cluster("counts.root", "out.parquet", "--config", "jets.toml") == 0
    events = ak.from_parquet("out.parquet")
    assert (events.J.net_b.tolist(), events.J.net_c.tolist()) == (
        [[2, 0], [], [0]],
        [[0, -1], [], [1]],
    )
    assert events.attrs["awkjet"]["flavour"]["counts"] == ["nb", "nc"]
    message = refused(Path(), capfd, "counts.root", "b.root", "--flavour", "ifn:b")
    assert (
        "no field pdgId, only their momenta and nb, nc: name that of their PDG codes, as in --flavour-options"
        in message
    )


def test_typed_values_ignore_case():
    typed = "--tree EVENTS --collection pfcands --area Voronoi --unit gev --keep WEIGHT --strategy Tiled"
    assert cluster("in.root", "out.PARQUET", *typed.split()) == 0
    assert ak.from_parquet("out.PARQUET").fields == ["jets", "weight"]


def test_a_cut_hides_no_nan(capfd):
    bad = ak.with_field(PARTICLES, PARTICLES.pt * [1, 1, np.nan], "pt")
    write_root("bad.root", t=prefixed("P_", bad))
    message = refused(Path(), capfd, "bad.root", "out.root", "--particle-min-pt", "1")
    assert "entry 2, particle 0 has pt = nan" in message


@each_format
def test_write(suffix):
    def chunks():
        for events in awkjet.iterate("in.root", keep="weight", step_size=7):
            jets = awkjet.cluster(
                events.particles, R=0.8, min_pt=100, constituents=True
            )
            jets["tau1"] = awkjet.nsubjettiness(jets.constituents, 1)
            met = ak.zip({"pt": events.weight, "phi": -events.weight})
            yield {
                "AK8": jets,
                "P": events.particles[:, :2],
                "MET": met,
                "w": np.asarray(events.weight),
            }

    awkjet.write(f"out{suffix}", chunks(), metadata={"sample": "ttbar"})
    particles = awkjet.read("in.root")
    jets = awkjet.cluster(particles, R=0.8, min_pt=100, constituents=True)
    expected = plain(jets) | {"tau1": awkjet.nsubjettiness(jets.constituents, 1)}
    expected |= {f"constituents.{x}": jets.constituents[x] for x in particles.fields}
    assert_columns(columns_of(f"out{suffix}", "AK8"), expected)

    events = awkjet.read(f"out{suffix}", collection="P", keep=["w", "MET?phi"])
    assert events.particles.tolist() == particles[:, :2].tolist()
    assert events.w.tolist() == (-events[events.fields[2]]).tolist() == list(range(30))
    assert events.attrs["unit"] == "GeV"
    # Only jets are taken for jets.
    assert len(awkjet.soft_drop(events.particles)) == 30
    with pytest.raises(TypeError, match="constituents"):
        awkjet.soft_drop(awkjet.read(f"out{suffix}", collection="AK8"))
    if suffix == ".root":
        with uproot.open("out.root") as file:
            assert json.loads(file["awkjet"])["user"] == {"sample": "ttbar"}


@each_format
def test_write_groomed_and_leading_jets(suffix):
    jets = awkjet.cluster(awkjet.read("in.root"), R=0.8, min_pt=450, constituents=True)
    assert ak.any(ak.num(jets) == 0)
    leading = ak.firsts(jets)[["px", "py", "pz", "E"]]
    data = {"SD": awkjet.soft_drop(jets.constituents), "Lead": leading}
    awkjet.write(f"out{suffix}", (ak.Array(data)[k : k + 10] for k in (0, 10, 20)))
    events = awkjet.read(f"out{suffix}", collection="SD", keep="Lead?p[tx]")
    assert ak.almost_equal(events.particles.mass, ak.drop_none(data["SD"].mass))
    assert ak.sum(ak.is_none(ak.nan_to_none(events[events.fields[1]]))) == ak.sum(
        ak.num(jets) == 0
    )


@each_format
@pytest.mark.filterwarnings("ignore:Missing cross-reference index")
def test_write_from_coffea_and_back(suffix):
    events = nano_events(write_nano("nano.root"), "virtual")
    jets = awkjet.cluster(events.PFCands, R=0.8, min_pt=50, constituents=True)
    awkjet.write(
        f"out{suffix}",
        {"FatJet": jets, "Muon": events.Muon, "run": events.run},
    )
    assert_columns(
        {"pt": columns_of(f"out{suffix}", "FatJet")["constituents.pt"]},
        {"pt": jets.constituents.pt},
    )
    assert ak.almost_equal(awkjet.read(f"out{suffix}", collection="FatJet").pt, jets.pt)


@pytest.mark.parametrize(
    ("name", "data", "error", "message"),
    [
        ("out.txt", {"a": [1]}, ValueError, "must end in"),
        ("in.root", {"a": [1]}, ValueError, "pass overwrite=True"),
        ("no/out.root", {"a": [1]}, OSError, "cannot write no/out.root"),
        ("out.root", PARTICLES, TypeError, "give each array a name"),
        ("out.root", [], ValueError, "nothing to write"),
        ("out.root", {"a": 1.0}, TypeError, "one item for each event"),
        ("out.root", {"a": [1], "b": [1, 2]}, ValueError, "a has 1 but b has 2"),
        ("out.root", {"a": [1, None]}, ValueError, "values are missing"),
        ("out.root", {"a": ["text"]}, ValueError, "it holds string"),
        ("out.root", {"a": [[[1]]]}, ValueError, "nested lists"),
        (
            "out.root",
            {"P": PARTICLES.mask[[True, True, False]]},
            ValueError,
            "lists are missing",
        ),
        ("out.root", {"J": [[{"a_b": 1, "a": {"b": 2}}]]}, ValueError, "branch J_a_b"),
        (
            "out.root",
            {"J": [[{"b": [1, 2]}]], "JB": [[{"x": 1}]]},
            ValueError,
            "the branch nJB",
        ),
        ("out.root", {"P": PARTICLES, "nP": [1, 2, 3]}, ValueError, "the branch nP"),
        (
            "out.root",
            [{"a": [1]}, {"a": [1.5]}],
            ValueError,
            "int64 at first, but float64 later",
        ),
        (
            "out.parquet",
            [{"a": [1]}, {"b": [1]}],
            ValueError,
            "int64 at first, but absent later",
        ),
    ],
)
def test_what_write_refuses(name, data, error, message):
    with pytest.raises(error, match=message):
        awkjet.write(name, data)
    assert [path.name for path in Path().iterdir()] == ["in.root"]


def test_write_keeps_jets_missing_and_converts_those_within():
    jets = awkjet.cluster(awkjet.read("in.root"), R=0.8, min_pt=450, constituents=True)
    jets["sd"] = awkjet.soft_drop(jets.constituents)
    awkjet.write("out.parquet", {"lead": ak.firsts(jets)})
    lead = ak.from_parquet("out.parquet").lead
    assert ak.is_none(lead).tolist() == (ak.num(jets) == 0).tolist()
    awkjet.write("out.root", {"J": jets})
    assert columns_of("out.root", "J")["sd_mass"].tolist() == jets.sd.mass.tolist()


def test_chunks_may_differ_in_order_and_in_what_is_missing():
    chunks = [
        {"a": [1], "J": [[{"x": [1.5], "y": True}]]},
        {"J": [[{"x": [2.5], "y": False}]], "a": [2]},
        {"a": [None, 3], "J": [[], [{"x": [0.5], "y": True}]]},
        {"a": [4], "J": [[{"x": [None, 1.5], "y": True}, None]]},
        {"a": [5], "J": [[{"x": [3.5], "y": True}]]},
    ]
    awkjet.write("out.parquet", chunks)
    found = ak.from_parquet("out.parquet")
    for name in ("a", "J"):
        assert found[name].tolist() == [x for chunk in chunks for x in chunk[name]]
    assert sorted(path.name for path in Path().iterdir()) == ["in.root", "out.parquet"]


def test_a_field_may_have_its_first_missing_value_late():
    codes = ak.mask(EVENTS.pdgId, (np.arange(30) < 20) | (EVENTS.pt > 5))
    branches = prefixed("P_", EVENTS) | {"P_pdgId": codes}
    ak.to_parquet(ak.Array(branches), "in.parquet")
    assert cluster("in.parquet", "out.parquet", *FAT, "--constituent-fields=pdgId") == 0
    jets = awkjet.cluster(
        awkjet.read("in.parquet"), R=0.8, min_pt=100, constituents=True
    )
    found = ak.from_parquet("out.parquet").jets.constituents.pdgId
    assert ak.any(ak.is_none(found, axis=2))
    assert found.tolist() == jets.constituents.pdgId.tolist()


def test_a_table_may_clear_the_shared_ghosts():
    Path("jets.toml").write_text(
        'collection = "PFCands"\nghosts = "b=Truth"\n[jets.A]\n[jets.B]\nghosts = []'
    )
    assert cluster("in.root", "out.parquet", *FAT, "--config", "jets.toml") == 0
    events = ak.from_parquet("out.parquet")
    assert set(events.A.fields) - set(events.B.fields) == {"n_b", "b_index"}


@pytest.mark.parametrize("name", ["out.parquet", "out.root"])
def test_big_endian_columns_and_a_training_set(name, tmp_path):
    numbers, path = np.arange(3, dtype=">f8"), tmp_path / name
    with pytest.raises(TypeError, match="set has the parts values, mask, names"):
        awkjet.write(path, {"set": awkjet.Padded(numbers, numbers, ("a", "b", "c"))})
    awkjet.write(path, {"x": numbers})
    if name.endswith(".root"):
        with uproot.open(path) as file:
            assert file["Events/x"].array().tolist() == [0, 1, 2]
    else:
        assert ak.from_parquet(path).x.tolist() == [0, 1, 2]
