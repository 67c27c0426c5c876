"""Building arrays of stable cones from flat columns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy.typing as npt
from awkward.contents import Content, NumpyArray

from awkjet._arrays.jets import jet_records


def cone_records(
    columns: Mapping[str, npt.NDArray[Any]], particles: Content
) -> Content:
    """Jets, with the field ``pass_index`` as well."""
    jets = jet_records(columns, particles)
    return jets.copy(
        contents=[*jets.contents, NumpyArray(columns["pass_index"])],
        fields=[*jets.fields, "pass_index"],
    )
