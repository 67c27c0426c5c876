"""Stable cones are those of an exhaustive search, and jets are infrared and collinear safe."""

import dataclasses

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cones, events
from support.events import WITH_TIES, WITHOUT_TIES, cartesian, random_events

import awkjet
from awkjet import SISCone, SphericalSISCone

radii = st.sampled_from([0.1, 0.4, 0.7, 1.0, 1.5])
surfaces = st.sampled_from([SISCone, SphericalSISCone])
seeds = st.integers(0, 2**32)
more_examples = settings(max_examples=2 * settings().max_examples)


def crowded(random, n):
    eta, phi = random.normal([[0], [3]], 0.6, (2, n))
    return cartesian(random.exponential(1.0, n), eta, phi, random.uniform(0, 1, n))


def crowded_decades(random, n):
    """Running sums would keep nothing of the soft particles once a hard one has passed."""
    hardness = random.choice([1e-40, 1e-17, 1e-13, 1], (n, 1), p=[0.4, 0.3, 0.2, 0.1])
    return hardness * crowded(random, n)


def found_cones(event, definition):
    found = awkjet.stable_cones(event, definition, constituents=True)
    index = map(tuple, found.constituent_index.tolist())
    return sorted(zip(found.pass_index.tolist(), index, strict=True))


def cones_of_all_passes(event, definition, candidates):
    left, found = np.flatnonzero(cones.takes_part(event, definition)), []
    for number in range(len(event)):
        stable = cones.stable_among(candidates(event[left]), event[left], definition)
        found += [(number, tuple(left[list(cone)])) for cone in stable]
        left = np.delete(left, [index for cone in stable for index in cone])
        if not stable:
            break
    return sorted(found)


def assert_first_pass_is_right_up_to_rounding(event, definition):
    """With a particle on a cone's very edge, either answer is right."""
    event = event[cones.takes_part(event, definition)]
    found = found_cones(event, dataclasses.replace(definition, max_passes=1))
    ours, sets = {cone for _, cone in found}, cones.all_subsets(len(event))
    assert len(ours) == len(found)
    assert cones.stable_among(sets, event, definition, margin=1e-11) <= ours
    assert ours <= cones.stable_among(sets, event, definition, margin=-1e-11)


@more_examples
@given(random_events((crowded, crowded_decades, *WITHOUT_TIES), 11), surfaces, radii)
def test_stable_cones_equal_an_exhaustive_search(event, surface, R):
    expected = cones_of_all_passes(
        event, surface(R), lambda left: cones.all_subsets(len(left))
    )
    assert found_cones(event, surface(R)) == expected


@given(random_events((crowded, crowded_decades, events.thirty_decades), 60), radii)
def test_rounding_neither_loses_nor_invents_cones(event, R):
    expected = cones_of_all_passes(
        event, SISCone(R), lambda left: cones.sets_in_circles(left, R)
    )
    assert found_cones(event, SISCone(R)) == expected


@more_examples
@given(random_events(WITH_TIES, 11), surfaces, radii)
def test_coincident_points_lines_and_lattices(event, surface, R):
    assert_first_pass_is_right_up_to_rounding(event, surface(R))


@more_examples
@given(seeds, surfaces, radii, st.sampled_from([0.5, 1 - 1e-9, 1, 1 + 1e-9, 2]))
def test_points_on_one_circle(seed, surface, R, size):
    random = np.random.default_rng(seed)
    n, radius = random.integers(3, 11), size * R
    turn = random.choice([2 * np.pi * np.arange(n) / n, random.uniform(0, 7, n)])
    pt = random.choice([np.ones(n), random.exponential(1.0, n)])
    if surface is SISCone:
        ring = cartesian(pt, radius * np.cos(turn), radius * np.sin(turn))
    else:
        unit = [
            np.cos(radius),
            *np.sin(radius) * np.array([np.cos(turn), np.sin(turn)]),
        ]
        ring = pt[:, None] * np.column_stack(np.broadcast_arrays(*unit, 1.0))
    centre = cartesian(random.choice([0, 1, 100]), 0, 0)
    assert_first_pass_is_right_up_to_rounding(np.vstack([ring, centre]), surface(R))


# Ẽ and p̃t are the safe scales.
safe_definitions = st.builds(
    lambda surface, R, overlap, progressive: surface(
        R, overlap, progressive=progressive
    ),
    surfaces,
    radii,
    st.sampled_from([0.5, 0.75]),
    st.booleans(),
)
hard_events = random_events((crowded, events.uniform, events.phi_seams), 40)


def jets_in_terms_of(origin, event, definition):
    """The jets as sets of original particles. Added ones have the origin -1."""
    jets = awkjet.cluster(event, definition, constituents=True)
    sets = [set(origin[index]) - {-1} for index in jets.constituent_index.tolist()]
    return sorted(sorted(members) for members in sets if members)


@more_examples
@given(hard_events, safe_definitions, seeds, st.sampled_from([1e-12, 1e-30, 1e-100]))
def test_soft_additions_leave_the_hard_jets_unchanged(
    event, definition, seed, softness
):
    random, own = np.random.default_rng(seed), np.arange(len(event))
    soft = softness * np.vstack([crowded(random, 40), events.uniform(random, 40)])
    origin = np.concatenate([own, np.full(len(soft), -1)])
    with_soft = jets_in_terms_of(origin, np.vstack([event, soft]), definition)
    assert with_soft == jets_in_terms_of(own, event, definition)


@more_examples
@given(hard_events, safe_definitions, seeds, st.sampled_from([0, 1e-15, 1e-12, 1e-10]))
def test_collinear_splits_leave_the_jets_unchanged(event, definition, seed, angle):
    random, own = np.random.default_rng(seed), np.arange(len(event))
    origin = np.concatenate([own, random.choice(own, 2 * len(own))])
    share = random.uniform(0.01, 1, len(origin))
    share /= np.bincount(origin, share)[origin]
    pieces = share[:, None] * event[origin]
    pieces[:, :3] += angle * pieces[:, 3:] * random.normal(size=(len(origin), 3))
    split = jets_in_terms_of(origin, pieces, definition)
    assert split == jets_in_terms_of(own, event, definition)
