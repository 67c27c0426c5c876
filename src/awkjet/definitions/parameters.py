"""Parameters that carry their own checks, as in ``R: Annotated[float, between(0, 1)]``."""

from __future__ import annotations

import dataclasses
import functools
import math
import typing
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

from awkjet._checks import check_flag, check_number
from awkjet._kernels.conversion import LARGEST_MOMENTUM

# From a parameter's name and value to a plain Python value, or an error that names it.
Check: TypeAlias = Callable[[str, Any], Any]


def between(least: float, most: float = math.inf) -> Check:
    return functools.partial(check_number, least=least, most=most)


# Below the least R, rounding in the angles would matter. Beyond the largest power,
# pt^(2p) would leave the range of float64 for momenta that do occur.
RADII = (1e-6, 1000.0)
POWER, MOMENTUM = between(-20.0, 20.0), between(-LARGEST_MOMENTUM, LARGEST_MOMENTUM)
Radius: TypeAlias = Annotated[float, between(*RADII)]
Power: TypeAlias = Annotated[float, POWER]
Threshold: TypeAlias = Annotated[float, between(0.0)]
Flag: TypeAlias = Annotated[bool, check_flag]


@dataclasses.dataclass(frozen=True)
class Checked:
    """Checks each field as its annotation says, or else that it is a finite number.

    A field whose default is None may be None.
    """

    def __post_init__(self) -> None:
        kind: Any = type(self)
        for name, check, may_be_none in _checks(kind):
            value = getattr(self, name)
            if value is not None or not may_be_none:
                object.__setattr__(self, name, check(name, value))


@functools.cache
def _checks(cls: Any) -> list[tuple[str, Check, bool]]:
    hints = typing.get_type_hints(cls, include_extras=True)
    return [
        (
            field.name,
            getattr(hints[field.name], "__metadata__", [check_number])[-1],
            field.default is None,
        )
        for field in dataclasses.fields(cls)
    ]
