"""The options that say what one collection of jets is, and the `JetOptions` that they make."""

from __future__ import annotations

import argparse
import dataclasses
import re
import shlex
import tomllib
import typing
from collections.abc import Mapping
from typing import Any

import awkjet
from awkjet._checks import check_choice, check_number, letters
from awkjet._recognition.stated import check_columns
from awkjet.cli.ntuple import GhostLabel, JetOptions
from awkjet.definitions.base import BY_NAME
from awkjet.definitions.flavour import FLAVOURS
from awkjet.errors import Argument, InputError
from awkjet.io.sources import Wanted
from awkjet.substructure.names import spelled_option, standard_spelling

SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend"}
_NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)
_AREAS = ("active", "passive", "voronoi")

_PARTICLES: dict[str, dict[str, Any]] = {
    "collection": {"help": "the particles to read; 'awkjet inspect' lists them"},
    "columns": {
        **SEVERAL,
        "metavar": "MEANING[=BRANCH]",
        "help": "what the branches mean, as in px,py,pz,energy or pt=trk_pt,E=calo_e",
    },
    "mass": {
        "type": float,
        "help": "of every particle, in place of any energy or mass",
    },
    "counter": {"metavar": "BRANCH", "help": "how much of fixed-size arrays is in use"},
    "weights": {"help": "scale the momenta by this field, such as puppiWeight"},
    "select": {"help": "of generator records: visible (default), final or all"},
    "particle_min_pt": {
        "type": float,
        "metavar": "PT",
        "help": "leave out softer ones",
    },
    "particle_max_eta": {
        "type": float,
        "metavar": "ETA",
        "help": "leave out those with a larger |eta|",
    },
}
# Arguments of `cluster`.
_CLUSTERING: dict[str, dict[str, Any]] = {
    "min_pt": {"type": float, "help": "drop softer jets (default: 0)"},
    "min_E": {"type": float, "help": "drop jets with less energy"},
    "order": {"help": "of the jets: by falling pt (default) or E"},
    "n_jets": {"type": int, "help": "exclusive jets: stop at this many"},
    "dcut": {"type": float, "help": "exclusive jets: stop at this distance"},
    "ycut": {"type": float, "help": "the same over Q^2; or ee_cambridge's resolution"},
    "area": {"type": str.lower, "choices": _AREAS, "help": "add the jets' areas"},
    "strategy": {"help": "how to find the pair to merge (default: auto)"},
}
_COLUMNS: dict[str, dict[str, Any]] = {
    "constituents": {
        "action": argparse.BooleanOptionalAction,
        "help": "write which particles are in each jet (default: yes)",
    },
    "constituent_fields": {
        **SEVERAL,
        "metavar": "FIELD",
        "help": "coordinates and fields of the constituents, as in pt,eta,phi,pdgId",
    },
    "observables": {
        **SEVERAL,
        "metavar": "[LABEL=]NAME",
        "help": "names of awkjet.observables, as in soft_drop_mass,tau21,D2",
    },
    "R0": {"type": float, "help": "of the observables (default: the jets' R)"},
    "observable_options": {
        **SEVERAL,
        "metavar": "FUNCTION.ARGUMENT=VALUE",
        "help": "as in soft_drop.z_cut=0.2",
    },
    "flavour": {
        "metavar": "ALGORITHM:QUARKS",
        "help": f"as in ifn:b or cmp:bc, with one of {', '.join(FLAVOURS)}",
    },
    "flavour_options": {
        **SEVERAL,
        "metavar": "NAME=VALUE",
        "help": "as in alpha=1,modulo_2=true",
    },
    "ghosts": {
        **SEVERAL,
        "metavar": "[LABEL=]COLLECTION[:CODES]",
        "help": "say which of these are in each jet, as in b=GenPart:511,521",
    },
    "ghost_min_pt": {"type": float, "metavar": "PT", "help": "leave out softer ghosts"},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """None has a default, so that it shows which were given."""
    algorithm = {"help": f"one of {', '.join(BY_NAME)} (default: antikt)"}
    parameters = {}
    for name, users in _parameters().items():
        if name not in _CLUSTERING:
            everyone = len(users) == len(BY_NAME)
            whose = "all" if everyone else ", ".join(cls.name for cls in users)
            hint = typing.get_type_hints(users[0])[name]
            parameters[name] = {"help": f"for {whose}", **_parsing(hint)}
    for title, options in {
        "particles": _PARTICLES,
        "jets": {"algorithm": algorithm, **_CLUSTERING},
        "parameters of the algorithms": parameters,
        "columns of the jets": _COLUMNS,
    }.items():
        group = parser.add_argument_group(title)
        for name, settings in options.items():
            group.add_argument(flag(name), dest=name, **settings)


def given_in(arguments: argparse.Namespace) -> dict[str, Any]:
    names = {"algorithm", *_PARTICLES, *_CLUSTERING, *_parameters(), *_COLUMNS}
    return {k: v for k, v in vars(arguments).items() if k in names and v is not None}


def choice_of(
    name: str | None, given: Mapping[str, Any], unit: str | None
) -> JetOptions:
    if name is not None and not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", name):
        raise InputError(
            Argument("name"), f" must be a letter, then letters or digits, not {name!r}"
        )
    definition, clustering = _definition(given)
    observables = _observables(split(given.get("observables", [])))
    for option, needed in {
        "R0": "observables",
        "observable_options": "observables",
        "ghost_min_pt": "ghosts",
        "flavour_options": "flavour",
    }.items():
        if option in given and needed not in given:
            raise InputError(
                Argument(option), " has no effect without ", Argument(needed)
            )
    cuts = {
        key: check_number(flag(key), given[key], least=0)
        for key in ("particle_min_pt", "particle_max_eta", "ghost_min_pt")
        if key in given
    }
    wanted = {key: given[key] for key in Wanted._fields if key in given}
    wanted["columns"] = _columns(split(given.get("columns", [])))
    return JetOptions(
        name,
        Wanted(**wanted, unit=unit),
        definition,
        clustering,
        _flavour(given["flavour"], split(given.get("flavour_options", [])))
        if "flavour" in given
        else None,
        constituents=given.get("constituents", True),
        constituent_fields=split(given.get("constituent_fields", [])),
        observables=observables,
        R0=given.get("R0", getattr(definition, "R", None)) if observables else None,
        observable_options=_observable_options(
            split(given.get("observable_options", []))
        ),
        ghosts=_ghosts(given.get("ghosts", [])),
        **cuts,
    )


def split(words: list[str]) -> list[str]:
    """Names between spaces or commas."""
    return [
        name for word in words for part in word.split(",") if (name := part.strip())
    ]


def _definition(given: Mapping[str, Any]) -> tuple[awkjet.Definition, dict[str, Any]]:
    """With the other arguments for `cluster`."""
    algorithm = given.get("algorithm", "antikt")
    options = {"min_pt": 0.0} | {
        name: given[name] for name in _CLUSTERING if name in given
    }
    parameters = {}
    for name, users in _parameters().items():
        # An option that is both belongs to the algorithm if it has such a parameter.
        is_its_own = letters(algorithm) in (letters(cls.name) for cls in users)
        if name in given and (name not in options or is_its_own):
            parameters[name] = given[name]
            options.pop(name, None)
    return awkjet.definition(algorithm, **parameters), options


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


def _columns(words: list[str]) -> list[str] | dict[str, str] | None:
    if not any("=" in word for word in words):
        return words or None
    pairs = [[name.strip() for name in word.split("=", 1)] for word in words]
    check_columns([pair[0] for pair in pairs])
    return {pair[0]: pair[-1] for pair in pairs}


def _observables(words: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for word in re.sub(r"\s*=\s*", "=", " ".join(words)).split():
        label, _, typed = word.rpartition("=")
        name = standard_spelling(typed)
        # A dot would mean a field of a field.
        found[_new_label(label or name.replace(".", "p"), found)] = name
    return found


def _observable_options(words: list[str]) -> dict[str, dict[str, Any]]:
    options: dict[str, dict[str, Any]] = {}
    for word in words:
        if not (match := re.fullmatch(r"([\w-]+)\.([\w-]+)\s*=\s*(.+)", word)):
            raise InputError(
                Argument("observable_options"),
                f" takes soft_drop.z_cut=0.2, not {word!r}",
            )
        function, argument = spelled_option(match[1], match[2])
        options.setdefault(function, {})[argument] = _value(match[3])
    return options


def _flavour(typed: str, words: list[str]) -> awkjet.Flavour:
    name, _, species = typed.partition(":")
    if not species:
        raise InputError(
            Argument("flavour"),
            f" takes an algorithm and quarks, as in ifn:b, not {typed!r}",
        )
    kind = FLAVOURS[
        check_choice("flavour algorithm", name, FLAVOURS, {"NetFlavour": "net"})
    ]
    known = [x.name for x in dataclasses.fields(kind) if x.kw_only]
    parameters = dict[str, Any]()
    for word in words:
        key, _, text = (part.strip() for part in word.partition("="))
        key = check_choice(f"option of {kind.name}", key, known)
        # A TOML list gives the same key again and again.
        is_list = key == "counts"
        parameters[key] = (
            [*parameters.get(key, []), *text.split("+")] if is_list else _value(text)
        )
    return kind(species, **parameters)


def _value(text: str) -> Any:
    """A number, true or false, or else the text."""
    try:
        return tomllib.loads(f"value = {text.lower()}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def _ghosts(words: list[str]) -> dict[str, GhostLabel]:
    found: dict[str, GhostLabel] = {}
    # A comma starts another collection, unless a PDG code follows it.
    text = ",".join(words).strip(", ")
    for word in re.split(r"\s*,\s*(?![-+\d\s])", text) if text else ():
        match = re.fullmatch(r"(?:(\w+)\s*=\s*)?(.+?)(?:\s*:([-+\d,\s]+))?", word)
        if not match:
            raise InputError(
                Argument("ghosts"), f" takes b=GenPart:511,521, not {word!r}"
            )
        codes = sorted({abs(int(code)) for code in re.findall(r"\d+", match[3] or "")})
        found[_new_label(match[1] or match[2], found)] = GhostLabel(match[2], codes)
    return found


def _new_label(label: str, taken: Mapping[str, Any]) -> str:
    if not _NAME.fullmatch(label):
        raise ValueError(
            f"a label must be a letter, then letters, digits or _, not {label!r}"
        )
    if label in taken:
        raise ValueError(f"{label} is given twice")
    return label


def as_option(argument: Argument) -> str:
    """How an error names an argument on the command line."""
    is_bare = argument.value is None or argument.value is True
    return flag(argument.name) + (
        "" if is_bare else f" {shlex.quote(str(argument.value))}"
    )


def flag(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
