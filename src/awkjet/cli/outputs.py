"""Which files to write from which inputs, all checked before any is written."""

from __future__ import annotations

import argparse
import functools
import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

import awkjet
from awkjet.io.readers.table import UnreadableError, reading
from awkjet.io.sources import Source
from awkjet.io.writers import SUFFIXES, writer_for
from awkjet.io.writers.atomic import check_replaceable

_PLACEHOLDERS = ("{stem}", "{parent}")
_INPUT_SUFFIXES = re.compile(r"(\.[a-zA-Z]\w*)?(\.(gz|bz2|xz|zst))?$")
_FINGERPRINT_BYTES = 1 << 16


@dataclass(frozen=True)
class Output:
    path: Path
    sources: list[Source]
    name: str  # of the jets
    keep: list[str]
    description: dict[str, Any]  # the metadata, but for the inputs' checksums
    modified: list[int]  # the inputs' times, from before any particle was read

    @functools.cached_property
    def metadata(self) -> dict[str, Any]:
        """It takes reading the inputs whole, so that waits for this output's turn."""
        inputs = [
            {**given, "checksum": _checksum(source.path, modified)}
            for given, source, modified in zip(
                self.description["inputs"], self.sources, self.modified, strict=True
            )
        ]
        return {**self.description, "inputs": inputs}


def plan_outputs(
    arguments: argparse.Namespace, sources: list[Source], settings: dict[str, Any]
) -> tuple[list[Output], int]:
    """The outputs to write, and how many others an earlier run has finished."""
    inputs = [source.path for source in sources]
    outputs = [
        _describe(path, group, arguments, settings)
        for path, group in _group(arguments.output, sources).items()
    ]
    for output in outputs:
        check_replaceable(output.path, inputs, arguments.overwrite or arguments.resume)
    to_write = [
        output
        for output in outputs
        if not (arguments.resume and _is_finished(output, arguments.overwrite))
    ]
    return to_write, len(outputs) - len(to_write)


def template_of(output: str) -> str | None:
    """The pattern of the outputs' names, if there is to be one for each input."""
    if any(placeholder in output for placeholder in _PLACEHOLDERS):
        return output
    is_folder = Path(output).is_dir() and Path(output).suffix not in SUFFIXES
    if is_folder or output.endswith(("/", os.sep)):
        return str(Path(output, "{stem}.parquet"))
    return None


def _group(output: str, sources: list[Source]) -> dict[Path, list[Source]]:
    template = template_of(output)
    if template is None:
        return {Path(output).expanduser(): sources}
    groups: dict[Path, list[Source]] = {}
    for source in sources:
        stem = _INPUT_SUFFIXES.sub("", source.path.name, count=1)
        parent = Path(os.path.abspath(source.path)).parent.name  # noqa: PTH100
        name = template.replace("{parent}", parent).replace("{stem}", stem)
        if (path := Path(name).expanduser()) in groups:
            raise ValueError(
                f"{groups[path][0].path} and {source.path} would both go to {path}: "
                "tell them apart with {parent} and {stem} in the output's name"
            )
        groups[path] = [source]
    return groups


def _describe(
    path: Path,
    sources: list[Source],
    arguments: argparse.Namespace,
    settings: dict[str, Any],
) -> Output:
    writer, first = writer_for(path), sources[0]
    name = writer.DEFAULT_NAME if arguments.name is None else arguments.name
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", name):
        raise ValueError(
            f"--name must be a letter, then letters or digits, not {name!r}"
        )
    keep = _columns_to_keep(writer, sources, arguments.keep, name)
    metadata = {
        "format_version": writer.FORMAT_VERSION,
        "version": awkjet.__version__,
        **settings,
        "name": name,
        "keep": keep,
        "unit": first.unit,
        **_origin(first),
        "inputs": [
            {
                "file": str(source.path),
                "fingerprint": _fingerprint(source.path),
                "entries": source.table.entries,
                **_origin(source),
            }
            for source in sources
        ],
    }
    modified = [source.path.stat().st_mtime_ns for source in sources]
    return Output(path, sources, name, keep, json.loads(json.dumps(metadata)), modified)


def _origin(source: Source) -> dict[str, Any]:
    return {
        "tree": source.recipe.collection.tree,
        "collection": source.recipe.collection.name,
        "weights": source.recipe.weights,
        "select": source.recipe.select,
    }


def _columns_to_keep(
    writer: Any, sources: list[Source], patterns: list[str], name: str
) -> list[str]:
    def types(source: Source) -> dict[str, str]:
        wanted = source.matching_columns(patterns)
        kept = writer.columns_to_keep(wanted, source.table.types, name)
        return {column: source.table.types[column] for column in kept}

    first, *others = map(types, sources)
    for source, other in zip(sources[1:], others, strict=True):
        if differences := first.items() ^ other.items():
            column = min(differences)[0]
            raise ValueError(
                f"{column} is {first.get(column, 'absent')} in {sources[0].path} but "
                f"{other.get(column, 'absent')} in {source.path}: "
                "write one output for each input"
            )
    return list(first)


def _fingerprint(path: Path) -> str:
    """The size and both ends: enough to tell most files apart without reading them."""
    with reading(path), path.open("rb") as file:
        head = file.read(_FINGERPRINT_BYTES)
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - _FINGERPRINT_BYTES, 0))
        return f"{size}-{hashlib.sha256(head + file.read()).hexdigest()[:16]}"


def _checksum(path: Path, modified: int) -> str:
    with reading(path), path.open("rb") as file:
        digest = hashlib.file_digest(file, xxhash.xxh3_128)
        if path.stat().st_mtime_ns != modified:
            raise UnreadableError(path, "it changed while it was being read")
    return digest.hexdigest()


def _is_finished(output: Output, overwrite: bool) -> bool:
    if not output.path.exists():
        return False
    obstacle = _obstacle_to_resuming(output)
    if obstacle and not overwrite:
        raise FileExistsError(
            f"cannot resume: {output.path} {obstacle}; pass --overwrite to replace it"
        )
    return not obstacle


def _obstacle_to_resuming(output: Output) -> str | None:
    try:
        with reading(output.path):
            metadata = writer_for(output.path).read_metadata(output.path)
            found = _essentials(metadata)
    except UnreadableError as error:
        return f"is no output of awkjet that can be read: {error.args[1]}"
    if not found:
        return "is no output of awkjet"
    wanted = _essentials(output.description)
    for key in wanted | found:
        if wanted.get(key) != found.get(key):
            return f"differs in {key}"
    if any("checksum" not in given for given in metadata["inputs"]):
        return (
            "is from an earlier awkjet, which recorded too little of its input "
            "to show that it is unchanged"
        )
    for then, now in zip(metadata["inputs"], output.metadata["inputs"], strict=True):
        if then["checksum"] != now["checksum"]:
            return f"differs in inputs: the content of {now['file']} has changed"
    return None


def _essentials(metadata: dict[str, Any]) -> dict[str, Any]:
    """What decides the content. Inputs may move, and awkjet be upgraded, between runs."""
    essentials = {key: value for key, value in metadata.items() if key != "version"}
    if "inputs" in essentials:
        essentials["inputs"] = [given["fingerprint"] for given in metadata["inputs"]]
    return essentials
