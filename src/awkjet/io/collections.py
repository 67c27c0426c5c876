"""The collections of particles in a table, and choosing one."""

from __future__ import annotations

from dataclasses import dataclass

from awkjet._recognition.generators import Labels, find_labels
from awkjet.errors import Argument, InputError
from awkjet.io.branches import (
    POSITION,
    Part,
    Stated,
    find_prefixes,
    plain_name,
    size_of,
)
from awkjet.io.conventions import (
    DELPHES_TOWERS,
    DELPHES_TRACKS,
    FINAL_STATES,
    convention_of,
)
from awkjet.io.naming import listed, spelled
from awkjet.io.readers.table import Table


@dataclass(frozen=True)
class Collection:
    """The particles of each entry: those of its parts, one after another."""

    tree: str
    name: str
    parts: tuple[Part, ...]
    format: str | None
    unit: str | None
    rank: int | None  # among the usual collections of its format
    limitation: str | None  # what it holds, if that is not the whole event

    @property
    def problem(self) -> str | None:
        """Why these are no four-momenta."""
        if self.format and self.parts[0].is_guess:  # known formats name momenta as such
            return POSITION
        return next((part.problem for part in self.parts if part.problem), None)

    @property
    def fields(self) -> list[str]:
        """Besides the momentum, those that any part has."""
        names = (
            name for part in self.parts for name in (*part.others, *part.constants)
        )
        return [name for name in dict.fromkeys(names) if name != "mass"]

    @property
    def shared_fields(self) -> list[str]:
        """Those that every part has."""
        return [
            name
            for name in self.fields
            if all(name in part.others or name in part.constants for part in self.parts)
        ]

    @property
    def labels(self) -> Labels:
        return find_labels(tuple(self.shared_fields))

    @property
    def is_generator_record(self) -> bool:
        status, _ = labels = self.labels
        return labels.code_is_certain and bool(status or self.name in FINAL_STATES)

    def __str__(self) -> str:
        return " + ".join(map(str, self.parts))


def find_collections(table: Table, stated: Stated) -> list[Collection]:
    """All that have some of a momentum's coordinates."""
    convention = convention_of(table.name, table.types)
    sizes = {
        name: size for name, kind in table.types.items() if (size := size_of(kind))
    }
    parts = []
    # Arrays of one fixed size say nothing of the items of other lists.
    for size in dict.fromkeys(["var", *sizes.values()]):
        lists = [name for name in sizes if sizes[name] in (size, "var")]
        prefixes = find_prefixes(
            [name for name in lists if sizes[name] == size], stated
        )
        found = (convention.part(prefix, lists, stated) for prefix in prefixes)
        parts += [part for part in found if sizes.get(part.first_column, size) == size]
    groups: dict[str, tuple[Part, ...]] = {}
    for part in parts:
        # Whole names that the user gave fit any prefix, so take the one that they share.
        twins = [other for other in parts if other.momentum == part.momentum]
        if not part.problem and part is not max(twins, key=Part.fit):
            continue
        if part.name not in groups or groups[part.name][0].problem:
            groups[part.name] = (part,)
    flow = [groups.get(prefix[:-1], ()) for prefix in (DELPHES_TRACKS, *DELPHES_TOWERS)]
    if convention.name == "Delphes" and all(flow):
        groups["EFlow"] = sum(flow, ())
    return [
        Collection(
            table.name,
            name,
            group,
            convention.name,
            convention.unit if table.unit is None else table.unit or None,
            convention.usual.index(name) if name in convention.usual else None,
            convention.limitation(table, name),
        )
        for name, group in groups.items()
    ]


def choose_collection(found: list[Collection], name: str | None) -> Collection:
    """The one that is named, or usual for its format, or the only one at all."""
    if name is not None:
        name = spelled(plain_name(name), [group.name for group in found])
    complete = [group for group in found if not group.problem]
    matches = [group for group in complete if name in (None, group.name)]
    if ranks := [group.rank for group in matches if group.rank is not None]:
        matches = [group for group in matches if group.rank == min(ranks)]
    if len(matches) == 1:
        (only,) = matches
        if name is None and only.limitation:
            raise InputError(
                f"{only.name} holds {only.limitation}, so its jets are not the event's: "
                "to use it all the same, pass ",
                Argument("collection", only.name),
            )
        return only

    trees = listed(group.tree for group in matches)
    if len({group.tree for group in matches}) > 1:
        raise _choose("several trees hold particles", "tree", trees)
    if matches:
        holder = f"tree {trees}" if matches[0].tree else "it"
        names = listed(group.name for group in matches)
        raise _choose(f"{holder} holds several collections", "collection", names)

    incomplete = [group for group in found if name in (None, group.name)]
    if complete and not incomplete:
        names = listed(group.name for group in complete)
        raise _choose(f"no collection {name!r}", "collection", names)
    seen = "; ".join(f"{group}, {group.problem}" for group in (incomplete or found)[:3])
    raise InputError(
        "no four-vectors: they need list branches such as Particle_{pt,eta,phi,mass} or "
        f"Particle_{{px,py,pz,E}}; found {seen or 'none'}. Say what the branches mean with ",
        Argument("columns"),
        " and ",
        Argument("mass"),
    )


def _choose(problem: str, argument: str, choices: str) -> InputError:
    return InputError(f"{problem}; choose with ", Argument(argument), f": {choices}")
