"""Benchmark samples, built deterministically from the Pythia events in ``data/``.

Every sample is one list of float64 ``px, py, pz, E`` records per event. The stored
events are too few to time well, so they are reused, each copy turned by its own
random azimuth.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable
from pathlib import Path

import awkward as ak
import numpy as np
import uproot
from numpy.typing import NDArray
from support import fastjet_cpp
from support.fastjet_cpp import MOMENTUM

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


def cores(lengths: range, n_lists: int) -> ak.Array:
    """Return lists of the particles nearest to each ``ttbar`` event's hardest."""
    random, by_distance = np.random.default_rng(SEED), []
    for event in _stored("ttbar"):
        eta, phi = (
            np.arcsinh(event[:, 2] / _pt(event)),
            np.arctan2(event[:, 1], event[:, 0]),
        )
        hardest = _pt(event).argmax()
        turn = (phi - phi[hardest] + math.pi) % math.tau - math.pi
        if len(event) >= lengths[-1]:
            by_distance.append(event[np.hypot(eta - eta[hardest], turn).argsort()])
    drawn = zip(
        random.choice(lengths, n_lists), itertools.cycle(by_distance), strict=False
    )
    return _to_awkward(
        [_turned(random.permutation(event[:n]), random) for n, event in drawn]
    )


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
        events.append(_central(event))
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


def as_coffea(polar: ak.Array) -> ak.Array:
    """Return ``pt, eta, phi, mass`` as coffea's vectors."""
    from coffea.nanoevents.methods import vector  # noqa: PLC0415 (an optional extra)

    return ak.Array(polar, with_name="PtEtaPhiMLorentzVector", behavior=vector.behavior)


def as_cartesian(polar: ak.Array) -> ak.Array:
    """Return float64 ``px, py, pz, E`` for ``pt, eta, phi, mass``."""
    columns = (
        np.asarray(ak.flatten(polar[name]), float)
        for name in ("pt", "eta", "phi", "mass")
    )
    return ak.unflatten(_to_awkward([_from_polar(*columns)])[0], ak.num(polar))


def particle_count(sample: ak.Array) -> int:
    """Return the number of particles in all of a sample's events."""
    return int(ak.sum(ak.num(sample)))


def overlaid(n: int) -> ak.Array:
    """Return events of ``n`` particles: a hard event, thinned or under minimum bias."""
    random = np.random.default_rng(SEED)
    minimum_bias = _stored("minbias")

    def fill(hard: Event) -> Event:
        parts, count = [random.permutation(hard)], len(hard)
        while count < n:
            # A boost as well as a turn, or a collision used twice would tie in rapidity.
            collision = minimum_bias[random.integers(len(minimum_bias))]
            parts.append(_central(_boosted(_turned(collision, random), random)))
            count += len(parts[-1])
        return np.concatenate(parts)[:n]

    return _from_hard_events(fill, n, random)


def calorimeter(n: int) -> ak.Array:
    """Return events of about ``n`` square towers, each with noise, under a hard event."""
    random = np.random.default_rng(SEED)
    n_phi = round(math.sqrt(n * math.tau / (2 * PILEUP_MAX_ETA)))
    eta_edges = np.linspace(-PILEUP_MAX_ETA, PILEUP_MAX_ETA, round(n / n_phi) + 1)
    edges = [eta_edges, np.linspace(-math.pi, math.pi, n_phi + 1)]
    eta, phi = np.meshgrid(*((e[1:] + e[:-1]) / 2 for e in edges), indexing="ij")

    def fill(hard: Event) -> Event:
        place = np.arcsinh(hard[:, 2] / _pt(hard)), np.arctan2(hard[:, 1], hard[:, 0])
        pt = np.histogram2d(*place, bins=edges, weights=_pt(hard))[0]
        pt += random.exponential(100 / n, pt.shape)
        return _from_polar(pt.ravel(), eta.ravel(), phi.ravel())

    return _from_hard_events(fill, n, random)


def clumped(n: int) -> ak.Array:
    """Return events of ``n`` particles, nine tenths of them in a spot 0.001 wide."""
    random = np.random.default_rng(SEED)

    def fill(_: Event) -> Event:
        width = np.where(random.random(n) < 0.9, 1e-3, 2.0)
        eta, phi = random.normal(0.5, width), random.normal(1.0, width)
        return _from_polar(random.exponential(1.0, n), eta, phi)

    return _from_hard_events(fill, n, random)


def _from_hard_events(
    fill: Callable[[Event], Event], n: int, random: np.random.Generator
) -> ak.Array:
    hard = itertools.islice(itertools.cycle(_stored("dijet")), max(1, 100_000 // n))
    return _to_awkward([fill(_central(_turned(event, random))) for event in hard])


def _from_polar(
    pt: NDArray[np.float64],
    eta: NDArray[np.float64],
    phi: NDArray[np.float64],
    mass: NDArray[np.float64] | float = 0.0,
) -> Event:
    energy = np.hypot(pt * np.cosh(eta), mass)
    return np.column_stack(
        [pt * np.cos(phi), pt * np.sin(phi), pt * np.sinh(eta), energy]
    )


def _central(event: Event) -> Event:
    return event[np.abs(event[:, 2]) < _pt(event) * math.sinh(PILEUP_MAX_ETA)]


def _boosted(event: Event, random: np.random.Generator) -> Event:
    rapidity = random.normal(0, 0.1)
    cosh, sinh = math.cosh(rapidity), math.sinh(rapidity)
    px, py, pz, energy = event.T
    return np.column_stack(
        [px, py, cosh * pz + sinh * energy, sinh * pz + cosh * energy]
    )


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
        momenta = _from_polar(*(columns[key] for key in ("pt", "eta", "phi", "mass")))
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
