"""Flavoured jets: the contribs' results, infrared safety, and the interface."""

import dataclasses
import functools
import pickle

import awkward as ak
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.events import cartesian, records, rows
from support.flavour import (
    COUNTS,
    SAMPLES,
    STORED,
    cases,
    dense,
    differing,
    ours,
    with_codes,
)
from support.nano import nano_events, write_nano

import awkjet
from awkjet import CMP, GHS, IFN, SDF, NetFlavour

CASES = cases()
each_algorithm = pytest.mark.parametrize("kind", [IFN, CMP, GHS, SDF])


@functools.cache
def contribs():
    return ak.from_parquet(STORED)


def event(pt, y, phi, codes):
    return ak.with_field(records(cartesian(pt, y, phi)), codes, "pdgId")


@pytest.mark.parametrize("name", CASES)
def test_the_contribs_jets_and_flavours(name):
    sample, definition, flavour, min_pt = CASES[name]
    particles, expected = SAMPLES[sample](), contribs()[name][0]
    assert differing(ours(particles, definition, flavour, min_pt), expected) == []
    if sample == "dense":  # so the case does test the rules
        plain = NetFlavour(
            flavour.species, modulo_2=flavour.modulo_2, counts=flavour.counts
        )
        assert len(differing(ours(particles, definition, plain, min_pt), expected)) > 10


@pytest.mark.parametrize(
    ("kind", "pt", "net"),
    [
        (NetFlavour, [107.669, 20], [1, -1]),
        (IFN, [107.669, 20], [0, 0]),
        (CMP, [100, 27.971], [0, 0]),
        (GHS, [107.669, 20], [1, -1]),
        (SDF, [107.669, 20], [0, -1]),
    ],
)
def test_a_gluon_beside_a_pair(kind, pt, net):
    particles = event([100, 8, 20], [0, 0.2, 0.4], [0, -0.3, -0.2], [21, 5, -5])
    jets = awkjet.cluster(particles, min_pt=10, flavour=kind("b"))
    np.testing.assert_allclose(jets.pt, pt, atol=1e-3)
    assert jets.net_b.tolist() == net


@each_algorithm
@given(st.integers(0, 2**32), st.booleans())
def test_a_soft_or_collinear_pair_changes_only_the_plain_sum(kind, seed, modulo_2):
    random, n = np.random.default_rng(seed), 4
    # SDF is safe only while a soft quark meets one hard parton, or a collinear pair.
    each = 1 if kind is SDF else 2
    y, phi = (
        np.repeat(random.uniform(-1, 1, n), each),
        np.repeat(np.arange(n) * 1.5, each),
    )
    y += random.uniform(-0.05, 0.05, len(y))
    pt, codes = random.uniform(50, 200, len(y)), random.choice([21, 21, 5, -5], len(y))
    codes[0] = 21
    hard = event(pt, y, phi, codes)
    # One of a soft pair falls into the first jet, and the other just beside it.
    soft = event(1e-7 * random.uniform(1, 2, 2), y[0], np.array([0.3, 0.5]), [5, -5])
    z = random.uniform(0.05, 0.95)
    split = event(pt[0] * np.array([z, 1 - z]), y[0], np.array([-1e-8, 1e-8]), [5, -5])

    def flavours(particles, flavour):
        jets = awkjet.cluster(
            particles, min_pt=20, flavour=flavour("b", modulo_2=modulo_2)
        )
        return jets.net_b.tolist()

    for changed in ([hard, soft], [split, hard[1:]], [split, hard[1:], soft]):
        assert flavours(ak.concatenate(changed), kind) == flavours(hard, kind)
    assert flavours(ak.concatenate([hard, soft]), NetFlavour) != flavours(
        hard, NetFlavour
    )


@pytest.mark.parametrize("kind", [IFN, CMP, GHS, NetFlavour])
@given(st.integers(0, 2**32), st.floats(0.1, 3))
def test_flavour_is_conserved(kind, seed, R):
    particles = dense.__wrapped__(3, 0, 150, seed)
    jets = awkjet.cluster(
        particles, R=R, flavour=kind("bc", **COUNTS), constituents=True
    )
    assert ak.sum(jets.net_b, axis=1).tolist() == ak.sum(particles.b, axis=1).tolist()
    np.testing.assert_allclose(
        ak.flatten(ak.sum(jets.constituents.E, axis=2)), ak.flatten(jets.E)
    )
    if kind in (CMP, NetFlavour):
        assert jets.net_c.tolist() == ak.sum(jets.constituents.c, axis=2).tolist()
    if kind is not CMP:
        assert (rows(jets) == rows(awkjet.cluster(particles, R=R))).all()


@pytest.mark.parametrize(
    ("code", "quarks"),
    {
        5: {"b": 1},
        4: {"c": 1},
        6: {"t": 1},
        211: {"u": 1, "d": -1},
        321: {"u": 1, "s": -1},
        130: {"d": 1, "s": -1},
        310: {"d": 1, "s": -1},
        421: {"c": 1, "u": -1},
        511: {"b": -1, "d": 1},
        541: {"b": -1, "c": 1},
        20523: {"b": -1, "u": 1},
        5122: {"b": 1, "u": 1, "d": 1},
        4422: {"c": 2, "u": 1},
        5101: {"b": 1, "d": 1},
        9000211: {"u": 1, "d": -1},
        **{x: {} for x in (0, 7, 8, 15, 21, 25, 55, 443, 553, 990, 100553, 9940005)},
        **{x: {} for x in (1000005, 1000021, 1000512, 4900211, 1000050110, 2**62 + 5)},
    }.items(),
)
def test_codes(code, quarks):
    particles = event([2, 1], 0, np.array([0, 3]), [code, -code])
    jets = awkjet.cluster(particles, flavour=NetFlavour("duscbt"))
    for letter in "duscbt":
        assert jets[f"net_{letter}"].tolist() == [
            quarks.get(letter, 0),
            -quarks.get(letter, 0),
        ]


@each_algorithm
def test_layouts_and_threads(kind):
    particles, flavour = with_codes("partons"), kind("bc")
    run = functools.partial(awkjet.cluster, min_pt=5, flavour=flavour)
    is_kept = particles.pdgId != 4
    expected = run(ak.to_packed(particles[is_kept]), threads=1)
    for same in (
        particles.mask[is_kept],
        awkjet.weighted(particles, 1.0 * is_kept),
        ak.values_astype(particles[is_kept], np.float64),
    ):
        assert differing(run(same), expected) == []
    many = particles[is_kept][np.arange(1000) % 200]
    assert run(many, threads=3)[800:].tolist() == expected.tolist()
    nested = ak.unflatten(ak.mask(particles[is_kept][:4], [True, False, True, True]), 2)
    assert run(nested).net_b.tolist() == [
        [expected.net_b[0].tolist(), None],
        expected.net_b[2:4].tolist(),
    ]
    assert run(particles[:2, :0]).tolist() == [[], []]
    assert run(ak.Array([[], []])).tolist() == [[], []]
    assert pickle.loads(pickle.dumps(flavour)) == flavour


@each_algorithm
def test_odd_momenta(kind):
    """Along the beam, coincident, and very soft or hard."""
    momenta = [(0, 0, 9, 9), (0, 0, -9, 9), (0, 0, 0, 1), (3, 4, 0, 5), (3, 4, 0, 5)]
    momenta += [(1e-90, 0, 0, 1e-90), (0, -1e90, 0, 1e90), (1, 0, 1e9, 1e9)]
    particles = ak.with_field(records(momenta), [5, -5, 5, -5, 5, -5, 5, -5], "pdgId")
    for min_pt in (0, 2):
        jets = awkjet.cluster(particles, min_pt=min_pt, flavour=kind("b"))
        assert jets.net_b[jets.E == 10].tolist() == [0]
        assert jets.net_b[0] == 1


def test_other_jets_and_extras():
    particles = with_codes("partons")[:20]
    is_b = (particles.pdgId == 5) * 1 - (particles.pdgId == -5)
    particles = ak.with_field(particles, is_b, "b")
    for options in ({"algorithm": "siscone"}, {"algorithm": "durham", "n_jets": 4}):
        jets = awkjet.cluster(
            particles, flavour=NetFlavour("b", counts="b"), constituents=True, **options
        )
        assert jets.net_b.tolist() == ak.sum(jets.constituents.b, axis=2).tolist()
    extras = {
        "area": "voronoi",
        "ghosts": {"b": particles[is_b != 0]},
        "strategy": "delaunay",
    }
    plain = awkjet.cluster(particles, flavour=IFN("b"))
    assert differing(awkjet.cluster(particles, flavour=IFN("b"), **extras), plain) == []


@pytest.mark.filterwarnings("ignore:Missing cross-reference index")
@pytest.mark.parametrize("mode", ["virtual", "dask"])
@each_algorithm
def test_coffea(kind, mode, tmp_path):
    if mode == "dask":
        pytest.importorskip("dask_awkward")
    path = write_nano(tmp_path / "nano.root")
    jets = awkjet.cluster(nano_events(path, mode).PFCands, min_pt=20, flavour=kind("s"))
    found = jets.net_s.compute() if mode == "dask" else jets.net_s
    expected = awkjet.cluster(awkjet.read(path), min_pt=20, flavour=kind("s")).net_s
    assert ak.any(expected != 0)
    assert found.tolist() == expected.tolist()


PAIR = event([2, 1], 0, 0, [5, -5])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"flavour": "b"}, r"such as awkjet.IFN\('b'\)"),
        (
            {"flavour": IFN("b"), "algorithm": "kt"},
            "not defined for kt: use antikt or cambridge",
        ),
        (
            {"flavour": SDF("b"), "algorithm": "ca"},
            "not defined for cambridge: use antikt,",
        ),
        ({"flavour": GHS("b"), "algorithm": "siscone"}, "NetFlavour"),
        ({"flavour": GHS("b"), "recombination": "WTA_pt"}, "leave out recombination="),
        ({"flavour": IFN("b"), "algorithm": "ca", "n_jets": 2}, "leave out n_jets="),
        ({"flavour": CMP("b"), "area": "active"}, "leave out area=, or use IFN"),
        ({"flavour": CMP("b"), "strategy": "brute"}, "leave out strategy="),
        ({"flavour": IFN("b", codes="id")}, "no field id"),
        ({"flavour": IFN("b"), "ghosts": {"net_b": PAIR}}, "clashes"),
    ],
)
def test_meaningless_combinations(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        awkjet.cluster(PAIR, **options)


@pytest.mark.parametrize("strategy", ["AUTO", " auto "])
def test_cmp_takes_the_default_strategy_however_it_is_typed(strategy):
    jets = awkjet.cluster(PAIR, flavour=CMP("b"), strategy=strategy)
    assert jets.tolist() == awkjet.cluster(PAIR, flavour=CMP("b")).tolist()


def test_particles_without_sure_codes():
    bare = PAIR[["px", "py", "pz", "E"]]
    with pytest.raises(TypeError, match=r"have px, py, pz, E: name it.*counts="):
        awkjet.cluster(bare, flavour=IFN("b"))
    with_id = ak.with_field(bare, [5, 1], "id")
    with pytest.raises(TypeError, match=r"IFN\('b', codes='id'\)"):
        awkjet.cluster(with_id, flavour=IFN("b"))
    assert awkjet.cluster(with_id, flavour=IFN("b", codes="id")).net_b.tolist() == [1]
    for values, source in (
        ([5, np.nan], "codes"),
        ([1, 0.5], "counts"),
        ([1, 511], "counts"),
        ([5, None], "codes"),
    ):
        particles = ak.with_field(bare, values, "f")[None]
        with pytest.raises(ValueError, match="event 0, particle 1 has f = "):
            awkjet.cluster(particles, flavour=IFN("b", **{source: "f"}))


def test_definitions():
    assert IFN(["B", "c"]) == IFN("b, c") == dataclasses.replace(IFN("b"), species="bc")
    for make, message in {
        lambda: IFN("bottom"): "different letters",
        lambda: IFN(""): "different letters",
        lambda: IFN("b", alpha=3): "alpha must be from",
        lambda: CMP("b", a=0): "a must be from",
        lambda: SDF("bc", counts="b"): "one field for each",
        lambda: GHS("b", counts="b", codes="id"): "only one",
    }.items():
        with pytest.raises(ValueError, match=message):
            make()


def test_the_limit():
    many = PAIR[np.zeros(200_001, int)]
    with pytest.raises(ValueError, match="the limit for GHS is 200,000"):
        awkjet.cluster(many, flavour=GHS("b"))
