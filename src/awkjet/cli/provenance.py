"""What an output records of its inputs, and whether an earlier run's output is still right."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import Any

import xxhash

from awkjet.io.failures import reading
from awkjet.io.storage.files import File

# From each end. For a remote file, it has to be little beside the columns that are needed.
_LOCAL_SAMPLE, _REMOTE_SAMPLE = 1 << 16, 1 << 12


def fingerprint(file: File) -> str:
    """The size and both ends: enough to tell most files apart without reading them."""
    count = _LOCAL_SAMPLE if file.location.is_local else _REMOTE_SAMPLE
    ends = file.read_ranges([(0, count), (max(file.size - count, 0), file.size)])
    return f"{file.size}-{hashlib.sha256(b''.join(ends)).hexdigest()[:16]}"


def checksum(file: File) -> str:
    """Of the whole content; or, to spare fetching that, of the server's name for it."""
    if not file.location.is_local:
        return f"revision {file.revision}"
    with reading(file), Path(file.location.path).open("rb") as content:
        digest = hashlib.file_digest(content, xxhash.xxh3_128)
    file.check_unchanged(strictly=True)
    return digest.hexdigest()


def difference(then: dict[str, Any], now: dict[str, Any]) -> str | None:
    """Between two outputs' metadata, but for the checksums, which take time."""
    found, wanted = _essentials(then), _essentials(now)
    for key in wanted | found:
        if wanted.get(key) != found.get(key):
            return f"differs in {key}"
    if any("checksum" not in given for given in then["inputs"]):
        return (
            "is from an earlier awkjet, which recorded too little of its input "
            "to show that it is unchanged"
        )
    return None


def changed_input(then: dict[str, Any], now: dict[str, Any]) -> str | None:
    for old, new in zip(then["inputs"], now["inputs"], strict=True):
        if old["checksum"] != new["checksum"]:
            return f"differs in inputs: the content of {new['file']} has changed"
    return None


def _essentials(metadata: dict[str, Any]) -> dict[str, Any]:
    """What decides the content. Inputs may move, and awkjet be upgraded, between runs."""
    essentials = {key: value for key, value in metadata.items() if key != "version"}
    if "inputs" in essentials:
        essentials["inputs"] = [
            (x["fingerprint"], x["tree"]) for x in metadata["inputs"]
        ]
    return essentials
