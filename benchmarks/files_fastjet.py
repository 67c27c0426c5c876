"""What the command does in the benchmark ``files``, with uproot and fastjet."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import awkward as ak
import fastjet
import numpy as np
import uproot
import vector

POLAR = ("pt", "eta", "phi", "mass")


def observables(
    sequence: fastjet.ClusterSequence, min_pt: float
) -> dict[str, ak.Array]:
    """The package takes these of a whole list, so each jet's particles become one."""
    constituents = sequence.constituents(min_pt)
    definition = fastjet.JetDefinition(fastjet.cambridge_algorithm, 1000.0)
    jets = fastjet.ClusterSequence(ak.flatten(constituents), definition)
    taus = jets.njettiness(njets=[1, 2, 3], R0=0.8)
    flat = {
        "soft_drop_mass": jets.exclusive_jets_softdrop_grooming(R0=0.8).msoftdrop,
        **{f"tau{n}": taus[:, n - 1] for n in (1, 2, 3)},
        "D2": jets.exclusive_jets_energy_correlator(func="D2"),
    }
    return {name: ak.unflatten(x, ak.num(constituents)) for name, x in flat.items()}


def chunks_of_jets(path: str, job: str, R: float, min_pt: float) -> Iterator[ak.Array]:
    definition = fastjet.JetDefinition(fastjet.antikt_algorithm, R)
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
        if job == "ntuple":
            fields |= observables(sequence, min_pt)
        jets = ak.zip(fields, depth_limit=2)
        yield ak.Array({"jets": jets[ak.argsort(jets.pt, ascending=False)]})


if __name__ == "__main__":
    vector.register_awkward()
    source, output, job, *numbers = sys.argv[1:]
    ak.to_parquet_row_groups(chunks_of_jets(source, job, *map(float, numbers)), output)
