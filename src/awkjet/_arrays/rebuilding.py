"""Exchanging the buffers of a layout, without computing on any."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from awkward import contents
from awkward.contents import Content

# Takes a buffer, its attribute's name, those above it, and whether it is inside a record.
_Converter: TypeAlias = Callable[[Any, str, tuple[Any, ...], bool], Any]

_INDICES = {
    contents.BitMaskedArray: ("mask",),
    contents.ByteMaskedArray: ("mask",),
    contents.IndexedArray: ("index",),
    contents.IndexedOptionArray: ("index",),
    contents.ListArray: ("starts", "stops"),
    contents.ListOffsetArray: ("offsets",),
    contents.UnionArray: ("tags", "index"),
}
_LENGTHS = {
    contents.BitMaskedArray: "length",
    contents.RecordArray: "length",
    contents.RegularArray: "zeros_length",
}


def with_buffers(
    layout: Content,
    convert: _Converter,
    model: Content,
    above: tuple[Any, ...] = (),
    in_record: bool = False,
) -> Content:
    """The same nodes around other buffers, with the backend of ``model``.

    They get its length too, unless it has items.
    """
    if layout.is_numpy and layout.data.ndim > 1:
        layout = layout.to_RegularArray()
    if layout.is_unknown:
        return contents.EmptyArray(backend=model.backend)
    if layout.is_numpy:
        data = convert(layout.data, "data", above, in_record)
        return contents.NumpyArray(data, parameters=layout.parameters)

    indices = {name: getattr(layout, name) for name in _INDICES.get(type(layout), ())}
    parts: dict[str, Any] = {
        name: type(index)(convert(index.data, name, above, in_record))
        for name, index in indices.items()
    }
    if type(layout) in _LENGTHS:
        keeps_length = model.backend.nplike.known_data and model.length
        parts[_LENGTHS[type(layout)]] = (layout if keeps_length else model).length
    above = (*above, *(index.data for index in indices.values()))
    in_record = in_record or layout.is_record
    if layout.is_record or layout.is_union:
        parts["contents"] = [
            with_buffers(content, convert, model, above, in_record)
            for content in layout.contents
        ]
    else:
        parts["content"] = with_buffers(
            layout.content, convert, model, above, in_record
        )
    if layout.is_record:  # its copy() would keep the backend
        fields = None if layout.is_tuple else layout.fields
        return contents.RecordArray(
            fields=fields, parameters=layout.parameters, backend=model.backend, **parts
        )
    return layout.copy(**parts)
