"""What is a momentum: by every route, the right one or a refusal with the remedy."""

import awkward as ak
import numpy as np
import pytest
import uproot
import vector
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.events import MOMENTUM, rows, sample
from support.files import cluster, prefixed, refused, write_root

import awkjet

EVENTS = ak.to_packed(sample("dijet")[:3, :30])
TRUE = vector.zip({name: EVENTS[name] for name in MOMENTUM})
POLAR = ["pt", "eta", "phi", "mass"]


def momenta(particles):
    """As the kernels see them."""
    history = awkjet.ClusterSequence(particles).history
    return rows(history[ak.is_none(history.parent1, axis=-1)])


def assert_true(particles):
    np.testing.assert_allclose(momenta(particles), rows(EVENTS), rtol=1e-7, atol=1e-9)


def columns(names, **more):
    return {name: getattr(TRUE, name) for name in names.split()} | more


def block(names, events=TRUE):
    return np.stack([ak.to_numpy(getattr(events, n)) for n in names.split()], axis=-1)


VERTEX = {name: 0.01 * (k + 1) + 0 * EVENTS.px for k, name in enumerate("xyzt")}
SPELLINGS = {
    "px": ["px", "Px", "PX", "momentum.x"],
    "py": ["py", "Py", "PY", "momentum.y"],
    "pz": ["pz", "Pz", "PZ", "momentum.z"],
    "pt": ["pt", "PT", "Pt", "pT"],
    "eta": ["eta", "Eta"],
    "phi": ["phi", "Phi"],
    "theta": ["theta", "Theta"],
    "rapidity": ["rapidity", "Rapidity", "rap", "y"],
    "E": ["E", "e", "energy", "Energy"],
    "mass": ["mass", "Mass", "m", "M"],
}
DECOYS = {**VERTEX, "tau": VERTEX["t"], "rho": VERTEX["x"], "charge": VERTEX["y"]}


@st.composite
def records(draw):
    """Some coordinates under any spelling, among a vertex, a lifetime and the like."""
    decoys = draw(st.sampled_from([[], [*"xyz"], [*"xyzt"], ["z"], ["tau"], [*DECOYS]]))
    fields = {name: DECOYS[name] for name in decoys}
    base = draw(st.sampled_from(["", "px py pz", "pt phi E", "pt phi mass"])).split()
    for coordinate in {*base} | draw(st.sets(st.sampled_from(sorted(SPELLINGS)))):
        name = draw(st.sampled_from(SPELLINGS[coordinate]))
        fields.setdefault(name, getattr(TRUE, coordinate))
    assume(fields.keys() != {*"xyzt"})  # which alone are vector's names for a momentum
    order = draw(st.permutations(sorted(fields)))
    return {name: fields[name] for name in order} or {"charge": DECOYS["charge"]}


@settings(max_examples=200)
@given(records())
def test_any_names_give_the_momentum_or_a_refusal(tmp_path_factory, fields):
    path = tmp_path_factory.mktemp("names") / "in.parquet"
    ak.to_parquet(ak.Array({f"P_{name}": x for name, x in fields.items()}), path)
    found = []
    for route in (lambda: ak.zip(fields), lambda: awkjet.read(path, collection="P")):
        try:
            found.append(momenta(route()))
        except (TypeError, ValueError) as error:
            found.append(None)
            assert "columns" in str(error) or "mass" in str(error)  # noqa: PT017
        else:
            np.testing.assert_allclose(found[-1], rows(EVENTS), rtol=1e-7, atol=1e-9)
    assert (found[0] is None) == (found[1] is None)


@pytest.mark.parametrize(
    "fields",
    [
        columns("pt phi mass", y=TRUE.rapidity),
        columns("pt phi E rapidity"),
        columns("pt rapidity phi mass", z=VERTEX["z"]),
        {name.capitalize(): TRUE[name[-1] if name != "E" else "t"] for name in MOMENTUM}
        | VERTEX,
        columns("x y z t"),
        columns("rho phi eta tau"),
    ],
)
def test_one_plausible_reading(fields, tmp_path):
    assert_true(ak.zip(fields))
    path = write_root(tmp_path / "in.root", t=prefixed("P_", ak.zip(fields)))
    assert_true(awkjet.read(path))
    assert ak.almost_equal(awkjet.read(path).pz, EVENTS.pz)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (columns("pt phi mass", y=TRUE.rapidity, z=VERTEX["z"]), "could be a position"),
        (columns("px py pz") | VERTEX, "t could be a time"),
        (columns("pt eta phi", tau=VERTEX["t"]), "tau could be a time"),
        (columns("x y z E"), "could be a position"),
        (columns("x y z t", momx=1.0, momy=1.0, momz=1.0), "could be a position"),
        ({**VERTEX, "t": 0 * EVENTS.px}, "faster than light"),
        (columns("px py pz mass", energy=0 * EVENTS.px), "faster than light"),
    ],
)
def test_several_plausible_readings(fields, cause, tmp_path):
    with pytest.raises((TypeError, ValueError), match=f"{cause}.*as_particles"):
        awkjet.cluster(ak.zip(fields))
    path = write_root(tmp_path / "in.root", t=prefixed("P_", ak.zip(fields)))
    with pytest.raises(ValueError, match=f"{cause}.*columns="):
        awkjet.read(path)


def test_what_vector_makes_is_read_as_vector_reads_it():
    particles = awkjet.as_particles(EVENTS)
    assert_true(particles.rotateZ(1.0).rotateZ(-1.0))
    assert_true(particles.rotateX(1.0).rotateX(-1.0))
    assert_true(particles.to_rhophietatau())


@pytest.mark.parametrize("prefix", ["TruthVerticesAuxDyn.", "PosAuxDyn.", "Vertex_"])
def test_vertices_are_not_offered(prefix, tmp_path):
    branches = prefixed(prefix, ak.zip(columns("x y z t")))
    path = write_root(tmp_path / "in.root", CollectionTree=branches)
    with pytest.raises(ValueError, match="are a position"):
        awkjet.read(path)


def with_codes(names):
    codes = np.resize([22, 211, 22, -211, 130], (3, 30, 1))
    return np.concatenate([block(names), codes], axis=-1)


@pytest.mark.parametrize(
    "numbers",
    [
        block("E px py pz"),
        block("E px py pz", TRUE.boostZ(beta=0.99999)),
        block("E px py pz")[0, :2],
        block("pt eta phi mass"),
        block("pt eta phi E"),
        block("pt eta phi E") * [1000, 1, 1, 1000],
        block("pt eta phi E")[0, -5:],
        block("eta phi pt E"),
        np.concatenate([block("eta phi pt") / 100, np.ones((3, 30, 1))], axis=-1),
        with_codes("px py pz"),
        block("px py pz mass"),
        block("eta phi pt mass"),
        with_codes("pt rapidity phi"),
        with_codes("pt rapidity phi")[0, :3],
        np.pad(block("pt eta phi mass"), [(0, 0), (0, 994), (0, 0)]),
    ],
)
@pytest.mark.parametrize("kind", [np.asarray, ak.Array])
def test_plain_arrays_of_something_else(numbers, kind):
    for function in (awkjet.cluster, awkjet.soft_drop, lambda p: awkjet.weighted(p, 1)):
        with pytest.raises(ValueError, match=r"do not seem to be px.*as_particles"):
            function(kind(numbers))


def test_a_few_odd_entries_are_ordinary():
    numbers = block("px py pz E")
    numbers[:, :3, 3] *= [-1, 0.5, 0]
    np.testing.assert_array_equal(momenta(numbers), numbers.reshape(-1, 4))
    noise = ak.zip({"pt": [30, -0.3], "eta": 0, "phi": 0, "E": [30, -0.3]})
    assert momenta(noise)[1].tolist() == pytest.approx([-0.3, 0, 0, -0.3])


@pytest.mark.parametrize(
    ("names", "padding"),
    [
        ("pt eta phi mass", [-99, 0, 0, 0]),
        ("pt eta phi mass", [-1, -1, -1, -1]),
        ("pt eta phi mass", [99, 99, 99, 99]),
        ("pt eta phi E", [-99, 0, 0, -99]),
        ("pt eta phi E", [0, -999, -999, -999]),
        ("pt rapidity phi mass", [99, 99, 99, 99]),
        ("px py pz mass", [999, 999, 999, 0]),
        ("px py pz E", [-999, -999, -999, -999]),
        ("px py pz E", [9999, 9999, 9999, 9999]),
        ("px py pz mass", [-99, -99, -99, 0]),
    ],
)
def test_padding_other_than_zeros(names, padding):
    numbers = block(names)
    numbers[1, 28:] = padding
    with pytest.raises(ValueError, match=r"event 1, particle 28 has .* padding"):
        awkjet.cluster(awkjet.as_particles(numbers, names.split()))


@pytest.mark.parametrize(
    ("fields", "pz"),
    [
        ({"eta": [22756 + 800, -22756 - 5], "E": [800, 13]}, [800, -5]),
        ({"eta": [22756 + 800, -22756 - 5], "mass": [0, 12]}, [800, -5]),
        ({"rapidity": [1e5 + 800, -np.arcsinh(5 / 12)], "mass": [0, 12]}, [800, -5]),
        ({"eta": [1e11, -999.9], "E": [800, 13]}, [800, -13]),
        ({"theta": [0, np.pi], "E": [800, 13]}, [800, -13]),
    ],
)
def test_particles_along_the_beam_keep_their_pz(fields, pz):
    particles = ak.zip({"pt": 0, "phi": 0, **fields})
    expected = np.array([[0, 0, pz[0], 800], [0, 0, pz[1], 13]])
    np.testing.assert_allclose(momenta(particles), expected)
    np.testing.assert_allclose(momenta(awkjet.weighted(particles, 0.5)), expected / 2)


@pytest.mark.parametrize("energy", [0.0, 0.5])
def test_edm4hep_has_its_mass_and_its_energy_on_request(energy, tmp_path):
    pion = {"momentum.x": 0.3, "momentum.y": 0.4, "momentum.z": 0.0}
    pion = ak.Array([[{**pion, "energy": energy, "mass": 0.1396}]])
    path = write_root(
        tmp_path / "in.root", events=prefixed("ReconstructedParticles.", pion)
    )
    for particles in (pion, awkjet.read(path)):
        assert awkjet.cluster(particles).mass[0, 0] == pytest.approx(0.1396)
    names = ["px", "py", "pz", "energy"]
    for particles in (
        awkjet.as_particles(pion, names),
        awkjet.read(path, columns=names),
        awkjet.read(path, columns={"E": "energy"}),
    ):
        assert awkjet.cluster(particles).E[0, 0] == energy


class Frame:
    """All that we ask of a data frame, which pandas' and polars' both have."""

    def __init__(self, **values):
        self.values, self.columns = values, list(values)

    def __getitem__(self, name):
        return self.values[name]


NAMES = ["pt", "y", "phi", "mass", "charge"]
WIDE = np.concatenate([block("pt rapidity phi mass"), np.ones((3, 30, 1))], axis=-1)
OTHER = ak.zip({f"c{k}": WIDE[..., k] for k in range(5)})
MEANINGS = {"pt": "c0", "rapidity": "c1", "phi": "c2", "mass": "c3", "charge": "c4"}


@pytest.mark.parametrize(
    ("data", "names"),
    [
        (WIDE, NAMES),
        (WIDE.astype(">f8"), ",".join(NAMES)),
        (WIDE.tolist(), NAMES),
        (ak.Array(WIDE), NAMES),
        (list(WIDE), NAMES),
        ([np.empty(0), WIDE[0, :7], np.concatenate([WIDE[0, 7:], *WIDE[1:]])], NAMES),
        (np.array([WIDE[0], np.concatenate(WIDE[1:])], object), NAMES),
        (ak.to_numpy(OTHER), NAMES),
        (OTHER, MEANINGS),
        (OTHER, {name: meaning for meaning, name in MEANINGS.items()}),
        ({name: OTHER[name] for name in OTHER.fields}, MEANINGS),
        (
            [Frame(**{f"c{k}": event[:, k] for k in range(5)}) for event in WIDE],
            MEANINGS,
        ),
        (Frame(**{f"c{k}": WIDE[..., k].ravel() for k in range(5)}), MEANINGS),
    ],
)
def test_as_particles(data, names):
    particles = awkjet.as_particles(data, names)
    assert_true(particles)
    assert ak.all(particles.charge == 1)
    np.testing.assert_allclose(ak.ravel(particles.eta), ak.ravel(TRUE.eta))


def test_three_columns_and_a_mass_that_padding_does_not_get():
    numbers = np.array([[[30, 0.5, 1], [0, 0, 0]]], np.float32)
    for mass in (0.14, [[0.14, 0.14]]):
        jets = awkjet.cluster(awkjet.as_particles(numbers, POLAR[:3], mass=mass))
        assert jets.mass.tolist() == [[pytest.approx(0.14)]]


def test_particles_with_a_rapidity_can_be_normalised():
    particles = awkjet.as_particles(np.array([[[50, 1.5, 0]]]), NAMES[:3], mass=0)
    particles["pt"] = particles.pt / 80
    assert awkjet.cluster(particles).rapidity[0, 0] == pytest.approx(1.5)


def test_no_column_is_lost():
    fields = columns("pt phi mass", y=TRUE.rapidity, z=VERTEX["z"], hits=[[1] * 30] * 3)
    particles = awkjet.as_particles(ak.zip(fields), ["pt", "y", "phi", "mass"])
    assert_true(particles)
    assert particles.z_.tolist() == VERTEX["z"].tolist()
    assert ak.all(particles.hits == 1)


def test_a_momentum_that_is_a_record_of_its_own():
    nested = ak.zip({"momentum": ak.zip(columns("x y z")), "energy": TRUE.E})
    assert_true(awkjet.as_particles(nested, ["px", "py", "pz", "E"]))


@pytest.mark.parametrize(
    ("data", "names", "mass", "cause"),
    [
        (WIDE, NAMES[:4], None, "5 numbers, but there are 4"),
        (WIDE[..., :3], NAMES[:3], None, "neither a mass nor an energy"),
        (WIDE[..., :3], ["E", "eta", "phi"], 0, "which give no momentum"),
        (
            ak.zip(columns("pt eta phi mass")),
            {"pt": "ptcorr"},
            None,
            "without the ptcorr",
        ),
        (ak.zip(columns("pt eta phi", charge=1)), POLAR, None, "without the mass"),
        (
            ak.zip(prefixed("t_", ak.zip(columns("eta phi pt")))),
            POLAR[:3],
            0,
            "without",
        ),
        (Frame(ievt=[1, 2], pt=[1, 1]), None, None, "several events"),
        (WIDE[..., :3], NAMES[:3], -1, "mass must be at least 0"),
        (WIDE, [*NAMES[:4], "pt"], None, "'pt' twice"),
        (WIDE, MEANINGS, None, "as a list"),
        (OTHER, {**MEANINGS, "pt": "c9"}, None, "without the c9"),
        (ak.zip(columns("eta pt phi", a=1)), POLAR, None, "without the mass"),
        (Frame(event=[1, 2], pt=[1, 1]), None, None, "several events"),
        ("in.root", NAMES, None, "not str"),
    ],
)
def test_as_particles_names_the_mistake(data, names, mass, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        awkjet.as_particles(data, names, mass=mass)


def test_files_take_the_same_choices(tmp_path, capsys):
    branches = {"trk_a": TRUE.pt, "trk_b": TRUE.eta, "trk_phi": TRUE.phi}
    path = write_root(tmp_path / "in.root", t=branches)
    expected = awkjet.cluster(ak.zip(columns("pt eta phi", mass=0.14)))

    for names in ({"pt": "a", "eta": "b"}, {"pt": "trk_a", "eta": "trk_b"}):
        particles = awkjet.read(path, columns=names, mass=0.14)
        assert awkjet.cluster(particles).tolist() == expected.tolist()
    output = tmp_path / "jets.parquet"
    assert "with --columns and --mass" in refused(tmp_path, capsys, path, output)
    assert cluster(path, output, "--columns", "pt=a,eta=b", "--mass", "0.14") == 0
    written = ak.from_parquet(output)
    assert written.jets.pt.tolist() == expected.pt.tolist()
    assert written.attrs["awkjet"]["mass"] == 0.14


@pytest.mark.parametrize(
    ("names", "stated"),
    [
        (
            "pt_t eta_t phi_t E_t",
            {"pt": "pt_t", "eta": "eta_t", "phi": "phi_t", "E": "E_t"},
        ),
        ("t_pt t_eta t_phi calo_E", {"E": "calo_E"}),
    ],
)
def test_whole_names_of_branches(names, stated, tmp_path):
    branches = dict(zip(names.split(), columns("pt eta phi E").values(), strict=True))
    assert_true(
        awkjet.read(write_root(tmp_path / "a.root", t=branches), columns=stated)
    )


def test_fields_beside_a_list_of_roots_vectors(tmp_path):
    names = {"fPt": "pt", "fEta": "eta", "fPhi": "phi", "fE": "E"}
    branches = {f"P.fCoordinates.{key}": getattr(TRUE, n) for key, n in names.items()}
    branches |= {"P_charge": VERTEX["x"], "P_hits": VERTEX["x"][:, :2]}
    branches |= {"P_hitsCounts": VERTEX["x"]}
    with uproot.recreate(tmp_path / "in.root") as file:
        file.mktree("t", branches)
    particles = awkjet.read(tmp_path / "in.root")
    assert_true(particles)
    assert particles.fields[4:] == ["charge"]


@pytest.mark.parametrize(
    "charge", [[[1, None], [1]], [None, [1]], [[None, None], [None]], [None, None]]
)
def test_a_column_with_missing_values_is_kept(charge):
    lists = {"pt": [[3, 2], [1]], "eta": [[0, 0], [0]], "phi": [[0, 0], [0]]}
    kind = "option[var * ?int64]"
    record = {**lists, "mass": lists["eta"], "charge": ak.enforce_type(charge, kind)}
    jets = awkjet.cluster(ak.Array(record), constituents=True)
    filled = [
        own or [None] * len(pts) for own, pts in zip(charge, lists["pt"], strict=True)
    ]
    assert ak.flatten(jets.constituents.charge).tolist() == filled
