"""A damaged file gives the right particles or a refusal, as far as its format can tell."""

import bz2
import gzip
import lzma
import re
from pathlib import Path

import awkward as ak
import fsspec
import numpy as np
import pyarrow.parquet
import pytest
import uproot
from hypothesis import given, settings
from hypothesis import strategies as st
from support.files import PARTICLES, cluster, hepmc, prefixed, write_root

import awkjet
from awkjet.io.readers import arrow

RNTUPLE = Path(__file__).parent / "reference" / "particles-rntuple.root"
MANY = ak.to_packed(PARTICLES[np.arange(60) % 3])  # enough for ROOT to compress
HEPMC = hepmc("GEV", "MEV", "GEV").encode()
HEPMC2 = b"""
HepMC::Version 2.06.09
HepMC::IO_GenEvent-START_EVENT_LISTING
%s%sHepMC::IO_GenEvent-END_EVENT_LISTING
""" % tuple(
    b"""E %d -1 -1 -1 -1 0 -1 1 0 0 0 1 2.5
N 1 "Weight"
U GEV MM
V -1 0 0 0 0 0 1 2 0
P 1 23 3 0 0 13 0 2 0 0 -1 0
P 2 22 8 0 0 8 0 1 0 0 0 0
P 3 211 -5 0 0 5 0 1 0 0 0 1 1 501
"""
    % number
    for number in (7, 8)
)


def tree(compression):
    def write(path):
        with uproot.recreate(path, compression=compression) as file:
            file.mktree("t", {"P": MANY.type.content}).extend({"P": MANY})

    return write


def parquet(path):
    table = ak.to_arrow_table(ak.Array({"p": MANY}), extensionarray=False)
    pyarrow.parquet.write_table(table, path, 40, write_page_checksum=True)


def holding(data):
    return lambda path: path.write_bytes(data)


def zstd(path):
    with fsspec.open(path, "wb", compression="zstd") as file:
        file.write(HEPMC)


FILES = {
    "zlib.root": tree(uproot.ZLIB(1)),
    "lz4.root": tree(uproot.LZ4(1)),
    "lzma.root": tree(uproot.LZMA(1)),
    "rntuple.root": holding(RNTUPLE.read_bytes()),
    "in.parquet": parquet,
    "in.hepmc3": holding(HEPMC),
    "in.hepmc2": holding(HEPMC2),
    "in.hepmc.gz": holding(gzip.compress(HEPMC, mtime=0)),
    "in.hepmc.bz2": holding(bz2.compress(HEPMC)),
    "in.hepmc.xz": holding(lzma.compress(HEPMC)),
    "in.hepmc.zst": zstd,
}


def cut(data, place, _):
    return data[:place]


def flip(data, place, size):
    return data[:place] + bytes([data[place] ^ 1 << size % 8]) + data[place + 1 :]


def zero(data, place, size):
    return (data[:place] + bytes(size) + data[place + size :])[: len(data)]


def outcome(path, data):
    """The particles, or None after a refusal that names the file."""
    path.write_bytes(data)
    try:
        return awkjet.read(path).tolist()
    except ValueError as error:
        message = str(error)
    assert path.name in message
    return None


def is_unguarded(name, damage):
    """Whether the format cannot tell this damage from other particles."""
    if re.search("hepmc[23]$", name):
        return damage is flip  # a digit may become another
    if name.endswith(".zst"):
        return damage is not cut  # its checksum is optional, and absent here
    return False


@pytest.mark.parametrize("name", FILES)
def test_damage_is_refused_or_harmless(name, tmp_path):
    if "hepmc" in name:
        pytest.importorskip("pyhepmc")
    path = tmp_path / name
    FILES[name](path)
    data = path.read_bytes()
    right = outcome(path, data)
    assert right

    @settings(max_examples=settings().max_examples // 2)
    @given(
        st.sampled_from([cut, flip, zero]),
        st.integers(0, len(data) - 1),
        st.integers(1, 64),
    )
    def check(damage, place, size):
        found = outcome(path, damage(data, place, size))
        if found is None or is_unguarded(name, damage):
            return
        # A listing that is cut between events is a shorter one without its end line.
        is_shorter = damage is cut and name.startswith("in.hepmc")
        assert found == (right[: len(found)] if is_shorter else right)

    check()


def refusal(path, data):
    path.write_bytes(data)
    with pytest.raises(ValueError, match="damaged") as caught:
        awkjet.read(path)
    return str(caught.value)


def test_a_basket_that_claims_half_a_gigabyte(tmp_path):
    FILES["zlib.root"](path := tmp_path / "in.root")
    with uproot.open(path) as file:
        size_in_key = file["t"]["P_pt"].member("fBasketSeek")[0] + 6
    assert "a basket" in refusal(path, flip(path.read_bytes(), size_in_key, 5))


def test_rntuple_checksums(tmp_path):
    assert ak.almost_equal(awkjet.read(RNTUPLE).mass, PARTICLES.mass)
    with uproot.open(RNTUPLE) as file:
        ntuple = file["Events"]
        link = ntuple.footer.cluster_group_records[0].page_list_link
        places = {
            "a page": ntuple.page_link_list[0][1].pages[0].locator.offset,
            "a list of pages": link.locator.offset + link.locator.num_bytes - 2,
        }
    for what, place in places.items():
        message = refusal(tmp_path / what, flip(RNTUPLE.read_bytes(), place, 0))
        assert f"{what} does not match its checksum" in message


def test_our_parquet_has_checksums_which_we_verify(tmp_path):
    source = write_root(tmp_path / "in.root", t=prefixed("P_"))
    output = tmp_path / "jets.parquet"
    assert cluster(source, output) == 0
    pt = pyarrow.parquet.read_metadata(output).row_group(0).column(0)
    last = pt.data_page_offset + pt.total_compressed_size - 1
    assert "checksum" in refusal(output, flip(output.read_bytes(), last, 0))


@pytest.mark.parametrize(
    ("name", "compress"),
    [("in.gz", gzip.compress), ("in.bz2", bz2.compress), ("in.xz", lzma.compress)],
)
def test_a_later_stream_of_an_archive(name, compress, tmp_path):
    pytest.importorskip("pyhepmc")
    stream = compress(HEPMC)
    assert len(outcome(tmp_path / name, stream + stream)) == 6
    refusal(tmp_path / name, stream + flip(stream, 0, 0))


@pytest.mark.parametrize("text", [HEPMC, HEPMC2])
def test_hepmc_may_end_only_between_events(text, tmp_path):
    pytest.importorskip("pyhepmc")
    right = outcome(tmp_path / "in", text)
    last_event, end_line = text.rindex(b"\nE ") + 1, text.rindex(b"HepMC::")
    assert outcome(tmp_path / "in", text[:last_event]) == right[:-1]
    for place in range(last_event + 1, end_line):
        (tmp_path / "in").write_bytes(text[:place])
        with pytest.raises(ValueError, match="truncated"):
            awkjet.read(tmp_path / "in")
    for place in (end_line, end_line + 3, end_line + 20):
        assert outcome(tmp_path / "in", text[:place]) == right
    assert outcome(tmp_path / "in", text[:end_line] * 2) == right * 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"E 7", b"e 7"),
        (b"E 8", b"D 8"),
        (b"U MEV", b"U mev"),
        (b"8000 0 0", b"8.0.0 0 0"),
        (b"8000 0 0", b"8000 0"),
        (b"W 2.5", b"W \0\0\0"),
    ],
)
def test_hepmc_that_its_own_parser_would_take(old, new, tmp_path):
    pytest.importorskip("pyhepmc")
    assert outcome(tmp_path / "in", HEPMC.replace(old, new)) is None


def test_hepmc_that_would_crash_its_own_parser(tmp_path):
    pytest.importorskip("pyhepmc")
    refusal(tmp_path / "in", HEPMC2.replace(b"0 0 -1 0\n", b"0 0 -5 0\n"))
    vertex = b"V -1 0 [999999999]\nP 2 -1"
    refusal(tmp_path / "in", HEPMC.replace(b"P 2 1", vertex))


@pytest.mark.parametrize(
    ("owner", "name", "error"),
    [
        (arrow, "extract", KeyError("our fault")),
        (arrow, "columns", TypeError("our fault")),
        (pyarrow.parquet, "ParquetFile", NotImplementedError("no LZO")),
        (pyarrow.parquet, "ParquetFile", OSError(5, "Input/output error")),
    ],
)
def test_other_failures_are_not_called_damage(
    owner, name, error, tmp_path, monkeypatch
):
    def fail(*_, **__):
        raise error

    parquet(tmp_path / "in")
    monkeypatch.setattr(owner, name, fail)
    with pytest.raises(ValueError, match=error.args[-1]) as caught:
        awkjet.read(tmp_path / "in")
    assert "damaged" not in caught.value.args[1]
