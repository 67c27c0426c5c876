"""Events, ghosts and FastJet's results for the tests of areas and pile-up."""

import functools

import awkward as ak
import numpy as np

import awkjet
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.layouts import offsets_of
from awkjet._engine.areas import area_method
from awkjet._engine.driver import Batch
from awkjet._engine.plan import Plan
from awkjet._engine.selections import JetRequest
from awkjet._kernels.areas import lattice
from awkjet._kernels.compiler import Scratch
from awkjet._kernels.kinematics import Particles

from .events import MOMENTUM, ROOT, records, sample

STORED = ROOT / "tests" / "reference" / "pileup.parquet"
VECTOR = [f"area_{name}" for name in MOMENTUM]
DENSITIES = ("rho", "sigma", "rho_m", "sigma_m")
# The cases that need FastJet's contribs, which its Python package lacks.
CONTRIB_CASES = {
    "soft_killer": ("soft_killer", {"max_rapidity": 2.5, "tile_size": 0.4}),
    "soft_killer_coarse": ("soft_killer", {"max_rapidity": 1.3, "tile_size": 0.9}),
    "unlimited": ("subtract_constituents", {"rho": 6.0, "max_eta": 2.5}),
    "all_ghosts_spent": (
        "subtract_constituents",
        {"rho": 2.0, "max_eta": 1.03, "alpha": -0.5},
    ),
    "limited": (
        "subtract_constituents",
        {
            "rho": 9.0,
            "max_eta": 2.0,
            "max_distance": 0.25,
            "alpha": 1.0,
            "ghost_area": 0.005,
        },
    ),
}


def pt_of(momenta):
    return np.hypot(momenta["px"], momenta["py"])


def flat(values):
    return ak.to_numpy(ak.flatten(values, axis=None))


def area_rows(jets):
    return np.column_stack([flat(jets[name]) for name in ("area", *VECTOR)])


def density_rows(background):
    return np.column_stack([flat(background[name]) for name in DENSITIES])


def central(particles, max_eta):
    return particles[abs(particles["pz"]) < pt_of(particles) * np.sinh(max_eta)]


@functools.cache
def piled_up(n_events=3, collisions=10, max_eta=3.0):
    soft = sample("minbias")
    parts = [soft[k * n_events : (k + 1) * n_events] for k in range(collisions)]
    events = ak.concatenate([sample("dijet")[:n_events], *parts], axis=1)
    return ak.to_packed(central(events, max_eta))


def mixed_events():
    return ak.concatenate([piled_up(), sample("dijet")[:12], sample("minbias")[:8]])


def ghosts_of(particles, definition, area):
    """The ghosts that an area gives each event at R >= 0.2, and the area of one."""
    scratch = Scratch.create(np.zeros(1, np.int64))
    batch = Batch(scratch, ParticleLists(particles), slice(0, len(particles)))
    batch.history = history = Plan(definition).history(
        scratch, batch.offsets, batch.particles
    )
    jets = JetRequest().select(batch)
    ((cells, share),) = area_method(definition, area).lattices(area.ghost_area or 0.01)
    patches = lattice.Patches.allocate(len(particles))
    scratch.run(lattice.choose_patches, cells, history, jets, patches)
    offsets = offsets_of(patches.n_rows * cells.n_columns)
    ghosts = Particles.allocate(offsets[-1], angles=True)
    lattice.write_patches(cells, patches, offsets[:-1], ghosts)
    rows = np.column_stack(list(ghosts.columns().values()))
    return ak.unflatten(records(rows), np.diff(offsets)), share


def cylinder(rows):
    px, py, pz, energy = np.transpose(rows)
    mt2 = np.maximum((energy + pz) * (energy - pz), px**2 + py**2)
    return np.sign(pz) * np.log((energy + abs(pz)) ** 2 / mt2) / 2, np.arctan2(py, px)


def delta_r2(y1, phi1, y2, phi2):
    return (y1 - y2) ** 2 + ((phi1 - phi2 + np.pi) % (2 * np.pi) - np.pi) ** 2


def lone_ghost_counts(event, definition, ghost_rows, n_jets=None):
    """How many ghosts join each jet, by falling pt, if each is alone. For p <= 0."""
    nodes = awkjet.ClusterSequence(event, definition).history.tolist()
    momenta = np.array([[node[k] for k in ("px", "py", "pz", "E")] for node in nodes])
    pt2, ghosts = momenta[:, 0] ** 2 + momenta[:, 1] ** 2, cylinder(ghost_rows)

    def distances(k):
        return (
            pt2[k] ** definition.p
            * delta_r2(*cylinder(momenta[k]), *ghosts)
            / definition.R**2
        )

    live = {k: distances(k) for k in range(len(event)) if nodes[k]["child"] is not None}
    counts, free, jets = np.zeros(len(nodes)), np.ones(len(ghost_rows), bool), []
    for k in range(len(event), len(nodes)):
        table = np.array(list(live.values()))
        joining = free & (table.min(axis=0) < nodes[k]["distance"])
        np.add.at(counts, np.array(list(live))[table.argmin(axis=0)[joining]], 1)
        free &= ~joining
        for parent in {nodes[k]["parent1"], nodes[k]["parent2"]} - {None}:
            counts[k] += counts[parent]
            del live[parent]
        if nodes[k]["parent2"] is None:
            jets.append(k)
        else:
            live[k] = distances(k)
    if n_jets:
        end = len(nodes) - n_jets
        jets = [k for k in range(end) if (nodes[k]["child"] or 0) >= end]
    return counts[sorted(jets, key=lambda k: -pt2[k])]
