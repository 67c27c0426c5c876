"""The pictures show what the clustering did: the tests read back what was drawn."""

import subprocess
import sys

import awkward as ak
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.events import cartesian, records, rows, sample, stored

import awkjet

plt = pytest.importorskip("matplotlib.pyplot")
plot = awkjet.plot

THREE = records(cartesian([30, 10, 20], [0, 0.1, 0.7], 1))


def new_axes():
    return plt.Figure(figsize=(3, 2)).subplots()


def draw(picture, *args, **options):
    """Rendered too, since matplotlib finds bad limits and colours only then."""
    ax = new_axes()
    assert picture(*args, ax=ax, **options) is ax
    ax.figure.draw_without_rendering()
    return ax


def cells(ax):
    """The y, φ and jet (or -1) of each painted cell, and the area of one."""
    (image,) = ax.images
    owners = image.get_array().filled(-1)
    left, right, bottom, top = image.get_extent()
    assert image.origin == "lower"
    dy, dphi = (right - left) / owners.shape[1], (top - bottom) / owners.shape[0]
    row, column = np.indices(owners.shape) + 0.5
    return left + column * dy, bottom + row * dphi, owners, dy * dphi


def separation(y, phi, y0, phi0):
    return np.hypot(y - y0, (phi - phi0 + np.pi) % (2 * np.pi) - np.pi)


@settings(max_examples=10)
@given(st.floats(-3, 3), st.sampled_from([np.pi, -3.0, 2.9, 0.0]), st.floats(0.3, 1))
def test_a_lone_jet_is_a_disc_also_across_the_seam(y0, phi0, R):
    ax = draw(plot.event_display, cartesian(50, y0, phi0), R=R)
    y, phi, owners, _ = cells(ax)
    distance = separation(y, phi, y0, phi0)
    assert np.all(owners[distance < R - 0.005] == 0)
    assert np.all(owners[distance > R + 0.005] == -1)


def test_the_harder_of_two_antikt_jets_takes_their_overlap():
    ax = draw(plot.event_display, cartesian([1, 1000], 0, [-2.9, 2.8]), R=0.4)
    y, phi, owners, _ = cells(ax)
    to_hard, to_soft = separation(y, phi, 0, 2.8), separation(y, phi, 0, -2.9)
    assert np.all(owners[to_hard < 0.395] == 0)
    assert np.all(owners[(to_soft < 0.395) & (to_hard > 0.405)] == 1)


@pytest.mark.parametrize("algorithm", ["antikt", "kt", "cambridge", "siscone"])
def test_painted_areas_are_the_active_areas(algorithm):
    """Summed over jets, since one carpet of ghosts gives each a noisy area."""
    events, options = stored("ttbar")[:4], {"R": 0.7, "min_pt": 30}
    area = awkjet.ActiveArea(repeats=5)
    expected = ak.sum(awkjet.cluster(events, algorithm, area=area, **options).area)
    painted = 0
    for event in events:
        ax = draw(plot.event_display, event, algorithm, max_rapidity=6, **options)
        _, _, owners, cell_area = cells(ax)
        painted += np.sum(owners >= 0) * cell_area
    assert painted == pytest.approx(
        expected, rel=0.005 if algorithm == "antikt" else 0.05
    )


def test_particles_and_axes_are_in_place_and_in_their_jets_colour():
    event = sample("dijet")[0]
    jets = awkjet.cluster(event, min_pt=10, constituents=True)
    ax = draw(plot.event_display, event, min_pt=10, max_rapidity=2.5)
    dots, crosses = ax.collections

    y, pt = np.arctanh(event.pz / event.E), np.hypot(event.px, event.py)
    order = ak.argsort(-pt)
    order = order[abs(y[order]) <= 2.5]
    places = np.column_stack([y[order], np.arctan2(event.py, event.px)[order]])
    np.testing.assert_allclose(dots.get_offsets(), places, atol=1e-9)
    assert np.corrcoef(dots.get_sizes(), pt[order])[0, 1] == pytest.approx(1)
    np.testing.assert_allclose(
        crosses.get_offsets(), np.column_stack([jets.rapidity, jets.phi])
    )
    assert [text.get_text() for text in ax.texts] == [f"{x:.0f}" for x in jets.pt]

    jet = ak.to_numpy(ak.fill_none(awkjet.jet_index(jets, event)[order], -1))
    colors = dots.get_facecolors()
    np.testing.assert_allclose(colors[jet >= 0], ax.images[0].cmap(jet[jet >= 0]))
    assert np.ptp(colors[jet < 0, :3]) == 0


def test_missing_zero_and_beam_particles_get_no_dot_and_spacelike_ones_do():
    spacelike, beam = (3.0, 0.0, 4.0, 2.0), (0.0, 0.0, 5.0, 5.0)
    event = records([(9, 0, 0, 9), (0, 0, 0, 0), beam, (0, 5, 0, 5), spacelike])
    ax = draw(plot.event_display, ak.mask(event, [False, True, True, True, True]))
    np.testing.assert_allclose(
        ax.collections[0].get_offsets(), [[0, np.pi / 2], [np.log(2), 0]]
    )


def test_exclusive_jets_are_shown():
    ax = draw(plot.event_display, THREE, "kt", R=1.0, n_jets=2)
    assert [text.get_text() for text in ax.texts] == ["40", "20"]
    assert set(np.unique(cells(ax)[2])) == {-1, 0, 1}


def test_tree_joins_branches_at_their_distances():
    ax = draw(plot.clustering_tree, THREE, "kt", R=1.0)
    lines, dots = ax.collections
    history = awkjet.ClusterSequence(THREE, "kt", R=1.0).history
    first, second, beam = history.distance[3:]
    bottom, top = ax.get_ylim()
    expected = [
        [(0, bottom), (0, first), (0.5, first)],
        [(1, bottom), (1, first), (0.5, first)],
        [(2, bottom), (2, second), (1.25, second)],
        [(0.5, first), (0.5, second), (1.25, second)],
        [(1.25, second), (1.25, beam), (1.25, beam)],
    ]
    np.testing.assert_allclose(lines.get_segments(), expected)
    np.testing.assert_allclose(dots.get_offsets(), [(1.25, beam)])
    assert ax.get_yscale() == "log"
    assert bottom < first < beam < top
    assert np.argsort(lines.get_linewidths()).tolist() == [1, 2, 0, 3, 4]


def test_tree_has_the_jets_by_falling_pt_in_the_displays_colours():
    event = stored("ttbar")[1]
    jets = awkjet.cluster(event, min_pt=20, constituents=True)
    lines = draw(plot.clustering_tree, event, min_pt=20, height="step").collections[0]
    starts = np.array(lines.get_segments())[:, 0]
    leaves = np.flatnonzero(starts[:, 1] == 0)
    leaves = leaves[np.argsort(starts[leaves, 0])]
    ranks = np.repeat(np.arange(len(jets)), ak.to_numpy(ak.num(jets.constituents)))
    palette = draw(plot.event_display, event, min_pt=20).images[0].cmap
    np.testing.assert_allclose(lines.get_colors()[leaves], palette(ranks))
    np.testing.assert_array_equal(starts[leaves, 0], np.arange(len(ranks)))


def test_tree_takes_deep_histories_and_distances_of_zero():
    event = cartesian([1e6] + [1] * 1500, np.linspace(0, 0.3, 1501), 0)
    ax = draw(plot.clustering_tree, np.concatenate([event, event[:1]]))
    segments = np.array(ax.collections[0].get_segments())
    assert len(segments) == 2 * 1502 - 1
    assert segments[..., 1].min() == ax.get_ylim()[0] > 0


@pytest.mark.parametrize("algorithm", ["antikt", "kt"])
def test_a_particle_along_the_beam_does_not_stretch_the_tree(algorithm):
    event = np.concatenate([rows(THREE), [(0, 0, 5, 5)]])
    with_it, without = (
        draw(plot.clustering_tree, x, algorithm) for x in (event, THREE)
    )
    assert with_it.get_ylim() == without.get_ylim()
    assert len(with_it.collections[1].get_offsets()) == 3
    assert with_it.get_xlim() == pytest.approx((0, 3), abs=0.3)


def test_lund_plane_of_one_jet_is_its_emissions_in_order():
    ax = draw(plot.lund_plane, awkjet.lund(records(rows(THREE)[:2])))
    np.testing.assert_allclose(ax.lines[0].get_xydata(), [[np.log(10), 0]], atol=1e-9)
    emissions = awkjet.lund(THREE)
    np.testing.assert_allclose(
        draw(plot.lund_plane, emissions).lines[0].get_xydata(),
        np.column_stack([-np.log(emissions.Delta), np.log(emissions.kt)]),
    )


def test_lund_density_is_for_each_jet_and_unit_area():
    wide, narrow = {"Delta": 0.9, "kt": 20.0}, {"Delta": 0.1, "kt": 2.0}
    collinear = {"Delta": 0.0, "kt": 0.0}
    jets = ak.Array([[[wide, narrow], None], None, [], [[], [wide, collinear], []]])
    ax = draw(plot.lund_plane, jets, bins=([0, 1, 3], [0, 2, 2.5, 3]))
    density = ax.collections[0].get_array().filled(0)
    np.testing.assert_allclose(density, [[0, 1 / 4 / 4], [0, 0], [2 / 4 / 0.5, 0]])
    assert len(ax.figure.axes) == 2
    assert len(draw(plot.lund_plane, jets, colorbar=False).figure.axes) == 1


def test_an_outlier_does_not_set_the_range_of_the_lund_density():
    kt = np.append(np.linspace(1, 100, 999), 1e-12)
    ax = draw(plot.lund_plane, ak.zip({"Delta": [1 / (1 + kt)], "kt": [kt]}))
    assert 0 <= ax.get_ylim()[0] < 0.5
    assert ax.get_ylim()[1] == pytest.approx(np.log(100))


def test_nothing_to_show_gives_empty_pictures():
    assert np.all(cells(draw(plot.event_display, THREE[:0]))[2] == -1)
    assert np.all(cells(draw(plot.event_display, THREE, min_pt=100))[2] == -1)
    assert not draw(plot.clustering_tree, THREE[:0]).collections[0].get_segments()
    assert len(draw(plot.lund_plane, awkjet.lund(THREE[:0])).lines[0].get_xdata()) == 0
    no_jets = awkjet.lund(sample("dijet")[:0])
    assert draw(plot.lund_plane, no_jets).collections[0].get_array().mask.all()


def test_the_current_axes_are_the_default():
    plt.switch_backend("agg")
    figure, ax = plt.subplots()
    try:
        assert plot.clustering_tree(THREE) is ax
    finally:
        plt.close(figure)


@pytest.mark.parametrize(
    ("picture", "given", "options", "error", "message"),
    [
        (plot.event_display, THREE[np.newaxis], {}, ValueError, r"particles\[0\]"),
        (plot.clustering_tree, THREE[np.newaxis], {}, ValueError, r"particles\[0\]"),
        (plot.event_display, THREE, {"ghost_area": 0}, ValueError, "ghost_area"),
        (plot.event_display, THREE, {"max_rapidity": 99}, ValueError, "max_rapidity"),
        (plot.event_display, THREE, {"ax": np.empty(2)}, TypeError, "one matplotlib"),
        (plot.clustering_tree, THREE, {"height": "pt"}, ValueError, "height"),
        (plot.lund_plane, THREE, {}, TypeError, r"awkjet\.lund"),
    ],
)
def test_bad_arguments_are_named(picture, given, options, error, message):
    with pytest.raises(error, match=message):
        picture(given, **{"ax": new_axes(), **options})


LAZY_IMPORT = """
import sys, awkjet, pytest
assert "matplotlib" not in sys.modules and not hasattr(awkjet, "plots")
sys.modules["matplotlib"] = None
with pytest.raises(ImportError, match=r"awkjet.plot.'"):
    awkjet.plot
del sys.modules["matplotlib"]
assert callable(awkjet.plot.event_display)
"""


def test_matplotlib_is_imported_on_first_use_and_the_extra_is_named():
    subprocess.run([sys.executable, "-c", LAZY_IMPORT], check=True, timeout=120)
