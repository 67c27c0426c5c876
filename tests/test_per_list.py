"""A user's own observable gets the input rules, threads and laziness of ours."""

import pickle
from typing import NamedTuple

import awkward as ak
import numba
import numpy as np
import pytest
import vector
from support.events import sample, stored
from test_lazy import MOMENTUM, traced

import awkjet

EVENTS = stored("minbias")
EVENTS["charge"] = ak.values_astype(ak.local_index(EVENTS) % 3 - 1, np.int8)


@awkjet.per_list(fields=("pt", "charge"))
def weighted_charge(pt, charge, kappa=0.5):
    """The jet's charge."""
    return (charge * pt**kappa).sum()


def expected(particles, kappa=0.5):
    pt = ak.values_astype(particles.pt, np.float64)
    return ak.sum(particles.charge * pt**kappa, axis=-1)


def assert_close(found, wanted):
    assert ak.almost_equal(found, wanted, rtol=1e-9, atol=1e-9, check_regular=False)


def test_values_parameters_and_threads():
    assert_close(weighted_charge(EVENTS), expected(EVENTS))
    assert_close(weighted_charge(EVENTS, 2), expected(EVENTS, 2))
    several = weighted_charge(EVENTS, kappa=1.0, threads=3)
    assert several.tolist() == weighted_charge(EVENTS, 1.0, threads=1).tolist()
    assert weighted_charge.__doc__ == "The jet's charge."
    assert pickle.loads(pickle.dumps(weighted_charge)) is weighted_charge


def test_structure_comes_back():
    jets = awkjet.cluster(EVENTS[:9], min_pt=2, constituents=True)
    for lists in (jets.constituents, ak.firsts(jets).constituents, EVENTS[:0]):
        assert_close(weighted_charge(lists), expected(lists))
    assert weighted_charge(EVENTS[3]) == pytest.approx(expected(EVENTS[3]))


class Extremes(NamedTuple):
    count: int
    hardest: float
    is_neutral: bool


@awkjet.per_list(fields=["pt", "charge"])
def extremes(pt, charge):
    pt.sort()
    return Extremes(len(pt), pt[-1] if len(pt) else np.nan, charge.sum() == 0)


def test_several_results_without_padding_or_harm_to_the_input():
    given = ak.values_astype(EVENTS[:20], np.float64)
    before, chosen = given.tolist(), given.pt > 0.3
    assert extremes(given).hardest.tolist() == ak.max(given.pt, axis=1).tolist()
    assert given.tolist() == before
    for lists in (ak.mask(given, chosen), awkjet.weighted(given, chosen)):
        assert extremes(lists).tolist() == extremes(given[chosen]).tolist()
    assert str(extremes(given).type.content) == (
        "{count: int64, hardest: float64, is_neutral: bool}"
    )


@pytest.mark.parametrize("source", [stored("dijet")[:5], sample("dijet")[:5]])
def test_any_coordinate_of_any_input(source):
    names = ("px", "E", "pt", "eta", "phi", "rapidity", "mass")

    @awkjet.per_list(fields=names)
    @numba.njit
    def firsts(px, E, pt, eta, phi, rapidity, mass):
        return px[9], E[9], pt[9], eta[9], phi[9], rapidity[9], mass[9]

    vectors = vector.Array(ak.values_astype(source[:, 9], np.float64))
    for name, found in zip(names, ak.unzip(firsts(source)), strict=True):
        assert_close(found, getattr(vectors, name))


def test_only_the_needed_columns_are_read():
    tracer, touched = traced(
        ak.to_packed(ak.with_field(EVENTS[:2], EVENTS.pt[:2], "d0"))
    )
    assert str(weighted_charge(tracer).type) == "## * float64"
    assert touched() == MOMENTUM | {"charge"}


def test_an_index_out_of_bounds_names_the_list():
    first = awkjet.per_list(fields="pt")(lambda pt: pt[0])
    with pytest.raises(IndexError, match="for event 2, with 0 particles"):
        first(ak.concatenate([EVENTS[:2], EVENTS[:1, :0]]))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda p: weighted_charge(p[list(MOMENTUM)]), "no field charge, only"),
        (lambda p: weighted_charge(p, kapa=1), "unexpected keyword argument 'kapa'"),
        (
            lambda p: weighted_charge(ak.with_field(awkjet.cluster(p), 0, "charge")),
            "these are jets",
        ),
        (
            lambda p: weighted_charge(ak.with_field(p, p.eta * np.nan, "eta")),
            "event 0, particle 0 has eta = nan",
        ),
        (
            lambda p: weighted_charge(
                ak.with_field(p, ak.mask(p.charge, p.charge < 1), "charge")
            ),
            "event 0, particle 2 has charge = None",
        ),
        (
            awkjet.per_list(fields="pt")(lambda pt: pt),
            "must return a number",
        ),
        (lambda _: awkjet.per_list(fields=("pt", "E"))(lambda pt: pt), "for each of"),
        (lambda _: awkjet.per_list(fields=()), "one or more columns"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call(EVENTS[:3])
