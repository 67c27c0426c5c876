"""Store FastJet's histories for the algorithms that its Python package lacks.

Needs a C++ compiler. From the repository's root:

    PYTHONPATH=tests python tests/reference/regenerate.py
"""

from support import fastjet_cpp
from support.plugins import CASES, STORED, particles_of
from support.stored_results import store

if __name__ == "__main__":
    histories = {}
    for name, (_, definition) in CASES.items():
        history = fastjet_cpp.history(particles_of(name), definition.to_dict())
        steps = history[history.parent1 >= 0]
        histories[name] = [steps[["parent1", "parent2", "distance"]]]
    store(histories, STORED)
