"""A description of all that a kernel's machine code depends on, to name its cache file.

It follows the objects in memory and not their files: from the kernel and its arguments'
classes to each function, class and constant that they name. So it holds no paths, times
or line numbers, and it does not matter where an object was defined or re-exported.
"""

from __future__ import annotations

import dis
import functools
import hashlib
import inspect
import sys
import sysconfig
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import binding
from numba.extending import is_jitted

from awkjet._kernels.compiler.processor import target
from awkjet._kernels.compiler.structs import Struct, StructType

# Read on import, since the package may be upgraded while the process runs.
_SOURCES = [path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))]
_TOOLS = (
    hashlib.sha256(b"".join(_SOURCES)).hexdigest(),
    [module.__version__ for module in (llvmlite, numba, np)],
    sys.implementation.cache_tag,
    sysconfig.get_config_var("EXT_SUFFIX"),
)
# What these hold is known by name, since `_TOOLS` covers them.
_LIBRARIES = (
    "builtins.",
    "math.",
    "operator.",
    "_operator.",
    "numpy.",
    f"{__package__}.",
)
_SETTINGS = (
    "BOUNDSCHECK",
    "DEBUGINFO_DEFAULT",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
    "USING_SVML",
)
_CONSTANTS = (type(None), bool, int, float, complex, str, bytes, slice)
_DATA = (int, float, np.generic, np.ndarray)

_first_seen: dict[Any, str] = {}


class UnknownError(Exception):
    """The code depends on something that cannot be described, so must not be kept."""


def fingerprint(function: Any, signature: tuple[Any, ...]) -> tuple[str, str, str]:
    """Digests of the tools, of which variant of which kernel this is, and of its code."""
    if not (_SOURCES and function.__module__):  # as in a frozen program, or from exec
        raise UnknownError(function)
    settings = repr([getattr(numba.config, name) for name in _SETTINGS])
    platform = binding.get_process_triple(), target().runs_on
    variant = _name(function), signature, platform, _unchanged(_SETTINGS, settings)
    structs = _classes(signature)
    found: list[Any] = []
    code = [_describe_function(function, found), _describe(structs, found)]
    # `found` grows as it is read, and links are positions in it, so cycles are harmless.
    for node in found:
        links: list[Any] = []
        text = _unchanged(node, _describe_definition(node, links))
        code.append(text + _describe(tuple(links), found))
    return _digest(_TOOLS), _digest(variant), _digest(code)


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _classes(kinds: Any) -> tuple[type, ...]:
    return tuple(kind.cls for kind in kinds if isinstance(kind, StructType))


def _name(value: Any) -> str:
    return f"{value.__module__}.{value.__qualname__}"


def _unchanged(key: Any, description: str) -> str:
    """Helpers compile once in a process, so after a change they may have either form."""
    if _first_seen.setdefault(key, description) != description:
        raise UnknownError(key)
    return description


def _describe(value: Any, found: list[Any]) -> str:
    """Spell out a constant. Add a helper or a class to ``found``, and give its position."""
    if type(value) in _CONSTANTS:
        return repr(value)
    if isinstance(value, np.ndarray | np.generic):
        return repr((value.dtype, value.shape, value.tobytes()))
    if isinstance(value, tuple):
        return repr([_describe(item, found) for item in (type(value), *value)])
    if isinstance(value, frozenset):
        return repr(sorted(map(repr, value)))
    if isinstance(value, CodeType):
        parts = (
            value.co_code,
            value.co_exceptiontable,
            value.co_names,
            value.co_varnames,
        )
        return repr((parts, value.co_argcount, _describe(value.co_consts, found)))
    if isinstance(value, np.ufunc | np.dtype):
        return repr(value)
    is_class = isinstance(value, type)
    if (
        is_jitted(value)
        or (is_class and issubclass(value, Struct))
        or hasattr(value, "_make")
    ):
        if value not in found:
            found.append(value)
        return f"#{found.index(value)}"
    is_error = is_class and issubclass(value, BaseException)
    if is_error or (
        hasattr(value, "__qualname__") and _name(value).startswith(_LIBRARIES)
    ):
        return _name(value)
    raise UnknownError(value)


def _describe_definition(node: Any, found: list[Any]) -> str:
    if is_jitted(node):
        options = _name(node), node.targetoptions, node.locals
        return _describe_function(node.py_func, found) + repr(options)
    if hasattr(node, "_make"):  # a named tuple
        defaults = _describe(node.__new__.__defaults__, found)
        return repr((_name(node), node._fields, defaults))
    fields = node.numba_type.fields
    inner = _classes(fields.values())
    # Methods, constants and defaults, inherited ones too. Kernels see nothing else.
    members = tuple(
        (name, member)
        for name, member in inspect.getmembers(node)
        if is_jitted(member) or (isinstance(member, _DATA) and name[:2] != "__")
    )
    return repr((_name(node), fields, _describe((inner, members), found)))


def _describe_function(function: Any, found: list[Any]) -> str:
    named = []
    for name, *attributes in _global_names(function.__code__):
        value = function.__globals__.get(name, name)  # or else a built-in
        for attribute in attributes:
            if isinstance(value, ModuleType):
                value = getattr(value, attribute, None)
        named.append(value)
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    defaults = function.__defaults__, *(function.__kwdefaults__ or {}).items()
    return _describe((function.__code__, defaults, *named, *enclosed), found)


@functools.cache
def _global_names(code: CodeType) -> list[list[str]]:
    """Each global that the code reads, with the attributes that follow: `simd.load`."""
    names: list[list[str]] = []
    last: list[str] = []
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            names.append(last := [step.argval])
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            last.append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            last = []
        if isinstance(step.argval, CodeType):
            names += _global_names(step.argval)
    return names
