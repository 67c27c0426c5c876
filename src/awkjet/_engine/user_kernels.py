"""Running a user's plain Numba function on each list of a batch."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import overload

from awkjet._arrays.outward import columns
from awkjet._arrays.outward.columns import Array, Column
from awkjet._kernels.compiler import Ints

# As in NumPy, 0/0 is NaN. An index out of bounds raises, where Numba would read garbage.
jit = numba.njit(nogil=True, error_model="numpy", boundscheck=True)
_NUMBERS = (types.Float, types.Integer, types.Boolean)


class UserKernel:
    """A function, compiled for some columns and parameters."""

    def __init__(
        self, function: Any, examples: tuple[Any, ...], parameters: tuple[Any, ...]
    ) -> None:
        self._function, self._parameters = function, parameters
        signature = tuple(map(numba.typeof, (*examples, *parameters)))
        function.compile(signature)
        self._result = result = function.overloads[signature].signature.return_type
        kinds = result if isinstance(result, types.BaseTuple) else [result]
        if not len(kinds) or not all(isinstance(kind, _NUMBERS) for kind in kinds):
            msg = (
                f"{function.__name__} must return a number or a tuple of numbers, not "
                f"{result}: where there is no value, return math.nan"
            )
            raise TypeError(msg)
        self._dtypes = [np.dtype(str(kind)) for kind in map(types.unliteral, kinds)]

    def run(
        self, offsets: Ints, given: tuple[Array, ...], place: Callable[[int], object]
    ) -> Column:
        results = tuple(np.empty(len(offsets) - 1, dtype) for dtype in self._dtypes)
        reached = np.zeros(1, np.int64)
        try:
            _for_each(
                self._function, offsets, given, self._parameters, results, reached
            )
        except Exception as error:
            number = int(reached[0])
            size = offsets[number + 1] - offsets[number]
            error.add_note(
                f"In {self._function.__name__}, for {place(number)}, with {size} particles."
            )
            raise
        if not isinstance(self._result, types.BaseTuple):
            return results[0]
        names = getattr(self._result, "fields", None)
        fields = dict(zip(names or range(len(results)), results, strict=True))
        return columns.records(fields, named=names is not None)


@numba.njit(nogil=True)  # type: ignore[untyped-decorator]
def _for_each(
    function: Any,
    offsets: Ints,
    given: Any,
    parameters: Any,
    results: Any,
    reached: Ints,
) -> None:
    for number in range(len(offsets) - 1):
        reached[0] = number
        own = _slices(given, offsets[number], offsets[number + 1])
        _store(results, number, function(*(own + parameters)))


# A loop over a tuple needs items of one type, so these two recur as they are compiled.


def _slices(arrays: Any, start: Any, stop: Any) -> Any:
    """``array[start:stop]`` of each."""


def _store(arrays: Any, at: Any, values: Any) -> None:
    """Put each value into its array."""


@overload(_slices, strict=False)  # type: ignore[untyped-decorator]
def _compile_slices(arrays: Any, start: Any, stop: Any) -> Any:  # noqa: ARG001
    if len(arrays) == 1:
        return lambda arrays, start, stop: (arrays[0][start:stop],)
    return lambda arrays, start, stop: (
        (arrays[0][start:stop],) + _slices(arrays[1:], start, stop)  # noqa: RUF005
    )


@overload(_store, strict=False)  # type: ignore[untyped-decorator]
def _compile_store(arrays: Any, at: Any, values: Any) -> Any:  # noqa: ARG001
    def store_one(arrays: Any, at: Any, values: Any) -> None:
        arrays[0][at] = values

    def store_all(arrays: Any, at: Any, values: Any) -> None:
        arrays[0][at] = values[0]
        _store(arrays[1:], at, values[1:])

    if not len(arrays):
        return lambda arrays, at, values: None  # noqa: ARG005
    return store_all if isinstance(values, types.BaseTuple) else store_one
