"""Building arrays of event shapes from flat columns."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from awkward.contents import ByteMaskedArray, Content, NumpyArray, RecordArray
from awkward.index import Index8

from awkjet._kernels.compiler import Floats


def shape_records(
    values: Mapping[str, Floats], axes: Mapping[str, Mapping[str, Floats]]
) -> Content:
    """Records of numbers and of axes in ``x, y, z``, which are None where a value is NaN."""
    fields = {name: NumpyArray(column) for name, column in values.items()}
    for name, axis in axes.items():
        fields[name] = RecordArray(
            [NumpyArray(column) for column in axis.values()],
            list(axis),
            parameters={"__record__": "Vector3D"},
        )
    missing = np.isnan(list(values.values())).any(axis=0)
    records = RecordArray(list(fields.values()), list(fields))
    return ByteMaskedArray(Index8(missing.view(np.int8)), records, valid_when=False)
