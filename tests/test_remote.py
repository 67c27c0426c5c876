"""Inputs and outputs behind URLs, lists of inputs, and files that are open already."""

import gzip
import io
import shutil
import sys
from pathlib import Path

import awkward as ak
import fsspec
import numpy as np
import pyarrow.parquet
import pytest
import uproot
from support.events import sample, stored
from support.files import (
    PARTICLES,
    cluster,
    hepmc,
    les_houches,
    prefixed,
    refused,
    write_root,
)
from support.server import serving

import awkjet

pytest.importorskip("aiohttp")
MOMENTUM = ["pt", "eta", "phi", "mass"]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """Most of each file is columns that clustering does not need."""
    folder = tmp_path_factory.mktemp("originals")
    particles = ak.concatenate([stored("dijet"), stored("ttbar")])
    noise = np.random.default_rng(1).random(ak.count(particles.pt))
    branches = prefixed("P_", particles[MOMENTUM])
    branches |= {
        f"other{k}": ak.unflatten(noise + k, ak.num(particles)) for k in range(3)
    }
    write_root(folder / "tree.root", 6, Events=branches)
    with uproot.recreate(folder / "ntuple.root") as file:
        file.mkrntuple("Events", ak.Array(branches))
    ak.to_parquet(ak.Array(branches), folder / "in.parquet", row_group_size=50)
    (folder / "in.lhe.gz").write_bytes(
        gzip.compress(les_houches(sample("dijet")[:60]).encode(), 1)
    )
    return folder


@pytest.fixture
def server(originals, tmp_path, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "local").mkdir()
    monkeypatch.chdir(tmp_path / "local")
    with serving(Path(shutil.copytree(originals, tmp_path / "served"))) as running:
        yield running


@pytest.fixture(params=["tree.root", "ntuple.root", "in.parquet", "in.lhe.gz"])
def name(request):
    if "lhe" in request.param:
        request.getfixturevalue("pylhe")
    return request.param


def needed_bytes(path):
    if path.name == "tree.root":
        with uproot.open({path: "Events"}) as tree:
            return sum(tree[f"P_{x}"].compressed_bytes for x in MOMENTUM)
    if path.name == "ntuple.root":
        with uproot.open({path: "Events"}) as ntuple:
            (columns,) = ntuple.page_link_list
            return sum(
                x.locator.num_bytes for column in columns[:8] for x in column.pages
            )
    if path.name == "in.parquet":
        footer = pyarrow.parquet.read_metadata(path)
        groups = map(footer.row_group, range(footer.num_row_groups))
        return sum(
            group.column(k).total_compressed_size for group in groups for k in range(4)
        )
    return path.stat().st_size


def test_only_the_needed_columns_are_fetched(server, name):
    url, path = f"{server.url}/{name}", server.folder / name
    for use in (
        lambda: awkjet.read(url, fields=()),
        lambda: list(awkjet.iterate(url, step_size=7, fields=())),
        lambda: cluster(url, "remote.parquet"),
    ):
        server.sent = 0
        use()
        assert 0.99 < server.sent / needed_bytes(path) < 1.2
    assert ak.array_equal(awkjet.read(url), awkjet.read(path))
    assert cluster(path, "local.parquet") == 0
    assert ak.array_equal(
        ak.from_parquet("remote.parquet"), ak.from_parquet("local.parquet")
    )


@pytest.mark.parametrize("name", ["tree.root", "in.parquet"])
def test_a_range_fetches_only_its_part(server, name):
    particles = awkjet.read(f"{server.url}/{name}", entry_start=110, entry_stop=120)
    assert ak.array_equal(particles, awkjet.read(server.folder / name)[110:120])
    assert server.sent < 0.4 * needed_bytes(server.folder / name)


@pytest.mark.parametrize("fault", ["drop", "short", "error"])
@pytest.mark.parametrize("share", [0, 0.6])
def test_a_failing_connection(server, name, fault, share, capfd):
    server.fault, server.allowance = fault, share * needed_bytes(server.folder / name)
    message = refused(Path(), capfd, f"{server.url}/{name}", "jets.root")
    assert f"cannot read {server.url}/{name}: the transfer failed" in message


def test_true_causes(server):
    with pytest.raises(FileNotFoundError, match=r"absent\.root: no such file"):
        awkjet.read(f"{server.url}/absent.root")
    server.token = "secret"
    with pytest.raises(ValueError, match=r"403.*Forbidden"):
        awkjet.read(f"{server.url}/tree.root")
    options = {"headers": {"Authorization": "secret"}}
    assert len(awkjet.read(f"{server.url}/tree.root", storage_options=options))


def test_a_server_that_is_gone(tmp_path):
    with serving(tmp_path) as server:
        pass
    with pytest.raises(ValueError, match=r"the transfer failed.*[Cc]onnect"):
        awkjet.read(f"{server.url}/in.root")


def test_a_server_without_ranges(server):
    server.has_ranges = False
    with pytest.raises(ValueError, match="put simplecache:: before"):
        awkjet.read(f"{server.url}/tree.root")
    particles = awkjet.read(f"simplecache::{server.url}/tree.root")
    assert ak.array_equal(particles, awkjet.read(server.folder / "tree.root"))


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec_xrootd", None)
    with pytest.raises(
        ImportError, match=r"root://127\.0\.0\.1//in\.root.*fsspec.xrootd"
    ):
        awkjet.read("root://127.0.0.1//in.root:Events")
    with pytest.raises(ValueError, match="Protocol not known: htp"):
        awkjet.read("htp://127.0.0.1/in.root")


def test_secrets_stay_out_of_outputs_and_messages(server, capfd):
    server.token = "secret"
    url = server.url.replace("//", "//me:hidden@") + "/tree.root?authz=secret"
    assert cluster(url.replace("?", ":Events?"), "jets/") == 0
    said = str(ak.from_parquet("jets/tree.parquet").attrs) + str(
        next(awkjet.iterate(url)).attrs
    )
    server.fault = "error"
    said += refused(Path(), capfd, url, "other.root")
    assert f"{server.url}/tree.root" in said
    assert "secret" not in said
    assert "hidden" not in said


def test_a_token_may_hold_a_colon(server):
    server.token = "zteos64:secret"
    for name in ("tree.root", "tree.root:Events"):
        url = f"{server.url}/{name}?authz={server.token}"
        assert len(awkjet.read(url, entry_stop=2)) == 2


def test_no_message_holds_a_query(server, capfd):
    (server.folder / "jets.toml").write_text("x = [")
    url, config = f"{server.url}/tree.root", f"{server.url}/jets.toml"
    said = refused(Path(), capfd, url, "out.root", "--config", f"{config}?a=secret")
    assert f"{config}: it is not valid TOML" in said
    with pytest.raises(SystemExit):
        cluster(url, "out.root", "--oops", f"{url}?a=secret")
    assert capfd.readouterr().err.endswith(f"--oops {url}\n")
    with pytest.raises(FileNotFoundError, match=r"/no\.root: no such file"):
        awkjet.read(f"{server.url}/no.root?secret")


def test_an_input_is_not_replaced_under_another_token(server, capfd):
    url = f"{server.url}/tree.root"
    said = refused(Path(), capfd, f"{url}?a=read", f"{url}?a=write", "--overwrite")
    assert "it is an input" in said


def test_an_open_file_may_not_be_given_twice(originals):
    path = originals / "tree.root"
    with uproot.open(path) as file, path.open("rb") as raw:
        for files in ([file, file["Events"]], [raw, raw]):
            with pytest.raises(ValueError, match="given twice"):
                awkjet.read(files)


def test_patterns(server):
    shutil.copy(server.folder / "tree.root", server.folder / ".hidden.root")
    found = [
        chunk.attrs["file"] for chunk in awkjet.iterate(f"{server.url}/*.root:Events")
    ]
    assert found == [f"{server.url}/ntuple.root", f"{server.url}/tree.root"]
    with pytest.raises(ValueError, match="given twice"):
        awkjet.read([f"{server.url}/t*.root", f"{server.url}/tree.root"])


@pytest.mark.parametrize("output", ["jets/{stem}.root", "URL/jets/"])
def test_resuming(server, output, capfd):
    inputs, output = f"{server.url}/*.root", output.replace("URL", server.url)
    assert cluster(f"{server.url}/tree.root", output) == 0
    assert cluster(inputs, output, "--resume") == 0
    assert "Skipping 1 " in capfd.readouterr().out
    server.sent = 0
    assert cluster(inputs, output, "--resume") == 0
    assert "Skipping 2 " in capfd.readouterr().out
    assert server.sent < needed_bytes(server.folder / "tree.root") / 4

    content = bytearray((server.folder / "tree.root").read_bytes())
    content[len(content) // 2] ^= 1
    (server.folder / "tree.root").write_bytes(content)
    assert "has changed" in refused(Path(), capfd, inputs, output, "--resume")


def test_workers(server):
    pytest.importorskip("distributed")
    options = ["--observables", "tau21", "--min-pt", "50"]
    assert (
        cluster(f"{server.url}/tree.root", "a.parquet", *options, "--workers", "1") == 0
    )
    assert cluster(server.folder / "tree.root", "b.parquet", *options) == 0
    assert ak.array_equal(
        *map(ak.from_parquet, ("a.parquet", "b.parquet")), equal_nan=True
    )


def test_uploads(server, capfd):
    source = server.folder / "tree.root"
    assert cluster(source, f"{server.url}/jets.root") == 0
    assert len(awkjet.read(server.folder / "jets.root")) == len(awkjet.read(source))
    assert "it exists" in refused(
        server.folder, capfd, source, f"{server.url}/jets.root"
    )
    same = f"{server.url}/tree.root"
    assert "it is an input" in refused(server.folder, capfd, same, same, "--overwrite")
    server.is_writable = False
    assert "403" in refused(server.folder, capfd, source, f"{server.url}/more.root")


def test_a_failed_upload_leaves_the_old_file(tmp_path, monkeypatch):
    system, folder = fsspec.filesystem("memory"), f"memory://{tmp_path.name}"
    awkjet.write(f"{folder}/out.root", {"P": PARTICLES})

    def half(content, copy, _):
        copy.write(content.read(100))
        raise ConnectionResetError("the line went dead")

    monkeypatch.setattr(shutil, "copyfileobj", half)
    with pytest.raises(OSError, match=r"cannot write memory://.*went dead"):
        awkjet.write(f"{folder}/out.root", {"P": PARTICLES[:1]}, overwrite=True)
    assert len(system.ls(folder)) == 1
    (chunk,) = awkjet.iterate(f"{folder}/*.root")
    assert (len(chunk), chunk.attrs["file"]) == (3, f"{folder}/out.root")


@pytest.fixture
def trees(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parts = {"one": PARTICLES[:1], "folder/two": PARTICLES[1:]}
    return write_root(
        Path("in.root"), **{k: prefixed("P_", x) for k, x in parts.items()}
    )


def test_trees_in_names(trees):
    assert (
        awkjet.read(["in.root:one", "*.root:/folder/two"]).pt.tolist()
        == PARTICLES.pt.tolist()
    )
    for given in (
        "in.root:folder",
        "in.root:Folder/TWO",
        "in.root:folder/two;1",
        {trees: "folder/two"},
    ):
        assert len(awkjet.read(given)) == 2
    with pytest.raises(ValueError, match="no tree 'one;2'"):
        awkjet.read("in.root:one;2")
    with pytest.raises(
        ValueError, match="with the tree one, but also with tree='folder'"
    ):
        awkjet.read("in.root:one", tree="folder")
    for odd in ("a.root:b", "c::d", "@e"):
        shutil.copy(trees, odd)
        assert len(awkjet.read(odd, tree="one")) == 1


def test_patterns_follow_links_to_folders(trees):
    Path("links").mkdir()
    Path("links/up").symlink_to("..")
    assert len(awkjet.read(f"links/*/{trees}:one")) == 1


@pytest.mark.usefixtures("trees")
def test_lists_of_inputs():
    Path("list.txt").write_bytes(
        b'\xef\xbb\xbf# signal\r\n"in.root:one" \r\n\r\ni*.root:folder'
    )
    assert awkjet.read("@list.txt").pt.tolist() == PARTICLES.pt.tolist()
    assert cluster("@list.txt", "jets.parquet") == 0
    for content, cause in {
        "in.root".encode("utf-16"): "not UTF-8",
        b"# none": "lists no inputs",
        b"@list.txt": "another list",
    }.items():
        Path("list.txt").write_bytes(content)
        with pytest.raises(ValueError, match=cause):
            awkjet.read("@list.txt")


def test_open_files_and_trees(trees, originals):
    with uproot.open(trees) as file, trees.open("rb") as raw:
        assert (
            awkjet.read([file["one"], file["folder"]]).pt.tolist()
            == PARTICLES.pt.tolist()
        )
        assert (
            len(awkjet.read(file, tree="one")) == len(awkjet.read(raw, tree="one")) == 1
        )
        tree = file["one"]
        with pytest.raises(TypeError, match="not a branch"):
            awkjet.read(tree["P_pt"])
    for closed in (tree, raw):
        with pytest.raises(ValueError, match="has been closed"):
            awkjet.read(closed)
    with uproot.open({originals / "ntuple.root": "Events"}) as ntuple:
        parquet = io.BytesIO((originals / "in.parquet").read_bytes())
        assert ak.array_equal(awkjet.read(ntuple), awkjet.read(parquet))


def test_open_texts(tmp_path):
    pytest.importorskip("pyhepmc")
    (path := tmp_path / "in.gz").write_bytes(
        gzip.compress(hepmc("GEV", "MEV").encode())
    )
    with gzip.open(path) as file:
        assert len(awkjet.read(file)) == 2
    with path.open("rb") as file, pytest.raises(ValueError, match="pass its name"):
        awkjet.read(file)
    with path.open() as file, pytest.raises(TypeError, match="mode 'rb'"):
        awkjet.read(file)
