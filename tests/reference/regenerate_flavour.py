"""Store the energies and flavours of the contribs' flavoured jets.

Needs a C++ compiler. From the repository's root:

    PYTHONPATH=tests python tests/reference/regenerate_flavour.py
"""

import awkward as ak
from support.fastjet_cpp import flavour
from support.flavour import SAMPLES, STORED, cases

if __name__ == "__main__":
    results = {}
    for name, (sample, *case) in cases().items():
        jets = flavour.jets(SAMPLES[sample](), *case)
        results[name] = jets[[x for x in jets.fields if x[0] != "p"]][None]
    ak.to_parquet(
        ak.Array(results),
        STORED,
        compression="zstd",
        compression_level=19,
        extensionarray=False,
    )
