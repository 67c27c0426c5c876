"""The SIMD mathematics, and FastJet's conventions for odd momenta."""

import numpy as np
import pytest

from awkjet._kernels import elementary, kinematics
from awkjet._kernels.compiler import kernel
from awkjet._kernels.compiler.simd import WIDTH, load, store

N = 80_000


@kernel
def evaluate(a, b, results):
    n = len(a)
    for at in range(0, n, WIDTH):
        x, y = load(a, at), load(b, at)
        values = (
            elementary.scaled_log(1.0, abs(x), abs(y)),
            elementary.atan2(x, y),
            elementary.exp(x),
            *elementary.sinh_cosh(x),
            *elementary.sin_cos(x),
        )
        for k in range(len(values)):
            store(results, k * n + at, values[k])


@pytest.mark.parametrize("scale", [1e-12, 0.3, 3.0, 100.0])
def test_elementary_functions_are_good_to_a_few_ulp(scale):
    a, b = np.random.default_rng(0).normal(0, scale, (2, N))
    results = np.empty((7, N))
    evaluate(a, b, results.ravel())
    near = (
        abs(abs(a / b) - 1) < 0.5
    )  # where rounding the ratio would spoil its logarithm
    log = np.where(
        near, np.log1p(np.maximum((abs(a) - abs(b)) / abs(b), -0.6)), np.log(abs(a / b))
    )
    expected = [
        log,
        np.arctan2(a, b),
        np.exp(a),
        np.sinh(a),
        np.cosh(a),
        np.sin(a),
        np.cos(a),
    ]
    np.testing.assert_array_max_ulp(results, np.array(expected), maxulp=4)


@kernel
def angles(px, py, pz, energy):
    y, phi = kinematics.angles_of(kinematics.Momentum(px, py, pz, energy))
    return y, phi


@pytest.mark.parametrize(
    ("momentum", "y", "phi"),
    [
        ((1, 0, 5, 4), np.log(9), 0),  # negative m² counts as zero
        ((0, 0, 5, 5), 1e5 + 5, 0),
        ((0, 0, -5, 5), -1e5 - 5, 0),
        ((0, 0, 0, 0), 1e5, 0),
        ((1, 0, 2, -5), np.log(3 / 7) / 2, 0),
        ((-1, 0, 0, 1), 0, np.pi),
        ((0, -1, 0, 2), 0, -np.pi / 2),
        # FastJet's rapidity is infinite or NaN for these.
        ((0, 0, 5, 3), 1e5 + 5, 0),
        ((0, 0, 5, -5), 1e5 + 5, 0),
        ((1, 0, 2, -2), -1e5 - 2, 0),
    ],
)
def test_conventions(momentum, y, phi):
    assert angles(*map(float, momentum)) == pytest.approx((y, phi), rel=1e-15, abs=0)
