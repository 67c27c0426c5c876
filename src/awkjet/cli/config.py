"""A TOML file that names several collections of jets. Its keys are the command's options."""

from __future__ import annotations

import argparse
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, NoReturn

from awkjet._checks import hint, letters
from awkjet.cli import options
from awkjet.io.failures import UnreadableError
from awkjet.io.storage.finding import text_of

_JETS = "jets"
_KEEP = "keep"


class Config(NamedTuple):
    keep: list[str]
    jets: dict[str, dict[str, Any]]  # the options of each collection, by its name


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message.removeprefix("argument --"))


def read_config(name: str, on_command_line: Mapping[str, Any]) -> Config:
    """Options outside any table, and those on the command line, hold for all the jets."""
    try:
        content = tomllib.loads(text_of(name))
    except tomllib.TOMLDecodeError as error:
        raise UnreadableError(name, f"it is not valid TOML: {error}") from error
    content = {
        key.lower() if key.lower() in (_JETS, _KEEP) else key: x
        for key, x in content.items()
    }
    tables, keep = content.pop(_JETS, None), list(_words(content.pop(_KEEP, [])))
    if not (
        tables
        and isinstance(tables, dict)
        and all(isinstance(x, dict) for x in tables.values())
    ):
        raise ValueError(f"{name}: give each collection a table, such as [jets.AK8]")
    shared = _parse(content, name)
    jets = {
        key: shared | _parse(x, f"{name}, [jets.{key}]") for key, x in tables.items()
    }
    for given in jets.values():
        if both := given.keys() & on_command_line.keys():
            raise ValueError(
                f"{options.flag(min(both))} is given both on the command line and in {name}"
            )
        given.update(on_command_line)
    return Config(keep, jets)


def _parse(table: Mapping[str, Any], where: str) -> dict[str, Any]:
    parser = _Parser(add_help=False, allow_abbrev=False)
    options.add_arguments(parser)
    known = {letters(name): name for name in vars(parser.parse_args([]))}
    names: list[str] = []
    try:
        words = []
        for key, value in table.items():
            if not (name := known.get(letters(key))):
                raise ValueError(
                    f"no option {key!r}{hint(key, known.values())} of the jets"
                )
            if name in names:
                raise ValueError(f"{name} is given twice")
            names.append(name)
            words += _as_arguments(name, value)
        parsed, unknown = parser.parse_known_args(words)
        if unknown:
            raise ValueError(f"{unknown[0].removeprefix('--no-')} cannot be false")
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from error
    return options.given_in(parsed)


def _as_arguments(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [options.flag(name if value else f"no_{name}")]
    # With the sign, a value may begin with a dash.
    return [f"{options.flag(name)}={','.join(_words(value))}"]


def _words(value: Any, prefix: str = "") -> Iterator[str]:
    """Tables become such words as ``soft_drop.z_cut=0.2``."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _words(
                inner, prefix + key + ("." if isinstance(inner, dict) else "=")
            )
    elif isinstance(value, list):
        for item in value:
            yield from _words(item, prefix)
    else:
        yield f"{prefix}{value}"
