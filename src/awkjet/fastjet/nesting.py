"""Taking off the lists and masks around events, and putting them back around results."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np


class Nesting:
    """The first ``depth`` axes of an array. With none, there is a single item."""

    def __init__(self, array: Any, depth: int) -> None:
        self.depth = depth
        # For each axis, which entries exist if it is optional, and the lengths of its lists.
        self._axes: list[tuple[Any, Any]] = []
        for axis in range(depth):
            counts = present = None
            if axis:
                counts, array = ak.num(array, axis=1), ak.flatten(array, axis=1)
            if isinstance(array.type.content, ak.types.OptionType):
                present = ~ak.to_numpy(ak.is_none(array))
                array = ak.drop_none(array, axis=0)
            self._axes.append((present, counts))

    def flatten(self, array: Any, *, keep_none: bool = False) -> ak.Array:
        """One entry for each item that exists, from an array with the same outer axes.

        ``keep_none`` is for values that may be missing although their item exists.
        """
        if not self.depth:
            return (
                array[np.newaxis] if isinstance(array, ak.Array) else ak.Array([array])
            )
        for present, counts in self._axes:
            if counts is not None:
                array = ak.flatten(array, axis=1)
            if present is not None:
                array = array[present]
                if not keep_none:
                    array = ak.drop_none(array, axis=0)
        return array

    def restore(self, items: ak.Array) -> Any:
        """The inverse of `flatten`."""
        for present, counts in reversed(self._axes):
            if present is not None:
                items = items[ak.mask(np.cumsum(present) - 1, present)]
            if counts is not None:
                items = ak.unflatten(items, counts)
        return items if self.depth else items[0]
