"""The files of compiled kernels: damage, sharing, and folders that cannot be written."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import event

from awkjet._kernels.compiler import cache, cache_folder, kernel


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
    cache.write("a.nbc", contents[0])

    def write_and_read(content):
        cache.write("a.nbc", content)
        return cache.read("a.nbc")

    with ThreadPoolExecutor(4) as pool:
        found = set(pool.map(write_and_read, contents * 25))
    # Windows may refuse to open a file while it is being replaced.
    assert found <= {*contents, *([None] if os.name == "nt" else [])}
    assert [path.name for path in folders[0].iterdir()] == ["a.nbc"]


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
