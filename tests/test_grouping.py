"""Candidates grouped into jets by an index table."""

import awkward as ak
import pytest
from hypothesis import given
from hypothesis import strategies as st

import awkjet

JETS = ak.Array([[50.0, 30.0, 20.0], [], [9.0]])
CANDIDATES = ak.zip({"pt": [[1, 2, 3], [4], [5, 6]]})
TABLE = ak.zip(
    {
        "jetIdx": [[2, 0, 0, -1, 2], [], [0, 0]],
        "pfCandIdx": [[0, 2, 0, 1, -1], [], [1, 0]],
    }
)
GROUPED = ak.Array([[[3, 1], [], [1]], [], [[6, 5]]])


@pytest.mark.parametrize(
    "select",
    [
        lambda array: array,
        lambda array: array[1:],
        lambda array: array[:0],
        lambda array: array[[2, 0, 2]],
        lambda array: ak.mask(array, [False, True, True]),
    ],
)
def test_events_may_be_cut(select):
    grouped = awkjet.group_candidates(select(JETS), select(CANDIDATES), select(TABLE))
    assert grouped.pt.tolist() == select(GROUPED).tolist()
    assert ak.is_valid(grouped)


@given(st.lists(st.lists(st.tuples(st.integers(-1, 2), st.integers(0, 3))), min_size=1))
def test_against_loops(rows):
    names = [[f"{event}/{k}" for k in range(4)] for event in range(len(rows))]
    table = ak.zip(
        {
            "jetIdx": [[j for j, _ in event] for event in rows],
            "candIdx": [[k for _, k in event] for event in rows],
        }
    )
    grouped = awkjet.group_candidates(
        ak.Array([[0] * 3] * len(rows)), ak.Array(names), table
    )
    assert grouped.tolist() == [
        [[mine[k] for j, k in event if j == jet] for jet in range(3)]
        for mine, event in zip(names, rows, strict=True)
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((JETS[:, :2], CANDIDATES, TABLE), "jet 2 of event 0, which has 2"),
        ((JETS, CANDIDATES[:, :1], TABLE), "candidate 2 of event 0, which has 1"),
        ((JETS[1:], CANDIDATES, TABLE), "same events"),
        ((JETS, CANDIDATES, TABLE[["jetIdx"]]), "but has jetIdx"),
        ((JETS, CANDIDATES, ak.values_astype(TABLE, float)), "whole numbers"),
        ((JETS, CANDIDATES[0], TABLE), "candidates must be"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        awkjet.group_candidates(*arguments)
