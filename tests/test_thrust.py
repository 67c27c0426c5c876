"""Thrust equals an exhaustive search, also on degenerate events."""

import pickle

import awkward as ak
import numpy as np
import pytest
from hypothesis import given, settings
from support import cones, events
from support.events import WITH_TIES, WITHOUT_TIES, random_events, rows, sample

import awkjet

BOTH = [awkjet.thrust, awkjet.transverse_thrust]


def with_energy(momenta):
    return np.column_stack([momenta, np.linalg.norm(momenta, axis=1)])


def tilted(random, momenta):
    return with_energy(momenta @ np.linalg.qr(random.normal(size=(3, 3)))[0])


def isotropic(random, n):
    return with_energy(random.normal(size=(n, 3)))


def planar(random, n):
    thickness = random.choice([0, 1e-14, 1e-8])
    return tilted(random, random.normal(size=(n, 3)) * [1, 1, thickness])


def pencil(random, n):
    thickness = random.choice([0, 1e-14, 1e-10, 1e-6])
    return tilted(random, random.normal(size=(n, 3)) * [1, thickness, thickness])


def whole_numbers(random, n):
    return with_energy(random.integers(-2, 3, (n, 3)))


KINDS = (isotropic, planar, pencil, whole_numbers)


def longest_sum(momenta):
    signs = 2 * cones.all_subsets(len(momenta)) - 1
    return np.linalg.norm(signs @ momenta, axis=1).max()


def assert_exact(momenta, values, axes):
    """Each value is reached along its axis, and is the most across the earlier axes."""
    axes = np.array([list(axis.values()) for axis in axes])
    np.testing.assert_allclose(axes @ axes.T, np.eye(len(axes)), atol=1e-12)
    norm = np.linalg.norm(momenta, axis=1).sum()
    for value, axis in zip(values, axes, strict=True):
        assert value == pytest.approx(abs(momenta @ axis).sum() / norm, abs=1e-13)
        assert value == pytest.approx(longest_sum(momenta) / norm, abs=1e-13)
        momenta = momenta - np.outer(momenta @ axis, axis)


@settings(max_examples=5 * settings().max_examples)
@given(random_events(3 * KINDS + WITH_TIES + WITHOUT_TIES, 12))
def test_equals_an_exhaustive_search(event):
    momenta, flat = event[:, :3], event[:, :3] * [1, 1, 0]
    shape, transverse = (find(events.batch([event])).tolist()[0] for find in BOTH)
    assert np.isnan(shape["thrust"]) == (not momenta.any())
    assert np.isnan(transverse["thrust"]) == (not flat.any())
    if momenta.any():
        values = list(shape.values())
        assert_exact(momenta, values[:3], values[3:])
    if flat.any():
        values = list(transverse.values())
        assert_exact(flat, values[:2], values[2:])


def test_whole_events_equal_a_search_of_planes_through_pairs():
    particles = sample("ee")[:20]
    for event, found in zip(particles, awkjet.thrust(particles).thrust, strict=True):
        p = rows(event)[:, :3]
        i, j = np.triu_indices(len(p), 1)
        signs = np.sign(np.cross(p[i], p[j]) @ p.T)
        signs[np.arange(len(i)), i] = signs[np.arange(len(i)), j] = 0
        sums = [signs @ p + a * p[i] + b * p[j] for a in (1, -1) for b in (1, -1)]
        expected = np.linalg.norm(sums, axis=2).max() / np.linalg.norm(p, axis=1).sum()
        assert found == pytest.approx(expected, abs=1e-13)


def test_a_large_planar_star():
    turn = 2 * np.pi * np.arange(1001) / 1001
    star = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
    expected = pytest.approx(1 / (1001 * np.sin(np.pi / 2002)), abs=1e-13)
    assert awkjet.thrust(tilted(np.random.default_rng(0), star)).thrust == expected
    assert awkjet.transverse_thrust(with_energy(star)).thrust == expected


def test_axes_are_oriented_vectors():
    shape = pickle.loads(pickle.dumps(awkjet.thrust(sample("ee")[:50])))
    assert ak.all(shape.axis.z > 0)
    assert ak.all(shape.major_axis.z > 0)
    handedness = shape.axis.cross(shape.major_axis).dot(shape.minor_axis)
    np.testing.assert_allclose(ak.to_numpy(handedness), 1)


@pytest.mark.parametrize("find", BOTH)
def test_an_event_depends_on_nothing_else_nor_on_the_unit(find):
    particles = sample("dijet")[:8]
    together = find(particles, threads=3).tolist()
    for unit in 1, 2.0**-900, 2.0**300:
        assert together == [find(unit * rows(one)).tolist() for one in particles]


@pytest.mark.parametrize("find", BOTH)
def test_structure_and_type_survive(find):
    one, at_rest = events.records([[3, 0, 0, 3], [0, 0, 0, 1]]).tolist()
    particles = ak.Array([[[None, one], None, []], [], [[at_rest]]])
    np.testing.assert_equal(
        find(particles).thrust.tolist(), [[1, None, np.nan], [], [np.nan]]
    )
    assert find(particles[:0]).type.content == find(particles).type.content
    assert np.isnan(find(np.empty((0, 4))).thrust)


@pytest.mark.parametrize("find", BOTH)
def test_bad_input_is_refused(find):
    with pytest.raises(ValueError, match=f"300,000 .* limit for {find.__name__} is"):
        find(np.ones((300_000, 4)))
    with pytest.raises(awkjet.InvalidMomentumError, match="particle 0 has px = inf"):
        find(np.full((1, 4), np.inf))


def test_large_events_equal_a_sweep():
    """In a plane, the transverse thrust is the thrust by another method."""
    random = np.random.default_rng(0)
    momenta = random.normal(size=(50_000, 3)) * [1, 1, 0]
    expected = awkjet.transverse_thrust(with_energy(momenta)).thrust
    assert awkjet.thrust(tilted(random, momenta)).thrust == pytest.approx(
        expected, abs=1e-13
    )


def test_a_huge_planar_star_is_refused():
    turn = 2 * np.pi * np.arange(50_001) / 50_001
    star = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
    with pytest.raises(ValueError, match=r"in one plane .* use transverse_thrust"):
        awkjet.thrust(tilted(np.random.default_rng(0), star))
