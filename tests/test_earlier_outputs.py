"""Outputs of earlier runs and versions: opening them, and resuming over them.

The stored outputs are the first version's, from kept-format-1-input.root with
``--keep event,B_v``. They are never to be written again.
"""

import json
import os
import shutil
from pathlib import Path

import awkward as ak
import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
import uproot
from support.files import PARTICLES, cluster, refused

import awkjet

REFERENCE = Path(__file__).parent / "reference"
SOURCE = REFERENCE / "kept-format-1-input.root"
KEEP = ("--keep", "event,B_v")

each_format = pytest.mark.parametrize("suffix", [".parquet", ".root"])


@pytest.fixture(autouse=True)
def _in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def contents(path):
    if path.suffix == ".parquet":
        events = ak.from_parquet(path)
        return events, events.attrs["awkjet"]
    with uproot.open(path) as file:
        return file["Events"].arrays(), json.loads(file["awkjet"])


@each_format
def test_format_1_opens_whole_and_we_write_all_that_it_has(suffix):
    stored, fresh = REFERENCE / f"kept-format-1{suffix}", Path(f"jets{suffix}")
    assert ak.almost_equal(awkjet.read(stored).pt, awkjet.cluster(PARTICLES).pt)

    assert cluster(SOURCE, fresh, *KEEP) == 0
    (then, said_then), (now, said_now) = contents(stored), contents(fresh)
    assert then.B_v.tolist() == [[1.5], [], [2.5, 3.5]]
    for name in then.fields:
        assert then[name].type == now[name].type
        assert ak.almost_equal(then[name], now[name], rtol=1e-9)
    (input_then,), (input_now,) = said_then.pop("inputs"), said_now.pop("inputs")
    del said_then["version"], input_then["file"]
    assert said_then.items() <= said_now.items()
    assert input_then.items() <= input_now.items()


@each_format
def test_an_output_without_checksums_is_not_trusted(suffix, tmp_path, capfd):
    output = shutil.copy(REFERENCE / f"kept-format-1{suffix}", f"jets{suffix}")
    message = refused(tmp_path, capfd, SOURCE, output, *KEEP, "--resume")
    assert "from an earlier awkjet" in message
    assert "--overwrite" in message

    assert cluster(SOURCE, output, *KEEP, "--resume", "--overwrite") == 0
    assert "Skipping" not in capfd.readouterr().out
    assert cluster(SOURCE, output, *KEEP, "--resume") == 0
    assert "Skipping 1" in capfd.readouterr().out


def write_with_a_middle(path, pt):
    """One particle's pt lies 160 kB from either end."""
    filler = np.arange(20_000.0)[None].tolist()
    particle = {"P_pt": [[pt]], "P_eta": [[0.0]], "P_phi": [[0.0]], "P_mass": [[0.0]]}
    table = pa.table({"before": filler, **particle, "after": filler})
    pyarrow.parquet.write_table(table, path, compression="none", write_statistics=False)


@each_format
def test_an_input_may_move_but_not_change(suffix, tmp_path, capfd):
    output = f"jets{suffix}"
    write_with_a_middle("in", 10.0)
    assert cluster("in", output) == 0
    shutil.copyfile("in", "moved")
    assert cluster("moved", output, "--resume") == 0
    assert "Skipping 1" in capfd.readouterr().out

    before = Path("in").stat()
    write_with_a_middle("in", 20.0)
    os.utime("in", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "content of in has changed" in refused(
        tmp_path, capfd, "in", output, "--resume"
    )
    assert cluster("in", output, "--resume", "--overwrite") == 0
    assert awkjet.read(output).pt.tolist() == [[20]]
