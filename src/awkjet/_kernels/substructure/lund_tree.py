"""Every splitting of a history, with the links between them."""

from __future__ import annotations

import numpy as np

from awkjet._kernels.compiler import (
    Indices,
    Ints,
    Scratch,
    Struct,
    first_place,
    inline,
    kernel,
    longest_list,
    new,
    share,
    take,
)
from awkjet._kernels.compiler.simd import WIDTH, store_up_to_end
from awkjet._kernels.history import EventHistory, History
from awkjet._kernels.kinematics import Particles, add
from awkjet._kernels.substructure.lund import Declusterings, variables_of
from awkjet._kernels.substructure.reclustered import hardest_jet

LINKS = ("depth", "parent", "harder", "softer")
NO_LINK = -1


class LundTree(Struct):
    """Each list has a splitting, then all of its harder branch, then all of its softer."""

    offsets: Ints
    depth: Indices
    parent: Indices
    harder: Indices
    softer: Indices
    harder_branch: Particles
    softer_branch: Particles


@kernel
def list_splittings(
    scratch: Scratch, history: History, min_Delta: float, min_kt: float, tree: LundTree
) -> None:
    event = new(scratch, EventHistory)
    # The softer branches that wait for their turn, and the splittings that they come from.
    waiting = take(scratch, longest_list(history.offsets) + 1, np.int32)
    origins = take(scratch, longest_list(history.offsets) + 1, np.int32)
    for number in share(len(history.n_steps)):
        history.open(number, event)
        start = count = first_place(tree.offsets, number, event.offset)
        n_waiting = 1
        waiting[0], origins[0] = hardest_jet(event), NO_LINK
        while n_waiting:
            n_waiting -= 1
            node, parent, links = waiting[n_waiting], origins[n_waiting], tree.softer
            depth = 0 if parent == NO_LINK else tree.depth[start + parent] + 1
            while True:
                harder, softer = _next_splitting(event, node, min_Delta, min_kt)
                if harder == NO_LINK:
                    break
                if parent != NO_LINK:
                    links[start + parent] = count - start
                tree.depth[count], tree.parent[count] = depth, parent
                tree.harder[count] = tree.softer[count] = NO_LINK
                tree.harder_branch.set_momentum(count, event.momentum(harder))
                tree.softer_branch.set_momentum(count, event.momentum(softer))
                node = harder
                parent = count - start
                links = tree.harder
                count += 1
                waiting[n_waiting], origins[n_waiting] = softer, parent
                n_waiting += softer >= event.n_inputs
        tree.offsets[number + 1] = count


@inline
def _next_splitting(
    event: EventHistory, node: int, min_Delta: float, min_kt: float
) -> tuple[int, int]:
    """The branches of the first along the harder ones that is not cut, or NO_LINK."""
    while node >= event.n_inputs:
        harder, softer = event.parents_by_pt(node - event.n_inputs)
        if not (min_Delta or min_kt):
            return harder, softer
        found = variables_of(
            event.momentum(harder), event.momentum(softer), event.momentum(node)
        )
        if found.Delta < min_Delta:
            break
        if found.kt >= min_kt:
            return harder, softer
        node = harder
    return NO_LINK, NO_LINK


@kernel
def describe_splittings(tree: LundTree, found: Declusterings) -> None:
    for at in share(0, len(found.z), WIDTH):
        a, b = tree.harder_branch.momenta_from(at), tree.softer_branch.momenta_from(at)
        values = variables_of(a, b, add(a, b))
        columns = found.Delta, found.kt, found.z, found.kappa, found.psi, found.mass
        for k in range(len(columns)):
            store_up_to_end(columns[k], at, values[k])
