"""Tiny angles and far forward particles, against arithmetic with 60 digits.

FastJet is no oracle here: it rounds these away.
"""

import decimal
import itertools
from decimal import Decimal

import numpy as np
import pytest
from support.events import cartesian, rows

import awkjet


@pytest.fixture(autouse=True)
def _sixty_digits():
    with decimal.localcontext(prec=60):
        yield


def exact(event):
    return [np.array([Decimal(x) for x in row]) for row in event.tolist()]


def length(vector):
    return (vector @ vector).sqrt()


def one_minus_cosine(a, b):
    return 1 - a[:3] @ b[:3] / (length(a[:3]) * length(b[:3]))


def mass_squared(p):
    return p[3] ** 2 - p[:3] @ p[:3]


def pencil(angle, n=12, seed=0):
    """Massless particles within about this angle of a direction along no axis."""
    random = np.random.default_rng(seed)
    p = random.uniform(1, 9, (n, 1)) * random.normal([0.6, -0.48, 0.64], angle, (n, 3))
    return np.column_stack([p, np.linalg.norm(p, axis=1)])


def steps_of(event, definition):
    """The two parents and the distance of each merge."""
    history = awkjet.ClusterSequence(event, definition).history[len(event) :]
    return [
        ({step.parent1, step.parent2}, step.distance)
        for step in history
        if step.parent2 is not None
    ]


def exact_steps(event, weight):
    """Merge everything, by the distance weight(E_i, E_j) (1 - cos θ)."""
    live = dict(enumerate(exact(event)))
    for node in range(len(event), 2 * len(event) - 1):
        distance, i, j = min(
            (weight(a[3], b[3]) * one_minus_cosine(a, b), i, j)
            for (i, a), (j, b) in itertools.combinations(live.items(), 2)
        )
        live[node] = live.pop(i) + live.pop(j)
        yield {i, j}, float(distance)


def durham(a, b):
    return 2 * min(a, b) ** 2


@pytest.mark.parametrize("angle", [1e-5, 1e-8, 1e-11])
@pytest.mark.parametrize(
    ("definition", "weight"),
    [
        (awkjet.Durham(), durham),
        (awkjet.Valencia(1.0, 1.0), durham),
        (awkjet.Jade(), lambda a, b: 2 * a * b),
        (awkjet.EEGenKt(np.pi / 2, -1), lambda a, b: max(a, b) ** -2),
    ],
    ids=["durham", "valencia", "jade", "ee_genkt"],
)
def test_tiny_angles_merge_in_the_right_order(definition, weight, angle):
    event = pencil(angle)
    # The inputs' own rounding turns them by 10⁻¹⁶.
    assert steps_of(event, definition) == [
        (pair, pytest.approx(distance, rel=1e-14 / angle, abs=0))
        for pair, distance in exact_steps(event, weight)
    ]


def test_ee_cambridge_orders_tiny_angles():
    event = pencil(1e-9)
    found = steps_of(event, awkjet.EECambridge(ycut=0.1))
    expected = exact_steps(event, lambda *_: 1)
    assert [pair for pair, _ in found] == [pair for pair, _ in expected]


@pytest.mark.parametrize("symmetry", ["theta_E", "cos_theta_E"])
def test_soft_drop_measures_a_tiny_angle(symmetry):
    event = pencil(1e-9, n=2)
    theta = float(2 * one_minus_cosine(*exact(event))) ** 0.5
    groomed = awkjet.soft_drop(event, z_cut=0.01, symmetry=symmetry)
    assert groomed.R_g == pytest.approx(theta, rel=1e-6, abs=0)


def winner_by_pt(a, b):
    p = max(a, b, key=lambda p: length(p[:2]))
    pt, own, m2 = length(a[:2]) + length(b[:2]), length(p[:2]), mass_squared(p)
    exp_y = (p[3] + abs(p[2])) / (own**2 + max(m2, 0)).sqrt()
    half_mt = (pt**2 + abs(m2)).sqrt() / 2
    pz = (half_mt * (exp_y - 1 / exp_y)).copy_sign(p[2])
    return np.array([*p[:2] * pt / own, pz, half_mt * (exp_y + 1 / exp_y)])


def winner_by_momentum(a, b):
    p, size = max(a, b, key=lambda p: length(p[:3])), length(a[:3]) + length(b[:3])
    return np.array([*p[:3] * size / length(p[:3]), (size**2 + mass_squared(p)).sqrt()])


@pytest.mark.parametrize("mass", [0, 0.14])
@pytest.mark.parametrize(
    ("scheme", "merge"), [("WTA_pt", winner_by_pt), ("WTA_modp", winner_by_momentum)]
)
def test_winner_takes_all_far_forward(scheme, merge, mass):
    random = np.random.default_rng(0)
    eta, phi = random.uniform([[-12], [-np.pi]], [[12], [np.pi]], (2, 200))
    event = cartesian(random.exponential(1.0, 200), eta, phi, mass)
    definition = awkjet.Kt(1.0, recombination=scheme)
    history = awkjet.ClusterSequence(event, definition).history
    nodes = dict(enumerate(exact(event)))
    for node, step in enumerate(history[len(event) :].tolist(), len(event)):
        if step["parent2"] is not None:
            nodes[node] = merge(nodes[step["parent1"]], nodes[step["parent2"]])
    expected = np.array(list(nodes.values()), float)
    found = rows(history[list(nodes)])
    assert np.all(abs(found - expected) <= 1e-13 * expected[:, 3:])
