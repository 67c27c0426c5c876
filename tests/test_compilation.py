"""The disk cache, and the kernels under other compiler settings, in fresh processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.events import ROOT

import awkjet

# A small kernel that calls a function in another file.
PROBE = """
import numpy as np
from awkjet._kernels import conversion
from awkjet._kernels.kinematics import Particles
ones = np.ones(1)
result = Particles.allocate(1, angles=True)
polar = conversion.Coordinates(pt_phi=True, eta=True, theta=False, mass=True)
conversion.to_cartesian(polar, Particles(px=ones, py=ones, pz=ones, E=ones), result)
print(round(result.pz[0], 3))
"""


def python(*arguments, **variables):
    environment = {**os.environ, **variables}
    done = subprocess.run(
        [sys.executable, *arguments],
        env=environment,
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture
def installed(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(
        Path(awkjet.__file__).parent, tmp_path / "awkjet", ignore=ignore
    )


def test_the_cache_is_used_until_any_kernel_source_changes(installed):
    def probe():
        return python(
            "-c",
            PROBE,
            PYTHONPATH=str(installed.parent),
            NUMBA_CACHE_DIR="",
            NUMBA_DEBUG_CACHE="1",
        )

    first, second = probe(), probe()
    assert "data saved" in first
    assert "data loaded" in second
    assert second.endswith("1.175")
    assert len(list(installed.rglob("*.nbc"))) == 1  # only what was used

    callee = installed / "_kernels" / "elementary.py"
    callee.write_text(
        callee.read_text("utf-8").replace("sinh = 0.5 *", "sinh = 1.00 *"), "utf-8"
    )
    assert probe().endswith("2.35")


def test_no_writable_folder_is_needed(installed):
    # A file in a folder's place stops even root from writing.
    blocker = installed / "_kernels" / "__pycache__"
    blocker.touch()
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocker))
    assert python("-c", PROBE, PYTHONPATH=str(installed.parent), **folders) == "1.175"
    assert not list(installed.rglob("*.nbc"))


def test_no_global_state_changes():
    script = """
import awkward as ak, numpy as np
import awkjet
assert awkjet.cluster(np.array([[3.0, 4, 0, 5]])).pt[0] == 5
print([key for key in ak.behavior if "Momentum" in str(key)])
"""
    assert python("-c", script) == "[]"


def test_bounds_checks_cover_vector_loads():
    script = """
import numpy as np, pytest
from awkjet._kernels.compiler import inline, kernel, simd
total = kernel(lambda values, at: simd.total(simd.load(values, at)))
assert total(np.ones(9), 1) == 8
for at in (2, -1):
    with pytest.raises(IndexError):
        total(np.ones(9), at)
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
