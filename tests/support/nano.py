"""A small PFNano file made from our own samples, and other people's real files."""

import awkward as ak
import numpy as np
import pytest
import uproot

import awkjet

from .events import PUBLIC, ROOT

MOMENTUM_BRANCHES = {f"PFCands_{name}" for name in ("pt", "eta", "phi", "mass")}


def public_file(name):
    if not (PUBLIC / name).exists():
        pytest.skip(f"needs {name}")
    return PUBLIC / name


def collections(entries=12):
    """The collections of some ttbar events, with fat jets and their index table."""
    with uproot.open(ROOT / "data" / "ttbar.root") as file:
        columns = file["Events"].arrays(filter_name="Particle_*", entry_stop=entries)
    cands = ak.zip({name.split("_")[1]: columns[name] for name in columns.fields})
    cands["puppiWeight"] = ak.values_astype(ak.local_index(cands) % 3 / 2, np.float32)
    fat = awkjet.cluster(cands, R=0.8, min_pt=150, constituents=True)
    members = fat.constituent_index
    table = {
        "jetIdx": ak.broadcast_arrays(ak.local_index(members, axis=1), members)[0],
        "pFCandsIdx": members,
    }

    def as_nano(jets):
        polar = {name: getattr(jets, name) for name in ("pt", "eta", "phi", "mass")}
        return ak.values_astype(ak.zip(polar), np.float32)

    muons = as_nano(cands[:, :2])
    muons["charge"] = ak.ones_like(muons.pt, dtype=np.int32)
    muons["jetIdx"] = ak.values_astype(1 - ak.local_index(muons), np.int32)
    return {
        "run": np.ones(entries, np.uint32),
        "luminosityBlock": np.ones(entries, np.uint32),
        "event": np.arange(entries, dtype=np.uint64) + 2**40,
        "PFCands": cands,
        "Jet": as_nano(awkjet.cluster(cands, min_pt=20)),
        "FatJet": as_nano(fat),
        "Muon": muons,
        "FatJetPFCands": ak.zip(
            {
                name: ak.values_astype(ak.flatten(column, axis=2), np.int32)
                for name, column in table.items()
            }
        ),
    }


def write_nano(path, entries=12):
    branches = {name: ak.Array(part) for name, part in collections(entries).items()}
    with uproot.recreate(path) as file:
        types = {name: part.type.content for name, part in branches.items()}
        file.mktree("Events", types).extend(branches)
    return path


def nano_events(path, mode, **options):
    """The first twelve events, which under dask are in three partitions."""
    nanoevents = pytest.importorskip("coffea.nanoevents")
    tree = "Events"
    if mode == "dask":
        tree = {"object_path": tree, "steps": [[0, 4], [4, 8], [8, 12]]}
    return nanoevents.NanoEventsFactory.from_root(
        {str(path): tree},
        schemaclass=nanoevents.PFNanoAODSchema,
        mode=mode,
        **options,
    ).events()
