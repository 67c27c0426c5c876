"""What e+e- studies need: jets by energy, the E0 and p schemes, and event shapes."""

import awkward as ak
import numpy as np
import pytest
from support import reference, shapes_reference
from support.events import records, rows, sample

import awkjet

EVENTS = sample("ee")[:40]


def test_order_and_cut_by_energy():
    options = {"n_jets": 4, "constituents": True}
    by_pt = awkjet.cluster(EVENTS, "durham", **options)
    expected = by_pt[ak.argsort(by_pt.E, ascending=False)]
    assert expected.tolist() != by_pt.tolist()
    expected = expected[expected.E >= 40].tolist()
    sequence, options = (
        awkjet.ClusterSequence(EVENTS, "durham"),
        options | {"order": "e", "min_E": 40},
    )
    assert awkjet.cluster(EVENTS, "durham", **options).tolist() == expected
    assert sequence.exclusive_jets(**options).tolist() == expected
    two = sequence.exclusive_jets(2)
    for jets in (
        sequence.exclusive_subjets(two, 3, order="E"),
        awkjet.exclusive_subjets(EVENTS, 3, algorithm="durham", order="E"),
        awkjet.ClusterSequence(EVENTS, awkjet.EEGenKt(0.5, -1)).inclusive_jets(
            order="E", min_E=1
        ),
    ):
        assert jets.E.tolist() == ak.sort(jets.E, ascending=False).tolist()
    assert 1 <= ak.min(jets.E) < 1.1
    with pytest.raises(ValueError, match="unknown order 'mass'"):
        awkjet.cluster(EVENTS, order="mass")


@pytest.mark.parametrize("strategy", ["auto", "tiled"])
@pytest.mark.parametrize("scheme", ["E0", "p"])
@pytest.mark.parametrize(
    "definition", [awkjet.Durham(), awkjet.Jade(), awkjet.Kt(R=10)]
)
def test_massless_schemes(definition, scheme, strategy):
    found = awkjet.cluster(
        EVENTS[:4], definition, n_jets=3, recombination=scheme, strategy=strategy
    )
    for event, jets in zip(EVENTS[:4], found, strict=True):
        p = rows(event)
        while len(p) > 3:
            d = reference.distances(definition, p)
            i, j = np.unravel_index(np.argmin(d), d.shape)
            if i != j:
                p[i] += p[j]
                size = np.linalg.norm(p[i, :3])
                p[i] = (
                    [*p[i, :3] * p[i, 3] / size, p[i, 3]]
                    if scheme == "E0"
                    else [*p[i, :3], size]
                )
            p = np.delete(p, j, axis=0)
        np.testing.assert_allclose(
            rows(jets), p[np.argsort(-reference.pt(p))], atol=1e-10
        )


def test_e0_of_a_pair_at_rest_and_of_one_particle():
    pair = records([[3, 0, 0, 5], [-3, 0, 0, 5]])
    assert rows(
        awkjet.cluster(pair, "durham", n_jets=1, recombination="E0")
    ).tolist() == [[0, 0, 10, 10]]
    assert awkjet.cluster(
        pair, "durham", n_jets=2, recombination="E0"
    ).mass.tolist() == [4, 4]


def test_event_shapes_equal_plain_numpy():
    events = ak.concatenate([EVENTS, sample("dijet")[:5]])
    found = {r: awkjet.sphericity(events, linear=r == 1).tolist() for r in (1, 2)}
    transverse = {
        r: awkjet.transverse_sphericity(events, linear=r == 1) for r in (1, 2)
    }
    sides, axes = (
        awkjet.hemispheres(events).tolist(),
        awkjet.thrust(events).axis.tolist(),
    )
    for k, event in enumerate(events):
        p = rows(event)
        a, b, c = shapes_reference.eigenvalues(p[:, :3], 1)
        for r in (1, 2):
            _, middle, least = shapes_reference.eigenvalues(p[:, :3], r)
            expected = (
                1.5 * (middle + least),
                1.5 * least,
                3 * (a * b + a * c + b * c),
                27 * a * b * c,
            )
            np.testing.assert_allclose(list(found[r][k].values()), expected, rtol=1e-9)
            assert transverse[r][k] == pytest.approx(
                2 * shapes_reference.eigenvalues(p[:, :2], r)[1]
            )
        expected = shapes_reference.hemispheres(p, np.array(list(axes[k].values())))
        np.testing.assert_allclose(list(sides[k].values()), expected, rtol=1e-9)


def test_known_shapes():
    turn = 2 * np.pi * np.arange(3) / 3
    star = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn, np.ones(3)])
    cube = np.column_stack([np.vstack([np.eye(3), -np.eye(3)]), np.ones(6)])

    def values(record):
        return pytest.approx(list(record.tolist().values()), abs=1e-7)

    assert values(awkjet.sphericity(star)) == [0.75, 0, 0.75, 0]
    assert values(awkjet.sphericity(cube)) == [1, 0.5, 1, 1]
    assert values(awkjet.hemispheres(star)) == [3**0.5, 0, 12**-0.5, 12**-0.5]
    one = records([[3, 0, 4, 13]])
    assert values(awkjet.sphericity(one)) == [0, 0, 0, 0]
    assert values(awkjet.hemispheres(one)) == [12, 0, 0, 0]


@pytest.mark.parametrize(
    "find", [awkjet.sphericity, awkjet.hemispheres, awkjet.transverse_sphericity]
)
def test_without_momentum(find):
    found = find(ak.Array([[], records([[0, 0, 0, 1]]).tolist(), None]))
    assert found[2] is None
    for values in ak.unzip(found[:2]):
        assert np.isnan(values).tolist() == [True, True]
