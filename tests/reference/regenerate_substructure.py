"""Store what FastJet's tools and contribs give for the first jets of ttbar.

Needs a C++ compiler. From the repository's root:

    PYTHONPATH=tests python tests/reference/regenerate_substructure.py
"""

import awkward as ak
from support.substructure_cases import CASES, STORED, STORED_JETS, jets_for, ttbar_jets

if __name__ == "__main__":
    jets = ttbar_jets()[:STORED_JETS]
    results = [call.theirs(jets_for(call, jets)).tolist() for call in CASES.values()]
    ak.to_parquet(
        ak.Array({"call": list(CASES), "results": results}),
        STORED,
        compression="zstd",
        extensionarray=False,
    )
