"""Logarithm, exponential and trigonometry on SIMD vectors, good to about 2 ulp.

The C library's versions take one number at a time and would dominate the run time.
"""

from __future__ import annotations

import math

from awkjet._kernels.compiler import inline
from awkjet._kernels.compiler.simd import (
    Vec,
    any_of,
    copysign,
    fma,
    from_bits,
    maximum,
    minimum,
    polynomial,
    select,
    to_bits,
)

PI = math.pi
TWO_PI = 2 * math.pi

# Constants in parts whose products with small integers are exact.
_LN2 = math.log(2)
_LN2_HIGH = round(_LN2 * 2**32) / 2**32
_LN2_LOW = -4.2009150726810846e-11
_HALF_PI_HIGH = round(PI / 2 * 2**26) / 2**26
_HALF_PI_MIDDLE = PI / 2 - _HALF_PI_HIGH
_HALF_PI_LOW = math.cos(PI / 2)  # what the float π/2 falls short by

# Adding this rounds to an integer, and leaves that in the lowest bits.
_ROUNDER = 1.5 * 2**52
_ROUNDER_BITS = 0x4338 << 48
_MANTISSA_BITS = 52
_LOG2_E = 1 / _LN2
_TAN_EIGHTH_PI = math.tan(PI / 8)
_TINY = 2.0**-1022

# Taylor series, without their leading terms.
_EXPM1 = tuple(1 / math.factorial(k + 2) for k in range(12))
_SIN = tuple((-1) ** (k + 1) / math.factorial(2 * k + 3) for k in range(8))
_COS = tuple((-1) ** (k + 1) / math.factorial(2 * k + 2) for k in range(8))
# Chebyshev fits in t² to (f(t) / t - 1) / t², for |t| up to 0.2 and tan(π/8); error 6e-18.
_ATANH = (
    0.3333333333333333,
    0.20000000000004262,
    0.1428571428350731,
    0.1111111154582057,
    0.09090867123200161,
    0.07694501062582865,
    0.06603540041034682,
    0.06814555360930634,
)
_ATAN = (
    -0.3333333333333333,
    0.1999999999999548,
    -0.14285714284657894,
    0.11111111014561013,
    -0.09090904549884611,
    0.07692182535116648,
    -0.06664502215671447,
    0.058580687568615106,
    -0.05085030492810941,
    0.03921955253255129,
    -0.019162068915902577,
)


@inline
def scaled_log(factor: Vec, a: Vec, b: Vec) -> Vec:
    """``factor * ln(a / b)`` for positive normal numbers, in few serial steps."""
    # Bit patterns are nearly logarithms: scale b by the power of two nearest to a / b.
    shift = (to_bits(a) + (1 << 51) - to_bits(b)) >> _MANTISSA_BITS
    b = from_bits(to_bits(b) + (shift << _MANTISSA_BITS))
    twos = factor * (from_bits(shift + _ROUNDER_BITS) - _ROUNDER)
    s = (a - b) / (a + b)
    square, leading = s * s, (2.0 * factor) * s
    bulk = fma(twos, _LN2, leading)
    return fma(leading * square, polynomial(square, _ATANH), bulk)


@inline
def _exp_parts(x: Vec) -> tuple[Vec, Vec]:
    """A power of two and a small number such that exp(x) = power * (1 + small)."""
    x = minimum(700.0, maximum(-700.0, x))
    rounded = fma(x, _LOG2_E, _ROUNDER)
    twos = rounded - _ROUNDER
    r = fma(twos, -_LN2_LOW, fma(twos, -_LN2_HIGH, x))
    power = from_bits((to_bits(rounded) + 1023) << _MANTISSA_BITS)
    return power, fma(r * r, polynomial(r, _EXPM1), r)


@inline
def exp(x: Vec) -> Vec:
    """The exponential, which levels off beyond |x| = 700."""
    power, small = _exp_parts(x)
    return fma(power, small, power)


@inline
def sinh_cosh(x: Vec) -> tuple[Vec, Vec]:
    power, small = _exp_parts(abs(x))
    less_one = fma(power, small, power - 1.0)
    inverse = 1.0 / (less_one + 1.0)
    sinh = 0.5 * fma(less_one, inverse, less_one)
    return copysign(sinh, x), sinh + inverse


@inline
def raised(base: Vec, exponent: float) -> Vec:
    """``base ** exponent`` for base >= 0, which is taken to be at least 1e-300."""
    base = maximum(base, 1e-300)
    if any_of((exponent != 0.0) & (abs(exponent) != 1.0)):
        return exp(scaled_log(exponent, base, 1.0))
    if any_of(exponent < 0.0):
        return 1.0 / base
    return base if exponent else 0.0 * base + 1.0


@inline
def atan2(y: Vec, x: Vec) -> Vec:
    """The angle in [-π, π], and 0 at the origin."""
    small, large = minimum(abs(x), abs(y)), maximum(abs(x), abs(y))
    diagonal = small > _TAN_EIGHTH_PI * large
    # The angle is a whole number of eighths of a turn, plus or minus atan(t).
    steep, backward = abs(y) > abs(x), x < 0.0
    eighths = select(diagonal, 1.0, select(steep, 2.0, 0.0))
    eighths = copysign(select(backward, 4.0 - eighths, eighths), y)
    sign = copysign(1.0, y)
    above = select(diagonal, small - large, small) * select(
        steep ^ backward, -sign, sign
    )
    t = above / maximum(select(diagonal, small + large, large), _TINY)
    square = t * t
    rest = fma(t * square, polynomial(square, _ATAN), t)
    return fma(eighths, PI / 4, rest)


@inline
def sin_cos(x: Vec) -> tuple[Vec, Vec]:
    """Sine and cosine, for |x| up to 1e8."""
    rounded = fma(x, 2 / PI, _ROUNDER)
    quarters, quadrant = rounded - _ROUNDER, to_bits(rounded)
    r = fma(quarters, -_HALF_PI_MIDDLE, fma(quarters, -_HALF_PI_HIGH, x))
    r = fma(quarters, -_HALF_PI_LOW, r)
    square = r * r
    sine = fma(r * square, polynomial(square, _SIN), r)
    cosine = fma(square, polynomial(square, _COS), 1.0)
    odd = (quadrant & 1) != 0
    sine, cosine = select(odd, cosine, sine), select(odd, -sine, cosine)
    opposite = (quadrant & 2) != 0
    return select(opposite, -sine, sine), select(opposite, -cosine, cosine)
