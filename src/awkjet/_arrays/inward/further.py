"""Reading further columns of the particles, such as their charge, for kernels."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from awkward.contents import Content

from awkjet._arrays.inward.readers import (
    BadParticleError,
    Reader,
    Values,
    dtype_of,
    field_reader,
    reader_through,
)
from awkjet._arrays.layouts import Where, records_in


def further_reader(layout: Content, names: Sequence[str]) -> Reader:
    """Whole numbers and flags are read as int64, and others as float64."""
    if not names:
        return lambda _: {}
    zeros: Values = {name: np.zeros((), _widened(layout, name)) for name in names}

    def of_records(records: Content) -> Reader:
        readers = {
            name: field_reader(records, name, zeros[name].dtype) for name in names
        }

        def read(where: Where) -> Values:
            found = {}
            for name, reader in readers.items():
                found[name], present = reader(where)
                if present is not None:
                    raise BadParticleError(int(present.argmin()), f"has {name} = None")
            return found

        return read

    return reader_through(layout, of_records, zeros)


def _widened(layout: Content, name: str) -> type:
    kinds = set()
    for records in records_in(layout):
        if not records.has_field(name):
            msg = (
                f"the particles have no field {name}, only {', '.join(records.fields)}"
            )
            if alike := [x for x in records.fields if x.lower() == name.lower()]:
                msg += f": did you mean {alike[0]!r}?"
            raise TypeError(msg)
        kinds.add(getattr(dtype_of(records.content(name)), "kind", "f"))
    return np.int64 if kinds and "f" not in kinds else np.float64
