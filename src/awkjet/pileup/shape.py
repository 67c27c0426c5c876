"""A background whose density varies with rapidity and azimuth."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._checks import check_count, check_number
from awkjet._kernels.areas.nodes import FARTHEST
from awkjet._kernels.compiler import Floats
from awkjet._kernels.conversion import LARGEST_MOMENTUM
from awkjet._kernels.pileup.modulation import Modulation
from awkjet.pileup.arguments import check_values, refuse_missing

_HEIGHTS = (1e-6, 1e6)
_HIGHEST_ORDER = 100


# It is a mapping so that `lazy` finds the arrays in it.
@dataclass(frozen=True, kw_only=True, eq=False)
class RhoShape(Mapping[str, Any]):
    """The factor h(y) [1 + 2 Σ vₙ cos n(φ - Ψₙ)] by which ρ varies over an event.

    Give the same one as ``shape`` to an estimator, which divides by it, and to a
    subtraction, which multiplies by it.

    Parameters
    ----------
    rapidities, heights
        Two or more points of h(y), at rising rapidities and with heights from 1e-6 to 1e6.
        It is linear between them and level beyond them. Without them it is 1.
    v, psi
        From each order n to vₙ and Ψₙ. Each is a number, or an array with one for each
        event. So that ρ is positive everywhere, Σ|vₙ| must be below 1/2.

    Examples
    --------
    >>> import awkward as ak
    >>> import awkjet
    >>> particles = ak.zip({"pt": [[50], [50]], "eta": 0, "phi": 0, "mass": 0})
    >>> jets = awkjet.cluster(particles, R=0.4, area="voronoi")
    >>> shape = RhoShape(v={2: 0.1}, psi={2: [0, np.pi / 2]})  # in and out of the plane
    >>> left = awkjet.subtract_area(jets, 10.0, shape=shape)
    >>> [round(pt, 2) for pt in left.pt[:, 0].tolist()]
    [43.97, 45.98]
    """

    rapidities: Sequence[float] = ()
    heights: Sequence[float] = ()
    v: Mapping[int, Any] = field(default_factory=dict)
    psi: Mapping[int, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        checked = {
            "rapidities": _numbers("rapidities", self.rapidities, -FARTHEST, FARTHEST),
            "heights": _numbers("heights", self.heights, *_HEIGHTS),
            "v": _harmonics("v", self.v),
            "psi": _harmonics("psi", self.psi),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        n_points = len(self.rapidities)
        if n_points != len(self.heights) or n_points == 1:
            msg = f"rapidities and heights must be for the same two or more points, but have {n_points} and {len(self.heights)} values"
            raise ValueError(msg)
        if any(a >= b for a, b in itertools.pairwise(self.rapidities)):
            msg = "rapidities must rise"
            raise ValueError(msg)
        if list(self.v) != list(self.psi):
            msg = f"v and psi must have the same orders, not {list(self.v)} and {list(self.psi)}"
            raise ValueError(msg)

    def __iter__(self) -> Iterator[str]:
        return (part.name for part in dataclasses.fields(self))

    def __len__(self) -> int:
        return len(dataclasses.fields(self))

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


def _numbers(name: str, given: Any, least: float, most: float) -> tuple[float, ...]:
    if not np.iterable(given):
        msg = f"{name} must be a sequence of numbers, not {given!r}"
        raise TypeError(msg)
    return tuple(check_number(name, value, least, most) for value in given)


def _harmonics(name: str, given: Any) -> dict[int, Any]:
    if not isinstance(given, Mapping):
        msg = f"{name} must be a dict from orders to values, such as {{2: {name}2}}"
        raise TypeError(msg)
    orders = [check_count(f"an order of {name}", n, least=1) for n in given]
    if max(orders, default=0) > _HIGHEST_ORDER:
        msg = f"an order of {name} must be at most {_HIGHEST_ORDER}, not {max(orders)}"
        raise ValueError(msg)
    return {n: given[n] for n in sorted(orders)}


class AlignedShape:
    """A shape with its flow for each list, or with ``items`` for each of their items.

    Items may be None, so the caller must refuse a missing ``flow`` for those that are not.
    """

    def __init__(
        self, given: object, lists: ParticleLists, *, items: bool = False
    ) -> None:
        if given is not None and not (
            isinstance(given, Mapping) and set(given) <= set(RhoShape())
        ):
            msg = f"shape must be a RhoShape, not {type(given).__name__}"
            raise TypeError(msg)
        shape = RhoShape(**(given or {}))  # `lazy` hands over a plain dict
        self._fixed: dict[str, Any] = {
            "is_flat": not shape.heights and not shape.v,
            "rapidities": np.array(shape.rapidities or (0.0, 1.0)),
            "heights": np.array(shape.heights or (1.0, 1.0)),
            "orders": np.array(list(shape.v), np.float64),
        }
        self.flow: dict[str, Floats] = {}
        self._tables: dict[str, Floats] = {}
        n_rows = lists.counts.sum() if items else len(lists.counts)
        for kind in ("v", "psi"):
            table = self._tables[kind] = np.empty((n_rows, len(shape.v)))
            for column, (n, value) in enumerate(shape[kind].items()):
                name = f"{kind}[{n}]"
                table[:, column] = self.flow[name] = check_values(
                    name, value, lists, -LARGEST_MOMENTUM, items=items
                )
                if not items:
                    refuse_missing(name, self.flow[name], lists)
        if shape.v:
            _refuse_strong_flow(self._tables["v"], lists, items=items)

    def rows(self, own: slice) -> Modulation:
        v, psi = (table[own].flatten() for table in self._tables.values())
        v[np.isnan(v)] = psi[np.isnan(psi)] = 0.0
        # The kernels' cosine is accurate only for moderate angles.
        return Modulation(**self._fixed, v=v, psi=psi % (2 * np.pi))


def _refuse_strong_flow(v: Floats, lists: ParticleLists, *, items: bool) -> None:
    sizes = np.nansum(abs(v), axis=1)
    if (is_strong := sizes >= 0.5).any():
        row = int(is_strong.argmax())
        number = np.searchsorted(lists.counts.cumsum(), row, "right") if items else row
        msg = f"the sizes of v add up to {sizes[row]:g} for {lists.place(int(number))}, so that rho could be negative: keep their sum below 0.5"
        raise ValueError(msg)
