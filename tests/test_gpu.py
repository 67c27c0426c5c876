"""A GPU gives the host's results. Each test runs emulated, and with `-m cuda` on a real one."""

import functools
import re

import awkward as ak
import numpy as np
import pytest
from support import events
from support.devices import HAS_CUPY, assert_same, needs_new_numba
from support.events import WITH_TIES, WITHOUT_TIES, batch

import awkjet
from awkjet._engine import gpu as gpu_driver
from awkjet._kernels.compiler.cuda import launching

pytestmark = needs_new_numba

# Around each size at which a list takes another path, or another vector.
SIZES = [0, 1, 2, 31, 32, 33, 64, 65, 0, 128, 129, 200, 201, 450, 3]


def hard_events(gpu, sizes=SIZES):
    """Of every kind: empty, padded, tied, along the beam, and unphysical."""
    random, kinds = np.random.default_rng(20), [*WITH_TIES, *WITHOUT_TIES]
    lists = [kind(random, n) for kind in WITH_TIES for n in (9, 70, max(sizes))]
    for turn in range(gpu.size(1, 400)):
        lists += [
            kinds[(k + turn) % len(kinds)](random, n) for k, n in enumerate(sizes)
        ]
    # Short lists with much padding, and nothing but padding.
    lists.append(random.permutation([*events.lattice(random, 40), *np.zeros((300, 4))]))
    return batch([*lists, np.zeros((5, 4)), *[np.zeros((0, 4))] * 3])


@functools.cache
def _jets():
    jets = awkjet.cluster(events.stored("ttbar"), R=0.8, min_pt=150, constituents=True)
    lists = jets.constituents
    return ak.with_field(lists, ak.local_index(lists) % 3 - 1, "charge")


def constituents(gpu):
    """Float32 polar, behind an index and a mask; with an empty list, and one of one."""
    lists = _jets()[: gpu.size(5, None)]
    lists = ak.concatenate([lists, lists[:1, :, :0], lists[:1, :, :1]])
    return ak.mask(lists, ak.local_index(lists, axis=1) != 1)


def check(function, particles, *args, tolerance=0.0, **kwargs):
    """From the host and back, and then without leaving the GPU."""
    expected = function(particles, *args, **kwargs)
    found = function(particles, *args, device="cuda", **kwargs)
    assert ak.backend(found) == "cpu"
    assert_same(found, expected, tolerance)
    found = function(ak.to_backend(particles, "cuda"), *args, **kwargs)
    assert ak.backend(found) == "cuda"
    assert_same(found, expected, tolerance)


@pytest.mark.parametrize(
    "options",
    [
        {"R": 0.4},
        {"R": 1.0, "min_pt": 1, "min_E": 3, "order": "E"},
        {"algorithm": "kt", "R": 0.7, "n_jets": 3},
        {"algorithm": "kt", "R": 0.7, "dcut": 0},
        {"algorithm": "cambridge", "R": 0.8, "dcut": 0.3},
        {"algorithm": "genkt", "p": 0.5, "strategy": " Tiled"},
    ],
    ids=str,
)
def test_jets_of_hard_events(gpu, options):
    check(awkjet.cluster, hard_events(gpu), constituents=True, **options)


def test_simulated_events(gpu):
    particles = events.stored("dijet")[: gpu.size(6, None)]
    check(awkjet.cluster, particles, constituents=True)
    if gpu.is_real:
        check(awkjet.cluster, ak.concatenate([particles] * 100), min_pt=5)
        soft = ak.flatten(events.stored("minbias")[:600])
        check(awkjet.cluster, ak.unflatten(soft, [20_000, len(soft) - 20_000]), "kt")


@pytest.mark.parametrize(
    "definition",
    [
        *(
            awkjet.Kt(1.0, recombination=scheme)
            for scheme in ("pt", "Et2", "WTA_pt", "WTA_modp", "E0")
        ),
        awkjet.VariableR(3, 0.1, 1),
        awkjet.Valencia(1, 1.2),
        awkjet.EECambridge(0.001),
        awkjet.Centauro(1),
        awkjet.Durham(),
        awkjet.Jade(),
    ],
    ids=str,
)
def test_every_measure_and_scheme(gpu, definition):
    # The tiled strategy takes seconds to compile, so under emulation only two get there.
    is_long = gpu.is_real or definition.name == "durham" or "WTA_pt" in str(definition)
    particles = hard_events(gpu, SIZES if is_long else [0, 1, 33, 65, 129])
    cut = {} if definition.has_inclusive_jets else {"n_jets": 4}
    check(awkjet.cluster, particles, definition, constituents=True, **cut)


NAMES = "mass eta multiplicity tau21 D2 N2 sqrt_d12 width jet_charge z_g soft_drop_mass"
NAMES += " soft_drop_multiplicity trim_jet_charge recursive_soft_drop_tau1 n_SD"
EDGES = np.geomspace(1e-3, 1, 9)
# Each has its arguments, and says whether it sums in an order that depends on the vectors.
SUBSTRUCTURE = [
    ("soft_drop", {"constituents": True}, False),
    ("mass_drop", {}, False),
    ("trim", {"constituents": True}, False),
    ("trim", {"R": 0}, False),
    ("filter_subjets", {}, False),
    ("prune", {"constituents": True}, False),
    ("recursive_soft_drop", {"constituents": True}, False),
    ("iterated_soft_drop", {}, False),
    ("dynamical_grooming", {}, False),
    ("exclusive_subjets", {"n_jets": 3, "constituents": True}, False),
    ("splitting_scale", {"n": [1, 2]}, False),
    ("lund", {"secondary": True}, False),
    ("lund_tree", {}, False),
    ("ee_lund", {"max_depth": None}, False),
    ("njettiness", {"N": 2}, False),
    ("nsubjettiness", {"N": [1, 3]}, True),
    ("nsubjettiness", {"N": 2, "axes": "durham"}, True),
    ("angularity", {"beta": 0.5}, True),
    ("angularity", {"axis": "jet"}, True),
    ("energy_correlator", {"name": "D2"}, True),
    ("energy_correlator", {"name": "N3"}, True),
    ("energy_correlator", {"name": "ECF", "N": 1}, True),
    ("eec", {"bins": EDGES, "charged_only": True, "power": 2}, True),
    ("eec", {"bins": EDGES, "n_points": 3}, True),
    ("jet_charge", {}, True),
    ("observables", {"names": NAMES.split(), "fill": -1}, True),
]


def test_all_of_substructure_is_listed():
    served = {name for name, *_ in SUBSTRUCTURE} | {"padded", "Padded", "per_list"}
    assert served == set(awkjet.substructure.__all__)


@pytest.mark.parametrize(("name", "options", "sums"), SUBSTRUCTURE)
def test_substructure(gpu, name, options, sums):
    lists = constituents(gpu)
    if not gpu.is_real and ("N3" in str(options) or "n_points" in options):
        lists = lists[..., :35]
    check(getattr(awkjet, name), lists, tolerance=1e-12 * sums, **options)


def test_substructure_of_hard_events(gpu):
    particles = hard_events(gpu, [0, 1, 33, 65, 129])
    check(awkjet.soft_drop, particles, constituents=True)
    check(awkjet.lund, particles)
    names = ["multiplicity", "soft_drop_mass", "tau2", "U1"]
    check(awkjet.observables, particles[:9], names, tolerance=1e-12)


@pytest.mark.usefixtures("gpu")
def test_more_empty_lists_than_particles():
    particles = batch([*[np.zeros((0, 4))] * 9, events.cartesian(5, 0, 1)])
    for lists in (particles, particles[:9], particles[:0]):
        check(awkjet.soft_drop, lists, constituents=True)
        check(awkjet.cluster, lists, constituents=True)


def test_padded(gpu, monkeypatch):
    monkeypatch.setattr(gpu_driver, "_LARGEST_CHUNK_COST", gpu.size(300, 10_000))
    lists, fields = constituents(gpu), ["charge", "rapidity"]
    expected = awkjet.padded(lists, 40, fields=fields)
    for found, module in (
        (awkjet.padded(lists, 40, fields=fields, device="cuda"), np),
        (awkjet.padded(ak.to_backend(lists, "cuda"), 40, fields=fields), gpu.cupy),
    ):
        assert {type(found.values), type(found.mask)} == {module.ndarray}
        values, mask = (x if module is np else x.get() for x in found[:2])
        np.testing.assert_allclose(values, expected.values, rtol=1e-6, atol=1e-12)
        np.testing.assert_array_equal(mask, expected.mask)


def test_jet_index(gpu):
    particles = hard_events(gpu)
    jets = awkjet.cluster(particles, min_pt=2, constituents=True)
    expected = awkjet.jet_index(jets, particles)
    assert_same(awkjet.jet_index(jets, particles, device="cuda"), expected)
    there = ak.to_backend(particles, "cuda")
    found = awkjet.jet_index(awkjet.cluster(there, min_pt=2, constituents=True), there)
    assert ak.backend(found) == "cuda"
    assert_same(found, expected)
    with pytest.raises(ValueError, match="clustered from other particles"):
        awkjet.jet_index(jets, particles[:, ::-1], device="cuda")


def test_many_chunks(gpu, monkeypatch):
    monkeypatch.setattr(gpu_driver, "_LARGEST_CHUNK_COST", gpu.size(500, 50_000))
    check(awkjet.cluster, hard_events(gpu), constituents=True)
    check(awkjet.soft_drop, constituents(gpu), constituents=True)


def test_scratch_that_runs_out(gpu, monkeypatch):
    sizes, attempt = [], launching.Warps._attempt

    def spy(self, function, args, signature, size):
        sizes.append(size)
        return attempt(self, function, args, signature, size)

    monkeypatch.setattr(launching.Warps, "_attempt", spy)
    monkeypatch.setattr(launching, "_FIXED_BYTES", 256)
    monkeypatch.setattr(launching, "_BYTES_PER_PARTICLE", 0)
    check(awkjet.cluster, hard_events(gpu), constituents=True)
    check(awkjet.trim, constituents(gpu))  # which changes its history as it goes
    assert max(sizes) > 100 * min(sizes)


@pytest.mark.parametrize("is_masked", [False, True])
def test_the_first_bad_particle_is_reported_as_on_the_host(gpu, is_masked):
    block = np.tile(
        events.uniform(np.random.default_rng(1), 90), (gpu.size(4, 5000), 1, 1)
    )
    block[2, 70, 1] = block[3, 0, 0] = block[-1, 89, 3] = np.nan
    particles = awkjet.as_particles(block, events.MOMENTUM)
    if is_masked:
        particles = ak.mask(particles, ak.local_index(particles) != 5)
    for given in (particles, ak.to_backend(particles, "cuda")):
        message = "^event 2, particle 70 has py = nan$"
        with pytest.raises(awkjet.InvalidMomentumError, match=message):
            awkjet.cluster(given, device="cuda")


@pytest.mark.usefixtures("gpu")
def test_decayed_particles_are_refused():
    particles = ak.with_field(
        events.sample("ee")[:2, :3], [[1, 1, 1], [1, 2, 1]], "status"
    )
    for given in (particles, ak.to_backend(particles, "cuda")):
        with pytest.raises(
            ValueError, match="event 1 holds final particles and others"
        ):
            awkjet.cluster(given, device="cuda")


class Tensor:
    """As much of torch's as is needed."""

    def __init__(self, storage, requires_grad=True):
        self.storage, self.requires_grad = storage, requires_grad

    def detach(self):
        return Tensor(self.storage, requires_grad=False)

    def __dlpack_device__(self):
        return self.storage.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.storage.__dlpack__(**options)


def test_tensors(gpu):
    random = np.random.default_rng(2)
    block = np.float32([events.padded(random, 50) for _ in range(gpu.size(5, 5000))])
    there = gpu.cupy.asarray(block)
    expected = awkjet.cluster(block, constituents=True)
    columns = {name: there[..., k] for k, name in enumerate(events.MOMENTUM)}
    named = awkjet.as_particles(there, events.MOMENTUM)
    for given in (there, Tensor(there), columns, named):
        found = awkjet.cluster(given, constituents=True)
        assert ak.backend(found) == "cuda"
        assert_same(found, expected)
    assert_same(awkjet.cluster(there[0]), awkjet.cluster(block[0]))
    assert ak.backend(awkjet.cluster(there, device="cpu")) == "cpu"
    groomed = awkjet.soft_drop(there[0])
    assert ak.backend(groomed) == "cuda"
    assert ak.to_backend(groomed, "cpu").tolist() == awkjet.soft_drop(block[0]).tolist()
    one, host = (awkjet.soft_drop(x[0], constituents=True) for x in (there, block))
    assert_same(awkjet.jet_index(one, there[0]), awkjet.jet_index(host, block[0]))
    assert_same(awkjet.cluster(ak.Array(there)), awkjet.cluster(block))
    # As the manual has it.
    jets = awkjet.cluster(there, min_pt=1, constituents=True)
    index = ak.flatten(awkjet.jet_index(jets, there, fill=99)).layout.data.get()
    host = awkjet.jet_index(awkjet.cluster(block, min_pt=1, constituents=True), block)
    assert index.tolist() == ak.fill_none(ak.flatten(host), 99).tolist()


@pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)]
)
def test_the_manuals_gradients(device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not (HAS_CUPY and torch.cuda.is_available()):
        pytest.skip("torch has no GPU, or there is no CuPy")
    page, names = (
        (events.ROOT / "docs/gpu.md").read_text("utf-8"),
        {"ak": ak, "awkjet": awkjet, "torch": torch},
    )
    exec(re.search(r"def jet_momenta.*?(?=```)", page, re.DOTALL)[0], names)  # noqa: S102
    random = np.random.default_rng(3)
    block = np.array([events.padded(random, 60) for _ in range(4)])
    particles = torch.tensor(block, device=device, requires_grad=True)
    found = names["jet_momenta"](particles, 2, R=1)
    jets = awkjet.cluster(block, R=1, constituents=True)[:, :2]
    np.testing.assert_allclose(found.detach().cpu().reshape(-1, 4), events.rows(jets))
    found[
        :, 0, 3
    ].sum().backward()  # each of the leading jet's particles adds its energy
    for gradient, members in zip(
        particles.grad.cpu(), jets.constituent_index[:, 0], strict=True
    ):
        assert gradient.nonzero().tolist() == [[k, 3] for k in members]
