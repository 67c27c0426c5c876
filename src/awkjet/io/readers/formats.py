"""Which format a file is in or, if it is in none of ours, what it is instead."""

from __future__ import annotations

import re

from awkjet.io.failures import UnreadableError
from awkjet.io.readers import compression
from awkjet.io.readers.compression import compression_of
from awkjet.io.storage.files import File, head_of
from awkjet.io.storage.opened import Opened

_KNOWN = "a ROOT, Parquet, HepMC or Les Houches file"
# The first bytes of each binary format, and the module that reads it.
SIGNATURES = {b"root\0": "root", b"PAR1": "parquet"}
# What marks each text format, after any banner that a generator has printed.
_MARKS = {
    "hepmc": re.compile(rb"(?:\A\xef\xbb\xbf|\A|[\r\n])HepMC::\S*START_EVENT_LISTING"),
    "lhe": re.compile(rb"<LesHouchesEvents"),
}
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
    rb"PK\x03\x04": f"a zip archive (or .npz), not {_KNOWN}",
    rb".{257}ustar": "a tar archive: unpack it",
    rb"\x89HDF": "an HDF5 file, which awkjet does not read",
    rb"\x93NUMPY": "a NumPy file: load it, and pass the array to awkjet.cluster",
    rb"ARROW1": "an Arrow (Feather) file, which awkjet does not read: save it as Parquet",
    rb"version https://git-lfs": "a Git LFS pointer: fetch the file with git lfs pull",
    rb"\s*<(?i:!doctype html|html)": f"a web page, not {_KNOWN}",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text: if it is HepMC or Les Houches, save it as UTF-8",
}


def format_of(file: File) -> str:
    """The name of the module that reads a file."""
    start = file.read(0, max(map(len, SIGNATURES)))
    for signature, name in SIGNATURES.items():
        if start.startswith(signature):
            return name
    if head := head_of(file):
        _check_suffix(file, head)
        head = compression.head(file)
    if not head:
        raise UnreadableError(file, "it is empty")
    if what := _foreign(head):
        raise UnreadableError(file, f"it is {what}")
    if not (marked := _marked(head)):
        raise UnreadableError(file, f"it is not {_KNOWN}")
    return marked


def _marked(head: bytes) -> str | None:
    return next((name for name, mark in _MARKS.items() if mark.search(head)), None)


def _check_suffix(file: File, head: bytes) -> None:
    for signature, (name, suffix) in _COMPRESSED.items():
        if head.startswith(signature):
            if compression_of(file) == name:
                return
            remedy = f"end its name in {suffix}"
            if isinstance(file.location.system, Opened):
                remedy = "pass its name, or a file that decompresses it"
            elif str(file).lower().endswith(suffix):
                remedy = "pip install zstandard"
            raise UnreadableError(file, f"it is compressed with {name}: {remedy}")
    if compression_of(file) and (what := _foreign(head)):
        raise UnreadableError(file, f"it is {what}")
    if compression_of(file) and _marked(head):
        cause = (
            f"it is not compressed: take .{str(file).rpartition('.')[2]} off its name"
        )
        raise UnreadableError(file, cause)


def _foreign(head: bytes) -> str | None:
    for pattern, what in _FOREIGN.items():
        if re.match(pattern, head, re.DOTALL):
            return what
    return None
