"""The tree that the command writes: kept branches, and its use as a friend in ROOT."""

import json
import shutil
import subprocess
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
import uproot
from support import nano
from support.files import cluster, prefixed, refused, write_root

LISTS = ak.Array([[1.5], [], [2.5, 3.5]])
FRIENDS = """
void friends() {
    TChain events("Events"), narrow("Events"), wide("Events");
    for (auto stem : {"a", "b"}) {
        events.Add(Form("%s.root", stem));
        narrow.Add(Form("narrow/%s.root", stem));
        wide.Add(Form("wide/%s.root", stem));
    }
    events.AddFriend(&narrow, "narrow");
    events.AddFriend(&wide, "wide");
    TFile file("a.root");
    auto tree = file.Get<TTree>("Events");
    tree->AddFriend("new=Events", "narrow/a.root");

    std::ofstream out("found.txt");
    out.precision(17);
    auto print = [&](auto &&values) {
        for (double value : values) out << value << " ";
        out << "\\n";
    };
    auto lists = [&](TTree &source, const char *name) {
        TTreeReader reader(&source);
        TTreeReaderArray<double> values(reader, name);
        while (reader.Next()) print(values);
        ROOT::RDataFrame(source).Foreach([&](const ROOT::RVecD &v) { print(v); }, {name});
    };
    lists(*tree, "new.Jet_pt");
    lists(events, "narrow.Jet_pt");
    lists(events, "wide.Jet_pt");
    print(*ROOT::RDataFrame(*tree).Take<int>("new.nJet"));
}
"""


@pytest.fixture(autouse=True)
def _small_chunks_in_a_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("awkjet.io.readers.table.CHUNK_BYTES", 1)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def _friends():
    nano.write_nano("a.root", 6)
    nano.write_nano("b.root", 3)
    for folder, R in {"narrow": "0.4", "wide": "1"}.items():
        options = ["-R", R, "--min-pt", "5"]
        assert cluster("?.root", folder + "/{stem}.root", *options) == 0


def column(path, name):
    with uproot.open(path) as file:
        return file["Events"][name].array()


@pytest.mark.usefixtures("_friends")
@pytest.mark.parametrize("name", ["Jet_pt", "JetConstituent_candIdx"])
def test_counters_are_shared_along_a_chain_but_not_among_friends(name):
    def counter(path):
        with uproot.open(path) as file:
            return file["Events"][name].count_branch.name

    usual = "n" + name.partition("_")[0]
    assert counter("narrow/a.root") == counter("narrow/b.root")
    assert len({usual, counter("narrow/a.root"), counter("wide/a.root")}) == 3
    counts = column("narrow/a.root", usual)
    assert counts.tolist() == ak.num(column("narrow/a.root", name)).tolist()


@pytest.mark.skipif(not shutil.which("root"), reason="needs ROOT: nox -s root")
@pytest.mark.usefixtures("_friends")
def test_friends_in_root():
    Path("friends.C").write_text(FRIENDS)
    subprocess.run(["root", "-l", "-b", "-q", "friends.C"], check=True)

    narrow, wide = (
        [column(f"{folder}/{stem}.root", "Jet_pt").tolist() for stem in "ab"]
        for folder in ("narrow", "wide")
    )
    counts = list(map(len, narrow[0]))
    assert counts != column("a.root", "nJet").tolist()
    lines = Path("found.txt").read_text().splitlines()
    assert [json.loads(f"[{','.join(line.split())}]") for line in lines] == [
        *narrow[0] * 2,
        *(narrow[0] + narrow[1]) * 2,
        *(wide[0] + wide[1]) * 2,
        counts,
    ]


@pytest.mark.parametrize(
    "kept",
    [
        {"nB": [1, 0, 7], "B_v": LISTS},
        {"nB": np.array([1, 0, 2], np.uint8), "B_v": LISTS},
        {"nB": [0.5, 1.5, 2.5], "B_v": LISTS, "B_w": LISTS[::-1]},
        {"nB": LISTS[::-1], "B_v": LISTS},
        {"nB_v": [7, 8, 9], "nB_v_": [4, 5, 6], "B_v": LISTS},
        {"nx": [7, 8, 9], "x": LISTS},
        {"event": LISTS, "run": [0.5, 1.5, 2.5]},
        {"a.b": LISTS, "c:d": [True, False, True], "e f": np.ones((3, 2))},
    ],
)
def test_kept_branches_are_unchanged(kept):
    ak.to_parquet(ak.Array(prefixed("P_") | kept), "in.parquet")
    assert cluster("in.parquet", "jets.root", "--keep", *kept) == 0
    for name, values in kept.items():
        assert ak.array_equal(column("jets.root", name), ak.Array(values))


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("new_pt", LISTS, "another --name"),
        ("nnew", [1, 2, 3], "another --name"),
        ("when", np.arange(3).astype("datetime64[ms]"), "it holds datetime64"),
        ("x[2]", [1, 2, 3], "brackets"),
    ],
)
def test_what_cannot_be_kept(name, values, cause, tmp_path, capfd):
    ak.to_parquet(ak.Array(prefixed("P_") | {name: values}), "in.parquet")
    options = ["--name", "new", "--keep", name]
    assert cause in refused(tmp_path, capfd, "in.parquet", "jets.root", *options)


def test_a_list_brings_its_usual_counter():
    counts = np.array([1, 0, 2], np.int32)
    write_root("in.root", 3, t=prefixed("P_") | {"nB": counts, "B_v": LISTS})
    assert cluster("in.root", "jets.root", "--keep", "B_v") == 0
    assert column("jets.root", "nB").tolist() == [1, 0, 2]
