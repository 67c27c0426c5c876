"""`final_state`: the particles of a generator record that reach a detector."""

from __future__ import annotations

from typing import Any

import awkward as ak
import numpy as np

from awkjet._arrays.inward.generators import label_reader, labels_in
from awkjet._arrays.inward.particle_lists import ParticleLists
from awkjet._arrays.inward.readers import is_present
from awkjet._arrays.layouts import offsets_of, owners_of, positions
from awkjet._arrays.lazy import lazy
from awkjet._arrays.outward import columns
from awkjet._arrays.outward.wrapping import wrap
from awkjet._checks import check_choice
from awkjet._recognition import generators


@lazy
def final_state(particles: Any, select: str | None = None) -> ak.Array:
    """Select from a generator record, as `awkjet.read` does from a file.

    Parameters
    ----------
    particles
        Lists of particles with a status, by HepMC's convention or by Pythia 8's, and a PDG
        code. Without a status, all count as final.
    select
        ``"visible"``, the default, for the final particles other than neutrinos and the like, ``"final"``
        for all final particles, or ``"all"``.

    Returns
    -------
    The records that remain, unchanged and in their order.

    Examples
    --------
    >>> decay = {"px": [[50, 30, 20]], "py": 0, "pz": 0, "E": [[51, 30.5, 20]]}
    >>> record = ak.zip({**decay, "pdgId": [[211, -13, 14]], "status": [[2, 1, 1]]})
    >>> final_state(record).pdgId.tolist(), final_state(record, "final").pdgId.tolist()
    ([[-13]], [[-13, 14]])
    """
    is_default, select = (
        select is None,
        check_choice("select", select or "visible", generators.SELECTIONS),
    )
    lists = ParticleLists(particles, summed=False)
    if select == "all":
        return lists.array
    offsets = offsets_of(lists.counts)
    every, owner = positions(lists.starts, offsets), owners_of(offsets)
    chosen = is_present(lists.content, every)
    status = label_reader(lists.content, "status")(every).get("status")
    codes = (
        None
        if select == "final"
        else label_reader(lists.content, "code")(every).get("code")
    )
    for labels in labels_in(lists.content):
        labels.check_can_select(select)
        labels.refuse_doubtful_codes(codes if is_default else None, "final")
    chosen &= generators.are_selected(status, codes, owner)
    counts = np.bincount(owner[chosen], minlength=len(lists.counts))
    kept = columns.lists(
        offsets_of(counts), columns.picks(lists.content, every[chosen])
    )
    return wrap(lists, columns.whole(kept))
