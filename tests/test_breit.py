"""The Breit frame, against explicit boosts and rotations; and Centauro's photons."""

import awkward as ak
import numpy as np
import pytest
import vector
from support.events import records, rows, sample

import awkjet

N = 30
RANDOM = np.random.default_rng(1)
EVENTS = sample("ee")[:N]
LEPTON = vector.obj(px=0.0, py=0.0, pz=-18.0, E=18.0)
HADRON = vector.obj(px=-6.9, py=0.1, pz=275.0, mass=0.938)  # with a crossing angle
SCATTERED = vector.zip(
    {
        "pt": RANDOM.uniform(1, 9, N),
        "eta": RANDOM.uniform(-1.2, 1, N),
        "phi": RANDOM.uniform(-3, 3, N),
        "mass": 0.0,
    }
)
FRAME = awkjet.breit_frame(SCATTERED, lepton_beam=LEPTON, hadron_beam=HADRON)


def test_equals_a_boost_and_two_turns():
    found = awkjet.to_breit_frame(EVENTS, FRAME)
    for k in range(N):
        photon = LEPTON - vector.obj(**SCATTERED[k].tolist())
        Q2 = -photon.dot(photon)
        x, y = Q2 / (2 * HADRON.dot(photon)), HADRON.dot(photon) / HADRON.dot(LEPTON)
        assert [FRAME.Q2[k], FRAME.x[k], FRAME.y[k]] == pytest.approx(
            [Q2, x, y], rel=1e-9
        )
        rest = 2 * x * HADRON.to_xyzt() + photon
        hadron = HADRON.boostCM_of_p4(rest)

        def upright(p, rest=rest, hadron=hadron):
            return p.boostCM_of_p4(rest).rotateZ(-hadron.phi).rotateY(-hadron.theta)

        expected = upright(vector.Array(EVENTS[k])).rotateZ(-upright(LEPTON).phi)
        columns = [getattr(expected, name) for name in ("px", "py", "pz", "E")]
        np.testing.assert_allclose(
            rows(found[k]), np.column_stack(columns), rtol=1e-7, atol=1e-7
        )


def test_the_photon_and_the_way_back():
    photon = awkjet.to_breit_frame(LEPTON - SCATTERED.to_xyzt(), FRAME)
    np.testing.assert_allclose(ak.to_numpy(photon.pz), -np.sqrt(FRAME.Q2))
    np.testing.assert_allclose(ak.to_numpy(photon.pt + abs(photon.E)), 0, atol=1e-9)

    labelled = ak.with_field(awkjet.as_polar(EVENTS), 7, "label")
    moved = awkjet.to_breit_frame(labelled, FRAME)
    assert moved.fields == labelled.fields
    jets = awkjet.cluster(moved, awkjet.Centauro(1), constituents=True)
    back = awkjet.from_breit_frame(jets, FRAME)
    assert "constituents" not in back.fields
    members = awkjet.constituents_of(back, EVENTS)
    np.testing.assert_allclose(
        ak.ravel(ak.sum(members.E, axis=2)), ak.ravel(back.E), rtol=1e-7
    )
    with pytest.raises(TypeError, match="these are jets"):
        awkjet.soft_drop(back)


def test_ways_to_give_beams():
    as_row = (HADRON.px, HADRON.py, HADRON.pz, HADRON.E)
    for hadron in (
        as_row,
        np.tile(as_row, (N, 1)),
        records([as_row] * N),
        records([as_row])[0],
        records([as_row])[0].tolist(),
    ):
        frame = awkjet.breit_frame(
            SCATTERED, lepton_beam=(0, 0, -18, 18), hadron_beam=hadron
        )
        assert ak.almost_equal(frame, FRAME)
    beams = {"lepton_beam": LEPTON, "hadron_beam": HADRON}
    with pytest.raises(
        ValueError, match="hadron_beam has 1 events, but scattered has 30"
    ):
        awkjet.breit_frame(SCATTERED, lepton_beam=LEPTON, hadron_beam=records([as_row]))
    with pytest.raises(TypeError, match=r"scattered: .* see ak.firsts"):
        awkjet.breit_frame(EVENTS, **beams)
    with pytest.raises(ValueError, match="scattered of event 1 has px = nan"):
        awkjet.breit_frame(records([[1, 0, 0, 1], [np.nan, 0, 0, 1]]), **beams)
    with pytest.raises(
        ValueError, match="frame has 30 events, but the particles have 1"
    ):
        awkjet.to_breit_frame(EVENTS[:1], FRAME)


@pytest.mark.parametrize("n", [1, 4, N])
def test_ways_to_give_leptons(n):
    leptons = SCATTERED[:n]
    columns = {name: leptons[name].to_numpy() for name in leptons.fields}
    block = np.column_stack([getattr(leptons, x) for x in ("px", "py", "pz", "E")])
    hadrons = {x: np.full(n, getattr(HADRON, x)) for x in ("px", "py", "pz", "E")}
    for given in (columns, leptons.to_numpy(), leptons.tolist(), np.asarray(block)):
        frame = awkjet.breit_frame(given, lepton_beam=LEPTON, hadron_beam=hadrons)
        np.testing.assert_allclose(frame.x, FRAME.x[:n], rtol=1e-9)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"hadron_beam": (0, 0, 275, 0.938)}, r"hadron_beam must be .* E < \|p\|"),
        ({"lepton_beam": (18, 0, 0, -18)}, r"lepton_beam must be .* E < \|p\|"),
        ({"lepton_beam": 18}, "lepton_beam: .* four numbers"),
        ({"lepton_beam": (0, 0, -18)}, "lepton_beam: .* four numbers"),
        ({"lepton_beam": (0, 0, -18, np.nan)}, "lepton_beam has E = nan"),
        (
            {"scattered": np.column_stack([x.to_numpy() for x in ak.unzip(SCATTERED)])},
            "scattered: the four columns do not seem to be px, py, pz and E",
        ),
    ],
)
def test_what_is_not_px_py_pz_and_E(wrong, message):
    given = {"scattered": SCATTERED, "lepton_beam": LEPTON, "hadron_beam": HADRON}
    with pytest.raises((TypeError, ValueError), match=message):
        awkjet.breit_frame(**given | wrong)


def test_a_fixed_target_and_a_nominal_energy():
    for hadron in ((0, 0, 0, 0.938), (-6.9, 0, 275, 275)):
        frame = awkjet.breit_frame(SCATTERED, lepton_beam=LEPTON, hadron_beam=hadron)
        assert ak.any(frame.Q2 > 0)


def test_events_without_a_frame_and_without_a_plane():
    # Missing; not scattered at all; with P·q < 0; and straight back.
    leptons = [
        None,
        *records([[0, 0, -18, 18], [1, 0, -30, 901**0.5], [0, 0, 5, 5]]).tolist(),
    ]
    frame = awkjet.breit_frame(
        ak.Array(leptons), lepton_beam=LEPTON, hadron_beam=(0, 0, 9, 9)
    )
    assert np.isnan(frame.Q2).tolist() == [True, True, True, False]
    moved = awkjet.to_breit_frame(ak.mask(EVENTS[:4], [False, True, True, True]), frame)
    assert ak.is_none(moved).tolist() == [True, True, True, False]
    np.testing.assert_allclose(moved[3].pt, np.hypot(EVENTS[3].px, EVENTS[3].py))


def test_a_photon_for_each_event():
    photons = records(
        np.column_stack(
            [np.zeros((N, 2)), RANDOM.uniform(-30, -20, N), RANDOM.uniform(-19, 19, N)]
        )
    )
    found = awkjet.cluster(
        EVENTS, awkjet.Centauro(0.8), photon=photons, constituents=True
    )
    for event, photon, jets in zip(EVENTS, photons, found, strict=True):
        own = awkjet.Centauro(0.8, photon_E=photon.E, photon_pz=photon.pz)
        assert jets.tolist() == awkjet.cluster(event, own, constituents=True).tolist()
    assert (
        awkjet.cluster(
            event, awkjet.Centauro(0.8), photon=photon, constituents=True
        ).tolist()
        == jets.tolist()
    )

    for definition, given, message in (
        (
            awkjet.Centauro(1),
            LEPTON - SCATTERED,
            "photon of event 0 has pt.*to_breit_frame",
        ),
        (
            awkjet.Centauro(1),
            ak.mask(photons, np.arange(N) != 2),
            "photon of event 2 is missing",
        ),
        (awkjet.Centauro(1), photons[:3], "lengths differ"),
        (awkjet.AntiKt(), photons, "photon is for Centauro"),
        (own, photons, "no photon of its own"),
    ):
        with pytest.raises(ValueError, match=message):
            awkjet.cluster(EVENTS, definition, photon=given)
