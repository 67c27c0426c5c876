"""An edit compiles again what uses it, and nothing else."""

import importlib
import inspect
import pkgutil
import sys
from types import ModuleType

import numba
import pytest
from numba.core import event
from support.processes import python

from awkjet import _kernels
from awkjet._kernels.compiler import Struct, inline, kernel
from awkjet._kernels.compiler.fingerprint import fingerprint

LIBRARY = """
from typing import ClassVar, NamedTuple
import numpy as np
from awkjet._kernels.compiler import Struct, inline, outline

CONSTANT, TABLE, ARRAY, UNUSED = 1, (1, 2), np.array([1, 3]), 1

class Pair(NamedTuple):
    a: int
    b: int

@outline
def helper(x, step=1):
    return CONSTANT + TABLE[1] + ARRAY[1] + Pair(1, 2).a + step + x * 1

@inline
def exported(): return 1

@inline
def spare(): return 2

class Inner(Struct):
    @inline
    def get(self): return 1 + 0

class Made(Struct):
    default: int = 1

class Base(Struct):
    FACTOR: ClassVar[int] = 1
    inner: Inner

    @inline
    def inherited(self): return self.FACTOR * 1 + self.inner.get()

from_elsewhere = exported
"""
USER = """
import numpy as np
import library
from library import Made, from_elsewhere
from awkjet._kernels.compiler import Scratch, inline, kernel, new

class Own(library.Base):
    @inline
    def own(self): return 1 - 0

@kernel
def add_up(scratch, given):
    made = new(scratch, Made).default
    return library.helper(1) + from_elsewhere() + made + given.inherited() + given.own()

@kernel
def apart():
    return 0

def run():
    scratch = Scratch.create(np.zeros(1, np.int64))
    return add_up(scratch, Own(inner=library.Inner())) + apart()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def run(folder, monkeypatch):
    """Import both modules afresh with an edit. Give the result and the kernels compiled."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", folder)

    def run(old="", new=""):
        for name, source in (("library", LIBRARY), ("user", USER)):
            module = ModuleType(name)
            monkeypatch.setitem(sys.modules, name, module)
            exec(source.replace(old, new), vars(module))  # noqa: S102
        with event.install_recorder("numba:compile") as recorder:
            result = module.run()
        names = {e.data["dispatcher"].__name__ for _, e in recorder.buffer}
        return result, names & {"add_up", "apart"}

    assert run()[0] == 14
    return run


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= 1, (1, 2)", "= 2, (1, 2)"),
        ("(1, 2), np", "(1, 3), np"),
        ("[1, 3]", "[1, 4]"),
        ("a: int\n    b: int", "b: int\n    a: int"),
        ("step=1", "step=2"),
        ("x * 1", "x + 1"),
        ("= exported", "= spare"),
        ("1 + 0", "2 + 0"),
        ("default: int = 1", "default: int = 2"),
        ("[int] = 1", "[int] = 2"),
        ("FACTOR * 1", "FACTOR * 2"),
        ("1 - 0", "2 - 0"),
    ],
)
def test_an_edit_is_noticed(run, old, new):
    assert run(old, new) == (15, {"add_up"})
    assert run() == (14, set())


@pytest.mark.parametrize(
    ("old", "new"),
    [("3]), 1", "3]), 2"), ("return 2", "return 3"), ("@inline", "@inline  # why\n")],
)
def test_other_edits_compile_nothing(run, old, new):
    assert run(old, new) == (14, set())


def test_enclosed_values_count():
    def adding(number):
        return kernel(lambda x: x + number)

    assert [adding(number)(1) for number in (1, 2, 1.5)] == [2, 3, 2.5]


def test_a_constant_that_changes_in_a_process_leaves_no_stale_file(tmp_path):
    script = """
import sys
from awkjet._kernels.compiler import kernel, outline
helper = outline(lambda: VALUE)
for VALUE in map(int, sys.argv[1:]):
    print(kernel(lambda: helper())())
"""
    python("-c", script, "1", "2", NUMBA_CACHE_DIR=str(tmp_path))
    assert python("-c", script, "2", NUMBA_CACHE_DIR=str(tmp_path)) == "2"


def test_what_cannot_be_described_is_not_kept(tmp_path, monkeypatch):
    def stub(): ...

    numba.extending.overload(stub)(lambda: lambda: 1)
    helper = inline(lambda: stub())  # noqa: PLW0108
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert kernel(lambda: helper() + 1)() == 2
    assert not list(tmp_path.rglob("*.nbc"))


def test_all_of_our_kernels_and_structs_can_be_described():
    names = pkgutil.walk_packages(_kernels.__path__, f"{_kernels.__name__}.")
    a_kernel = kernel(lambda: 0)
    for module in (importlib.import_module(found.name) for found in names):
        for value in vars(module).values():
            if inspect.isfunction(value) and value.__code__ is a_kernel.__code__:
                fingerprint(value.__wrapped__, ())
            elif inspect.isclass(value) and Struct in value.__mro__[1:]:
                fingerprint(a_kernel.__wrapped__, (value.numba_type,))
