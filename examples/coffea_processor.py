"""An analysis of PUPPI jets: attached, corrected, groomed, matched and histogrammed.

Run it on PFNano files: ``python examples/coffea_processor.py CORRECTIONS.jec.txt FILE...``
"""

import sys

import awkward as ak
import hist
from coffea import processor
from coffea.jetmet_tools import CorrectedJetsFactory, JECStack
from coffea.lookup_tools import extractor
from coffea.nanoevents import PFNanoAODSchema

import awkjet

NAMES = {
    "JetPt": "pt",
    "JetEta": "eta",
    "JetMass": "mass",
    "ptRaw": "pt_raw",
    "massRaw": "mass_raw",
    "ptGenJet": None,
}


def corrections(path):
    tables = extractor()
    tables.add_weight_sets([f"* * {path}"])
    tables.finalize()
    evaluator = tables.make_evaluator()
    stack = JECStack({name: evaluator[name] for name in evaluator.keys()})  # noqa: SIM118
    return CorrectedJetsFactory(NAMES, stack)


class Analysis(processor.ProcessorABC):
    """In dask mode, pass ``hist.dask.Hist``, which needs dask-histogram."""

    def __init__(self, factory, min_pt=150, histogram=hist.Hist):
        self.factory, self.min_pt, self.histogram = factory, min_pt, histogram

    def process(self, events):
        candidates = awkjet.weighted(events.PFCands, events.PFCands.puppiWeight)
        # The executor already has a worker on each core.
        raw = awkjet.cluster(
            candidates, R=0.8, min_pt=self.min_pt, constituents=True, threads=1
        )
        jets = awkjet.as_polar(raw)
        jets["pt_raw"], jets["mass_raw"] = jets.pt, jets.mass
        events["AK8"] = self.factory.build(jets)

        # Only charged particles, so that some of these lists are empty.
        members = events.AK8.constituents
        tracks = members[members.charge != 0]
        table = awkjet.observables(tracks, ["soft_drop_mass", "tau21"], threads=1)
        events["AK8", "track_mass"] = table.soft_drop_mass
        is_matched = ~ak.is_none(
            events.AK8.nearest(events.FatJet, threshold=0.4), axis=1
        )

        columns = {
            "matched_pt": (events.AK8[is_matched].pt, 2000),
            "track_mass": (events.AK8.track_mass, 300),
            "track_tau21": (table.tau21, 1),
            "N2": (awkjet.energy_correlator(members, "N2", threads=1), 0.5),
            "z_g": (awkjet.soft_drop(members, threads=1).z_g, 0.5),
        }
        return {
            name: self.histogram.new.Reg(40, 0, top).Double().fill(ak.flatten(values))
            for name, (values, top) in columns.items()
        }

    def postprocess(self, accumulator):
        return accumulator


def run(files, analysis, executor, chunksize=100_000):
    runner = processor.Runner(executor, schema=PFNanoAODSchema, chunksize=chunksize)
    return runner({"sample": files}, analysis, treename="Events")


if __name__ == "__main__":
    futures = processor.FuturesExecutor(workers=2)
    print(run(sys.argv[2:], Analysis(corrections(sys.argv[1])), futures))
