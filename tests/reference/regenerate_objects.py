"""Writes objects.root and xaod-rntuple.root, which uproot cannot. It needs ROOT.

Each collection holds the PARTICLES of tests/support/files.py.
"""

import contextlib
from pathlib import Path

import ROOT

EVENTS = [[(10, 0.5, 1, 0.1), (30, -1, -2, 4), (25, 0.6, 1.1, 0.5)], [], [(5, 2, 3, 1)]]
POLAR = ("pt", "eta", "phi", "m")


def write_objects():
    with ROOT.TFile("objects.root", "RECREATE") as file:
        tree = ROOT.TTree("Events", "")
        cands, charge = ROOT.std.vector["TLorentzVector"](), ROOT.std.vector["int"]()
        clones = ROOT.TClonesArray("TLorentzVector")
        tree.Branch("cands", cands)
        tree.Branch("cands_charge", charge)
        tree.Branch("clones", clones, 32000, 99)
        for event in EVENTS:
            for items in (cands, charge):
                items.clear()
            clones.Clear()
            for place, particle in enumerate(event):
                clones.ConstructedAt(place).SetPtEtaPhiM(*particle)
                cands.push_back(clones[place])
                charge.push_back(1 if particle[2] > 0 else -1)
            tree.Fill()
        file.Write()


def write_xaod():
    ROOT.gInterpreter.Declare("struct Store { std::vector<float> pt, eta, phi, m; };")
    model = ROOT.RNTupleModel.Create()
    kinds = {f"AnalysisJetsAuxDyn:{name}": "std::vector<float>" for name in POLAR}
    kinds |= {"TruthJetsAux:": "Store", "TruthJetsAuxDyn:label": "std::vector<int>"}
    for name, kind in kinds.items():
        model.AddField(ROOT.RFieldBase.Create(name, kind).Unwrap())
    path = "xaod-rntuple.root"
    with ROOT.RNTupleWriter.Recreate(model, "EventData", path) as writer:
        entry = writer.CreateEntry()
        for event in EVENTS:
            store = ROOT.Store()
            for place, name in enumerate(POLAR):
                values = ROOT.std.vector["float"]([x[place] for x in event])
                entry[f"AnalysisJetsAuxDyn:{name}"] = values
                setattr(store, name, values)
            entry["TruthJetsAux:"] = store
            entry["TruthJetsAuxDyn:label"] = ROOT.std.vector["int"]([5] * len(event))
            writer.Fill(entry)


with contextlib.chdir(Path(__file__).parent):  # a file records its own path
    write_objects()
    write_xaod()
