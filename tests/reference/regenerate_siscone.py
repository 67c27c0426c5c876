"""Store which jet FastJet's SISCone plugins put each particle in.

Needs a C++ compiler. From the repository's root:

    PYTHONPATH=tests python tests/reference/regenerate_siscone.py
"""

import numpy as np
from support import fastjet_cpp
from support.cones import CASES, EVENTS, STORED, jet_numbers, particles_of

if __name__ == "__main__":
    numbers = {}
    for name in EVENTS:
        particles = particles_of(name)
        numbers[name] = [
            jet_numbers(fastjet_cpp.jets(particles, definition.to_dict()), particles)
            for definition in CASES.values()
        ]
    np.savez_compressed(STORED, cases=list(CASES), **numbers)
