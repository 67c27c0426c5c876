"""``awkjet.fastjet`` keeps dask-awkward arrays lazy. Run with ``nox -s dask``."""

import awkward as ak
import pytest
from support import nano
from support.drop_in import CALLS, ask

from awkjet import fastjet

dak = pytest.importorskip("dask_awkward")
dask = pytest.importorskip("dask")

pytestmark = pytest.mark.filterwarnings("ignore:Missing cross-reference index")

KT = fastjet.JetDefinition(fastjet.kt_algorithm, 0.8)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """The same particles, lazy and eager."""
    path = nano.write_nano(tmp_path_factory.mktemp("drop_in") / "nano.root")
    strict = {"awkward.optimization.on-fail": "raise", "scheduler": "sync"}
    with dask.config.set(strict):
        yield [nano.nano_events(path, mode).PFCands for mode in ("dask", "eager")]


def first_jet(sequence):
    return ak.firsts(sequence.inclusive_jets())


@pytest.mark.parametrize(("name", "arguments"), CALLS, ids=str)
def test_lazy_result_equals_the_eager_one(inputs, name, arguments):
    lazy, eager = (
        ask(fastjet.ClusterSequence(each, KT), name, arguments, first_jet)
        for each in inputs
    )
    assert isinstance(lazy, dak.Array)
    assert lazy.compute().tolist() == eager.tolist()


def test_only_the_branches_that_are_used_are_read(inputs):
    sequence = fastjet.ClusterSequence(inputs[0], KT)
    assert sequence.jet_def() == KT
    (names,) = dak.report_necessary_columns(sequence.constituents().pt).values()
    assert names - {"nPFCands"} == {
        f"PFCands_{f}" for f in ("pt", "eta", "phi", "mass")
    }


def test_sorting(inputs):
    lazy, eager = (fastjet.sorted_by_pt(each).eta for each in inputs)
    assert lazy.compute().tolist() == eager.tolist()
