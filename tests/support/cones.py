"""Stable cones from their definition, and the cases whose SISCone jets are stored."""

import itertools

import numpy as np

import awkjet
from benchmarks.siscone import MODES, OVERLAPS, RADII, SPHERICAL_MODES, definition_of

from .events import ROOT, sample

STORED = ROOT / "tests" / "reference" / "siscone_jets.npz"
CASES = {
    f"{mode}, R={R}, overlap={overlap}": definition_of(mode, R, overlap)
    for mode in (*MODES, *SPHERICAL_MODES)
    for R, overlap in itertools.product(RADII, OVERLAPS)
}
EVENTS = {"dijet": 2, "ttbar": 2, "ee": 12}


def particles_of(name):
    return sample(name)[: EVENTS[name]]


def jet_numbers(jets, particles):
    """For all particles in a row, the position of each one's jet, or -1."""
    numbers = [np.full(len(event), -1, np.int16) for event in particles]
    for event, indices in zip(numbers, jets.constituent_index.tolist(), strict=True):
        for number, index in enumerate(indices):
            event[index] = number
    return np.concatenate(numbers)


def all_subsets(n):
    return (np.arange(1, 2**n)[:, None] >> np.arange(n) & 1).astype(bool)


def sets_in_circles(event, R):
    """Single particles, and those in each circle through two, with neither, one or both."""
    y, phi = _y_phi(event)
    n, places = len(event), y + 1j * phi
    i, j = np.nonzero(~np.eye(n, dtype=bool))
    chord = y[j] - y[i] + 1j * _wrapped(phi[j] - phi[i])
    i, j, chord = (x[abs(chord) < 2 * R] for x in (i, j, chord))
    centre = places[i] + chord * (0.5 + 1j * np.sqrt(R**2 / abs(chord) ** 2 - 0.25))
    inside = (
        np.hypot(y - centre.real[:, None], _wrapped(phi - centre.imag[:, None])) < R
    )
    sets = [np.eye(n, dtype=bool)]
    for choice in itertools.product([False, True], repeat=2):
        inside[np.arange(len(i)), i], inside[np.arange(len(i)), j] = choice
        sets.append(inside[inside.any(axis=1)])
    return np.concatenate(sets)


def stable_among(sets, event, definition, margin=0.0):
    """The sets that are stable with this much to spare, as tuples of indices."""
    if isinstance(definition, awkjet.SphericalSISCone):
        axes, momenta = (sets @ event[:, :3])[:, None], event[:, :3]
        across = np.linalg.norm(np.cross(axes, momenta), axis=2)
        distance = np.arctan2(across, (axes * momenta).sum(axis=2))
    else:
        y, phi = _y_phi(event)
        axis_y, axis_phi = _y_phi(event, sets)
        distance = np.hypot(y - axis_y[:, None], _wrapped(phi - axis_phi[:, None]))
    depth = np.where(sets, definition.R - distance, distance - definition.R)
    stable = sets[(depth > margin).all(axis=1)]
    return {tuple(np.flatnonzero(members)) for members in stable}


def takes_part(event, definition):
    if isinstance(definition, awkjet.SphericalSISCone):
        return event[:, :3].any(axis=1)
    return event[:, 3] > abs(event[:, 2])


def _y_phi(event, sets=None):
    px, py, pz, energy = event.T
    terms = np.column_stack([px, py, energy + pz, energy - pz])
    px, py, plus, minus = (terms if sets is None else sets @ terms).T
    return 0.5 * np.log(plus / minus), np.arctan2(py, px + 0.0)


def _wrapped(phi):
    return (phi + np.pi) % (2 * np.pi) - np.pi
