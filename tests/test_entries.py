"""Ranges of entries, kept branches, and chunks that say where they are from."""

import awkward as ak
import numpy as np
import pytest
import uproot
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.events import sample
from support.files import PARTICLES, cluster, hepmc, les_houches, prefixed, write_root

import awkjet

EVENTS = ak.to_packed(sample("dijet")[:9, :3])
BRANCHES = prefixed("P_", EVENTS) | {"weight": np.arange(9) + 0.5}


def rntuple(path):
    with uproot.recreate(path) as file:
        ntuple = file.mkrntuple("t", ak.Array(BRANCHES)[:4])
        ntuple.extend(ak.Array(BRANCHES)[4:])


WRITERS = {
    "tree": lambda path: write_root(path, 3, t=BRANCHES),
    "rntuple": rntuple,
    "parquet": lambda path: ak.to_parquet(ak.Array(BRANCHES), path, row_group_size=4),
    "hepmc": lambda path: path.write_text(hepmc(*["GEV"] * 9)),
    "lhe": lambda path: path.write_text(les_houches(EVENTS)),
}


@pytest.mark.parametrize("chunk_bytes", [1, 10**6])
@pytest.mark.parametrize("kind", WRITERS)
def test_a_range_is_a_slice(kind, chunk_bytes, tmp_path, monkeypatch, request):
    if kind == "lhe":
        request.getfixturevalue("pylhe")
    if kind == "hepmc":
        pytest.importorskip("pyhepmc")
    monkeypatch.setattr("awkjet.io.readers.table.CHUNK_BYTES", chunk_bytes)
    paths = [str(tmp_path / name) for name in "ab"]
    for name in "ab":
        WRITERS[kind](tmp_path / name)
    keep = ["event", "weight"] if kind == "hepmc" else ["weight"]
    whole = awkjet.read(paths, keep=keep)

    @settings(max_examples=12, suppress_health_check=list(HealthCheck))
    @given(st.integers(0, 20), st.integers(0, 20), st.none() | st.integers(1, 10))
    def check(start, count, step):
        wanted = {"entry_start": start, "entry_stop": start + count, "keep": keep}
        part = awkjet.read(paths, **wanted)
        assert part.tolist() == whole[start : start + count].tolist()
        assert part.type.content == whole.type.content
        chunks = list(awkjet.iterate(paths, step_size=step, **wanted))
        assert [row for chunk in chunks for row in chunk.tolist()] == part.tolist()
        for chunk, later in zip(chunks, [*chunks[1:], None], strict=True):
            said = chunk.attrs
            own = whole[9 * paths.index(said["file"]) :][:9]
            assert (
                chunk.tolist() == own[said["entry_start"] : said["entry_stop"]].tolist()
            )
            if step:
                is_last = later is None or later.attrs["file"] != said["file"]
                assert len(chunk) == step or (is_last and len(chunk) < step)

    check()


def test_keep(tmp_path):
    extras = {
        "genWeight": [1.5, -1, 2],
        "label_a": [True, False, True],
        "v": [[1], [], [2, 3]],
    }
    path = write_root(tmp_path / "in.root", t=prefixed("P_") | extras)
    events = awkjet.read(path, keep=["genweight", "label_*", "v"])
    assert {name: events[name].tolist() for name in events.fields[1:]} == extras
    assert ak.almost_equal(
        awkjet.cluster(events.particles).pt, awkjet.cluster(PARTICLES).pt
    )
    assert ak.almost_equal(events.particles.px, awkjet.read(path).px)

    with pytest.raises(ValueError, match="'genWieght'; the closest are genWeight"):
        awkjet.read(path, keep="genWieght")
    other = write_root(
        tmp_path / "other.root", t=prefixed("P_") | {"genWeight": [1, 2, 3]}
    )
    with pytest.raises(ValueError, match=r"genWeight is float64 in .* but int64 in"):
        awkjet.iterate([path, other], keep="genWeight")


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ({"entry_stop": -1}, "entry_stop must be at least 0"),
        ({"entry_start": 5, "entry_stop": 0}, "entry_stop=0 is before entry_start=5"),
    ],
)
def test_bad_ranges(wanted, message):
    with pytest.raises(ValueError, match=message):
        awkjet.read("data/dijet.root", **wanted)


def test_the_commands_range_counts_within_each_output(tmp_path):
    paths = [write_root(tmp_path / f"{name}.root", 3, t=BRANCHES) for name in "ab"]
    options = ["--entry-start", "7", "--entry-stop", "11", "--keep", "weight"]
    assert cluster(paths, tmp_path / "jets.root", *options) == 0
    with uproot.open({tmp_path / "jets.root": "Events"}) as tree:
        assert tree["weight"].array().tolist() == [7.5, 8.5, 0.5, 1.5]
        assert tree["event"].array().tolist() == [7, 8, 9, 10]
    assert cluster(paths, f"{tmp_path}/each/", *options) == 0
    assert ak.from_parquet(tmp_path / "each/b.parquet").weight.tolist() == [7.5, 8.5]
    assert cluster(paths, f"{tmp_path}/each/", *options[2:], "--resume") == 1
    assert cluster(paths, tmp_path / "none.root", "--entry-start", "99") == 0
    assert len(awkjet.read(tmp_path / "none.root")) == 0
