"""Errors that callers may want to tell apart, or to word for their own interface."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple


class Argument(NamedTuple):
    """An argument that a message mentions, with or without a value."""

    name: str
    value: Any = None

    def __str__(self) -> str:
        return f"{self.name}=" + ("" if self.value is None else repr(self.value))


class Place(NamedTuple):
    """A list of particles that a message mentions, by its indices in the input."""

    indices: tuple[int, ...]
    outermost: str = "event"

    def __str__(self) -> str:
        if not self.indices:
            return f"the {self.outermost}"
        return f"{self.outermost} " + ", list ".join(map(str, self.indices))


Piece = str | Argument | Place


class InputError(ValueError):
    """Input cannot be used as it was given.

    The message is in pieces, so that a reader of files can count events from the start of
    the file, and a command can name its own options.
    """

    @property
    def pieces(self) -> tuple[Piece, ...]:
        return self.args

    def worded(self, argument: Callable[[Argument], str]) -> str:
        """The message, with each argument as another interface spells it."""
        return "".join(
            argument(piece) if isinstance(piece, Argument) else str(piece)
            for piece in self.pieces
        )

    def __str__(self) -> str:
        return self.worded(str)


def pieces_of(error: Exception) -> tuple[Piece, ...]:
    return error.pieces if isinstance(error, InputError) else (str(error),)


class InvalidMomentumError(InputError):
    """A particle's momentum is NaN, infinite, too large to compute with, or mere padding.

    Attributes
    ----------
    location
        The indices of the first such particle, as in ``particles[location]``.
    problem
        What is wrong with it, such as ``"has pt = nan"``.
    """

    def __init__(self, location: tuple[int, ...], problem: str) -> None:
        super().__init__(location, problem)
        self.location, self.problem = location, problem

    @property
    def pieces(self) -> tuple[Piece, ...]:
        *outer, particle = self.location
        return Place(tuple(outer)), f", particle {particle} {self.problem}"


class DeviceError(RuntimeError):
    """There is no GPU that can be used, it has too little memory, or CUDA reports an error."""
