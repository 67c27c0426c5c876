"""Pointing at some of the user's records, without copying or loading any column."""

from __future__ import annotations

from typing import Any, cast

import numpy as np
import numpy.typing as npt
from awkward.contents import Content, IndexedArray, UnionArray
from awkward.index import Index, Index64

from awkjet._arrays.layouts import index_follower
from awkjet._arrays.marks import CONSTITUENT, RECORD_NAME, ROLE
from awkjet._arrays.residents import resident, stand_in
from awkjet._kernels.compiler import Ints, to_host
from awkjet._recognition.coordinates import suits_vector


def take_lazily(
    particles: Content, positions: npt.NDArray[Any], *, constituents: bool = False
) -> Content:
    """Point at particles that exist, so the result is no option even if the input is."""
    particles, positions = _look_through(particles, resident(positions))
    if not particles.is_union:
        return IndexedArray(
            Index(stand_in(positions)), _marked(particles, constituents)
        )
    positions = to_host(positions)
    tags = np.asarray(particles.tags.data)[positions]
    index = np.asarray(particles.index.data)[positions].astype(np.int64)
    contents = []
    for tag, content in enumerate(particles.contents):
        records, inner = _look_through(content, index[tags == tag])
        index[tags == tag] = to_host(inner)
        contents.append(_marked(records, constituents))
    return UnionArray(Index(tags), Index64(index), contents)


def _look_through(layout: Content, positions: Ints) -> tuple[Content, Ints]:
    while layout.is_option or layout.is_indexed:
        positions = cast("Ints", index_follower(layout)(positions)[0])
        layout = layout.content
    return layout, positions


def _marked(particles: Content, constituents: bool) -> Content:
    if particles.is_record and constituents:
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
