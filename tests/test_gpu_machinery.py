"""What surrounds the kernels on a GPU: errors, copies, the launch, and the emulator itself."""

import os
import subprocess
import sys
import tracemalloc
import types

import awkward as ak
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import events, strict_cupy
from support.definitions import off_cylinder, on_cylinder
from support.devices import HAS_CUPY, assert_same, check_ptx, needs_new_numba
from support.events import WITH_TIES, WITHOUT_TIES, batch, random_events
from support.strict_cupy import CUDADriverError, CUDARuntimeError

import awkjet
from awkjet._engine import plan
from awkjet._kernels import exclusive, merge_loop
from awkjet._kernels.compiler.cuda import compiling, devices, emulator, launching
from awkjet._kernels.compiler.structs import type_of
from awkjet._kernels.history import History
from awkjet._kernels.strategies.scan import Scan
from awkjet.cli import main

pytestmark = needs_new_numba

FEW = events.stored("dijet")[:4, :50]


@given(
    st.lists(random_events(WITH_TIES + WITHOUT_TIES, 128), min_size=1, max_size=4),
    on_cylinder | off_cylinder,
)
def test_the_scan_breaks_ties_as_the_host_does(lists, definition):
    """With the host's vectors, which is quick enough for many random events."""
    expected = awkjet.ClusterSequence(batch(lists), definition).history
    with pytest.MonkeyPatch.context() as patch:
        choose = plan.choose_strategy
        scan = {"strategies": (Scan(most_live=128),), "longest_abreast": 0}
        patch.setattr(plan, "choose_strategy", lambda *x: choose(*x)._replace(**scan))
        assert_same(awkjet.ClusterSequence(batch(lists), definition).history, expected)


@pytest.mark.parametrize(
    ("options", "what"),
    [
        ({"algorithm": "siscone"}, "siscone"),
        ({"strategy": "delaunay"}, "strategy 'delaunay'"),
        ({"area": "active"}, "area"),
        ({"ghosts": {"b": FEW}}, "ghosts"),
        ({"flavour": awkjet.IFN("b")}, "flavour"),
        ({"algorithm": awkjet.Centauro(1), "photon": (0, 0, -5, 0)}, "photon"),
    ],
)
def test_what_is_not_served(options, what):
    with pytest.raises(
        ValueError, match=f"^{what} does not run on a GPU.*device='cpu'"
    ):
        awkjet.cluster(FEW, device="cuda", **options)


def test_nothing_falls_back_to_the_host(emulated):
    there, own = (
        ak.to_backend(FEW, "cuda"),
        awkjet.per_list(fields="pt")(lambda pt: pt[0]),
    )
    for function in (awkjet.thrust, awkjet.ClusterSequence, awkjet.as_polar, own):
        with pytest.raises(TypeError, match="does not run on a GPU: copy its input"):
            function(there)
    with pytest.raises(ValueError, match="area does not run on a GPU"):
        awkjet.cluster(there, area="active")
    with pytest.raises(ValueError, match="a per_list function does not run on a GPU"):
        awkjet.observables(there, ["mass", own])
    with pytest.raises(ValueError, match="input is on cuda:0, not on cuda:1"):
        awkjet.cluster(there, device="cuda:1")
    with pytest.raises(TypeError, match="pad the events"):
        awkjet.cluster([emulated.cupy.zeros((3, 4))])
    with pytest.raises(ValueError, match="200,001 particles, but the limit on a GPU"):
        awkjet.cluster(np.zeros((1, 200_001, 4)), device="cuda")


@pytest.mark.parametrize("device", ["gpu", "cuda:", "cuda:-1", "mps", 0, True])
def test_unknown_devices(device):
    with pytest.raises(ValueError, match="device must be 'cpu', 'cuda' or one GPU"):
        awkjet.soft_drop(FEW, device=device)


@pytest.mark.usefixtures("emulated")
def test_too_little_memory(monkeypatch):
    monkeypatch.setattr(strict_cupy, "room", [20_000])
    with pytest.raises(awkjet.DeviceError, match="the GPU has too little memory"):
        awkjet.cluster(FEW, device="cuda")
    with pytest.raises(awkjet.DeviceError, match="the GPU has too little memory"):
        awkjet.padded(strict_cupy.zeros((4, 5, 4)), 1000)  # before any kernel
    assert len(awkjet.cluster(FEW)) == len(FEW)


@pytest.mark.usefixtures("emulated")
def test_many_observables_fit_in_the_free_memory(monkeypatch):
    lists, free = events.stored("dijet")[:48, :40], 4_000_000
    groomers = ["", "soft_drop_", "trim_", "prune_", "filter_", "recursive_soft_drop_"]
    names = [x + name for x in groomers for name in ("sqrt_d12", "width", "n_SD")]
    awkjet.observables(lists[:1], names, device="cuda")  # which loads the kernels
    monkeypatch.setattr(emulator.Emulator, "free_bytes", lambda _: free)
    tracemalloc.start()
    try:
        awkjet.observables(lists, names, device="cuda")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 0.75 * free  # what a chunk and the scratch may take together


def test_particles_stay_on_the_gpu(emulated):
    """Only a few numbers for each list may cross, and the outcome of each launch."""
    particles = events.sample("ee")[:2, :50]
    particles = ak.concatenate([particles, *[ak.zeros_like(particles)] * 999], axis=1)
    block = emulated.cupy.asarray(events.rows(particles).reshape(2, -1, 4))
    n_particles, there = block.size // 4, ak.to_backend(particles, "cuda")

    def everything(given):
        jets = awkjet.cluster(given, R=1, constituents=True)
        awkjet.jet_index(jets, given)
        awkjet.soft_drop(given, constituents=True)
        awkjet.observables(jets.constituents, ["soft_drop_mass", "tau1"])
        awkjet.padded(given, 30)

    for given_there in (there, awkjet.as_particles(block, events.MOMENTUM)):
        strict_cupy.copied.clear()
        everything(given_there)
        assert strict_cupy.copied.total() < n_particles, strict_cupy.copied
    strict_cupy.copied.clear()
    awkjet.cluster(block)  # whose columns are checked on a sample
    assert strict_cupy.copied.total() < 2 * n_particles, strict_cupy.copied


@pytest.mark.usefixtures("emulated")
def test_float32_is_copied_as_it_is():
    strict_cupy.copied.clear()
    awkjet.cluster(FEW, device="cuda")
    assert 16 * 200 <= strict_cupy.copied["to device"] < 18 * 200


@pytest.fixture
def mock_gpu(emulated, monkeypatch):
    """CuPy's interface to the hardware, with the emulator behind it."""
    twins, launches = {}, []

    def code_for(kernel, signature, width, architecture):
        code = compiling.code_for(kernel, signature, width, architecture)
        twins[code] = compiling.code_for(kernel, signature, width, "emulated")
        return code

    class Module:
        def load(self, code):
            check_ptx(code)
            self.code = code

        def get_function(self, name):
            assert f".entry {name}(".encode() in self.code
            function = emulator.Emulator().load(twins[self.code])

            def launch(grid, block, args, shared_mem):
                assert all(type(word) is np.int64 for word in args)
                assert len(args) == self.code.count(b".param .u64")
                launches.append((grid, block, shared_mem, self.code))
                function(grid, block, args, shared_mem)

            return launch

    class Device(strict_cupy.Device):
        compute_capability, mem_info = "75", (10**9, 10**9)
        attributes = types.MappingProxyType({"MultiProcessorCount": 1})

    space = types.SimpleNamespace
    cuda = space(
        Device=Device,
        function=space(Module=Module),
        driver=strict_cupy,
        memory=strict_cupy,
        runtime=space(getDeviceCount=lambda: 1, CUDARuntimeError=CUDARuntimeError),
    )
    pool = space(free_bytes=int, used_bytes=int, get_limit=int)
    monkeypatch.delenv("AWKJET_EMULATE_CUDA")
    monkeypatch.setattr(emulated.cupy, "cuda", cuda)
    monkeypatch.setattr(strict_cupy, "get_default_memory_pool", lambda: pool, False)
    monkeypatch.setattr(launching, "code_for", code_for)
    monkeypatch.setattr(devices, "_gpu", devices.Gpu)
    return cuda, launches


def test_the_launch_on_an_older_gpu(mock_gpu):
    assert_same(awkjet.cluster(FEW, device=" CUDA:0"), awkjet.cluster(FEW))
    grids, blocks, shared, codes = zip(*mock_gpu[1], strict=True)
    assert (set(grids), set(blocks)) == ({(16,), (4,)}, {(32,)})
    assert 0 < max(shared) <= 48 * 1024
    assert all(b".target sm_70" in code for code in codes)


def test_a_gpu_that_others_have_filled(mock_gpu):
    def no_module(*_):
        raise CUDADriverError("CUDA_ERROR_OUT_OF_MEMORY")

    def no_context(_):
        raise CUDARuntimeError("cudaErrorMemoryAllocation")

    mock_gpu[0].function.Module.load = no_module
    with pytest.raises(awkjet.DeviceError, match=r"cannot do the work .*OUT_OF_MEMORY"):
        awkjet.cluster(FEW, device="cuda")
    mock_gpu[0].Device.mem_info = property(no_context)
    with pytest.raises(awkjet.DeviceError, match=r"cannot do the work .*Allocation"):
        awkjet.cluster(FEW, device="cuda")


def test_no_gpu(mock_gpu):
    with pytest.raises(awkjet.DeviceError, match="no GPU number 1: CuPy finds 1"):
        awkjet.cluster(FEW, device="cuda:1")
    mock_gpu[0].Device.compute_capability = "61"
    with pytest.raises(awkjet.DeviceError, match=r"capability is 6\.1, but must be"):
        awkjet.cluster(FEW, device="cuda")

    def no_driver():
        raise CUDARuntimeError("cudaErrorInsufficientDriver")

    mock_gpu[0].runtime.getDeviceCount = no_driver
    with pytest.raises(awkjet.DeviceError, match=r"no GPU .*InsufficientDriver"):
        awkjet.cluster(FEW[:0], device="cuda")


def test_an_old_numba(monkeypatch):
    monkeypatch.setattr(devices, "NUMBA_SUITS", False)
    with pytest.raises(awkjet.DeviceError, match=r"needs Numba 0\.68 or later"):
        awkjet.cluster(FEW, device="cuda")


def test_no_cupy(monkeypatch, tmp_path, capsys):
    monkeypatch.delenv("AWKJET_EMULATE_CUDA", raising=False)
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(awkjet.DeviceError, match=r"needs CuPy.*\[gpu\]"):
        awkjet.cluster(FEW, device="cuda")
    output = str(tmp_path / "jets.root")
    command = ["cluster", str(events.ROOT / "data/ee.root"), "-o", output, "--device"]
    assert main([*command, "cuda"]) == 1
    assert "awkjet: error: a GPU needs CuPy" in capsys.readouterr().err
    assert main([*command, "cuda", "--area", "active"]) == 1
    assert "use --device cpu" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="it has no emulator")
def test_the_command_with_numpy_for_cupy(tmp_path, monkeypatch):
    monkeypatch.setenv("AWKJET_EMULATE_CUDA", "1")
    launched, launch = set(), launching.Warps.launch

    def spy(self, kernel, args):
        launched.add(kernel.__name__)
        return launch(self, kernel, args)

    monkeypatch.setattr(launching.Warps, "launch", spy)
    command = ["cluster", str(events.ROOT / "data/ttbar.root"), "--entry-stop", "3"]
    command += ["-R", "0.8", "--min-pt", "100", "--observables", "soft_drop_mass,z_g"]
    for device in ("cpu", "cuda"):
        assert not launched
        output = f"{tmp_path}/{device}.parquet"
        assert main([*command, "-o", output, "--device", device]) == 0
    assert {"cluster_events", "decluster"} <= launched
    assert_same(*(ak.from_parquet(path) for path in tmp_path.iterdir()))


def test_nothing_of_it_is_imported_otherwise():
    script = (
        "import sys, awkjet.cli; awkjet.cluster([[{'pt': 1, 'eta': 0, 'phi': 0, 'mass': 0}]])\n"
        "print([x for x in sys.modules if x.startswith(('cupy', 'awkjet'))"
        " and x.rpartition('.')[2] in ('cupy', 'cuda', 'gpu', 'scan', 'transfer')])"
    )
    environment = os.environ | {"AWKJET_EMULATE_CUDA": "1"}
    found = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert found.strip() == b"[]"


def test_a_kernel_for_one_worker_is_refused(tmp_path, monkeypatch):
    """By a new compiler, which must not import the scripts in the working directory."""
    (tmp_path / "signal.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [x for x in sys.path if x])
    monkeypatch.setattr(compiling, "_compilers", {})
    history = History.allocate(np.zeros(1, np.int64))
    scratch = merge_loop.Scratch.create(history.offsets, 0)
    arguments = scratch, history, exclusive.Resolution(n_jets=1), history.offsets
    signature = tuple(map(type_of, arguments))
    with pytest.raises(RuntimeError, match="its outer loop must use share"):
        compiling.code_for(exclusive.count_exclusive, signature, 32, "sm_80")
    compiling._stop_all()


@pytest.mark.skipif(HAS_CUPY, reason="a GPU might be found")
def test_dask_plans_without_a_gpu(monkeypatch):
    dask_awkward = pytest.importorskip("dask_awkward")
    monkeypatch.delenv("AWKJET_EMULATE_CUDA", raising=False)
    jets = awkjet.cluster(dask_awkward.from_awkward(FEW, 2), device="cuda")
    with pytest.raises(awkjet.DeviceError):
        jets.compute(scheduler="sync")
    monkeypatch.setenv("AWKJET_EMULATE_CUDA", "1")
    assert jets.compute(scheduler="threads").tolist() == awkjet.cluster(FEW).tolist()
