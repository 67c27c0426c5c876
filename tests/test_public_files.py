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


def edm4hep(path, collection="ReconstructedParticles.", **temporal):
    names = {f"p{axis}": f"momentum.{axis}" for axis in "xyz"}
    temporal = temporal or {"E": "energy"}
    return cartesian(zipped(path, "events", collection, **names, **temporal))


def edm4hep_generated(path):
    codes = zipped(path, "events", "Particle.", status="generatorStatus", species="PDG")
    return visible(edm4hep(path, "Particle.", mass="mass"), codes.status, codes.species)


def hepmc(path):
    with pytest.importorskip("pyhepmc").open(path) as file:
        rows = ak.Array(
            [[(*p.momentum, p.status, p.pid) for p in e.particles] for e in file]
        )
    *momentum, status, species = ak.unzip(rows)
    particles = ak.zip(dict(zip(("px", "py", "pz", "E"), momentum, strict=True)))
    return visible(particles, status, species)


@pytest.mark.parametrize(
    ("name", "collection", "read_by_hand"),
    [
        ("pfnano.root", None, pfnano),
        ("pfnano_skim.root", None, pfnano),
        ("pfnano_rntuple.root", None, pfnano),
        ("delphes.root", None, delphes),
        ("p8_ee_WW_ecm240_edm4hep.root", None, edm4hep),
        ("p8_ee_WW_ecm240_edm4hep.root", "Particle", edm4hep_generated),
        ("events-ee-Z.hepmc3.gz", None, hepmc),
    ],
)
def test_jets_equal_fastjets(name, collection, read_by_hand, tmp_path):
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


def test_inspect(capsys):
    assert main(["inspect", str(public_file("delphes.root"))]) == 0
    printed = capsys.readouterr().out
    assert "tree Delphes: 10 entries, Delphes, GeV" in printed
    assert (
        "EFlow (default): EFlowTrack.{PT,Phi,Eta} + EFlowPhoton.{ET,Phi,Eta,E}"
        in printed
    )
    assert "Particle (generator): Particle.{Px,Py,Pz,E}" in printed
