"""Simulated samples, and random events that aim at the kernels' weak spots."""

import functools
from pathlib import Path

import awkward as ak
import numpy as np
import uproot
from hypothesis import strategies as st

ROOT = Path(__file__).resolve().parents[2]
PUBLIC = ROOT.parent / "shared" / "data" / "public"
MOMENTUM = ("px", "py", "pz", "E")


@functools.cache
def stored(name):
    """A sample in the coordinates and precision of its file."""
    with uproot.open(ROOT / "data" / f"{name}.root") as file:
        branches = file["Events"].arrays(filter_name="Particle_*")
    return ak.zip({f.removeprefix("Particle_"): branches[f] for f in branches.fields})


@functools.cache
def sample(name):
    """A sample as float64 px, py, pz, E."""
    p = ak.values_astype(stored(name), np.float64)
    if "px" in p.fields:
        return p
    columns = cartesian(
        *(ak.to_numpy(ak.flatten(p[f])) for f in ("pt", "eta", "phi", "mass"))
    )
    return ak.unflatten(records(columns), ak.num(p))


def cartesian(pt, eta, phi, mass=0.0):
    """Rows of px, py, pz, E."""
    pt, eta, phi, mass = np.broadcast_arrays(*map(np.atleast_1d, (pt, eta, phi, mass)))
    energy = np.hypot(pt * np.cosh(eta), mass)
    return np.column_stack(
        [pt * np.cos(phi), pt * np.sin(phi), pt * np.sinh(eta), energy]
    )


def records(rows):
    return ak.zip(
        dict(zip(MOMENTUM, np.array(rows, float).reshape(-1, 4).T.copy(), strict=True))
    )


def batch(events):
    return ak.unflatten(
        records(np.concatenate(events)), [len(event) for event in events]
    )


def rows(momenta):
    """All momenta in an array, as rows of px, py, pz, E."""
    return np.column_stack(
        [ak.to_numpy(ak.flatten(momenta[f], axis=None)) for f in MOMENTUM]
    )


def _pt(random, n):
    return random.exponential(1.0, n) ** 3 + 0.05


def _phi(random, n):
    return random.uniform(-np.pi, np.pi, n)


def uniform(random, n):
    return cartesian(
        _pt(random, n),
        random.uniform(-3, 3, n),
        _phi(random, n),
        random.uniform(0, 1, n),
    )


def phi_seams(random, n):
    phi = random.choice([0, np.pi], n) + random.normal(0, 0.2, n)
    return cartesian(_pt(random, n), random.normal(0, 1, n), phi)


def dense_spot(random, n):
    spread = np.where(random.random(n) < 0.9, 10 ** random.uniform(-6, -1), 2.0)
    eta, phi = random.normal(0, spread), random.normal(_phi(random, 1), spread)
    return cartesian(_pt(random, n), eta, phi)


def forward(random, n):
    eta = random.choice([-12, 0, 12], n) + random.normal(0, 0.7, n)
    return cartesian(_pt(random, n), eta, _phi(random, n), 0.1)


def thirty_decades(random, n):
    return cartesian(
        10 ** random.uniform(-15, 15, n), random.uniform(-2, 2, n), _phi(random, n)
    )


def unphysical(random, n):
    """Some with negative m², some with negative energy."""
    event = uniform(random, n)
    event[:, 3] *= random.choice([1, 1, 0.9, -1.1], n)
    return event


def padded(random, n):
    return uniform(random, n) * (random.random((n, 1)) < 0.6)


def along_beam(random, n):
    event, chosen = uniform(random, n), random.random(n) < 0.3
    event[chosen, :2] = 0
    event[chosen, 3] = abs(event[chosen, 2]) * random.choice(
        [1, 1, 2, 0.5, -1], chosen.sum()
    )
    return event


def coincident(random, n):
    return uniform(random, n // 3 + 1)[random.integers(0, n // 3 + 1, n)]


def lattice(random, n):
    columns = int(random.choice([4, 16, 63]))
    place, step = np.arange(n), 2 * np.pi / columns
    pt = random.choice([np.ones(n), _pt(random, n)])
    return cartesian(pt, place // columns * min(step, 0.1), place % columns * step)


def line(random, n):
    along = np.arange(n) * random.choice([0.01, 0.03])
    eta, phi = random.permutation([along, np.zeros(n)])
    return cartesian(random.choice([np.ones(n), _pt(random, n)]), eta, phi)


WITHOUT_TIES = (
    uniform,
    phi_seams,
    dense_spot,
    forward,
    thirty_decades,
    unphysical,
    padded,
)
WITH_TIES = (along_beam, coincident, lattice, line)


@st.composite
def random_events(draw, kinds=WITHOUT_TIES, largest=300):
    """Rows of px, py, pz, E. Hypothesis alone would seldom try large events."""
    kind = draw(st.sampled_from(kinds))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    most = draw(st.sampled_from([largest, largest, min(largest, 20)]))
    return kind(random, int(random.integers(1, most + 1)))
