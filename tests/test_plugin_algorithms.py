"""JADE, e+e- Cambridge, Valencia, Centauro and variable-R, against stored FastJet histories."""

import awkward as ak
import pytest
from support.plugins import CASES, STORED, particles_of

import awkjet


def steps_by_members(n_inputs, steps):
    """Each step's distance, by the sets of inputs that it consumes."""
    members = [frozenset([index]) for index in range(n_inputs)]
    distances = {}
    for step in steps.tolist():
        parents = [
            members[node]
            for node in (step["parent1"], step["parent2"])
            if node not in (None, -1)
        ]
        members.append(frozenset().union(*parents))
        distances[frozenset(parents)] = step["distance"]
    return distances


@pytest.mark.parametrize("case", CASES)
def test_history_equals_fastjets(case):
    particles, definition = particles_of(case), CASES[case][1]
    histories = awkjet.ClusterSequence(particles, definition).history
    stored = ak.from_parquet(STORED)[case][0]
    for n, ours, theirs in zip(ak.num(particles), histories, stored, strict=True):
        # 1 - cos θ from unit vectors is good to 1e-16 absolutely, not relatively.
        assert ours.distance[n:].tolist() == pytest.approx(
            theirs.distance.tolist(), rel=1e-9, abs=1e-12
        )
        assert (
            steps_by_members(n, ours[n:]).keys() == steps_by_members(n, theirs).keys()
        )
