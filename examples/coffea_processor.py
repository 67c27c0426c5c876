"""Recluster PUPPI candidates in a coffea processor, and compare with the file's fat jets.

Run it on PFNano files: ``python examples/coffea_processor.py FILE...``
"""

import sys

import awkward as ak
import hist
from coffea import processor
from coffea.nanoevents import PFNanoAODSchema

import awkjet


class Reclustering(processor.ProcessorABC):
    def process(self, events):
        candidates = awkjet.weighted(events.PFCands, events.PFCands.puppiWeight)
        # The executor already has a worker on each core.
        jets = awkjet.cluster(
            candidates, R=0.8, min_pt=50, constituents=True, threads=1
        )
        matched = jets[~ak.is_none(jets.nearest(events.FatJet, threshold=0.4), axis=1)]

        spectrum = hist.Hist.new.Reg(40, 0, 2000, name="pt").Int64()
        spectrum.fill(ak.flatten(matched.pt))
        charged = matched.constituents.charge != 0
        return {"events": len(events), "pt": spectrum, "charged": int(ak.sum(charged))}

    def postprocess(self, accumulator):
        return accumulator


def run(files, executor, chunksize=100_000):
    runner = processor.Runner(executor, schema=PFNanoAODSchema, chunksize=chunksize)
    return runner({"sample": files}, Reclustering(), treename="Events")


if __name__ == "__main__":
    print(run(sys.argv[1:], processor.FuturesExecutor(workers=2)))
