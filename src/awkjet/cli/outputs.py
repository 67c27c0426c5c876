"""Which files to write from which inputs, all checked before any is written."""

from __future__ import annotations

import argparse
import functools
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import awkjet
from awkjet.cli import provenance
from awkjet.cli.ntuple import Maker
from awkjet.io.failures import UnreadableError, reading
from awkjet.io.readers import open_tables
from awkjet.io.readers.table import Table
from awkjet.io.sources import Source, kept_columns
from awkjet.io.storage.atomic import check_replaceable
from awkjet.io.storage.files import File, find
from awkjet.io.storage.locations import Location, is_url, locate
from awkjet.io.writers import SUFFIXES, writer_for

_PLACEHOLDERS = ("{stem}", "{parent}")
_INPUT_SUFFIXES = re.compile(r"(\.[a-zA-Z]\w*)?(\.(gz|bz2|xz|zst))?$")


class Share(NamedTuple):
    """What one input gives, with an item for each collection of jets."""

    sources: tuple[Source, ...]
    makers: tuple[Maker, ...]

    @property
    def file(self) -> File:
        return self.sources[0].file

    @property
    def table(self) -> Table:
        return self.sources[0].table

    @property
    def columns(self) -> list[str]:
        return [column for maker in self.makers for column in maker.columns]


@dataclass(frozen=True)
class Output:
    location: Location
    shares: list[Share]
    names: list[str]  # of the jets
    keep: list[str]
    description: dict[str, Any]  # the metadata, but for the inputs' checksums

    @functools.cached_property
    def metadata(self) -> dict[str, Any]:
        """It takes reading local inputs whole, so that waits for this output's turn."""
        inputs = [
            {**given, "checksum": provenance.checksum(share.file)}
            for given, share in zip(
                self.description["inputs"], self.shares, strict=True
            )
        ]
        return {**self.description, "inputs": inputs}


def plan_outputs(
    arguments: argparse.Namespace, shares: list[Share], keep: list[str]
) -> tuple[list[Output], int]:
    """The outputs to write, and how many others an earlier run has finished."""
    inputs = [share.file.location for share in shares]
    entries = {
        key: value
        for key in ("entry_start", "entry_stop")
        if (value := getattr(arguments, key)) is not None
    }
    outputs = [
        _describe(locate(name), group, keep, entries)
        for name, group in _group(arguments.output, shares).items()
    ]
    for output in outputs:
        check_replaceable(
            output.location, inputs, arguments.overwrite or arguments.resume
        )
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
        return os.path.join(output, "{stem}.parquet")  # noqa: PTH118
    return None


def _group(output: str, shares: list[Share]) -> dict[str, list[Share]]:
    template = template_of(output)
    if template is None:
        return {output: shares}
    groups: dict[str, list[Share]] = {}
    for share in shares:
        location = share.file.location
        path = (
            Path(os.path.abspath(location.path))  # noqa: PTH100
            if location.is_local
            else PurePosixPath(location.path.partition("?")[0])
        )
        stem = _INPUT_SUFFIXES.sub("", path.name, count=1)
        name = template.replace("{parent}", path.parent.name).replace("{stem}", stem)
        name = name if is_url(name) else str(Path(name))
        if name in groups:
            raise ValueError(
                f"{groups[name][0].file} and {share.file} would both go to {locate(name)}: "
                "tell them apart with {parent} and {stem} in the output's name"
            )
        groups[name] = [share]
    return groups


def _describe(
    location: Location,
    shares: list[Share],
    patterns: list[str],
    entries: dict[str, int],
) -> Output:
    writer, first = writer_for(location), shares[0]
    names = [maker.choice.name or writer.DEFAULT_NAME for maker in first.makers]
    keep = kept_columns(
        [share.sources[0] for share in shares],
        patterns,
        functools.partial(writer.columns_to_keep, collections=names),
    )
    main, *further = (
        {**maker.choice.settings(), "name": name, **_origin(source)}
        for name, source, maker in zip(names, *first, strict=True)
    )
    metadata = {
        "format_version": writer.FORMAT_VERSION,
        "version": awkjet.__version__,
        **main,
        **({"jet_collections": names, "further_jets": further} if further else {}),
        **entries,
        "keep": keep,
        "unit": first.sources[0].unit,
        "inputs": [
            {
                "file": str(share.file),
                "fingerprint": provenance.fingerprint(share.file),
                "entries": share.table.entries,
                **_origin(share.sources[0]),
            }
            for share in shares
        ],
    }
    return Output(location, shares, names, keep, json.loads(json.dumps(metadata)))


def _origin(source: Source) -> dict[str, Any]:
    return {
        "tree": source.recipe.collection.tree,
        "collection": source.recipe.collection.name,
        "weights": source.recipe.weights,
        "select": source.recipe.select,
    }


def _is_finished(output: Output, overwrite: bool) -> bool:
    if not (file := find(output.location)):
        return False
    obstacle = _obstacle_to_resuming(output, file)
    if obstacle and not overwrite:
        raise FileExistsError(
            f"cannot resume: {file} {obstacle}; pass --overwrite to replace it"
        )
    return not obstacle


def _obstacle_to_resuming(output: Output, file: File) -> str | None:
    try:
        with reading(file):
            if not (then := open_tables(file)[0].metadata):
                return "is no output of awkjet"
            if difference := provenance.difference(then, output.description):
                return difference
    except UnreadableError as error:
        return f"is no output of awkjet that can be read: {error.args[1]}"
    return provenance.changed_input(then, output.metadata)
