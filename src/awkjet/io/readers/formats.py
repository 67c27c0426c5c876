"""Which format a file is in or, if it is in none of ours, what it is instead."""

from __future__ import annotations

import re
import stat
from pathlib import Path

from awkjet.io.readers.compression import compression_of, decompressed
from awkjet.io.readers.table import UnreadableError, decoding

_HEAD_BYTES = 1 << 16  # generators may print a banner before the listing
# The first bytes of each binary format, and the module that reads it.
SIGNATURES = {b"root\0": "root", b"PAR1": "parquet"}
_HEPMC = re.compile(rb"(?:\A\xef\xbb\xbf|\A|[\r\n])HepMC::\S*START_EVENT_LISTING")
# These only word a refusal: nothing is read on their evidence.
_COMPRESSED = {
    b"\x1f\x8b": ("gzip", ".gz"),
    b"BZh": ("bz2", ".bz2"),
    b"\xfd7zXZ": ("xz", ".xz"),
    b"\x28\xb5\x2f\xfd": ("zstd", ".zst"),
}
_FOREIGN = {
    rb"root\0|PAR1": "a ROOT or Parquet file that was compressed whole: decompress it",
    rb"PARE": "encrypted Parquet, which is not supported",
    rb"\x1f\x8b|BZh|\xfd7zXZ|\x28\xb5\x2f\xfd": "compressed twice: decompress it",
    rb"PK\x03\x04": "a zip archive (or .npz), not a ROOT, Parquet or HepMC file",
    rb".{257}ustar": "a tar archive: unpack it",
    rb"(?!.*HepMC::).*<LesHouchesEvents": "a Les Houches (LHE) file, which awkjet does not read",
    rb"\x89HDF": "an HDF5 file, which awkjet does not read",
    rb"\x93NUMPY": "a NumPy file: load it, and pass the array to awkjet.cluster",
    rb"ARROW1": "an Arrow (Feather) file, which awkjet does not read: save it as Parquet",
    rb"version https://git-lfs": "a Git LFS pointer: fetch the file with git lfs pull",
    rb"\s*<(?i:!doctype html|html)": "a web page, not a ROOT, Parquet or HepMC file",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text: if it is HepMC, save it as UTF-8",
}


def format_of(path: Path) -> str:
    """The name of the module that reads a file."""
    _check_is_file(path)
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    for signature, name in SIGNATURES.items():
        if head.startswith(signature):
            return name
    if head:
        _check_suffix(path, head)
        with decompressed(path) as content, decoding(path):
            head = content.read(_HEAD_BYTES)
    if not head:
        raise UnreadableError(path, "it is empty")
    if what := _foreign(head):
        raise UnreadableError(path, f"it is {what}")
    if not _HEPMC.search(head):
        raise UnreadableError(path, "it is not a ROOT, Parquet or HepMC file")
    return "hepmc"


def _check_is_file(path: Path) -> None:
    """Without opening it, which on a pipe would wait for a writer."""
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        cause = f"it is a folder: name its files, as in '{path / '*'}'"
        raise UnreadableError(path, cause)
    if not stat.S_ISREG(mode):
        kind = "a pipe" if stat.S_ISFIFO(mode) else "a device or a socket"
        cause = f"it is {kind}, and inputs are read more than once: save it to a file"
        raise UnreadableError(path, cause)


def _check_suffix(path: Path, head: bytes) -> None:
    for signature, (name, suffix) in _COMPRESSED.items():
        if head.startswith(signature):
            if compression_of(path) == name:
                return
            remedy = (
                "pip install 'awkjet[hepmc]'"  # which brings Zstandard
                if path.suffix.lower() == suffix
                else f"end its name in {suffix}"
            )
            raise UnreadableError(path, f"it is compressed with {name}: {remedy}")
    if compression_of(path) and (what := _foreign(head)):
        raise UnreadableError(path, f"it is {what}")
    if compression_of(path) and _HEPMC.search(head):
        cause = f"it is not compressed: take {path.suffix} off its name"
        raise UnreadableError(path, cause)


def _foreign(head: bytes) -> str | None:
    for pattern, what in _FOREIGN.items():
        if re.match(pattern, head, re.DOTALL):
            return what
    return None
