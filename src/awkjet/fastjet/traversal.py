"""Depth-first orders of the clustering trees.

Each loop doubles the reach of its pointers, so a tree of depth d takes log d array passes.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from awkjet._arrays.outward.columns import Array
from awkjet.fastjet.nodes import NO_ROW, Nodes


def unique_order(nodes: Nodes) -> Array:
    """All rows, each after its parents. Of two branches, that with the first input leads."""
    rows = np.arange(len(nodes.is_input))
    child = nodes.follow("child", rows)
    lowest = rows.copy()
    for below, above in _ancestors(child):
        np.minimum.at(lowest, above, lowest[below])
    return _post_order(child, lowest)


def constituent_order(nodes: Nodes) -> Array:
    """The inputs' rows as FastJet lists constituents: the earlier parent's come first."""
    rows = np.arange(len(nodes.is_input))
    order = _post_order(nodes.follow("child", rows), rows)
    return order[nodes.is_input[order]]


def _post_order(child: Array, keys: Array) -> Array:
    """Branches that meet, and whole trees, are visited by rising key."""
    sizes = np.ones(len(child), np.int64)
    for below, above in _ancestors(child):
        np.add.at(sizes, above, sizes[below])

    # A branch starts where its child's does, or after the branch that it merges with.
    starts = np.zeros(len(child), np.int64)
    roots, branches = np.flatnonzero(child == NO_ROW), np.flatnonzero(child != NO_ROW)
    roots = roots[np.argsort(keys[roots], kind="stable")]
    starts[roots] = np.cumsum(sizes[roots]) - sizes[roots]
    leading = np.full(len(child), len(child))
    np.minimum.at(leading, child[branches], keys[branches])
    second = branches[keys[branches] != leading[child[branches]]]
    starts[second] = sizes[child[second]] - 1 - sizes[second]
    for below, above in _ancestors(child):
        starts[below] += starts[above]

    order = np.empty(len(child), np.int64)
    order[starts + sizes - 1] = np.arange(len(child))
    return order


def _ancestors(child: Array) -> Iterator[tuple[Array, Array]]:
    """Rows, and the rows that are 1, 2, 4, ... steps nearer to the root."""
    reach = child.copy()
    below = np.flatnonzero(reach != NO_ROW)
    while len(below):
        above = reach[below]
        yield below, above
        reach[below] = further = reach[above]
        below = below[further != NO_ROW]
