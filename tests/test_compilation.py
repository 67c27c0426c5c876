"""The kernels under other compiler settings, in fresh processes."""

import platform

import numba
import pytest
from support.processes import python

from awkjet._kernels.compiler import processor

V2 = "+cx16,+popcnt,+sahf,+sse3,+sse4.1,+sse4.2,+ssse3"
V3 = f"{V2},+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave"
V4 = f"{V3},+avx512bw,+avx512cd,+avx512dq,+avx512f,+avx512vl"


@pytest.mark.parametrize(
    ("triple", "features", "family"),
    [
        ("x86_64-unknown-linux-gnu", f"{V2},+avx,-fma", "x86-64-v2"),
        ("x86_64-pc-windows-msvc", f"{V3},+sha,-avx512f", "x86-64-v3"),
        ("x86_64-unknown-linux-gnu", f"{V3},+avx512f,+avx512cd", "x86-64-v3"),
        ("x86_64-unknown-linux-gnu", f"{V4},+avx512vbmi", "x86-64-v4"),
        ("x86_64-unknown-linux-gnu", V3.replace("+movbe", "-movbe"), None),
        ("aarch64-unknown-linux-gnu", "+neon,+sve", "generic"),
        ("arm64-apple-darwin24.0.0", "", "apple-m1"),
        ("powerpc64le-unknown-linux-gnu", "", None),
    ],
)
def test_families_of_processors(triple, features, family):
    assert processor.family_of(triple, features) == family


@pytest.mark.skipif(
    platform.machine() not in ("x86_64", "AMD64"), reason="x86's models"
)
def test_a_cache_serves_its_family_and_other_code_keeps_its_processor(tmp_path):
    script = """
import sys
from llvmlite import binding
binding.get_host_cpu_name = lambda: sys.argv[1]
import numba
from awkjet._kernels.compiler import kernel, processor
processor.get_host_cpu_features = lambda: sys.argv[2]
assert kernel(lambda x: 2 * x)(1) == 2
own = numba.njit("int64()")(lambda: 1)
print(own.overloads[()].library.codegen.magic_tuple()[1])
"""

    def run(model, features, chosen=None):
        variables = {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_CPU_NAME": chosen}
        output = python(
            "-c", script, model, features, NUMBA_DEBUG_CACHE="1", **variables
        )
        assert output.endswith(chosen or model)
        return output

    assert "data saved" in run("haswell", V3, "x86-64-v2")
    assert "data loaded" in run("nehalem", V2)
    assert "data loaded" in run("westmere", f"{V2},+aes")
    assert "data saved" in run("nehalem", V2, "generic")


@pytest.mark.skipif(
    platform.machine() not in ("x86_64", "AMD64"), reason="x86's models"
)
def test_a_level_uses_nothing_beyond_itself(monkeypatch):
    host = f"+64bit,{V3},+avx512f,+gfni,-xop"
    monkeypatch.setattr(processor, "get_host_cpu_features", lambda: host)
    monkeypatch.setattr(numba.config, "CPU_NAME", None)
    monkeypatch.setattr(numba.config, "CPU_FEATURES", None)
    target = processor.target.__wrapped__()
    assert target.runs_on == "x86-64-v3"
    assert target.features == f"+64bit,{V3},-avx512f,-gfni,-xop"


def test_no_global_state_changes():
    script = """
import awkward as ak, numpy as np
import awkjet
assert awkjet.cluster(np.array([[3.0, 4, 0, 5]])).pt[0] == 5
print([key for key in ak.behavior if "Momentum" in str(key)])
"""
    assert python("-c", script) == "[]"


def test_bounds_checks_cover_vector_loads_and_slices():
    script = """
import numpy as np, pytest
from awkjet._kernels.compiler import inline, kernel, simd
total = kernel(lambda values, at: simd.total(simd.load(values, at)))
assert total(np.ones(9), 1) == 8
for at in (2, -1):
    with pytest.raises(IndexError):
        total(np.ones(9), at)
length = kernel(lambda values, start, stop: len(values[start:stop]))
assert length(np.ones(3), 3, 3) == 0
for ends in ((-1, 2), (0, -1), (2, 1), (1, 4)):
    with pytest.raises(IndexError):
        length(np.ones(3), *ends)
"""
    python("-c", script, NUMBA_BOUNDSCHECK="1")


def test_properties_hold_with_bounds_checks():
    assert " passed" in python(
        "-m",
        "pytest",
        "-q",
        "tests/test_properties.py",
        "tests/test_sequence.py",
        NUMBA_BOUNDSCHECK="1",
    )


def test_a_processor_without_simd_extensions():
    chosen = [
        "tests/test_kinematics.py",
        "tests/test_properties.py::test_tiled_replays_as_valid",
    ]
    assert " passed" in python("-m", "pytest", "-q", *chosen, NUMBA_CPU_NAME="generic")
