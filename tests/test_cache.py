"""The files of compiled kernels: damage, sharing, and folders that cannot be written."""

import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import event
from support.processes import python

import awkjet
from awkjet._kernels.compiler import cache, cache_folder, kernel

KEY = cache.Key("kernel", "tools", "variant", "code")


def triple(x):
    return 3 * x


def compiles(function=triple, argument=2, expected=6):
    """Whether a first call compiles. A new `kernel` knows only what is on disk."""
    with event.install_recorder("numba:compile") as recorder:
        assert kernel(function)(argument) == expected
    return bool(recorder.buffer)


@pytest.fixture
def folders(tmp_path, monkeypatch):
    folders = [tmp_path / "first", tmp_path / "second"]
    monkeypatch.setattr(cache, "_folders", lambda: folders)
    return folders


def damaged(content, random):
    at = random.integers(len(content))
    yield b""
    yield content[:at]
    yield content[:at] + bytes(4096) + content[at + 4096 :]
    flipped = bytearray(content)
    flipped[at] ^= 1 << random.integers(8)
    yield bytes(flipped)


@pytest.mark.parametrize("seed", range(5))
def test_damage_is_healed(folders, seed):
    assert compiles()
    (path,) = folders[0].iterdir()
    for content in damaged(path.read_bytes(), np.random.default_rng(seed)):
        path.write_bytes(content)
        assert compiles()
        assert not compiles()


def test_a_file_under_the_name_of_another_is_damage(folders):
    compiles(), compiles(argument=2.0)
    one, other = folders[0].iterdir()
    other.write_bytes(one.read_bytes())
    assert compiles() + compiles(argument=2.0) == 1


def test_readers_see_whole_files_among_concurrent_writers(folders):
    contents = [bytes([k]) * 100_000 * k for k in range(1, 5)]
    cache.write(KEY, contents[0])

    def write_and_read(content):
        cache.write(KEY, content)
        return cache.read(KEY)

    with ThreadPoolExecutor(4) as pool:
        found = set(pool.map(write_and_read, contents * 25))
    # Windows may refuse to open a file while it is being replaced.
    assert found <= {*contents, *([None] if os.name == "nt" else [])}
    assert [path.name for path in folders[0].iterdir()] == [KEY.file_name]


def test_a_full_disk(folders, monkeypatch):
    def fill(path, _):
        path.write_text("the beginning")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill)
    assert compiles()
    assert not list(folders[0].iterdir())


def test_no_writable_folder_is_needed(folders):
    for folder in folders:
        folder.touch()  # a file in a folder's place stops even root from writing
    assert cache_folder() is None
    assert compiles()


def test_a_read_only_folder_is_read_and_the_next_is_written(folders, monkeypatch):
    compiles()
    (shared,) = folders[0].iterdir()
    is_writable = cache._is_writable
    monkeypatch.setattr(
        cache, "_is_writable", lambda f: f != folders[0] and is_writable(f)
    )
    assert cache_folder() == folders[1]
    assert not compiles()
    shared.write_bytes(b"")
    assert compiles()
    assert not compiles()
    assert not shared.read_bytes()


def test_files_are_as_readable_as_any_other(folders, tmp_path):
    compiles()
    (path,) = folders[0].iterdir()
    (tmp_path / "other").touch()
    assert path.stat().st_mode == (tmp_path / "other").stat().st_mode


def test_numba_cache_dir_is_filled_whatever_other_folders_hold(tmp_path, monkeypatch):
    compiles()
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert cache_folder() == tmp_path / "awkjet"
    assert compiles()
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


def test_only_other_versions_files_that_are_long_unused_are_pruned(folders):
    names = {
        "edited": KEY._replace(code="earlier").file_name,
        "other tools": KEY._replace(tools="earlier", variant="other").file_name,
        "abandoned": "half.tmp",
        "current": KEY._replace(variant="other").file_name,
        "not ours": "notes.txt",
    }
    in_use = KEY._replace(tools="theirs")
    cache.write(in_use, b"code")
    for name in names.values():
        (folders[0] / name).touch()
    for path in folders[0].iterdir():
        os.utime(path, (0, 0))
    assert cache.read(in_use) == b"code"
    cache.write(KEY, b"code")
    kept = {names["current"], names["not ours"], in_use.file_name, KEY.file_name}
    assert {path.name for path in folders[0].iterdir()} == kept


# A small kernel that calls a function in another file.
PROBE = """
import numpy as np
from awkjet._kernels import conversion
from awkjet._kernels.kinematics import Particles
ones = np.ones(1)
result = Particles.allocate(1, angles=True)
polar = conversion.Coordinates(pt_phi=True, eta=True, theta=False, rapidity=False, mass=True)
conversion.to_cartesian(polar, Particles(px=ones, py=ones, pz=ones, E=ones), result)
print(round(result.pz[0], 3))
"""


def test_the_cache_moves_with_the_package_and_lasts_until_its_code_changes(tmp_path):
    def probe(place):
        variables = {"NUMBA_CACHE_DIR": None, "NUMBA_DEBUG_CACHE": "1"}
        return python("-c", PROBE, PYTHONPATH=str(place), **variables)

    here, there = tmp_path / "here", tmp_path / "there"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(awkjet.__file__).parent, here / "awkjet", ignore=ignore)
    former = here / "awkjet" / "_kernels" / "__pycache__" / f"a.b_{0:016}-1.py311.1.nbc"
    former.parent.mkdir()
    former.touch()
    assert "data saved" in probe(here)
    assert len(list(here.rglob("*.nbc"))) == 1  # only what was used

    here.rename(there)
    for path in there.rglob("*"):
        os.utime(path, (0, 0))
    callee = there / "awkjet" / "_kernels" / "elementary.py"
    source = callee.read_text("utf-8")
    callee.write_text(f"# A comment\n{source}\nUNUSED = 1\n", "utf-8")
    output = probe(there)
    assert "data loaded" in output
    assert output.endswith("1.175")

    callee.write_text(source.replace("sinh = 0.5 *", "sinh = 1.00 *"), "utf-8")
    assert probe(there).endswith("2.35")
