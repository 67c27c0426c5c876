"""The cases whose jets are stored from the contribs, and a plain reference for the codes."""

import functools
from pathlib import Path

import awkward as ak
import numpy as np

import awkjet
from awkjet import CMP, GHS, IFN, SDF, AntiKt, Cambridge

from .events import cartesian, records, sample, stored

STORED = Path(__file__).parents[1] / "reference" / "flavour.parquet"
COUNTS = {"counts": ["b", "c"]}


@functools.cache
def with_codes(name):
    return ak.with_field(sample(name), stored(name).pdgId, "pdgId")


@functools.cache
def dense(n_events, least, most, seed=1):
    """Mostly flavoured particles in a small patch, some with several heavy quarks."""
    random = np.random.default_rng(seed)
    counts = random.integers(least, most + 1, n_events)
    n, side = counts.sum(), min(0.25 * most**0.5, np.pi)
    pt, mass = np.exp(random.uniform(-1, 5, n)), random.uniform(0, 3, n)
    particles = records(cartesian(pt, *random.uniform(-side, side, (2, n)), mass))
    for name in "bc":
        particles[name] = random.choice(
            [-2, -1, 0, 1, 2], n, p=[0.02, 0.23, 0.5, 0.23, 0.02]
        )
    return ak.unflatten(particles, counts)


SAMPLES = {
    "partons": lambda: with_codes("partons"),
    "b_hadrons": lambda: with_codes("b_hadrons")[:25],
    "dense": lambda: dense(100, 10, 20),
    "large": lambda: dense(3, 250, 500),
}


def cases():
    """By name: a sample, a definition, a flavour and the least pt."""
    found = []
    for kind in (IFN, CMP, GHS, SDF):
        found += [
            ("partons", AntiKt(), kind("b"), 20),
            ("partons", AntiKt(), kind("bc", modulo_2=True), 20),
            ("b_hadrons", AntiKt(), kind("bc"), 10),
            ("b_hadrons", AntiKt(), kind("sdu"), 10),
        ]
        for name in ("dense", "large"):
            found += [
                (name, AntiKt(R=0.6), kind("bc", modulo_2=odd, **COUNTS), 15)
                for odd in (False, True)
            ]
    found += [
        ("partons", Cambridge(), IFN("bc"), 20),
        ("dense", Cambridge(R=1), IFN("bc", alpha=1, **COUNTS), 0),
        ("dense", AntiKt(), IFN("b", alpha=0.5, omega=1, counts="b"), 0),
        ("dense", AntiKt(R=0.2), CMP("b", a=2, counts="b"), 0),
        (
            "large",
            AntiKt(R=2.5),
            CMP("b", a=0.5, counts="b"),
            0,
        ),  # the highest pt can fall
        ("dense", AntiKt(R=0.3), GHS("c", alpha=1.5, omega=0.7, counts="c"), 60),
        ("dense", AntiKt(R=1), SDF("bc", beta=0.5, z_cut=0.3, R0=0.7, **COUNTS), 5),
    ]
    return {f"{k}-{case[0]}-{case[2].name}": case for k, case in enumerate(found)}


def ours(particles, definition, flavour, min_pt, **more):
    return awkjet.cluster(particles, definition, min_pt=min_pt, flavour=flavour, **more)


def differing(found, expected):
    """The events whose jets differ in number, energy or flavour."""
    names = [name for name in expected.fields if name.startswith("net_")]
    return [
        number
        for number, (a, b) in enumerate(
            zip(*(x[["E", *names]].tolist() for x in (found, expected)), strict=True)
        )
        if len(a) != len(b)
        or any(
            abs(x["E"] - y["E"]) > 1e-9 * y["E"]
            or any(x[name] != y[name] for name in names)
            for x, y in zip(a, b, strict=True)
        )
    ]
