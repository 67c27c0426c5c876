"""Store the energies and flavours of the contribs' flavoured jets.

Needs a C++ compiler. From the repository's root:

    PYTHONPATH=tests python tests/reference/regenerate_flavour.py
"""

from support.fastjet_cpp import flavour
from support.flavour import SAMPLES, STORED, cases
from support.stored_results import store

if __name__ == "__main__":
    results = {}
    for name, (sample, *case) in cases().items():
        jets = flavour.jets(SAMPLES[sample](), *case)
        results[name] = jets[[x for x in jets.fields if x[0] != "p"]][None]
    store(results, STORED)
