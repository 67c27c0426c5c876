"""Store the results of FastJet and its contribs for the heavy-ion cases.

The jet-by-jet cases give FastJet our ghosts, so run this again if those change. It needs a
C++ compiler. From the repository's root:

    PYTHONPATH=tests python tests/reference/regenerate_heavy_ions.py
"""

import awkward as ak
from support.fastjet_cpp import pileup
from support.heavy_ions import CASES, STORED, for_fastjet, with_our_ghosts
from support.stored_results import store


def result_of(tool, particles, options):
    words = for_fastjet(options)
    if tool.endswith("median"):
        return pileup.densities(tool, particles, **words)
    extra = ["index"]
    if tool == "subtract_jet_constituents":
        particles, ghosts = with_our_ghosts(particles, options)
        words, extra = words | ghosts, ["index", "jet"]
    left = pileup.lists(tool, particles, extra, **words)
    left = left[ak.argsort(left["index"])]
    # Single precision is enough for the comparison, and halves the file.
    return ak.values_astype(left[[*extra, "px", "pz"]], "float32")


if __name__ == "__main__":
    results = {
        name: [result_of(tool, events(), options)]
        for name, (tool, events, options) in CASES.items()
    }
    store(results, STORED)
