"""The kernels under other compiler settings, in fresh processes."""

from support.processes import python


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
