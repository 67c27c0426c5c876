"""Building arrays of jets from flat columns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import numpy.typing as npt
from awkward.contents import (
    ByteMaskedArray,
    Content,
    IndexedArray,
    ListOffsetArray,
    NumpyArray,
    RecordArray,
    UnionArray,
)
from awkward.index import Index, Index8, Index64

from awkjet._arrays.behavior import RECORD_NAME
from awkjet._arrays.columns import index_follower
from awkjet._arrays.marks import CONSTITUENT, CONSTITUENTS, JET, ROLE, are_jets
from awkjet._kernels.compiler import Ints
from awkjet._kernels.kinematics import Momentum
from awkjet._recognition.coordinates import suits_vector


def lists_of(offsets: Ints, content: Content) -> Content:
    return ListOffsetArray(Index64(offsets), content)


def unless(missing: npt.NDArray[np.bool_], values: npt.NDArray[Any]) -> Content:
    """Numbers that are None where they are missing."""
    return ByteMaskedArray(
        Index8(missing.view(np.int8)), NumpyArray(values), valid_when=False
    )


def momentum_records(
    columns: Mapping[str, npt.NDArray[Any]], extras: Mapping[str, Content]
) -> Content:
    fields = {
        **{name: NumpyArray(columns[name]) for name in Momentum._fields},
        **extras,
    }
    return RecordArray(
        list(fields.values()), list(fields), parameters={"__record__": RECORD_NAME}
    )


def jet_records(columns: Mapping[str, npt.NDArray[Any]], particles: Content) -> Content:
    """Jets from px, py, pz and E, and from the three constituent columns if they are there.

    ``constituent_position`` points into ``particles``, the content of the input's lists.
    """
    fields = {}
    if "constituent_offsets" in columns:
        offsets = columns["constituent_offsets"]
        constituents = take_lazily(particles, columns["constituent_position"])
        fields["constituents"] = lists_of(offsets, constituents).with_parameter(
            ROLE, CONSTITUENTS
        )
        fields["constituent_index"] = lists_of(
            offsets, NumpyArray(columns["constituent_index"])
        )
    return momentum_records(columns, fields).with_parameter(ROLE, JET)


def take_lazily(particles: Content, positions: npt.NDArray[Any]) -> Content:
    """Point at particles that exist, so the result is no option even if the input is."""
    particles, positions = _look_through(particles, positions)
    if not particles.is_union:
        return IndexedArray(Index(positions), _as_constituents(particles))
    tags = np.asarray(particles.tags.data)[positions]
    index = np.asarray(particles.index.data)[positions].astype(np.int64)
    contents = []
    for tag, content in enumerate(particles.contents):
        records, index[tags == tag] = _look_through(content, index[tags == tag])
        contents.append(_as_constituents(records))
    return UnionArray(Index(tags), Index64(index), contents)


def _look_through(layout: Content, positions: Ints) -> tuple[Content, Ints]:
    while layout.is_option or layout.is_indexed:
        positions = np.asarray(index_follower(layout)(positions)[0])
        layout = layout.content
    return layout, positions


def _as_constituents(particles: Content) -> Content:
    if particles.is_record and are_jets(particles):  # jets were clustered into jets
        particles = particles.with_parameter(ROLE, CONSTITUENT)
    return with_vector_methods(particles)


def with_vector_methods(particles: Content) -> Content:
    """Give vector's methods to records that have none, if it would read them as we do."""
    if (
        particles.is_record
        and not particles.parameter("__record__")
        and suits_vector(particles.fields)
    ):
        return particles.with_parameter("__record__", RECORD_NAME)
    return particles
