"""Benchmark samples, built deterministically from the Pythia events in ``data/``.

Every sample is one list of float64 ``px, py, pz, E`` records per event. The stored
events are too few to time well, so they are reused, each copy turned by its own
random azimuth.
"""

from __future__ import annotations

import functools
import math
from pathlib import Path

import awkward as ak
import numpy as np
import uproot
from numpy.typing import NDArray

from . import fastjet_cpp
from .fastjet_cpp import MOMENTUM

DATA = Path(__file__).resolve().parent.parent / "data"

# Enough that neither a call's overhead nor a branch predictor's memory shows.
SAMPLE_PARTICLES = 300_000
SEED = 1
PILEUP_MAX_ETA = 5.0

# One row of px, py, pz, E per particle.
Event = NDArray[np.float64]


def standard(hard: str = "dijet") -> dict[str, ak.Array]:
    """Return the standard benchmark's six samples, by rising multiplicity."""
    return {
        "constituents": jet_constituents(),
        hard: repeated(hard),
        **{f"{hard}+{n}": with_pileup(hard, n) for n in (15, 60, 200)},
        "pbpb": repeated("pbpb"),
    }


def ee() -> ak.Array:
    """Return e+e- events at 240 GeV."""
    return repeated("ee")


def repeated(name: str, particles: int = SAMPLE_PARTICLES) -> ak.Array:
    """Return the events of ``data/NAME.root``, cycled to hold at least ``particles``."""
    return _cycled(_stored(name), particles)


def jet_constituents(particles: int = SAMPLE_PARTICLES) -> ak.Array:
    """Return one list per anti-kt R = 0.8 jet above 150 GeV in ``ttbar``."""
    events = _stored("ttbar")
    definition = {"algorithm": "antikt", "R": 0.8}
    jets = fastjet_cpp.jets(_to_awkward(events), definition, min_pt=150)
    constituents = [
        event[index]
        for event, indices in zip(events, jets.constituent_index.tolist(), strict=True)
        for index in indices
    ]
    return _cycled(constituents, particles)


def with_pileup(
    hard: str, collisions: int, particles: int = SAMPLE_PARTICLES
) -> ak.Array:
    """Return hard events under ``collisions`` minimum-bias events, within |eta| < 5."""
    random = np.random.default_rng(SEED)
    hard_events, minimum_bias = _stored(hard), _stored("minbias")
    events: list[Event] = []
    while sum(map(len, events)) < particles:
        # No repeats inside an event: twins would tie in pt and in rapidity.
        drawn = random.choice(len(minimum_bias), collisions, replace=False)
        parts = [hard_events[len(events) % len(hard_events)]]
        parts += [minimum_bias[index] for index in drawn]
        event = np.concatenate([_turned(part, random) for part in parts])
        central = np.abs(event[:, 2]) < _pt(event) * math.sinh(PILEUP_MAX_ETA)
        events.append(event[central])
    return _to_awkward(events)


def as_float32_polar(sample: ak.Array) -> ak.Array:
    """Return a sample as experiments store it: float32 ``pt, eta, phi, mass``."""
    px, py, pz, energy = (sample[name] for name in MOMENTUM)
    pt = np.hypot(px, py)
    mass = np.sqrt(np.maximum((energy + pz) * (energy - pz) - pt**2, 0))
    polar = {
        "pt": pt,
        "eta": np.arcsinh(pz / pt),
        "phi": np.arctan2(py, px),
        "mass": mass,
    }
    return ak.values_astype(ak.zip(polar), np.float32)


def particle_count(sample: ak.Array) -> int:
    """Return the number of particles in all of a sample's events."""
    return int(ak.sum(ak.num(sample)))


@functools.cache
def _stored(name: str) -> list[Event]:
    with uproot.open(DATA / f"{name}.root") as file:
        branches = file["Events"].arrays(filter_name="Particle_*")
    columns = {
        field.removeprefix("Particle_"): np.asarray(ak.flatten(branches[field]), float)
        for field in branches.fields
    }
    if "px" in columns:
        momenta = np.column_stack([columns[field] for field in MOMENTUM])
    else:
        pt, eta, phi, mass = (columns[key] for key in ("pt", "eta", "phi", "mass"))
        energy = np.hypot(pt * np.cosh(eta), mass)
        momenta = np.column_stack(
            [pt * np.cos(phi), pt * np.sin(phi), pt * np.sinh(eta), energy]
        )
    counts = ak.to_numpy(ak.num(branches[branches.fields[0]]))
    events = np.split(momenta, np.cumsum(counts)[:-1])
    # Pb-Pb events list their nuclear remnants, with no pt or a negative energy.
    return [event[(_pt(event) > 0) & (event[:, 3] > 0)] for event in events]


def _cycled(originals: list[Event], particles: int) -> ak.Array:
    random = np.random.default_rng(SEED)
    events: list[Event] = []
    while particles > 0:
        events.append(_turned(originals[len(events) % len(originals)], random))
        particles -= len(events[-1])
    return _to_awkward(events)


def _turned(event: Event, random: np.random.Generator) -> Event:
    angle = random.uniform(0, math.tau)
    cos, sin = math.cos(angle), math.sin(angle)
    px, py, pz, energy = event.T
    return np.column_stack([cos * px - sin * py, sin * px + cos * py, pz, energy])


def _pt(event: Event) -> NDArray[np.float64]:
    return np.hypot(event[:, 0], event[:, 1])


def _to_awkward(events: list[Event]) -> ak.Array:
    columns = np.ascontiguousarray(np.concatenate(events).T)
    records = ak.zip(dict(zip(MOMENTUM, columns, strict=True)))
    return ak.unflatten(records, [len(event) for event in events])
