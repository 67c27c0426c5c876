"""Limited ranges, shapes of ρ, and iterative and jet-by-jet constituent subtraction."""

import functools
import json
import pickle

import awkward as ak
import numpy as np
import pytest
from hypothesis import given
from support.areas import cylinder, flat, ghosts_of, piled_up, pt_of
from support.events import (
    WITH_TIES,
    WITHOUT_TIES,
    batch,
    cartesian,
    random_events,
    rows,
    sample,
    stored,
)
from support.heavy_ions import ALICE, CASES, SHAPE, STORED, lead

import awkjet
from awkjet import ActiveArea, AntiKt, PassiveArea, pileup
from awkjet._kernels.pileup.matching import Matching
from awkjet.pileup import RhoShape, subtract_jet_constituents


def in_a_row(jets):
    """Each event's surviving particles in their order, with the number of their jet."""
    left = ak.with_field(jets.constituents, ak.local_index(jets.px), "jet")
    left = ak.flatten(left, axis=2)
    return left[ak.argsort(left["index"])]


@pytest.mark.parametrize("patience", [0, Matching.patience])
@pytest.mark.parametrize("case", CASES)
def test_results_equal_fastjets(case, patience, monkeypatch):
    monkeypatch.setattr(Matching, "patience", patience)  # at 0 the chain does it all
    (tool, events, options), theirs = CASES[case], ak.from_parquet(STORED)[case][0]
    particles = ak.with_field(events(), ak.local_index(events()), "index")
    ours = getattr(pileup, tool)(particles, **options)
    if tool == "subtract_jet_constituents":
        ours = in_a_row(ours)
    for name in theirs.fields:
        np.testing.assert_allclose(
            flat(ours[name]), flat(theirs[name]), rtol=1e-6, atol=1e-7
        )


# Ghosts in an acceptance


@pytest.mark.parametrize(("limits", "n_rows"), [(ALICE, 18), ((2.0, 4.53), 26)])
def test_ghosts_fill_the_acceptance_with_fastjets_grid(limits, n_rows):
    area = ActiveArea(rapidity_range=limits)
    ghosts, share = ghosts_of(sample("dijet")[:1], AntiKt(), area)
    counts, _ = np.histogram(cylinder(rows(ghosts))[0], n_rows, limits)
    assert counts.tolist() == [63] * n_rows
    assert share * len(ghosts[0]) == pytest.approx(2 * np.pi * np.ptp(limits))


@pytest.mark.parametrize(
    ("algorithm", "kind"), [("antikt", ActiveArea), ("cambridge", PassiveArea)]
)
@pytest.mark.parametrize(("edge", "inwards"), [(2.0, 1), (4.5, -1)])
def test_a_lone_jet_has_the_part_of_its_disc_that_is_inside(
    algorithm, kind, edge, inwards
):
    depth = np.array([-40, -1.1, -0.6, 0.0, 0.3, 0.8, 1.5])
    lone = batch([cartesian(50.0, edge + inwards * 0.4 * u, 3.0) for u in depth])
    area = kind(ghost_area=0.001, repeats=4, rapidity_range=(2.0, 4.5))
    found, u = flat(awkjet.cluster(lone, algorithm, area=area).area), depth.clip(-1, 1)
    expected = 0.16 * (np.pi - np.arccos(u) + u * np.sqrt(1 - u**2))
    np.testing.assert_allclose(found, expected, atol=0.006)
    assert found[:2].tolist() == [0, 0]


def test_a_jet_along_the_beam_has_no_area_in_an_acceptance():
    particles = batch([cartesian(1.0, np.array([0.0, 25.0]), 0.0)])
    jets = awkjet.cluster(particles, area=ActiveArea(rapidity_range=ALICE))
    assert (jets.area == 0).tolist() == (jets.pz > 1).tolist()


def test_kt_jets_share_out_the_acceptance_and_are_unchanged():
    jets = awkjet.cluster(lead(), "kt", area=ActiveArea(rapidity_range=ALICE))
    assert ak.sum(jets.area) == pytest.approx(1.8 * 2 * np.pi)
    assert rows(jets).tolist() == rows(awkjet.cluster(lead(), "kt")).tolist()


def test_jets_at_the_edge_are_not_over_subtracted():
    # Without masses, the cut in η is one in rapidity too.
    particles = ak.with_field(lead(), np.hypot(pt_of(lead()), lead().pz), "E")
    rho, offsets = awkjet.grid_median(particles, max_rapidity=0.9).rho, []
    for area in ("active", ActiveArea(rapidity_range=ALICE)):
        jets = awkjet.cluster(particles, area=area)
        edge = jets[abs(jets.rapidity) > 0.7]
        offsets.append(ak.sum(edge.pt) / ak.sum(rho * edge.area))
    assert offsets[0] < 0.75
    assert offsets[1] == pytest.approx(1, abs=0.12)


@pytest.mark.parametrize(
    ("algorithm", "kind"), [("kt", ActiveArea), ("cambridge", PassiveArea)]
)
def test_jet_median_counts_no_empty_area_beyond_the_ghosts(algorithm, kind):
    area = kind(rapidity_range=ALICE)
    found = awkjet.jet_median(lead(), algorithm, max_rapidity=3, area=area)
    expected = awkjet.jet_median(lead(), algorithm, max_rapidity=0.9, area=area)
    assert found.rho[0] == pytest.approx(expected.rho[0], rel=0.01)
    assert found.rho[0] == pytest.approx(ak.sum(pt_of(lead())) / 11.3, rel=0.1)


def test_jet_median_counts_the_empty_jets_of_an_asymmetric_range():
    particles = lead()[lead().pz > 0]
    full, empty = (
        awkjet.jet_median(particles, min_rapidity=low, max_rapidity=0.7).rho[0]
        for low in (0.2, -2.5)
    )
    assert full > 50
    assert empty == 0


def test_a_limited_area_is_a_value():
    area = ActiveArea(rapidity_range=np.array([-1, 2]))
    values = json.loads(json.dumps(area.to_dict()))
    assert values.pop("area") == "active"
    assert {ActiveArea(**values), pickle.loads(pickle.dumps(area))} == {area}


# Shapes

V2, PSI2 = np.array([0.2, 0.0, -0.1]), np.array([0.3, 1.0, 5.0])


def flowing(v2=V2, psi2=PSI2):
    return RhoShape(
        rapidities=[-1, 0.5, 2],
        heights=[0.6, 1, 0.8],
        v={3: 0.05, 2: v2},
        psi={2: psi2, 3: 2.0},
    )


def factors(momenta):
    """What `flowing` is at each momentum."""
    (y, phi), counts = cylinder(rows(momenta)), ak.num(momenta)
    second = np.repeat(V2, counts) * np.cos(2 * (phi - np.repeat(PSI2, counts)))
    flow = 1 + 2 * second + 0.1 * np.cos(3 * (phi - 2))
    return ak.unflatten(np.interp(y, [-1, 0.5, 2], [0.6, 1, 0.8]) * flow, counts)


def area_subtracted(particles, **options):
    jets = awkjet.cluster(particles, min_pt=10, area="active")
    return awkjet.subtract_area(jets, 6.0, **options)


SHAPED = {
    "grid_median": functools.partial(awkjet.grid_median, max_rapidity=2),
    "jet_median": functools.partial(awkjet.jet_median, max_rapidity=1),
    "subtract_area": area_subtracted,
    "subtract_constituents": functools.partial(
        awkjet.subtract_constituents, rho=6.0, max_eta=1, max_distance=[0.1, 0.2]
    ),
    "subtract_jet_constituents": functools.partial(
        subtract_jet_constituents, rho=6.0, min_pt=10
    ),
}


def test_grid_median_divides_each_particle_by_the_shape():
    particles, weights = piled_up(), 1 / factors(piled_up())
    level = ak.zip({name: particles[name] * weights for name in particles.fields})
    found = awkjet.grid_median(particles, max_rapidity=2.5, shape=flowing())
    expected = awkjet.grid_median(level, max_rapidity=2.5)
    for name in found.fields:
        np.testing.assert_allclose(found[name], expected[name], rtol=1e-9)


def test_area_subtraction_takes_the_shape_at_each_jet():
    jets = awkjet.cluster(piled_up(), min_pt=10, area="active")
    found = awkjet.subtract_area(jets, 6.0, rho_m=0.5, shape=flowing())
    expected = awkjet.subtract_area(jets, 6 * factors(jets), rho_m=factors(jets) / 2)
    np.testing.assert_allclose(rows(found), rows(expected), atol=1e-9)
    keep = np.array([True, False, True])
    leading = awkjet.subtract_area(
        ak.mask(jets[:, 0], keep), 6.0, rho_m=0.5, shape=flowing(ak.mask(V2, keep))
    )
    assert leading.tolist() == ak.mask(found[:, 0], keep).tolist()


@pytest.mark.parametrize("tool", SHAPED)
def test_each_event_has_its_own_flow_in_any_chunk(tool):
    run, again = SHAPED[tool], np.arange(60) % 3
    shape = pickle.loads(pickle.dumps(flowing(V2[again], PSI2[again])))
    found = run(piled_up()[again], shape=shape, threads=3)[-3:]
    alone = [run(piled_up()[k], shape=flowing(V2[k], PSI2[k])) for k in range(3)]
    assert found.tolist() == [one.tolist() for one in alone]
    assert found.tolist() != run(piled_up(), shape=flowing(V2[0], PSI2[0])).tolist()


@pytest.mark.parametrize("tool", SHAPED)
def test_shapes_are_lazy_under_dask(tool):
    events = ak.zip({"particles": piled_up(), "v2": V2, "psi2": PSI2}, depth_limit=1)

    def run(events):
        return SHAPED[tool](events.particles, shape=flowing(events.v2, events.psi2))

    expected = run(events)
    traced = run(ak.Array(events.layout.to_typetracer(forget_length=True)))
    assert traced.type.content == expected.type.content
    dask_awkward = pytest.importorskip("dask_awkward")
    lazy = run(dask_awkward.from_awkward(events, 2))
    assert lazy.compute(scheduler="sync").tolist() == expected.tolist()


def test_values_that_dask_cannot_partition_are_refused_as_such():
    traced = ak.Array(piled_up().layout.to_typetracer(forget_length=True))
    with pytest.raises(TypeError, match=r"v\[2\] must .* same partitions, not ndarray"):
        by_jet(traced, shape=flowing())
    dask_awkward = pytest.importorskip("dask_awkward")
    lazy = dask_awkward.from_awkward(piled_up(), 2)
    with pytest.raises(TypeError, match=r"rho must .* same partitions, not Scalar"):
        subtract_jet_constituents(lazy, dask_awkward.sum(lazy.E, axis=None))


# Rounds


def test_one_value_serves_all_rounds():
    run = functools.partial(awkjet.subtract_constituents, piled_up(), 6.0, max_eta=1)
    assert run(max_distance=[0.2]).tolist() == run(max_distance=0.2).tolist()
    assert (
        run(max_distance=np.array([0.1, 0.2]), alpha=1).tolist()
        == run(max_distance=(0.1, 0.2), alpha=(1, 1)).tolist()
    )
    assert (
        run(max_distance=ak.Array([0.1, None]), alpha=range(2)).tolist()
        == run(max_distance=(0.1, None), alpha=(0, 1)).tolist()
    )


@pytest.mark.parametrize(("remove_ghosts", "n_ghosts"), [(True, 0), (False, 20 * 63)])
def test_a_round_that_empties_no_ghost_leaves_none(remove_ghosts, n_ghosts):
    left = awkjet.subtract_constituents(
        cartesian(1000.0, 0.0, 0.0),
        10.0,
        max_eta=1,
        max_distance=[0, None],
        remove_ghosts=remove_ghosts,
    )
    assert pt_of(left)[0] == pytest.approx(1000 - n_ghosts * 2 * np.pi / 63)


# Jet by jet


@pytest.mark.parametrize(
    ("definition", "area"),
    [
        (AntiKt(recombination="WTA_pt"), "active"),
        (awkjet.Cambridge(), "passive"),
        (awkjet.Kt(), ActiveArea(rapidity_range=(0, 1))),
        (awkjet.VariableR(15, 0.05, 0.5), "active"),  # a lattice for each event
    ],
)
def test_each_jet_loses_rho_times_its_area(definition, area):
    particles, rho = piled_up(), ak.Array([0.0, 4, 12])
    options = {"algorithm": definition, "area": area, "min_pt": 2}
    before = awkjet.cluster(particles, constituents=True, **options)
    after = subtract_jet_constituents(particles, rho, **options)
    expected = ak.sum(before.constituents.pt, axis=2) - rho * before.area
    np.testing.assert_allclose(
        flat(ak.sum(after.constituents.pt, axis=2)), flat(expected).clip(0), atol=1e-9
    )
    for name in ("px", "py", "pz", "E"):
        sums = ak.sum(after.constituents[name], axis=2)
        np.testing.assert_allclose(flat(after[name]), flat(sums), atol=1e-9)
    assert after[0].constituent_index.tolist() == before[0].constituent_index.tolist()


@given(random_events(WITHOUT_TIES + WITH_TIES, 60))
def test_odd_events_lose_no_more_than_they_have(event):
    particles, most = batch([event, event[:0]]), np.hypot(*event[:, :2].T).sum()
    for left in (
        subtract_jet_constituents(particles, 2.0, shape=SHAPE).constituents,
        in_rounds(particles, min_eta=-2, max_distance=(0.3, None), shape=SHAPE),
    ):
        assert ak.is_valid(left)
        assert np.isfinite(rows(left)).all()
        assert ak.sum(pt_of(left)) <= most * (1 + 1e-12)


def test_subtracted_jets_go_on_to_substructure():
    particles = stored("dijet")[:3]
    jets = subtract_jet_constituents(particles, 20.0, min_pt=1)
    left, index = jets.constituents, ak.flatten(jets.constituent_index, axis=2)
    assert left.fields == particles.fields
    assert ak.flatten(left.pdgId, axis=2).tolist() == particles.pdgId[index].tolist()
    groomed, is_empty = awkjet.soft_drop(left), ak.num(left, axis=2) == 0
    assert ak.any(is_empty)
    assert ak.is_none(groomed, axis=1).tolist() == is_empty.tolist()
    with pytest.raises(TypeError, match="these are jets"):
        awkjet.soft_drop(jets)
    with pytest.raises(TypeError, match="constituents of jets"):
        subtract_jet_constituents(left[:, 0], 1.0)


@pytest.mark.parametrize(
    "run",
    [
        *(run for tool, run in SHAPED.items() if tool != "subtract_area"),
        functools.partial(awkjet.soft_killer, max_rapidity=2),
    ],
)
def test_jets_are_not_taken_for_particles(run):
    particles = sample("dijet")[:2]
    jets = awkjet.cluster(particles, min_pt=5, constituents=True)
    for wrong in (jets, jets[0], ak.pad_none(jets, 30)):
        with pytest.raises(TypeError, match="these are jets"):
            run(wrong)
    assert len(run(jets[["px", "py", "pz", "E"]])) == 2
    assert len(run(ak.concatenate([jets[:, :1], particles], axis=1))) == 2


def test_jet_by_jet_subtraction_keeps_the_structure():
    run, particles = SHAPED["subtract_jet_constituents"], sample("dijet")[:6]
    expected, keep = run(particles), np.arange(6) % 3 > 0
    assert run(ak.mask(particles, keep)).tolist() == ak.mask(expected, keep).tolist()
    assert run(ak.pad_none(particles, 2000)).tolist() == expected.tolist()
    assert (
        run(ak.unflatten(particles, 2)).tolist() == ak.unflatten(expected, 2).tolist()
    )
    assert run(particles[:, :0]).tolist() == [[]] * 6
    assert run(particles[:0]).type.content == expected.type.content
    assert run(ak.Array([[]])).tolist() == [[]]
    mixed = run(ak.concatenate([stored("dijet")[:6, :50], particles[:, 50:]], axis=1))
    assert mixed.constituent_index.tolist() == expected.constituent_index.tolist()


def test_jet_by_jet_subtraction_loads_only_momenta():
    particles = ak.with_field(sample("dijet")[:2], 1, "pdgId")
    form, length, buffers = ak.to_buffers(particles)
    lazy = {key: (lambda value=value: value) for key, value in buffers.items()}
    lazy[f"{form.content.content('pdgId').form_key}-data"] = pytest.fail
    jets = subtract_jet_constituents(ak.from_buffers(form, length, lazy), 1.0)
    assert ak.max(jets.constituents.px) > 0


def limited(low, high, kind=ActiveArea):
    return kind(rapidity_range=(low, high))


def in_rounds(particles, **options):
    return awkjet.subtract_constituents(particles, 1, max_eta=1, **options)


def by_jet(particles, **options):
    return subtract_jet_constituents(particles, 1, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: ActiveArea(rapidity_range=0.9), "must be a pair"),
        (lambda _: limited(1, -1), "must rise"),
        (lambda _: limited(0, 30), "from -20 to 20"),
        (lambda p: awkjet.cluster(p, area=limited(0, 0.09)), "smaller ghost_area"),
        (
            lambda p: awkjet.cluster(p, "kt", area=limited(0, 1, PassiveArea)),
            "no ghosts to limit",
        ),
        (
            lambda p: awkjet.jet_median(p, max_rapidity=1, area=limited(2, 3)),
            "must overlap",
        ),
        (
            lambda p: awkjet.soft_killer(p, min_rapidity=2, max_rapidity=1),
            "min_rapidity must be at least 0.02 below",
        ),
        (lambda p: in_rounds(p, min_eta=0.97), "no ghost lies"),
        (lambda p: in_rounds(p, max_distance=[1, 2], alpha=[0]), "have 2 and 1"),
        (lambda p: in_rounds(p, alpha=[]), "1 to 10 rounds, not 0"),
        (lambda p: in_rounds(p, alpha=[0, 11]), "alpha must be from"),
        (lambda p: in_rounds(p, alpha=[0, 1]), "nothing for later ones"),
        (lambda p: in_rounds(p, max_distance=[None, 1]), "nothing for later ones"),
        (lambda p: in_rounds(p, remove_ghosts=0), "True or False"),
        (lambda p: by_jet(p, area="voronoi"), "no ghosts to carry"),
        (lambda p: by_jet(p, area=ActiveArea(repeats=2)), "one set of ghosts"),
        (lambda p: by_jet(p, alpha=[0, 1]), "has one round"),
        (lambda p: by_jet(p, algorithm="durham"), "no active area for durham"),
        (lambda p: by_jet(p, shape=np.cos), "must be a RhoShape"),
        (lambda p: by_jet(p, shape=flowing(V2[:2])), r"v\[2\] must be for the same"),
        (lambda p: by_jet(p, shape={2: 0.1}), "must be a RhoShape, not dict"),
        (lambda p: subtract_jet_constituents(p, SHAPE), "goes in shape="),
        (lambda p: by_jet(p, shape=flowing([0, 0.45, 0])), "to 0.5 for event 1"),
        (lambda p: area_subtracted(p, shape=flowing([0, 0, 1])), "1.05 for event 2"),
        (
            lambda p: by_jet(p, shape=flowing(psi2=[0, None, 0])),
            r"psi\[2\] is None or NaN for event 1",
        ),
        (
            lambda p: area_subtracted(p, shape=flowing([0, 0, np.nan])),
            r"v\[2\] is None or NaN for a jet of event 2",
        ),
        (lambda _: RhoShape(v=0.1), "must be a dict"),
        (lambda _: RhoShape(v={0: 0.1}, psi={0: 0}), "order of v must be at least 1"),
        (lambda _: RhoShape(psi={101: 0}), "order of psi must be at most 100"),
        (lambda _: RhoShape(v={2: 0.1}), "same orders"),
        (lambda _: RhoShape(heights=SHAPE.heights), "same two or more points"),
        (lambda _: RhoShape(rapidities=[1, 0], heights=[1, 1]), "must rise"),
        (lambda _: RhoShape(rapidities=[0, 1], heights=[1, 0]), "heights must be from"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(sample("dijet")[:3])


def test_jet_index_of_subtracted_jets():
    """Their constituents have lost their masses, and with that their polar angles."""
    event = {"pt": [[9.0, 3.0]], "eta": [[0.7, 0.6]], "phi": 1.0, "mass": 0.94}
    particles = ak.zip(event)
    jets = awkjet.subtract_jet_constituents(particles, 1.0)
    assert awkjet.jet_index(jets, particles).tolist() == [[0, 0]]
    jets = ak.zip({"constituent_index": jets.constituent_index - 1}, depth_limit=2)
    with pytest.raises(ValueError, match="clustered from other particles"):
        awkjet.jet_index(jets, particles)
