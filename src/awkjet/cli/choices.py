"""The options that say which jets to find: the definitions' fields, and those of `cluster`."""

from __future__ import annotations

import argparse
import dataclasses
import re
import shlex
import typing
from typing import Any

import awkjet
from awkjet.definitions.base import BY_NAME
from awkjet.errors import Argument

# Arguments of `cluster`. They are passed on, and recorded in the output's metadata.
_CLUSTER_OPTIONS: dict[str, dict[str, Any]] = {
    "min_pt": {"type": float, "default": 0.0, "help": "drop softer jets (default: 0)"},
    "n_jets": {"type": int, "help": "exclusive jets: stop at this many"},
    "dcut": {"type": float, "help": "exclusive jets: stop at this distance"},
    "ycut": {"type": float, "help": "the same over Q^2; or ee_cambridge's resolution"},
    "area": {
        "choices": ["active", "passive", "voronoi"],
        "help": "add the jets' areas",
    },
    "strategy": {"help": "how to find the pair to merge (default: auto)"},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("jets").add_argument
    names = ", ".join(BY_NAME)
    add("--algorithm", default="antikt", help=f"one of {names} (default: antikt)")
    for name, settings in _CLUSTER_OPTIONS.items():
        add(_flag(name), **settings)
    add(
        "--constituents",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="write which particles are in each jet (default: yes)",
    )
    add = parser.add_argument_group("parameters of the algorithms").add_argument
    for name, users in _parameters().items():
        if name not in _CLUSTER_OPTIONS:
            hint = typing.get_type_hints(users[0])[name]
            everyone = len(users) == len(BY_NAME)
            whose = "all" if everyone else ", ".join(cls.name for cls in users)
            add(_flag(name), dest=name, help=f"for {whose}", **_parsing(hint))


def chosen_jets(
    arguments: argparse.Namespace,
) -> tuple[awkjet.Definition, dict[str, Any]]:
    """The definition, and the other arguments for `cluster`."""
    given = {name: v for name, v in vars(arguments).items() if v is not None}
    options = {name: given[name] for name in _CLUSTER_OPTIONS if name in given}
    parameters = {}
    for name, users in _parameters().items():
        # An option that is both belongs to the algorithm if it has such a parameter.
        is_its_own = _letters(arguments.algorithm) in (_letters(c.name) for c in users)
        if name in given and (name not in options or is_its_own):
            parameters[name] = given[name]
            options.pop(name, None)
    options["constituents"] = arguments.constituents
    return awkjet.definition(arguments.algorithm, **parameters), options


def _parameters() -> dict[str, list[type[awkjet.Definition]]]:
    users: dict[str, list[type[awkjet.Definition]]] = {}
    for cls in BY_NAME.values():
        for field in dataclasses.fields(cls):
            users.setdefault(field.name, []).append(cls)
    return users


def _parsing(hint: Any) -> dict[str, Any]:
    kinds = typing.get_args(hint) or (hint,)
    if bool in kinds:
        return {"action": argparse.BooleanOptionalAction}
    return {"type": next((kind for kind in (float, int) if kind in kinds), str)}


def as_option(argument: Argument) -> str:
    """How an error names an argument on the command line."""
    value = (
        "" if argument.value in (None, True) else f" {shlex.quote(str(argument.value))}"
    )
    return _flag(argument.name) + value


def _flag(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
