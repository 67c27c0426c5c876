"""What ``awkjet cluster INPUT -o OUTPUT --min-pt MIN_PT`` does, with uproot and fastjet."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import awkward as ak
import fastjet
import numpy as np
import uproot
import vector

POLAR = ("pt", "eta", "phi", "mass")


def chunks_of_jets(path: str, min_pt: float) -> Iterator[ak.Array]:
    definition = fastjet.JetDefinition(fastjet.antikt_algorithm, 0.4)
    for columns in uproot.iterate(
        {path: "Events"},
        [f"Particle_{name}" for name in POLAR],
        step_size="10 MB",  # larger ones are slower
        decompression_executor=ThreadPoolExecutor(),
    ):
        polar = ak.zip(dict(zip(POLAR, ak.unzip(columns), strict=True)))
        p = ak.with_name(ak.values_astype(polar, np.float64), "Momentum4D")
        particles = ak.zip({"px": p.px, "py": p.py, "pz": p.pz, "E": p.E})
        sequence = fastjet.ClusterSequence(particles, definition)
        found = ak.with_name(sequence.inclusive_jets(min_pt), "Momentum4D")
        fields = {name: getattr(found, name) for name in POLAR}
        fields["constituent_index"] = sequence.constituent_index(min_pt)
        jets = ak.zip(fields, depth_limit=2)
        yield ak.Array({"jets": jets[ak.argsort(jets.pt, ascending=False)]})


if __name__ == "__main__":
    vector.register_awkward()
    source, output, min_pt = sys.argv[1:]
    ak.to_parquet_row_groups(chunks_of_jets(source, float(min_pt)), output)
