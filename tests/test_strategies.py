"""The ladder of strategies: all write the same history, or a valid one where there are ties."""

import awkward as ak
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import events, reference
from support.definitions import kt_family, off_cylinder, on_cylinder, radii
from support.events import WITH_TIES, WITHOUT_TIES, batch, cartesian, random_events

import awkjet
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._engine.strategies import STRATEGIES
from awkjet._kernels import merge_loop
from awkjet._kernels.compiler import Scratch, kernel, longest_list, new
from awkjet._kernels.history import EventHistory, History

served = st.one_of(
    st.tuples(st.just("plain"), kt_family),
    st.tuples(st.just("delaunay"), kt_family),
    st.tuples(st.just("delaunay"), on_cylinder),
    st.tuples(st.just("closest_pair"), st.builds(awkjet.Cambridge, radii)),
)


def history(event, definition, strategy):
    return awkjet.ClusterSequence(event, definition, strategy=strategy).history


def strategies_for(algorithm):
    return [s for s in STRATEGIES if s != "closest_pair" or algorithm == "cambridge"]


@given(random_events(), served.filter(lambda case: case[1].name != "variable_r"))
def test_same_history_without_ties(event, case):
    strategy, definition = case
    assert (
        history(event, definition, strategy).tolist()
        == history(event, definition, "brute").tolist()
    )


@given(random_events(WITH_TIES + WITHOUT_TIES, 150), served)
def test_valid_history_with_ties(event, case):
    strategy, definition = case
    reference.assert_valid_history(
        definition, event, history(event, definition, strategy)
    )


@given(
    random_events(WITH_TIES + WITHOUT_TIES, 80),
    off_cylinder.filter(lambda d: d.name == "ee_genkt"),
)
def test_plain_serves_ee_algorithms(event, definition):
    reference.assert_valid_history(
        definition, event, history(event, definition, "plain")
    )


def strongly_ordered(n=40):
    """Every particle's smallest distance is to the one that merges next."""
    return cartesian(0.1 ** np.arange(n), 0.0, 1e-13 * 2.0 ** np.arange(n))


def circle(centre_pt, n=120):
    """A vertex of degree N."""
    angle = np.arange(n) * 2 * np.pi / n
    ring = cartesian(1.0 + angle, 0.3 * np.cos(angle), 0.3 * np.sin(angle))
    return np.concatenate([cartesian(centre_pt, 0.0, 0.0), ring])


def spiral(n=120):
    """The centre loses its nearest neighbour at every step."""
    turn = np.arange(n) / n
    radius, angle = 0.35 - 0.05 * turn, 2 * np.pi * turn
    arm = cartesian(0.7 ** np.arange(n), radius * np.cos(angle), radius * np.sin(angle))
    return np.concatenate([cartesian(100.0, 0.0, 0.0), arm])


@pytest.mark.parametrize("algorithm", ["kt", "cambridge", "antikt"])
@pytest.mark.parametrize(
    "event", [strongly_ordered(), circle(1e-6), circle(1e6), spiral()]
)
def test_known_worst_cases(event, algorithm):
    definition = awkjet.definition(algorithm, R=1.0)
    for strategy in strategies_for(algorithm):
        reference.assert_valid_history(
            definition, event, history(event, definition, strategy)
        )


@pytest.mark.parametrize("algorithm", ["kt", "cambridge", "antikt"])
def test_same_jets_in_large_events(algorithm):
    particles = events.sample("pbpb")[:1, ::3]
    expected = awkjet.cluster(particles, algorithm, constituents=True, strategy="tiled")
    for strategy in set(strategies_for(algorithm)) - {"brute"}:
        jets = awkjet.cluster(
            particles, algorithm, constituents=True, strategy=strategy
        )
        reference.assert_same_jets(jets, expected)


def test_auto_leaves_only_clumps_to_delaunay(monkeypatch):
    random = np.random.default_rng(3)
    spread = events.uniform(random, 8000)
    spot = cartesian(random.uniform(1, 2, 8000), *random.normal(1, 1e-5, (2, 8000)))
    particles = batch(
        [spread, np.concatenate([spot, spread[:100]]), spread[:500], spread[:50]]
    )
    pending, cluster_events = [], merge_loop.cluster_events

    def spy(scratch, measure, scheme, strategy, inputs, history, chosen):
        before = (history.n_steps < 0).tolist()
        cluster_events(scratch, measure, scheme, strategy, inputs, history, chosen)
        pending.append((type(strategy).__name__, before))

    monkeypatch.setattr(merge_loop, "cluster_events", spy)
    jets = awkjet.cluster(particles, "kt", threads=1)
    assert pending == [
        ("Tiled", [True, True, True, False]),
        ("Delaunay", [False, True, False, False]),
    ]
    assert ak.array_equal(jets, awkjet.cluster(particles, "kt", strategy="tiled"))


def test_auto_keeps_large_padded_ee_events_from_delaunay():
    event = np.concatenate([events.uniform(np.random.default_rng(3), 4000), [[0] * 4]])
    auto, tiled = (
        awkjet.cluster(event, "durham", n_jets=4, strategy=strategy)
        for strategy in ("auto", "tiled")
    )
    assert ak.array_equal(auto, tiled)


def shaped(shape, n, width):
    random = np.random.default_rng(4)
    (a, b), k = random.uniform(-1, 1, (2, n)), np.arange(n)
    y, phi = {
        "clump": (width * a, width * b),
        "three clumps": (k % 3 + width * a, k % 3 + width * b),
        "on a background": np.where(k % 2, [width * a, width * b], [4 * a, np.pi * b]),
        "line in y": (width * a, 0.0),
        "line in phi": (0.0, width * b),
        "diagonal": (width * a, width * a),
        "ring": (width * np.cos(np.pi * a), width * np.sin(np.pi * a)),
    }[shape]
    return cartesian(random.exponential(1.0, n) + 0.1, 0.5 + y, 1.0 + phi)


@kernel
def accepts(scratch, measure, scheme, strategy, particles, history):
    """Whether a strategy takes up the first event, without clustering it."""
    finder = strategy.new_finder(scratch, measure, longest_list(history.offsets))
    scheme.reserve(scratch, longest_list(history.offsets))
    event = new(scratch, EventHistory)
    history.open(0, event)
    points = finder.input_points()
    n = merge_loop.load_inputs(measure, scheme, particles, 0, event, points)
    return finder.start(measure, event, n)


@pytest.mark.parametrize(
    ("shape", "n", "width", "p", "quicker"),
    [
        ("clump", 200_000, 1e-3, -1, "delaunay"),
        ("clump", 400_000, 1e-2, -1, "delaunay"),
        ("clump", 20_000, 1e-3, -1, "tiled"),
        ("clump", 100_000, 0.1, -1, "tiled"),
        ("clump", 100_000, 3.0, -1, "tiled"),
        ("clump", 30_000, 1e-6, 1, "delaunay"),
        ("clump", 30_000, 1e-6, 0, "delaunay"),
        ("clump", 30_000, 1e-6, -0.2, "delaunay"),
        ("clump", 50_000, 1e-2, -0.2, "tiled"),
        ("clump", 10_000, 0.0, -1, "delaunay"),
        ("three clumps", 200_000, 1e-3, -1, "delaunay"),
        ("on a background", 200_000, 1e-3, -1, "delaunay"),
        ("line in phi", 20_000, 1e-3, -1, "delaunay"),
        ("line in phi", 200_000, 0.1, -1, "delaunay"),
        ("line in y", 100_000, 1.0, -1, "tiled"),
        ("diagonal", 50_000, 1e-3, -1, "tiled"),
        ("diagonal", 400_000, 1e-3, -2, "tiled"),
        ("ring", 400_000, 1e-3, -1, "tiled"),
    ],
)
def test_auto_chooses_the_quicker_strategy(shape, n, width, p, quicker):
    definition = awkjet.GenKt(0.4, p)
    offsets, particles = ParticleLists(batch([shaped(shape, n, width)])).read(0, 1)
    stays = Scratch.create(np.zeros(1, np.int64)).run(
        accepts,
        definition.measure(),
        definition.scheme(),
        STRATEGIES["auto"][0],
        particles,
        History.allocate(offsets),
    )
    assert ("tiled" if stays else "delaunay") == quicker


@pytest.mark.parametrize(
    ("strategy", "definition"),
    [
        ("closest_pair", awkjet.Kt()),
        ("delaunay", awkjet.Durham()),
        ("plain", awkjet.Jade()),
    ],
)
def test_a_strategy_that_cannot_serve_names_one_that_can(strategy, definition):
    with pytest.raises(ValueError, match=f"'{strategy}' needs .*: use 'tiled'"):
        awkjet.ClusterSequence(np.ones((3, 4)), definition, strategy=strategy)


def test_plain_has_a_limit():
    with pytest.raises(ValueError, match="'plain' takes at most 100,000: use 'tiled'"):
        awkjet.cluster(np.ones((100_001, 4)), strategy="plain")
