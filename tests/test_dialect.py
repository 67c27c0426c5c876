"""What looks like Python in a kernel either means the same, or does not compile."""

from typing import ClassVar

import numpy as np
import pytest
from numba.core.errors import TypingError

from awkjet._kernels.compiler import (
    Floats,
    Ints,
    Scratch,
    Struct,
    inline,
    kernel,
    new,
    outline,
    simd,
    take,
)

LAST = -1


class Counter(Struct):
    STEP: ClassVar[int] = 2

    count: int
    weight: float = 1.5
    active: bool = True
    values: Floats = np.empty(0)

    @inline
    def scaled(self, by=10, plus=0):
        return self.count * by + plus + self.STEP


class Doubler(Counter):
    weight = 3


class Holder(Struct):
    counter: Counter


class Filled(Struct):
    values: Ints = np.arange(3)


@outline
def shifted(x, by=1):
    return x + by


@pytest.fixture
def scratch():
    return Scratch.create(np.zeros(1, np.int64))


@pytest.mark.parametrize(
    "function",
    [
        lambda a: (len(a[:2]), len(a[1:3]), a[1:3][0], len(a[5:5])),
        lambda a: (len(a[a[1] : len(a)]), len(a[: a[2]]), a[1:4][1:2][0]),
    ],
)
def test_slices_are_pythons(function):
    assert kernel(function)(np.arange(5)) == function(np.arange(5))


def assign_last(a):
    a[-1] = 0


def assign_fraction(a):
    a[0] += 0.5


def assign_slice(a):
    a[0:2] = 0


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda a: a[-1], "no negative indices"),
        (lambda a: a[LAST], "no negative indices"),
        (lambda a: a[-a[1]], "no negative indices"),
        (lambda a: len(a[:-1]), "no negative indices"),
        (lambda a: len(a[-2 : len(a)]), "no negative indices"),
        (lambda a: len(a[a[1] : -1]), "no negative indices"),
        (assign_last, "no negative indices"),
        (lambda a: len(a[1:]), "needs its stop"),
        (lambda a: len(a[a[1] :]), "needs its stop"),
        (lambda a: len(a[:]), "needs its stop"),
        (lambda a: len(a[::2]), "cannot have a step"),
        (lambda a: len(a[a[3] : 0 : -1]), "cannot have a step"),
        (assign_fraction, "lose its fraction"),
        (lambda a: simd.total(simd.load(a, len(a) / 2)), "lose its fraction"),
        (lambda a: simd.store(a, 0, 0.5), "lose its fraction"),
        (lambda a: a[len(a) / 2], "getitem"),
        (assign_slice, "setitem"),
        (lambda a: 1 if a else 0, "bool"),
        (lambda a: a == a[1:2], "eq"),
        (lambda a: a is a[1:2], "no identity"),
        (lambda a: a[1:2], "returns numbers"),
        (lambda a: simd.total(simd.load(a, 0) > 0), "no arithmetic"),
        (lambda a: simd.total((simd.load(a, 0) > 0) * 2), "not converted"),
        (lambda a: simd.total(simd.load(a, 0) * 0.5), "not converted"),
        (lambda a: 1 if simd.load(a, 0) > 0 else 0, "bool"),
    ],
)
def test_what_spans_and_vectors_refuse(function, message):
    with pytest.raises(TypingError, match=message):
        kernel(function)(np.arange(16))


def test_unsigned_items_stay_positive():
    first = kernel(lambda a: (a[0], simd.element(simd.load(a, 0), 0)))
    assert first(np.full(8, 200, np.uint8)) == (200, 200)


def test_spans_of_bool():
    @kernel
    def invert(a):
        a[0] = not a[0]
        return a[1]

    flags = np.array([True, True])
    assert invert(flags) is True
    assert flags.tolist() == [False, True]


def test_mixed_scalars_are_promoted():
    mixed = kernel(lambda a: (simd.maximum(True, 5), simd.maximum(0, a[0])))
    assert mixed(np.array([0.5], np.float32)) == (5, 0.5)


def test_new_gives_defaults_and_zeros(scratch):
    @kernel
    def made(scratch):
        a, b = new(scratch, Counter), new(scratch, Doubler)
        return a.count, a.weight, a.active, len(a.values), b.weight

    scratch.block[:1024] = 255
    assert made(scratch) == (0, 1.5, True, 0, 3.0)
    with pytest.raises(TypingError, match=r"Filled\.values its default"):
        kernel(lambda scratch: len(new(scratch, Filled).values))(scratch)


def test_take_refuses_a_negative_length(scratch):
    with pytest.raises(ValueError, match="negative length"):
        kernel(lambda scratch, n: len(take(scratch, n, np.int32)))(scratch, -1)


def test_structs_have_an_identity(scratch):
    @kernel
    def compare(scratch):
        a, b = new(scratch, Counter), new(scratch, Counter)
        also_a = a
        return a is also_a, a is b, a is not b

    assert compare(scratch) == (True, False, True)


def assign_count(counter):
    counter.count = counter.weight


def assign_active(counter):
    counter.active = counter.count


def assign_constant(counter):
    counter.STEP = 3


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (assign_count, "lose its fraction"),
        (assign_active, "become a bool"),
        (assign_constant, "not a field"),
        (lambda counter: counter.cuont, "cuont"),
    ],
)
def test_what_structs_refuse(function, message):
    with pytest.raises(TypingError, match=message):
        kernel(function)(Counter(count=1))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (Counter, "needs a value for 'count'"),
        (lambda: Counter(count=1, cuont=1), "cuont is not a field"),
        (lambda: Counter(count=1, STEP=1), "STEP is not a field"),
        (lambda: Counter(count=1.5), "count must be int64"),
        (lambda: Counter(count=1, active=2), "active must be bool"),
        (lambda: Counter(count=None), "not None"),
        (lambda: Counter(count=1, values=np.arange(2)), "values must be"),
        (lambda: Counter(count=1, values=np.ones(4)[::2]), "contiguous"),
        (lambda: Counter(count=1, values=[1.0]), "contiguous"),
        (lambda: setattr(Counter(count=1), "values", np.arange(2)), "values must be"),
        (lambda: Holder(counter=Doubler(count=1)), r"must be \w+\.Counter"),
        (type("Odd", (Counter,), {"count": 0.5}), "count must be int64"),
        (type("Odd", (Struct,), {"__annotations__": {"a": list[int]}}), "a field is"),
    ],
)
def test_structs_are_checked_in_python(build, message):
    with pytest.raises(TypeError, match=message):
        build()


def test_keywords_and_defaults():
    @kernel
    def combine(counter, x, y=2.0):
        return counter.scaled(), counter.scaled(plus=x), shifted(y), shifted(by=5, x=x)

    counter = Counter(count=np.int32(3), weight=1)
    assert combine(counter, 1) == (32, 33, 3.0, 6)
    assert combine(y=np.float64(4), x=np.int32(1), counter=counter) == (32, 33, 5.0, 6)
    with pytest.raises(TypeError, match="'x'"):
        combine(counter)


@pytest.mark.parametrize(
    "value", [None, [1], Counter, np.ones((2, 2)), np.ones(2, ">f8"), np.array(["a"])]
)
def test_what_a_kernel_does_not_take(value):
    with pytest.raises(TypeError, match="a kernel"):
        kernel(lambda _: 0)(value)


def test_python_cannot_call_a_helper():
    for call in (lambda: shifted(1), Counter(count=1).scaled):
        with pytest.raises(TypeError, match="only compiled code"):
            call()
