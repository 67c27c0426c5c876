"""The files that keep compiled kernels. Trouble with one only costs a compilation.

Each file stands alone, with no index, and appears whole or not at all, so any number of
processes can share a folder without locks. Numba's own cache has neither a checksum nor
a use for folders that it cannot write to.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import time
import uuid
from pathlib import Path
from typing import NamedTuple

from numba import config
from numba.misc.appdirs import AppDirs

_KERNELS = Path(__file__).parents[1]
_CHECKSUM_SIZE = hashlib.sha256().digest_size
_DAY = 24 * 3600
_KEPT_UNUSED = 30 * _DAY


class Key(NamedTuple):
    kernel: str
    tools: str  # a digest of the compilers' versions
    variant: str  # of the argument types, the processor and the settings
    code: str  # of the kernel and all that it uses

    @property
    def file_name(self) -> str:
        return "-".join(self) + ".nbc"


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


def read(key: Key) -> bytes | None:
    """What the first sound file holds, in the folders up to `cache_folder`."""
    for folder in _folders():
        path = folder / key.file_name
        with contextlib.suppress(OSError):
            stored = path.read_bytes()
            content = stored[_CHECKSUM_SIZE:]
            if stored[:_CHECKSUM_SIZE] == _checksum(key, content):
                with contextlib.suppress(OSError):
                    if _unused_for(path) > _DAY:  # not all file systems note a read
                        os.utime(path)
                _log("loaded from", path)
                return content
        if _is_writable(folder):
            break
    return None


def write(key: Key, content: bytes) -> None:
    """Keep a file if there is room, in place of any damaged one."""
    if folder := cache_folder():
        path, temporary = folder / key.file_name, _temporary(folder)
        with contextlib.suppress(OSError):
            _prune(folder, key)
        with contextlib.suppress(OSError):
            try:
                temporary.write_bytes(_checksum(key, content) + content)
                temporary.replace(path)
            finally:
                temporary.unlink(missing_ok=True)
            _log("saved to", path)


def _prune(folder: Path, key: Key) -> None:
    """Remove other versions' files, once they have long been unused.

    Neither reason is enough alone: two versions may share a folder, and a container image
    may date all of its files to 1970.
    """
    for path in [*folder.glob("*.nbc"), *folder.glob("*.tmp")]:
        digests = path.stem.split("-")
        if key.tools not in digests or key.variant in digests:
            with contextlib.suppress(OSError):
                if _unused_for(path) > _KEPT_UNUSED:
                    path.unlink()
    # Releases that used Numba's own cache left its files beside their modules.
    for path in _KERNELS.glob(f"**/__pycache__/*_{16 * '[0-9a-f]'}-*.nb[ci]"):
        path.unlink()


def _unused_for(path: Path) -> float:
    status = path.stat()
    return time.time() - max(status.st_atime, status.st_mtime)


def _checksum(key: Key, content: bytes) -> bytes:
    return hashlib.sha256(key.file_name.encode() + content).digest()


def _log(action: str, path: Path) -> None:
    if config.DEBUG_CACHE:
        print(f"[cache] data {action} {str(path)!r}")
