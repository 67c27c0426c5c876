"""Simulate a sample with Pythia 8 and write its visible particles to a ROOT file.

Needs pythia8, uproot and awkward, which conda-forge has. For example:

    python data/generate.py dijet 150 dijet.root
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import awkward as ak
import numpy as np
import pythia8
import uproot

# Branch suffix -> method of Pythia's Particle.
POLAR = {"pt": "pT", "eta": "eta", "phi": "phi", "mass": "m"}
CARTESIAN = {"px": "px", "py": "py", "pz": "pz", "E": "e"}
IDENTITY = {"pdgId": "id", "charge": "charge"}

EVENTS_PER_BASKET = 1000


@dataclass(frozen=True)
class Sample:
    coordinates: dict[str, str]
    settings: list[str]


COMMON_SETTINGS = [
    "Print:quiet = on",
    "Random:setSeed = on",
    "ParticleDecays:limitTau0 = on",
    "ParticleDecays:tau0Max = 10",
]
SAMPLES = {
    "dijet": Sample(
        POLAR, ["Beams:eCM = 13600", "HardQCD:all = on", "PhaseSpace:pTHatMin = 100"]
    ),
    "ttbar": Sample(
        POLAR,
        [
            "Beams:eCM = 13600",
            "Top:gg2ttbar = on",
            "Top:qqbar2ttbar = on",
            "PhaseSpace:pTHatMin = 400",
        ],
    ),
    "minbias": Sample(POLAR, ["Beams:eCM = 13600", "SoftQCD:inelastic = on"]),
    "ee": Sample(
        CARTESIAN,
        [
            "Beams:idA = 11",
            "Beams:idB = -11",
            "Beams:eCM = 240",
            "PDF:lepton = off",
            "HiggsSM:ffbar2HZ = on",
            "23:onMode = off",
            "23:onIfAny = 1 2 3 4 5",
        ],
    ),
    "pbpb": Sample(
        CARTESIAN,
        [
            "Beams:idA = 1000822080",
            "Beams:idB = 1000822080",
            "Beams:eCM = 5020",
            "HeavyIon:bWidth = 1.5",
        ],
    ),
}


def start_pythia(sample: Sample, seed: int) -> pythia8.Pythia:
    pythia = pythia8.Pythia()
    for setting in [*COMMON_SETTINGS, f"Random:seed = {seed}", *sample.settings]:
        if not pythia.readString(setting):
            raise ValueError(f"Pythia refused the setting {setting!r}")
    if not pythia.init():
        raise RuntimeError("Pythia failed to initialise")
    return pythia


def simulate(pythia: pythia8.Pythia, sample: Sample, count: int) -> ak.Array:
    """Return the visible final-state particles of the next `count` events."""
    methods = sample.coordinates | IDENTITY
    columns: dict[str, list[list[float]]] = {name: [] for name in methods}
    for _ in range(count):
        # Pythia gives up on an event now and then; the next one takes its place.
        while not pythia.next():
            pass
        visible = [p for p in pythia.event if p.isFinal() and p.isVisible()]
        for name, method in methods.items():
            columns[name].append([getattr(p, method)() for p in visible])
    return ak.zip(
        {
            name: ak.values_astype(values, np.int32 if name in IDENTITY else np.float32)
            for name, values in columns.items()
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sample", choices=SAMPLES)
    parser.add_argument("events", type=int)
    parser.add_argument("output", type=Path, help="must not exist yet")
    parser.add_argument("--seed", type=int, default=11)
    arguments = parser.parse_args()

    sample = SAMPLES[arguments.sample]
    pythia = start_pythia(sample, arguments.seed)
    with uproot.create(arguments.output, compression=uproot.ZSTD(19)) as file:
        for start in range(0, arguments.events, EVENTS_PER_BASKET):
            numbers = np.arange(start, min(start + EVENTS_PER_BASKET, arguments.events))
            particles = simulate(pythia, sample, len(numbers))
            if start == 0:
                types = {"event": np.int64, "Particle": particles.type.content}
                tree = file.mktree("Events", types)
            tree.extend({"event": numbers, "Particle": particles})


if __name__ == "__main__":
    main()
