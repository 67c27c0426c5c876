"""Which particles: momentum is never counted twice, and no particle vanishes unannounced."""

import awkward as ak
import numpy as np
import pytest
import uproot
from support.files import PARTICLES, cluster, prefixed, refused, write_root

import awkjet
from awkjet.cli import main

# A decayed ρ meson and its pions.
RHO = {"px": [[50, 30, 20]], "py": [[0, 1, -1]], "pz": [[0, 0, 0]]}
RHO["E"] = [[51, 30.5, 20.5]]
CODES = [[113, 211, -211]]
NANO = {name: np.arange(3) for name in ("run", "luminosityBlock", "event")}


@pytest.fixture
def file_of(tmp_path):
    def write(**fields):
        return write_root(
            tmp_path / "in.root", t=prefixed("Gen_", ak.zip(RHO | fields))
        )

    return write


def pts(particles):
    return awkjet.cluster(particles).pt.tolist()


@pytest.mark.parametrize("code", ["pdgId", "PdgId", "PDGID", "pdgCode", "pdg_id", "id"])
@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("status", [[2, 1, 1]]),
        ("Status", [[-83, 91, 91]]),
        ("generator_status", [[0, 1, 1]]),
        ("status", [[False, True, True]]),
        ("statusCode", [[62, 1, 1]]),
    ],
)
def test_decayed_particles_do_not_count(code, name, status, file_of):
    fields = {code: CODES, name: status}
    assert pts(awkjet.read(file_of(**fields))) == [[50]]
    record = ak.zip(RHO | fields)
    assert pts(awkjet.final_state(record)) == [[50]]
    for function in (awkjet.cluster, awkjet.thrust, awkjet.soft_drop):
        with pytest.raises(ValueError, match=r"event 0 holds final.*final_state"):
            function(record)


def test_labels_follow_the_columns_that_are_named():
    fields = prefixed("part_", ak.zip(RHO | {"status": [[2, 1, 1]], "pdgId": CODES}))
    particles = awkjet.as_particles(fields, {name: f"part_{name}" for name in RHO})
    assert pts(awkjet.final_state(particles)) == [[50]]
    record = ak.zip(RHO | {"generatorStatus": 1, "mine": [[2, 1, 1]], "pdgId": CODES})
    assert pts(awkjet.final_state(awkjet.as_particles(record, {"status": "mine"}))) == [
        [50]
    ]


@pytest.mark.parametrize("name", ["id", "pid"])
def test_final_state_drops_no_serial_number(name):
    record = ak.zip(RHO | {"status": 1, name: [[11, 12, 13]]})
    with pytest.raises(ValueError, match="otherwise select='final'"):
        awkjet.final_state(record)
    assert awkjet.final_state(record, "visible").px.tolist() == [[50, 20]]


def test_a_status_without_codes(file_of, tmp_path, capsys):
    path, record = file_of(status=[[2, 1, 1]]), ak.zip(RHO | {"status": [[2, 1, 1]]})
    with pytest.raises(ValueError, match="pass select='final', and otherwise"):
        awkjet.read(path)
    assert "--select final" in refused(tmp_path, capsys, path, tmp_path / "a.root")
    with pytest.raises(ValueError, match="final_state"):
        awkjet.cluster(record)
    with pytest.raises(ValueError, match="select='final'"):
        awkjet.final_state(record)
    assert pts(awkjet.read(path, select="final")) == [[50]]
    assert pts(awkjet.final_state(record, "final")) == [[50]]
    assert pts(ak.without_field(record, "status")) == [[100]]


@pytest.mark.parametrize(
    ("momentum", "labels"),
    [
        (
            "Gen.fCoordinates.fX Gen.fCoordinates.fY Gen.fCoordinates.fZ Gen.fCoordinates.fT",
            "Gen_",
        ),
        ("Gen_p4_px Gen_p4_py Gen_p4_pz Gen_p4_E", "Gen_"),
        ("Gen_px Gen_py Gen_pz Gen_E", "Gen"),
        ("GenAux.px GenAux.py GenAux.pz GenAux.e", "GenAuxDyn."),
        ("px py pz E", ""),
        ("p4_px p4_py p4_pz p4_E", ""),
    ],
)
def test_a_status_under_another_prefix(momentum, labels, tmp_path):
    branches = dict(zip(momentum.split(), RHO.values(), strict=True))
    branches |= {f"{labels}Status": [[2, 1, 1]], f"{labels}PdgId": CODES}
    particles = awkjet.read(write_root(tmp_path / "in.root", t=branches), fields="*")
    assert pts(particles) == [[50]]
    assert particles.PdgId.tolist() == [[211, -211]]


@pytest.mark.parametrize("status", [[[83, 84, 91]], [[62, 84, 23]]])
def test_pythias_own_codes_for_final_particles(status, file_of):
    fields = {"status": status, "pdgId": CODES}
    assert pts(awkjet.read(file_of(**fields))) == [[100]]
    assert pts(awkjet.final_state(ak.zip(RHO | fields))) == [[100]]
    assert pts(ak.zip(RHO | fields)) == [[100]]


@pytest.mark.parametrize("status", [[[0, 0, 0]], [[21, 23, 23]], [[12, 83, 91]]])
def test_no_final_particle_is_no_empty_event(status, file_of):
    with pytest.raises(ValueError, match=r"no particle is final.*select='all'"):
        awkjet.read(file_of(status=status, pdgId=CODES))


@pytest.mark.parametrize("status", [0, 1, [[0, 1, 1]]])
def test_tracks_with_serial_numbers(status, file_of):
    assert pts(awkjet.read(file_of(status=status, id=[[1, 2, 3]]))) == [[100]]
    assert pts(ak.zip(RHO | {"status": status, "id": [[11, 12, 13]]})) == [[100]]
    path = file_of(status=status, id=[[11, 12, 13]])
    if status:
        with pytest.raises(ValueError, match="otherwise select='all'"):
            awkjet.read(path)
    assert pts(awkjet.read(path, select="all" if status else None)) == [[100]]


@pytest.mark.parametrize(
    "code", [5100039, *(k + nu for k in (2e6, 4e6, 9.9e6) for nu in (12, 14, 16))]
)
def test_stable_particles_that_cms_does_not_see(code, file_of):
    fields = {"status": 1, "pdgId": [[int(code), 211, -int(code)]]}
    assert awkjet.read(file_of(**fields)).px.tolist() == [[30]]
    assert awkjet.final_state(ak.zip(RHO | fields)).px.tolist() == [[30]]
    assert ak.count(awkjet.final_state(ak.zip(RHO | fields), "final").px) == 3


def test_padding_masks_and_ghosts_are_no_mixed_record():
    record = ak.zip(RHO | {"status": [[2, 1, 1]], "pdgId": CODES})
    final = record.status == 1
    assert pts(ak.mask(record, final)) == pts(awkjet.weighted(record, final)) == [[50]]
    assert awkjet.final_state(ak.pad_none(record, 5)).px.tolist() == [[30, 20]]
    jets = awkjet.cluster(record[final], ghosts={"truth": record})
    assert jets.truth_index.tolist() == [[[0, 1, 2]]]


def test_a_pruned_record_needs_a_choice(tmp_path):
    record = ak.zip({**prefixed(""), "status": 1, "pdgId": 22})
    branches = NANO | prefixed("GenPart_", record) | prefixed("Jet_")
    path = write_root(tmp_path / "in.root", Events=branches)
    with pytest.raises(ValueError, match=r"pruned.*select='visible'"):
        awkjet.read(path, collection="GenPart")
    particles = awkjet.read(path, collection="GenPart", select="visible")
    assert particles.pt.tolist() == PARTICLES.pt.tolist()


@pytest.mark.parametrize(
    ("name", "title", "holds"),
    [
        ("PFCand", "", "only the constituents of fat jets"),
        ("PFCands", "interesting particles from AK8 jets", "particles from AK8 jets"),
    ],
)
def test_candidates_of_some_jets_are_no_default(
    name, title, holds, tmp_path, capsys, monkeypatch
):
    path = write_root(tmp_path / "in.root", Events=NANO | {name: PARTICLES})
    # Uproot cannot set a title.
    monkeypatch.setattr(uproot.behaviors.TBranch.TBranch, "title", title)

    with pytest.raises(ValueError, match=f"{holds}.*collection='{name}'"):
        awkjet.read(path)
    assert awkjet.read(path, collection=name).pt.tolist() == PARTICLES.pt.tolist()
    assert main(["inspect", str(path)]) == 0
    printed = capsys.readouterr().out
    assert holds in printed
    assert "default" not in printed


@pytest.mark.parametrize("suffix", [".root", ".parquet"])
def test_an_earlier_output_is_no_input(suffix, tmp_path, capsys):
    source = write_root(tmp_path / "a.root", t=prefixed("Jet_"))
    assert cluster(source, tmp_path / f"jets{suffix}") == 0
    message = refused(tmp_path, capsys, tmp_path / "*.*", tmp_path / "again.root")
    assert f"jets{suffix} is an output of awkjet" in message
    assert ak.num(awkjet.read(tmp_path / f"jets{suffix}")).tolist() == [2, 0, 1]


def test_files_with_different_collections(tmp_path):
    for name in ("Track", "Tower"):
        write_root(tmp_path / f"{name}.root", t=prefixed(f"{name}_"))
    with pytest.raises(ValueError, match=r"collection Tower but .* has Track"):
        awkjet.read(tmp_path / "*.root")
