"""Real files give the jets that FastJet finds among particles read without awkjet."""

import awkward as ak
import numpy as np
import pytest
import uproot
import vector
from support import oracle
from support.files import cluster
from support.nano import public_file

import awkjet
from awkjet.cli import main


def zipped(path, tree, prefix, **names):
    with uproot.open({path: tree}) as events:
        columns = {key: events[prefix + name].array() for key, name in names.items()}
    return ak.values_astype(ak.zip(columns), np.float64)


def cartesian(particles):
    momenta = vector.Array(particles)
    return ak.zip({name: getattr(momenta, name) for name in ("px", "py", "pz", "E")})


def visible(particles, status, species):
    size = abs(species)
    return particles[(status == 1) & (size != 12) & (size != 14) & (size != 16)]


def pfnano(path):
    names = {name: name for name in ("pt", "eta", "phi", "mass")}
    return cartesian(zipped(path, "Events", "PFCands_", **names))


def delphes(path):
    angles = {"eta": "Eta", "phi": "Phi"}
    tracks = zipped(path, "Delphes", "EFlowTrack.", pt="PT", **angles)
    tracks["eta"] = tracks.eta * (tracks.pt != 0)  # 999.9, where they have no momentum
    towers = [
        zipped(path, "Delphes", prefix, pt="ET", E="E", **angles)
        for prefix in ("EFlowPhoton.", "EFlowNeutralHadron.")
    ]
    parts = [ak.with_field(tracks, 0.0, "mass"), *towers]
    return ak.concatenate([cartesian(part) for part in parts], axis=1)


def edm4hep(path, collection="ReconstructedParticles."):
    names = {f"p{axis}": f"momentum.{axis}" for axis in "xyz"}
    return cartesian(zipped(path, "events", collection, **names, mass="mass"))


def edm4hep_generated(path):
    codes = zipped(path, "events", "Particle.", status="generatorStatus", species="PDG")
    return visible(edm4hep(path, "Particle."), codes.status, codes.species)


def hepmc(path):
    with pytest.importorskip("pyhepmc").open(path) as file:
        rows = ak.Array(
            [[(*p.momentum, p.status, p.pid) for p in e.particles] for e in file]
        )
    *momentum, status, species = ak.unzip(rows)
    particles = ak.zip(dict(zip(("px", "py", "pz", "E"), momentum, strict=True)))
    return visible(particles, status, species)


def hepmc_tree(path):
    names = dict(
        zip(("px", "py", "pz", "E"), (f"momentum.m_v{k}" for k in "1234"), strict=True)
    )
    codes = zipped(path, "hepmc3_tree", "particles.", status="status", species="pid")
    return visible(
        zipped(path, "hepmc3_tree", "particles.", **names), codes.status, codes.species
    )


def lorentz_vectors(path):
    with uproot.open({path: "events"}) as events:
        p = events["jetp4"].array()
    return ak.zip({"px": p.fP.fX, "py": p.fP.fY, "pz": p.fP.fZ, "E": p.fE})


def les_houches(path):
    blocks = [
        text.partition("</event>")[0] for text in path.read_text().split("<event ")[1:]
    ]
    rows = ak.Array([np.loadtxt(block.splitlines()[2:]).tolist() for block in blocks])
    names = ("px", "py", "pz", "E")
    particles = ak.zip({name: rows[..., 6 + k] for k, name in enumerate(names)})
    return visible(particles, rows[..., 1], rows[..., 0])


@pytest.mark.parametrize(
    ("name", "collection", "read_by_hand"),
    [
        ("pfnano.root", "PFCands", pfnano),
        ("pfnano_skim.root", None, pfnano),
        ("pfnano_rntuple.root", None, pfnano),
        ("delphes.root", None, delphes),
        ("p8_ee_WW_ecm240_edm4hep.root", None, edm4hep),
        ("p8_ee_WW_ecm240_edm4hep.root", "Particle", edm4hep_generated),
        ("events-ee-Z.hepmc3.gz", None, hepmc),
        ("inputRootTree300.root", None, hepmc_tree),
        ("uproot-HZZ-objects.root", "jetp4", lorentz_vectors),
        ("pylhe-testfile-sherpa-3.0.1-eejjj.lhe", None, les_houches),
    ],
)
def test_jets_equal_fastjets(name, collection, read_by_hand, tmp_path, request):
    if name.endswith(".lhe"):
        request.getfixturevalue("pylhe")
    path, output = public_file(name), tmp_path / "jets.parquet"
    by_hand = read_by_hand(path)
    # Zero vectors, of which Delphes has many, are in no jet here but are in FastJet.
    is_real = by_hand.E != 0
    expected = oracle.inclusive_jets(by_hand[is_real], awkjet.AntiKt())

    particles = awkjet.read(path, collection=collection)
    jets = awkjet.cluster(particles[is_real], constituents=True)
    members = ak.sort(expected.constituent_index)
    assert sorted_lists(jets.constituent_index) == sorted_lists(members)
    assert (
        cluster(path, output, *(["--collection", collection] if collection else []))
        == 0
    )
    written = ak.from_parquet(output).jets
    assert ak.almost_equal(written.pt, np.hypot(expected.px, expected.py), rtol=1e-9)


def sorted_lists(indices):
    """Packed candidates have equal pts, so jets of one particle come in any order."""
    return [sorted(event) for event in indices.tolist()]


def by_coffea(path, tree, schema, **options):
    nanoevents = pytest.importorskip("coffea.nanoevents")
    return nanoevents.NanoEventsFactory.from_root(
        {str(path): tree}, schemaclass=getattr(nanoevents, schema), **options
    ).events()


PODIO = {"iteritems_options": {"filter_name": "/^(?!.*(PARAMETERS|_.*Map))/"}}
SCHEMAS = {
    "pfnano.root": ("Events", "PFNanoAODSchema"),
    "pfnano_skim.root": ("Events", "PFNanoAODSchema"),
    "pfnano_rntuple.root": ("Events", "PFNanoAODSchema"),
    "nano_dy.root": ("Events", "NanoAODSchema"),
    "treemaker.root": ("PreSelection", "TreeMakerSchema"),
    "PHYSLITE_example.root": ("CollectionTree", "PHYSLITESchema"),
    "p8_ee_WW_ecm240_edm4hep.root": ("events", "EDM4HEPSchema"),
}


@pytest.mark.filterwarnings("ignore")  # coffea's, about the files' other branches
@pytest.mark.parametrize(
    ("name", "collection", "select"),
    [
        ("pfnano.root", "PFCands", "all"),
        ("pfnano.root", "GenCands", "visible"),
        ("pfnano_skim.root", "PFCands", "all"),
        ("pfnano_rntuple.root", "PFCands", "all"),
        ("nano_dy.root", "GenPart", "visible"),
        ("treemaker.root", "GenParticles", "all"),
        ("treemaker.root", "Jets", "all"),
        ("treemaker.root", "JetsAK8", "all"),
        ("PHYSLITE_example.root", "AnalysisJets", "all"),
        ("PHYSLITE_example.root", "HardScatterParticles", "all"),
        ("p8_ee_WW_ecm240_edm4hep.root", "ReconstructedParticles", "all"),
        ("p8_ee_WW_ecm240_edm4hep.root", "Particle", "visible"),
    ],
)
def test_read_and_coffea_give_the_same_jets(name, collection, select):
    path = public_file(name)
    events = by_coffea(path, *SCHEMAS[name], **(PODIO if "edm4hep" in name else {}))
    theirs = awkjet.final_state(events[collection.removeprefix("Analysis")], select)
    ours = awkjet.read(path, collection=collection, select=select)
    assert ak.count(ours.px) > 0
    for options in ({}, {"algorithm": "durham", "n_jets": 4}):
        jets = [awkjet.cluster(particles, **options) for particles in (ours, theirs)]
        assert jets[0].tolist() == jets[1][jets[0].fields].tolist()


@pytest.mark.filterwarnings("ignore")
def test_delphes_through_coffea():
    """Its Delphes schema needs a Mass branch, which this file's tracks lack."""
    path = public_file("delphes.root")
    events = by_coffea(path, "Delphes", "BaseSchema")
    names = ("Px", "Py", "Pz", "E", "Status", "PID", "X", "Y", "Z", "T")
    theirs = ak.zip({name: events[f"Particle/Particle.{name}"] for name in names})
    ours = awkjet.cluster(awkjet.read(path, collection="Particle"))
    assert ours.tolist() == awkjet.cluster(awkjet.final_state(theirs)).tolist()


def test_incoming_partons_of_treemaker():
    path = public_file("treemaker.root")
    partons = awkjet.read(path, collection="GenParticles", select="all")
    jets = awkjet.cluster(partons)
    assert ak.almost_equal(abs(jets.pz), jets.E, rtol=1e-5)
    assert ak.all(partons.Status == 21)


def test_no_vertices_of_physlite(capsys):
    assert main(["inspect", str(public_file("PHYSLITE_example.root"))]) == 0
    assert "Vertices" not in capsys.readouterr().out


def test_inspect(capsys):
    assert main(["inspect", str(public_file("delphes.root"))]) == 0
    printed = capsys.readouterr().out
    assert "tree Delphes: 10 entries, Delphes, GeV" in printed
    assert (
        "EFlow (default): EFlowTrack.{PT,Phi,Eta} + EFlowPhoton.{ET,Phi,Eta,E}"
        in printed
    )
    assert "Particle (generator): Particle.{Px,Py,Pz,E}" in printed
