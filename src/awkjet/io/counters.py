"""Arrays of a fixed size, of which a counter says how much each entry uses.

The rest may be zeros, but as often holds a filler or the particles of earlier entries.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import awkward as ak
import numpy as np

from awkjet.errors import Argument, InputError, Place
from awkjet.io.branches import size_of
from awkjet.io.collections import Collection
from awkjet.io.naming import listed, spelled

NO_COUNTER = "none"


def counter_of(
    chosen: Collection, types: Mapping[str, str], given: str | None
) -> str | None:
    """The branch that the user named, or else one named after the collection."""
    if size_of(types[chosen.parts[0].first_column]) == "var":
        if given is not None:
            raise InputError(
                f"{chosen} has lists of their own lengths, so ",
                Argument("counter"),
                " would have no effect",
            )
        return None
    integers = [
        name for name, kind in types.items() if re.fullmatch(r"\??u?int\d+", kind)
    ]
    if given is not None:
        if (name := spelled(given, [*integers, NO_COUNTER])) not in (
            *integers,
            NO_COUNTER,
        ):
            raise ValueError(
                f"no counter {given!r}; the integers are {listed(integers)}"
            )
        return name
    own = f"{re.escape(chosen.name)}s?" if chosen.name else "(part(icle)?s?)?"
    spelling = re.compile(rf"(?i)n(um)?_?{own}|{own}[_.]?(n|size|count)")
    found = list(filter(spelling.fullmatch, integers))
    if len(found) > 1:
        raise InputError(
            f"several branches may count {chosen}; choose with ",
            Argument("counter"),
            f": {listed(found)}",
        )
    return found[0] if found else None


def in_use(column: ak.Array, counts: ak.Array, counter: str) -> ak.Array:
    """Lists of the counted items. A larger count means that the rest did not fit."""
    numbers = ak.to_numpy(ak.fill_none(counts, -1))
    if len(bad := np.flatnonzero(numbers < 0)):
        raise InputError(Place((int(bad[0]),)), f" has {counter} = {counts[bad[0]]}")
    lists = ak.from_regular(column)
    return lists[ak.local_index(lists) < numbers]


def refuse_leftovers(momentum: Sequence[ak.Array], what: str) -> None:
    """Without a counter, look for what arrays that are filled again and again leave behind.

    That is a last particle which stays exactly as it is, while the first one changes.
    """
    if any(ak.any(ak.is_none(column)) for column in momentum):
        return
    blocks = np.stack([ak.to_numpy(ak.fill_none(column, 0)) for column in momentum])
    if not blocks.size:
        return
    stays = (blocks[:, 1:] == blocks[:, :-1]).all(axis=0)
    # A filler has round numbers, and is refused or ignored when it is clustered.
    is_measured = (blocks[:3, 1:] % 1 != 0).sum(axis=0) > 1
    stale = (stays & is_measured).any(axis=1) & ~stays[:, 0]
    if stale.any():
        raise InputError(
            Place((int(stale.argmax()) + 1,)),
            f" repeats particles of the one before, so only part of {what} seems to be in "
            "use: name the branch that counts them with ",
            Argument("counter"),
            ", or else pass ",
            Argument("counter", NO_COUNTER),
        )
