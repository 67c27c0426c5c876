"""The status and the particle codes in a layout of particles."""

from __future__ import annotations

import numpy as np
from awkward.contents import Content

from awkjet._arrays.inward.readers import (
    Reader,
    Values,
    dtype_of,
    field_reader,
    reader_through,
)
from awkjet._arrays.layouts import Where, field_of, records_in
from awkjet._recognition.generators import Labels, find_labels


def labels_of(records: Content) -> Labels:
    found = find_labels(tuple(records.fields))
    return Labels._make(
        name if name and dtype_of(field_of(records, name)) is not None else None
        for name in found
    )


def labels_in(layout: Content) -> list[Labels]:
    """Those of each kind of record."""
    return [labels_of(records) for records in records_in(layout)]


def label_reader(layout: Content, label: str) -> Reader:
    """Reads the column ``"status"`` or ``"code"``, with NaN for a particle without one."""

    def of_records(records: Content) -> Reader:
        name = getattr(labels_of(records), label)
        if name is None:
            return lambda _: {}
        read = field_reader(records, name)

        def read_label(where: Where) -> Values:
            values, present = read(where)
            return {
                label: values if present is None else np.where(present, values, np.nan)
            }

        return read_label

    return reader_through(layout, of_records, {label: np.array(np.nan)})
