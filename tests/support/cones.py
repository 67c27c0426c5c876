"""Stable cones from their definition, and the cases whose SISCone jets are stored."""

import itertools
import math

import numpy as np

import awkjet

from .events import ROOT, sample, uniform
from .siscone_modes import MODES, OVERLAPS, RADII, SPHERICAL_MODES, definition_of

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


def with_massive_along_beam(random, n):
    """A fifth have pt = 0, so they move a cone's axis but add nothing to its pt."""
    event, chosen = uniform(random, n), random.random(n) < 0.2
    event[chosen, :2] = 0
    event[chosen, 3] = np.hypot(event[chosen, 2], random.uniform(0.1, 1, chosen.sum()))
    return event


def follows_the_definition(jets, event, definition):
    """Whether some way to break exact ties gives these jets, for the scales p̃t and pt.

    Jets without pt are left out: all of them tie.
    """
    replay = _Replay(event, definition)
    wanted = {frozenset(jet) for jet in jets if replay.scale(jet)}
    if definition.progressive:
        return replay.removes(frozenset(range(len(event))), wanted)
    return replay.splits_and_merges(replay.cones_of_all_passes(), wanted)


class _Replay:
    """SISCone on frozen sets of indices, which tries every leader where scales are equal."""

    def __init__(self, event, definition):
        self.event, self.definition = event, definition

    def scale(self, members):
        # Exact sums, so that only true ties count.
        px, py = self.event[list(members), :2].T
        if self.definition.scale == "pt":
            return math.hypot(math.fsum(px), math.fsum(py))
        return math.fsum(np.hypot(px, py))

    def leaders(self, protojets):
        scales = {members: self.scale(members) for members in protojets}
        return [one for one in scales if scales[one] == max(scales.values())]

    def cones_among(self, left):
        index = np.array(sorted(left), int)
        if not len(index):
            return []
        event = self.event[index]
        sets = sets_in_circles(event, self.definition.R)
        stable = stable_among(sets, event, self.definition)
        return [frozenset(index[list(cone)].tolist()) for cone in stable]

    def cones_of_all_passes(self):
        left, found = frozenset(range(len(self.event))), []
        while cones := self.cones_among(left):
            left, found = left.difference(*cones), found + cones
        return found

    def removes(self, left, wanted):
        leaders = [
            one for one in self.leaders(self.cones_among(left)) if self.scale(one)
        ]
        if not leaders:
            return not wanted
        return any(
            self.removes(left - jet, wanted - {jet}) for jet in leaders if jet in wanted
        )

    def splits_and_merges(self, protojets, wanted):
        leaders = [one for one in self.leaders(protojets) if self.scale(one)]
        if not leaders:
            return not wanted
        return any(self._goes_on(a, _without(protojets, a), wanted) for a in leaders)

    def _goes_on(self, a, others, wanted):
        overlapping = [b for b in others if a & b]
        if not overlapping:
            return a in wanted and self.splits_and_merges(others, wanted - {a})
        return any(
            self.splits_and_merges(_without(others, b) + self._resolved(a, b), wanted)
            for b in self.leaders(overlapping)
        )

    def _resolved(self, a, b):
        if self.scale(a & b) >= self.definition.overlap * self.scale(b):
            return [a | b]
        nearer_a = self._distances(a) < self._distances(b)
        to_a = {index for index in a & b if nearer_a[index]}
        return [part for part in (a - b | to_a, b - to_a) if part]

    def _distances(self, members):
        y, phi = _y_phi(self.event)
        axis_y, axis_phi = _y_phi(self.event, np.isin(range(len(y)), list(members)))
        return np.hypot(y - axis_y, _wrapped(phi - axis_phi))


def _without(protojets, one):
    at = protojets.index(one)
    return protojets[:at] + protojets[at + 1 :]
