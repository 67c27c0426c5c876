"""The files that keep compiled kernels. Trouble with one only costs a compilation.

Each file stands alone, with no index, and appears whole or not at all, so any number of
processes can share a folder without locks. Numba's own cache has neither a checksum nor
a use for folders that it cannot write to.
"""

from __future__ import annotations

import contextlib
import hashlib
import uuid
from pathlib import Path

from numba import config
from numba.misc.appdirs import AppDirs

_KERNELS = Path(__file__).parents[1]
_CHECKSUM_SIZE = hashlib.sha256().digest_size


def cache_folder() -> Path | None:
    """The folder that compiled kernels are written to; None if none can be written."""
    return next(filter(_is_writable, _folders()), None)


def _folders() -> list[Path]:
    of_user = AppDirs(appname="numba", appauthor=False).user_cache_dir
    parents = [config.CACHE_DIR, _KERNELS / "__pycache__", of_user]
    return [Path(parent, "awkjet") for parent in parents if parent]


def _is_writable(folder: Path) -> bool:
    probe = _temporary(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True


def _temporary(folder: Path) -> Path:
    # The tempfile module would make a file that other users cannot read.
    return folder / f"{uuid.uuid4().hex}.tmp"


def read(name: str) -> bytes | None:
    """The first sound file of this name, in the folders up to `cache_folder`."""
    for folder in _folders():
        with contextlib.suppress(OSError):
            stored = (folder / name).read_bytes()
            content = stored[_CHECKSUM_SIZE:]
            if stored[:_CHECKSUM_SIZE] == _checksum(name, content):
                _log("loaded from", folder / name)
                return content
        if _is_writable(folder):
            break
    return None


def write(name: str, content: bytes) -> None:
    """Keep a file if there is room, in place of any damaged one."""
    if folder := cache_folder():
        temporary = _temporary(folder)
        with contextlib.suppress(OSError):
            try:
                temporary.write_bytes(_checksum(name, content) + content)
                temporary.replace(folder / name)
            finally:
                temporary.unlink(missing_ok=True)
            _log("saved to", folder / name)


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()


def _log(action: str, path: Path) -> None:
    if config.DEBUG_CACHE:
        print(f"[cache] data {action} {str(path)!r}")
