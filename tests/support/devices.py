"""The two ways to run the tests of the GPU: emulated and small, or real and at full size."""

import functools
import importlib.util
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import awkward as ak
import numpy as np
import pytest

import awkjet
from awkjet._kernels.compiler.cuda import compiling, devices, emulator, launching
from support import strict_cupy

HAS_CUPY = importlib.util.find_spec("cupy") is not None

needs_new_numba = pytest.mark.skipif(not devices.NUMBA_SUITS, reason="Numba is too old")


class Setting(NamedTuple):
    is_real: bool
    cupy: Any

    def size(self, emulated, real):
        return real if self.is_real else emulated


class StrictEmulator(emulator.Emulator):
    arrays, _number = strict_cupy.module, 0
    address, selected = devices.Gpu.address, devices.Gpu.selected


def check_ptx(code):
    text = code.decode()
    assert ".entry run(" in text
    assert not re.search(r"\.extern\s+\.func|\bcall\b", text)  # nothing is undefined
    # Without a rounding mode, the driver would be free to fuse these.
    assert not re.search(r"\b(add|sub|mul)\.f64|\.approx", text)
    if shutil.which("ptxas"):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "kernel.ptx").write_bytes(code)
            subprocess.run(
                ["ptxas", "-arch=sm_90", "kernel.ptx"], cwd=folder, check=True
            )


def code_with_checked_ptx(kernel, signature, width, architecture):
    """Whatever the emulator runs must also become sound PTX."""
    check_ptx(compiling.code_for(kernel, signature, width, "sm_80"))
    return compiling.code_for(kernel, signature, width, architecture)


_strict_emulator = functools.cache(StrictEmulator)


@pytest.fixture(params=["emulated", pytest.param("real", marks=pytest.mark.cuda)])
def gpu(request, monkeypatch):
    if request.param == "emulated":
        return request.getfixturevalue("emulated")
    monkeypatch.delenv("AWKJET_EMULATE_CUDA", raising=False)
    try:
        return Setting(True, devices.open_device(None).arrays)
    except awkjet.DeviceError as error:
        pytest.skip(str(error))


@pytest.fixture
def emulated(monkeypatch):
    if HAS_CUPY or sys.platform == "win32":
        pytest.skip(
            "Awkward cannot use both CuPy and its mock, or there is no emulator"
        )
    monkeypatch.setenv("AWKJET_EMULATE_CUDA", "1")
    monkeypatch.setitem(sys.modules, "cupy", strict_cupy.module)
    monkeypatch.setattr(devices, "_emulator", _strict_emulator)
    monkeypatch.setattr(launching, "code_for", code_with_checked_ptx)
    return Setting(False, strict_cupy.module)


def assert_same(found, expected, tolerance=0.0):
    """The same type and structure, and the same bits unless there is a tolerance."""
    found = ak.to_backend(found, "cpu")
    assert found.type == expected.type
    ours, theirs = (ak.to_buffers(ak.to_packed(x))[2] for x in (found, expected))
    assert ours.keys() == theirs.keys()
    for name, values in theirs.items():
        if values.dtype.kind == "f" and tolerance:
            np.testing.assert_allclose(ours[name], values, tolerance, tolerance / 100)
        else:
            np.testing.assert_array_equal(ours[name], values)
