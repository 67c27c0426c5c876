"""One collection of an ntuple: what the user chose, and making it from a chunk's columns."""

from __future__ import annotations

import dataclasses
import functools
import operator
from dataclasses import dataclass
from typing import Any, NamedTuple

import awkward as ak
import numpy as np

import awkjet
from awkjet._arrays.outward.behavior import HIDDEN_BY_VECTOR, is_taken
from awkjet._recognition.coordinates import is_reserved
from awkjet.errors import Argument, InputError
from awkjet.io.naming import listed, matching, spelled
from awkjet.io.particles import Recipe, with_methods
from awkjet.io.readers.table import Columns, tightened
from awkjet.io.sources import Input, Source, Wanted, choose_sources
from awkjet.io.writers import as_stored_jets, with_nan
from awkjet.substructure.names import Catalogue

_CODES = "pdgId"
_COORDINATES = ("pt", "eta", "phi", "mass", "px", "py", "pz", "E", "rapidity")
# The fields of `JetOptions` that the metadata has only if they were given.
_OPTIONAL = (
    "constituent_fields",
    "observables",
    "R0",
    "observable_options",
    "ghosts",
    "particle_min_pt",
    "particle_max_eta",
    "ghost_min_pt",
)


class Running(NamedTuple):
    """What changes no result."""

    threads: int | None
    device: str | None


class GhostLabel(NamedTuple):
    collection: str
    codes: list[int]  # the magnitudes of the PDG codes to take, if not all


@dataclass(frozen=True)
class JetOptions:
    name: str | None  # None for the output format's default
    wanted: Wanted
    definition: awkjet.Definition
    clustering: dict[str, Any]  # further arguments of `cluster`
    flavour: awkjet.Flavour | None
    constituents: bool
    constituent_fields: list[str]
    observables: dict[str, str]  # by label
    R0: float | None
    observable_options: dict[str, Any]
    ghosts: dict[str, GhostLabel]
    particle_min_pt: float | None = None
    particle_max_eta: float | None = None
    ghost_min_pt: float | None = None

    def settings(self) -> dict[str, Any]:
        """For the metadata, which leaves out what was not asked for."""
        optional = {
            **{
                key: getattr(self.wanted, key) for key in ("columns", "mass", "counter")
            },
            **{key: getattr(self, key) for key in _OPTIONAL},
            "flavour": self.flavour and self.flavour.to_dict(),
            "ghosts": {label: ghost._asdict() for label, ghost in self.ghosts.items()},
        }
        return {
            "definition": self.definition.to_dict(),
            **self.clustering,
            "constituents": self.constituents,
            **{
                key: value
                for key, value in optional.items()
                if value not in (None, [], {})
            },
        }

    def needed_fields(self) -> list[str]:
        """Of the particles, by the names that the calls will ask for."""
        flavour = self.flavour
        catalogue = Catalogue(None, self.R0, self.observable_options)
        if self.observables:
            catalogue.entries(self.observables)
        names = [name for task in catalogue.tasks for name in task.fields]
        return [
            *names,
            *(flavour.counts or [flavour.codes or _CODES] if flavour else ()),
        ]

    def try_out(self, running: Running) -> None:
        """Mistakes in the options show here, where they are not blamed on a file."""
        nothing = awkjet.as_particles(np.empty((0, 0, 4)))
        for name in self.needed_fields():
            nothing[name] = 0
        labels = [*self.observables]
        labels += [x for label in self.ghosts for x in (f"n_{label}", f"{label}_index")]
        for label in labels:
            if labels.count(label) > 1 or (
                label not in ("rapidity", *HIDDEN_BY_VECTOR)
                and (is_reserved(label) or is_taken(label))
            ):
                raise InputError(
                    f"the jets have {label} already: give another label, as in ",
                    Argument(
                        "observables", f"my_{label}={self.observables.get(label)}"
                    ),
                )
        self.jets(nothing, dict.fromkeys(self.ghosts, nothing), [], running)

    def jets(
        self,
        particles: ak.Array,
        ghosts: dict[str, ak.Array],
        fields: list[str],
        running: Running,
    ) -> ak.Array:
        """As they are stored, with these fields of their constituents."""
        jets = awkjet.cluster(
            particles,
            self.definition,
            constituents=bool(self.constituents or self.observables or fields),
            ghosts=ghosts or None,
            flavour=self.flavour,
            threads=running.threads,
            device=running.device,
            **self.clustering,
        )
        if isinstance(jets.type.content, ak.types.OptionType):
            jets = ak.unflatten(ak.flatten(jets), ak.fill_none(ak.num(jets), 0))
        left_out = {
            "constituents",
            *ghosts,
            *["constituent_index"] * (not self.constituents),
        }
        columns = {name: jets[name] for name in jets.fields if name not in left_out}
        for label in ghosts:
            counts = ak.num(jets[f"{label}_index"], axis=2)
            columns[f"n_{label}"] = ak.values_astype(counts, np.int32)
        if self.observables:
            table = awkjet.observables(
                jets.constituents,
                self.observables,
                R0=self.R0,
                threads=running.threads,
                device=running.device,
                **self.observable_options,
            )
            columns |= {name: table[name] for name in table.fields}
        if fields:
            columns["constituents"] = _fields_of(jets.constituents, fields)
        layouts = {name: values.layout for name, values in columns.items()}
        return as_stored_jets(ak.zip(layouts, depth_limit=2))


@dataclass(frozen=True)
class Maker:
    """A `JetOptions` for one file: all that a worker needs."""

    choice: JetOptions
    recipe: Recipe
    fields: list[str]  # of the constituents
    needed: dict[str, str]  # the file's name for each of the `JetOptions.needed_fields`
    ghosts: dict[str, Recipe]

    @property
    def columns(self) -> list[str]:
        return [
            x for recipe in (self.recipe, *self.ghosts.values()) for x in recipe.columns
        ]

    def jets(self, columns: Columns, running: Running) -> ak.Array:
        choice = self.choice
        particles = _masked(
            *self.recipe.make(columns), choice.particle_min_pt, choice.particle_max_eta
        )
        # So that a field has one type, whether or not a chunk's constituents all have it.
        for name in set(self.recipe.fields) - set(self.recipe.collection.shared_fields):
            if "float" not in str(particles[name].type):
                particles[name] = ak.values_astype(particles[name], np.float64)
        for name, own in self.needed.items():
            if name != own:
                particles[name] = particles[own]
        ghosts = {label: self._ghosts(label, columns) for label in self.ghosts}
        return choice.jets(particles, ghosts, self.fields, running)

    def _ghosts(self, label: str, columns: Columns) -> ak.Array:
        recipe = self.ghosts[label]
        objects, selected = recipe.make(columns)
        if codes := self.choice.ghosts[label].codes:
            found = ak.fill_none(abs(objects[recipe.fields[0]]), 0)
            selected = ak.unflatten(
                np.isin(ak.to_numpy(ak.flatten(found)), codes), ak.num(found)
            )
        return _masked(objects, selected, self.choice.ghost_min_pt, None)


def makers_for(
    choice: JetOptions, inputs: list[Input]
) -> tuple[list[Source], list[Maker]]:
    """For each input, the particles' source and how to make the jets."""
    sources = choose_sources(inputs, choice.wanted)
    # Ghosts come from the particles' own tree.
    trees = [Input(source.file, [source.table]) for source in sources]
    ghosts = {
        label: _ghost_recipes(ghost, trees, choice.wanted.unit)
        for label, ghost in choice.ghosts.items()
    }
    makers, needed_fields = [], choice.needed_fields()
    for number, source in enumerate(sources):
        chosen = source.recipe.collection
        known = [*_COORDINATES, *chosen.fields]
        problem = f"{source.file}: {chosen.name or 'the collection'} has no field"
        fields = matching(problem, choice.constituent_fields, known)
        needed = {name: _own_name(name, source) for name in needed_fields}
        stored = [
            *(name for name in fields if name not in _COORDINATES),
            *needed.values(),
        ]
        recipe = dataclasses.replace(source.recipe, fields=tuple(dict.fromkeys(stored)))
        makers.append(
            Maker(
                choice,
                recipe,
                fields,
                needed,
                {k: v[number] for k, v in ghosts.items()},
            )
        )
    return sources, makers


def _own_name(name: str, source: Source) -> str:
    """Such as Delphes' Charge for charge, and its PID for pdgId."""
    chosen = source.recipe.collection
    if name == _CODES and chosen.labels.code_is_certain:
        return str(chosen.labels.code)
    if (own := spelled(name, chosen.fields)) not in chosen.fields:
        raise InputError(
            f"{source.file}: the particles have no field {name}, only their momenta"
            + f" and {listed(chosen.fields)}" * bool(chosen.fields),
            *[
                ": name that of their PDG codes, as in ",
                Argument("flavour_options", "codes=id"),
            ]
            * (name == _CODES),
        )
    return own


def _ghost_recipes(
    ghost: GhostLabel, inputs: list[Input], unit: str | None
) -> list[Recipe]:
    """Hadrons and partons that label jets are not final, so no status is asked for."""
    recipes = []
    for source in choose_sources(
        inputs, Wanted(ghost.collection, select="all", unit=unit)
    ):
        code = source.recipe.collection.labels.code
        if ghost.codes and not code:
            raise ValueError(f"{source.file}: {ghost.collection} has no PDG codes")
        fields = (code,) if code and ghost.codes else ()
        recipes.append(dataclasses.replace(source.recipe, fields=fields))
    return recipes


def _masked(
    particles: ak.Array,
    selected: ak.Array | None,
    min_pt: float | None,
    max_eta: float | None,
) -> ak.Array:
    """Not removed, so that indices count as in the file. A NaN stays, and is reported."""
    particles, passes = with_methods(particles), [] if selected is None else [selected]
    with np.errstate(all="ignore"):
        if min_pt is not None:
            passes.append(~(particles.pt < min_pt))
        if max_eta is not None:
            passes.append(~(abs(particles.eta) > max_eta))
    if not passes:
        return particles
    return ak.mask(
        particles, ak.fill_none(functools.reduce(operator.and_, passes), False)
    )


def _fields_of(constituents: ak.Array, names: list[str]) -> ak.Array:
    with np.errstate(all="ignore"):
        columns = {
            name: getattr(constituents, name)
            if name in _COORDINATES
            else constituents[name]
            for name in names
        }
    return ak.zip(
        {name: tightened(with_nan(x)) for name, x in columns.items()}, depth_limit=3
    )
