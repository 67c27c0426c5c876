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
    layout: Content, convert: _Converter, backend: Any, length: Any = None
) -> Content:
    """The same nodes around other buffers. A ``length`` replaces any that nodes hold themselves."""

    def rebuilt(node: Content, above: tuple[Any, ...], in_record: bool) -> Content:
        if node.is_numpy and node.data.ndim > 1:
            node = node.to_RegularArray()
        if node.is_unknown:
            return contents.EmptyArray(backend=backend)
        if node.is_numpy:
            data = convert(node.data, "data", above, in_record)
            return contents.NumpyArray(data, parameters=node.parameters)

        indices = {name: getattr(node, name) for name in _INDICES.get(type(node), ())}
        parts: dict[str, Any] = {
            name: type(index)(convert(index.data, name, above, in_record))
            for name, index in indices.items()
        }
        if type(node) in _LENGTHS:
            parts[_LENGTHS[type(node)]] = node.length if length is None else length
        above = (*above, *(index.data for index in indices.values()))
        in_record = in_record or node.is_record
        if node.is_record or node.is_union:
            parts["contents"] = [rebuilt(x, above, in_record) for x in node.contents]
        else:
            parts["content"] = rebuilt(node.content, above, in_record)
        if node.is_record:  # its copy() would keep the backend
            fields = None if node.is_tuple else node.fields
            return contents.RecordArray(
                fields=fields, parameters=node.parameters, backend=backend, **parts
            )
        return node.copy(**parts)

    return rebuilt(layout, (), False)
