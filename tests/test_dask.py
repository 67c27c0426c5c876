"""dask-awkward, which needs an environment of its own: ``nox -s dask``."""

import awkward as ak
import numpy as np
import pytest
from support import nano
from support.cluster import local_client
from support.public_calls import CALLS
from test_lazy import jets_and_charge

import awkjet

dak = pytest.importorskip("dask_awkward")
dask = pytest.importorskip("dask")

pytestmark = pytest.mark.filterwarnings("ignore:Missing cross-reference index")


@pytest.fixture(autouse=True)
def _strict_and_serial():
    with dask.config.set(
        {"awkward.optimization.on-fail": "raise", "scheduler": "sync"}
    ):
        yield


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return nano.write_nano(tmp_path_factory.mktemp("dask") / "nano.root")


@pytest.fixture(scope="module")
def eager(path):
    return nano.nano_events(path, "eager").PFCands


@pytest.fixture
def particles(path):
    return nano.nano_events(path, "dask").PFCands


def branches_read(result):
    (names,) = dak.report_necessary_columns(result).values()
    return {name for name in names if not name.startswith("n")}


@pytest.mark.parametrize("name", CALLS)
def test_lazy_result_equals_the_eager_one(name, particles, eager):
    result = CALLS[name](particles)

    assert isinstance(result, dak.Array)
    assert result.npartitions == 3
    # As text, in which NaN equals NaN.
    assert repr(result.compute().tolist()) == repr(CALLS[name](eager).tolist())


@pytest.mark.parametrize(
    "arrange",
    [
        lambda p: p,
        lambda p: p[p.pt > 1],
        lambda p: p[ak.num(p) > 500],
        lambda p: ak.mask(p, ak.num(p) > 500),
        lambda p: ak.pad_none(p, 500, clip=True),
        lambda p: awkjet.weighted(p[ak.num(p) > 500], 0.5),
        lambda p: awkjet.weighted(p[p.pt > 1], 0.5),
        lambda p: awkjet.cluster(p, min_pt=50, constituents=True).constituents,
    ],
)
def test_only_what_is_used_is_read(arrange, particles, eager):
    jets = awkjet.cluster(arrange(particles), constituents=True)
    expected = awkjet.cluster(arrange(eager), constituents=True)

    assert branches_read(jets.pt) == nano.MOMENTUM_BRANCHES
    assert jets.pt.compute().tolist() == expected.pt.tolist()
    species = jets.constituents.pdgId
    assert branches_read(species) == nano.MOMENTUM_BRANCHES | {"PFCands_pdgId"}
    assert species.compute().tolist() == expected.constituents.pdgId.tolist()


def test_arrays_in_dicts_and_tuples(particles, eager):
    result = jets_and_charge(particles, extra={"tracks": particles})
    expected = jets_and_charge(eager, extra={"tracks": eager})

    assert result.jets.pt.compute().tolist() == expected.jets.pt.tolist()
    assert result.charge.compute().tolist() == expected.charge.tolist()


def test_a_sequence_clusters_each_partition_once(particles, monkeypatch):
    sequence = awkjet.ClusterSequence(particles, "kt", R=0.8)
    assert sequence.definition == awkjet.Kt(R=0.8)
    species = sequence.exclusive_jets(2, constituents=True).constituents.pdgId
    assert branches_read(species) == nano.MOMENTUM_BRANCHES | {"PFCands_pdgId"}

    sizes, build = [], awkjet.ClusterSequence.__init__

    def counting(self, given, *args, **kwargs):
        sizes.append(len(given))
        build(self, given, *args, **kwargs)

    monkeypatch.setattr(awkjet.ClusterSequence, "__init__", counting)
    dask.compute(species, sequence.exclusive_dmerge(2))
    assert [size for size in sizes if size] == [4, 4, 4]


def test_different_arguments_are_different_tasks(particles, eager):
    radii = (0.4, 0.8)
    counts = dask.compute(*(ak.num(awkjet.cluster(particles, R=R)) for R in radii))
    for R, count in zip(radii, counts, strict=True):
        assert count.tolist() == ak.num(awkjet.cluster(eager, R=R)).tolist()


def test_inside_map_partitions(particles, eager):
    def scale(given):
        return awkjet.ClusterSequence(given, "kt").exclusive_dmerge(2)

    result = dak.map_partitions(scale, particles)
    assert branches_read(result) == nano.MOMENTUM_BRANCHES
    assert result.compute().tolist() == scale(eager).tolist()


def test_mistakes_are_refused_before_computing(particles, eager):
    with pytest.raises(ValueError, match="R must be"):
        awkjet.cluster(particles, R=-1)
    with pytest.raises(TypeError, match="particles of one event"):
        awkjet.cluster(ak.flatten(particles))
    with pytest.raises(TypeError, match="all arrays as dask-awkward"):
        awkjet.weighted(particles, eager.pt)
    with pytest.raises(ValueError, match="same partitions"):
        awkjet.weighted(particles, dak.from_awkward(eager.pt, 2))


def test_nan_says_how_events_are_counted(particles):
    jets = awkjet.cluster(ak.with_field(particles, particles.pt * np.nan, "pt"))
    with pytest.raises(awkjet.InvalidMomentumError, match="start of their partition"):
        jets.compute()


def test_on_a_cluster(particles, eager):
    def ask(given):
        sequence = awkjet.ClusterSequence(given, "kt")
        jets = sequence.exclusive_jets(2, constituents=True)
        return jets.constituents.pdgId, sequence.inclusive_jets(20)

    with local_client() as client:
        results = dask.compute(*ask(particles), scheduler=client)
    for result, expected in zip(results, ask(eager), strict=True):
        assert result.tolist() == expected.tolist()
