"""The constituents of jets that a file already has."""

from __future__ import annotations

import awkward as ak

from awkjet._arrays.inward.index_table import gather
from awkjet._arrays.layouts import like
from awkjet._arrays.lazy import lazy
from awkjet._arrays.marks import CONSTITUENT, marked

_JET_INDEX = "jetIdx"
_CANDIDATE_INDICES = ("pFCandsIdx", "pfCandIdx", "candIdx")


@lazy
def group_candidates(jets: ak.Array, candidates: ak.Array, table: ak.Array) -> ak.Array:
    """Give each jet the list of candidates that an index table assigns to it.

    Parameters
    ----------
    jets, candidates
        One list of each for every event, such as ``events.FatJet`` and ``events.PFCands``.
        Events may have been cut, but the lists must be whole and in the file's order, since
        the table counts on that. Of the jets, only their number is read.
    table
        Such as ``events.FatJetPFCands``: lists of records with the fields ``jetIdx`` and one
        of ``pFCandsIdx``, ``pfCandIdx`` and ``candIdx``. Rows with a negative index are skipped.

    Returns
    -------
    ``events * jets * candidates``, in the table's order. It is an index into ``candidates``,
    which keep their fields and behaviours.

    Examples
    --------
    >>> jets, candidates = ak.zip({"pt": [[50, 30]]}), ak.zip({"pt": [[30, 40, 10]]})
    >>> table = ak.zip({"jetIdx": [[0, 0, 1]], "pFCandsIdx": [[1, 2, 0]]})
    >>> group_candidates(jets, candidates, table).pt.tolist()
    [[[40, 10], [30]]]
    """
    given = {"jets": jets, "candidates": candidates, "table": table}
    for name, array in given.items():
        if not isinstance(array, ak.Array) or array.ndim != 2:
            msg = f"{name} must be an Awkward array with one list for each event"
            raise TypeError(msg)
    if not len(jets) == len(candidates) == len(table):
        msg = "the jets, the candidates and the table must be for the same events"
        raise ValueError(msg)
    indices = [name for name in _CANDIDATE_INDICES if name in table.fields]
    if _JET_INDEX not in table.fields or not indices:
        msg = (
            f"the table needs the fields {_JET_INDEX} and one of "
            f"{', '.join(_CANDIDATE_INDICES)}, but has {', '.join(table.fields) or 'none'}"
        )
        raise TypeError(msg)
    grouped = gather(ak.num(jets), candidates, table[_JET_INDEX], table[indices[0]])
    return marked(like(grouped, candidates), CONSTITUENT)
