"""`lazy`: the one decorator that keeps dask-awkward arrays lazy through a public function.

The function itself only ever sees ordinary arrays: a partition, or a stand-in of length
zero that shows the type of its result and the columns that it reads.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import awkward as ak

from awkjet._arrays.residents import refuse_residents
from awkjet._arrays.tracing import StandIns, is_typetracer, tracing
from awkjet.errors import InvalidMomentumError

Public = TypeVar("Public", bound=Callable[..., Any])


def lazy(public: Public) -> Public:
    """Let a function, or a class with its methods, take dask-awkward arrays and typetracers.

    Arrays may be any of the arguments, or values in a dict that is one. The result is an
    array with one entry for each of theirs, or a tuple or dict of such arrays. Its type, and
    the fields that are loaded, must be the same at length zero as for any other input.
    """
    if isinstance(public, type):
        return cast("Public", _lazy_class(public))

    is_for_host = not hasattr(public, "takes_residents")

    @functools.wraps(public)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if is_for_host:
            refuse_residents(public.__name__.strip("_"), args, kwargs)
        if any(map(_is_deferred, args)) or any(map(_is_deferred, kwargs.values())):
            # Workers can import only the wrapper by its name.
            return _defer(wrapper, _by_key(args, kwargs))
        return public(*args, **kwargs)

    return cast("Public", wrapper)


def reads_no_data(method: Public) -> Public:
    """Mark a method of a lazy class that can answer at once, with something that is no array."""
    method.__dict__["reads_no_data"] = True
    return method


def _lazy_class(cls: Any) -> Any:
    @functools.wraps(cls.__init__)
    def new(kind: type, *args: Any, **kwargs: Any) -> Any:
        refuse_residents(kind.__name__, args, kwargs)
        arguments = _by_key(args, kwargs)
        if _is_deferred(arguments):
            return _defer(kind, arguments)
        return object.__new__(kind)

    cls.__new__ = staticmethod(new)
    return cls


@dataclass(frozen=True, repr=False)
class LazyInstance:
    """An object that each partition builds once. Its methods give lazy arrays."""

    _empty: Any  # the object, built from stand-ins
    _stand_ins: StandIns
    _partitions: Any = None  # None while dask is tracing

    def __repr__(self) -> str:
        return f"<lazy {type(self._empty).__name__}>"

    def __dir__(self) -> list[str]:
        return dir(self._empty)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        member = getattr(self._empty, name)
        if isinstance(member, ak.Array):
            return _get(self, name)
        if callable(member) and not hasattr(member, "reads_no_data"):
            return functools.wraps(member)(functools.partial(_ask, self, name))
        return member


@lazy
def _get(instance: Any, name: str) -> Any:
    return getattr(instance, name)


@lazy
def _ask(instance: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    return getattr(instance, name)(*args, **kwargs)


def _is_dask(value: object) -> bool:
    module = sys.modules.get("dask_awkward")
    return isinstance(value, getattr(module, "Array", ()))


def _is_deferred(value: object) -> bool:
    if isinstance(value, ak.Array):
        return is_typetracer(value)
    if isinstance(value, Mapping):
        return any(map(_is_deferred, value.values()))
    return isinstance(value, LazyInstance) or _is_dask(value)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping):
        for part in value.values():
            yield from _leaves(part)
    else:
        yield value


def _replace(value: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(value, Mapping):
        return {key: _replace(part, convert) for key, part in value.items()}
    return convert(value)


def _by_key(args: tuple[Any, ...], kwargs: dict[Any, Any]) -> dict[Any, Any]:
    """Positional arguments go under their numbers."""
    return dict(enumerate(args)) | kwargs


def _call(function: Callable[..., Any], arguments: dict[Any, Any]) -> Any:
    args = [value for key, value in arguments.items() if isinstance(key, int)]
    kwargs = {key: value for key, value in arguments.items() if isinstance(key, str)}
    return function(*args, **kwargs)


def _parts(result: Any) -> list[Any]:
    return list(result.values() if isinstance(result, dict) else result)


def _map_result(result: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(result, dict):
        return {key: convert(part) for key, part in result.items()}
    if isinstance(result, tuple):
        return getattr(result, "_make", tuple)(map(convert, result))
    return convert(result)


def _defer(function: Callable[..., Any], arguments: dict[Any, Any]) -> Any:
    inputs: list[Any] = []

    def to_slot(value: Any) -> Any:
        array = value._partitions if isinstance(value, LazyInstance) else value
        if not _is_dask(array):
            return value
        inputs.append(array)
        return _Slot(len(inputs) - 1)

    task = _Task(function, _replace(arguments, to_slot))
    if not inputs:
        return _trace(function, arguments)
    if any(isinstance(value, ak.Array) for value in _leaves(task.arguments)):
        msg = "give all arrays as dask-awkward arrays with the same partitions, or none"
        raise TypeError(msg)

    import dask_awkward  # noqa: PLC0415

    if not dask_awkward.lib.core.compatible_partitions(*inputs):
        msg = "the dask-awkward arrays must have the same partitions"
        raise ValueError(msg)
    traced = _trace(function, arguments)
    is_instance = isinstance(traced, LazyInstance)
    mapped = dask_awkward.map_partitions(
        task,
        *inputs,
        label=function.__name__.strip("_"),
        meta=inputs[0]._meta if is_instance else _as_one_array(traced),
        output_divisions=1,
    )
    if is_instance:
        return LazyInstance(traced._empty, traced._stand_ins, mapped)
    if isinstance(traced, ak.Array):
        return mapped
    fields = iter(mapped.fields)
    return _map_result(traced, lambda _: mapped[next(fields)])


def _trace(function: Callable[..., Any], arguments: dict[Any, Any]) -> Any:
    stand_ins = StandIns()

    def to_stand_in(value: Any) -> Any:
        if isinstance(value, LazyInstance):
            stand_ins.originals.update(value._stand_ins.originals)
            return value._empty
        value = value._meta if _is_dask(value) else value
        return stand_ins.replace(value) if is_typetracer(value) else value

    with tracing():
        result = _call(function, _replace(arguments, to_stand_in))
    if isinstance(function, type):
        return LazyInstance(result, stand_ins)
    return _map_result(result, stand_ins.restore)


def _as_one_array(result: Any) -> Any:
    if not isinstance(result, tuple | dict):
        return result
    parts = {f"part{number}": part for number, part in enumerate(_parts(result))}
    return ak.zip(parts, depth_limit=1)


@dataclass(frozen=True)
class _Slot:
    """Where one of the lazy inputs goes among the arguments."""

    number: int


@dataclass(frozen=True)
class _Task:
    """The call for one partition."""

    function: Callable[..., Any]
    arguments: dict[Any, Any]

    def __call__(self, *partitions: Any) -> Any:
        def fill(value: Any) -> Any:
            return partitions[value.number] if isinstance(value, _Slot) else value

        try:
            return _as_one_array(_call(self.function, _replace(self.arguments, fill)))
        except InvalidMomentumError as error:
            error.add_note("Events are counted from the start of their partition.")
            raise
