"""Store what FastJet's SoftKiller and ConstituentSubtractor leave of some events.

Needs a C++ compiler. From the repository's root:

    PYTHONPATH=tests python tests/reference/regenerate_pileup.py
"""

import awkward as ak
from support.areas import CONTRIB_CASES, STORED, piled_up
from support.fastjet_cpp import pileup
from support.stored_results import store

if __name__ == "__main__":
    results = {}
    for name, (tool, parameters) in CONTRIB_CASES.items():
        left = pileup.lists(tool, piled_up(), ["index"], **parameters)
        left = left[ak.argsort(left["index"])]
        results[name] = [
            left[["index"] if tool == "soft_killer" else ["index", "px", "E"]]
        ]
    store(results, STORED)
