"""Every public array function stays lazy, and reads only the columns that it needs.

Typetracers show this without dask. test_dask.py runs the same calls under dask-awkward.
"""

import dataclasses
import inspect
from typing import NamedTuple

import awkward as ak
import numpy as np
import pytest
from support import nano
from support.public_calls import CALLS, NOT_FOR_ARRAYS

import awkjet
from awkjet._arrays.lazy import lazy

MOMENTUM = {"pt", "eta", "phi", "mass"}


@pytest.fixture(scope="module")
def particles():
    return ak.to_packed(nano.collections(4)["PFCands"])


def traced(particles):
    """A typetracer, and a function that names the fields whose data was asked for."""
    form = particles.layout.form.to_dict()
    form["form_key"] = "lists"
    record = form["content"]
    record["form_key"] = "record"
    for name, column in zip(record["fields"], record["contents"], strict=True):
        column["form_key"] = name
    tracer, report = ak.typetracer.typetracer_with_report(form, highlevel=True)
    return tracer, lambda: set(report.data_touched) - {"lists"}


def test_every_public_array_function_has_a_call():
    functions = {
        name
        for name in awkjet.__all__
        if callable(public := getattr(awkjet, name))
        and not dataclasses.is_dataclass(public)  # definitions
        and not (inspect.isclass(public) and issubclass(public, BaseException))
    }
    methods = {
        f"ClusterSequence.{name}"
        for name in vars(awkjet.ClusterSequence)
        if not name.startswith("_")
    }
    expected = (functions | methods) - NOT_FOR_ARRAYS - {"ClusterSequence"}
    assert expected == {name.split()[0] for name in CALLS}


@pytest.mark.parametrize("name", CALLS)
def test_type_is_known_without_data(name, particles):
    tracer, touched = traced(particles)
    result = CALLS[name](tracer)

    assert ak.backend(result) == "typetracer"
    assert result.type.content == CALLS[name](particles).type.content
    assert touched() <= MOMENTUM | {"puppiWeight"}


def test_constituents_are_read_when_they_are_used(particles):
    tracer, touched = traced(particles)
    jets = awkjet.cluster(tracer, constituents=True)
    assert touched() == MOMENTUM
    ak.sum(jets.constituents.charge, axis=-1)
    assert touched() == MOMENTUM | {"charge"}


class Pair(NamedTuple):
    jets: ak.Array
    charge: ak.Array


@lazy
def jets_and_charge(particles, *, extra):
    """Takes arrays in a dict, and reads a field that is no momentum."""
    return Pair(awkjet.cluster(particles), ak.sum(extra["tracks"].charge, axis=1))


def test_arrays_in_dicts_and_tuples(particles):
    tracer, touched = traced(particles)
    result = jets_and_charge(tracer, extra={"tracks": tracer})

    assert str(result.charge.type) == "## * int64"
    assert result.jets.fields == ["px", "py", "pz", "E"]
    assert touched() == MOMENTUM | {"charge"}


@pytest.mark.parametrize(
    "arrange",
    [
        lambda p: p[[2, 0]][:, 1:],
        lambda p: p[p.pt > 1],
        lambda p: ak.mask(p, [True, False, True, True]),
        lambda p: ak.pad_none(p, 700, clip=True),
        lambda p: ak.to_regular(p[:, :3]),
        lambda p: p[:, np.newaxis],
        lambda p: ak.concatenate([p, p[list(MOMENTUM)]], axis=1),
        lambda p: ak.zip({name: p[name] for name in p.fields}, depth_limit=1),
        lambda _: ak.Array(np.ones((2, 3, 4))),
    ],
)
def test_any_layout(arrange, particles):
    given = arrange(particles)
    tracer = ak.Array(given.layout.to_typetracer(forget_length=True))
    for call in (
        lambda p: awkjet.cluster(p, constituents=True),
        lambda p: awkjet.weighted(p, 0.5),
    ):
        assert call(tracer).type.content == call(given).type.content


def test_one_event_is_not_cut_into_partitions(particles):
    with pytest.raises(TypeError, match="particles of one event"):
        awkjet.cluster(ak.flatten(traced(particles)[0]))


def test_signatures_survive():
    assert "min_pt" in inspect.signature(awkjet.cluster).parameters
    assert (
        next(iter(inspect.signature(awkjet.ClusterSequence).parameters)) == "particles"
    )
