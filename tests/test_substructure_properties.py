"""Substructure on random lists, against the plain reference."""

import math

import awkward as ak
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import events
from support import substructure_reference as reference
from support.events import batch, random_events, records, rows

import awkjet

KINDS = (events.uniform, events.phi_seams, events.padded, events.unphysical)
JETS = random_events(KINDS, largest=40).filter(np.any)
ALGORITHMS = st.sampled_from(["cambridge", "kt", "antikt"])
EXPONENTS = st.sampled_from([0.5, 1.0, 2.0, 3.3])


def assert_made_of(jet, event, members):
    if members is None:
        assert jet is None
        return
    assert jet.constituent_index.tolist() == members
    momentum = [jet.px, jet.py, jet.pz, jet.E]
    np.testing.assert_allclose(momentum, event[members].sum(axis=0), atol=1e-9)
    assert np.array_equal(rows(jet.constituents), event[members])


@given(JETS, st.sampled_from([0.0, 0.1, 0.4]), st.sampled_from([-1.0, 0.0, 1.0, 2.5]))
def test_soft_drop(event, z_cut, beta):
    jet = awkjet.soft_drop(records(event), z_cut=z_cut, beta=beta, constituents=True)
    assert_made_of(jet, event, reference.soft_drop(event, z_cut, beta))


@given(JETS, ALGORITHMS, st.sampled_from([0.2, 1.0]), st.sampled_from([0.0, 0.05, 0.9]))
def test_trimming(event, algorithm, R, fraction):
    jet = awkjet.trim(
        records(event),
        R=R,
        pt_fraction=fraction,
        algorithm=algorithm,
        constituents=True,
    )
    subjets = awkjet.definition(algorithm, R=R)
    assert_made_of(jet, event, reference.keep_subjets(event, subjets, fraction, None))


@given(JETS, ALGORITHMS, st.integers(1, 5))
def test_filtering(event, algorithm, n):
    jet = awkjet.filter_subjets(
        records(event), R=0.7, n_subjets=n, algorithm=algorithm, constituents=True
    )
    subjets = awkjet.definition(algorithm, R=0.7)
    assert_made_of(jet, event, reference.keep_subjets(event, subjets, 0, n))


# Large enough for the tiled strategy to use cells, which a veto must not upset.
@given(
    random_events(KINDS, 200).filter(np.any),
    ALGORITHMS,
    st.sampled_from([0.0, 0.01, 0.1]),
)
def test_pruning(event, algorithm, factor):
    jet = awkjet.prune(
        records(event),
        z_cut=0.2,
        R_cut_factor=factor,
        algorithm=algorithm,
        constituents=True,
    )
    assert_made_of(jet, event, reference.prune(event, algorithm, 0.2, factor))


@given(JETS)
def test_every_lund_plane(event):
    def check(plane, root):
        expected = [(delta, z) for _, delta, z in reference.splittings(root)]
        found = list(zip(plane.Delta, plane.z, strict=True))
        np.testing.assert_allclose(found, expected, rtol=1e-8)

    primary = awkjet.lund(records(event), secondary=True)
    (root,) = reference.subjets(event, "cambridge", 1)
    check(primary, root)
    for plane, (node, _, _) in zip(
        primary.secondary, reference.splittings(root), strict=True
    ):
        check(plane, node.softer)


@given(JETS, st.integers(1, 4), EXPONENTS)
def test_subjets_and_the_shapes_around_them(event, n, beta):
    particles, expected = records(event), reference.subjets(event, "kt", n)
    found = awkjet.exclusive_subjets(particles, n, constituents=True)
    assert sorted(found.constituent_index.tolist()) == sorted(
        s.members for s in expected
    )
    tau = awkjet.nsubjettiness(particles, n, beta=beta, R0=1, axes="kt")
    axes = np.array([subjet.p for subjet in expected])
    assert tau == pytest.approx(reference.moment(event, axes, 1, beta), rel=1e-8)


@given(JETS, st.sampled_from([0.0, 0.5, 1.0, 2.0]), st.sampled_from([0.0, 1.0, 1.7]))
def test_angularities(event, kappa, beta):
    found = awkjet.angularity(records(event), kappa=kappa, beta=beta, axis="jet")
    expected = reference.moment(event, event.sum(axis=0, keepdims=True), kappa, beta)
    assert found == pytest.approx(expected, rel=1e-8)


@given(JETS, st.integers(1, 3))
def test_one_pass_lowers_tau(event, n):
    seed, moved = (
        awkjet.nsubjettiness(records(event), n, beta=2, axes=axes)
        for axes in ("kt", "one_pass_kt")
    )
    assert moved <= seed * (1 + 1e-12)


@given(
    random_events((*KINDS, events.coincident), largest=12).filter(np.any),
    st.integers(2, 5),
    st.integers(1, 10),
    EXPONENTS,
)
def test_correlators(event, n_points, n_angles, beta):
    n_angles = min(n_angles, math.comb(n_points, 2))
    found = awkjet.energy_correlator(
        records(event), "ECFG", n_points, angles=n_angles, beta=beta
    )
    expected = reference.correlator(event, n_points, n_angles, beta)
    assert found == pytest.approx(expected, rel=1e-8, abs=0)


@given(
    random_events(
        (*events.WITH_TIES, events.thirty_decades, events.forward), largest=60
    )
)
def test_awkward_lists_give_finite_or_undefined_numbers(event):
    assume(event.any())
    particles = batch([event])
    for result in (
        awkjet.soft_drop(particles, beta=1),
        awkjet.mass_drop(particles),
        awkjet.prune(particles),
        awkjet.trim(particles),
        awkjet.lund(particles, secondary=True),
        awkjet.nsubjettiness(particles, [1, 3], axes="one_pass_wta_kt"),
        awkjet.energy_correlator(particles, "N2"),
        awkjet.njettiness(particles, 2),
        awkjet.angularity(particles),
        awkjet.splitting_scale(particles),
    ):
        assert not np.isinf(ak.to_numpy(ak.flatten(result, axis=None))).any()
        for name in {"px", "py", "pz", "E", "kt", "psi"} & {*result.fields}:
            assert not ak.any(np.isnan(result[name]))
