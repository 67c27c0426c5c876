"""Substructure against FastJet's tools and contribs: stored results, the wheel, and C++."""

import functools

import awkward as ak
import numpy as np
import pytest
from support.events import PUBLIC
from support.fastjet_cpp import BuildError
from support.substructure_calls import TOLERANCE, largest_difference
from support.substructure_cases import (
    CASES,
    STORED,
    STORED_JETS,
    cartesian,
    cms_jets,
    jets_for,
    ttbar_jets,
)

import awkjet


@functools.cache
def stored_results():
    return {row.call: row.results for row in ak.from_parquet(STORED)}


@pytest.mark.parametrize("label", CASES)
def test_stored_results(label):
    call = CASES[label]
    ours = call.ours(jets_for(call, ttbar_jets()[:STORED_JETS]))
    assert ak.count(ours) > 0
    assert largest_difference(call, ours, stored_results()[label]) <= TOLERANCE


@pytest.mark.skipif(not PUBLIC.exists(), reason="needs CMS's PFNano files")
@pytest.mark.parametrize("label", CASES)
def test_cms_constituents(label):
    call = CASES[label]
    jets = jets_for(call, cms_jets())
    try:
        theirs = call.theirs(cartesian(jets))
    except BuildError as error:
        pytest.skip(str(error))
    assert largest_difference(call, call.ours(jets), theirs) <= TOLERANCE


@pytest.mark.parametrize("sample", ["ttbar", "cms"])
def test_defaults_of_the_wheel(sample):
    fastjet = pytest.importorskip("fastjet")
    if sample == "cms" and not PUBLIC.exists():
        pytest.skip("needs CMS's PFNano files")
    jets = ttbar_jets() if sample == "ttbar" else cms_jets()
    jets = jets[ak.num(jets) > 4]
    whole = fastjet.JetDefinition(fastjet.cambridge_algorithm, 1000.0)
    sequence = fastjet.ClusterSequence(cartesian(jets), whole)

    def assert_close(ours, theirs):
        np.testing.assert_allclose(ak.ravel(ours), ak.ravel(theirs), rtol=TOLERANCE)

    groomed = sequence.exclusive_jets_softdrop_grooming()
    assert_close(awkjet.soft_drop(jets, R0=0.8).pt, groomed.ptsoftdrop)
    assert_close(awkjet.lund(jets).kt, sequence.exclusive_jets_lund_declusterings(1).kt)
    assert_close(
        awkjet.energy_correlator(jets, "D2"),
        sequence.exclusive_jets_energy_correlator(func="D2"),
    )
    taus = awkjet.nsubjettiness(jets, [1, 2, 3, 4])
    assert_close(np.column_stack(ak.unzip(taus)), sequence.njettiness())
