"""Errors that callers may want to tell apart."""

from __future__ import annotations


class InvalidMomentumError(ValueError):
    """A particle's momentum is NaN, infinite or too large to compute with.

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

    def __str__(self) -> str:
        return f"{describe_location(self.location[:-1])}, particle {self.location[-1]} {self.problem}"


def describe_location(location: tuple[int, ...]) -> str:
    """Name a list of particles by its indices in the input."""
    if not location:
        return "the event"
    return ", list ".join([f"event {location[0]}", *map(str, location[1:])])
