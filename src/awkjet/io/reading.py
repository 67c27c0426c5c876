"""`read` and `iterate`: the particles in files."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

import awkward as ak

from awkjet._arrays.marks import JET, RECORD_NAME, marked
from awkjet._arrays.outward.behavior import jet_behavior
from awkjet._checks import check_count
from awkjet._recognition.kinds import names_jets
from awkjet._recognition.stated import Meanings
from awkjet.io.pipeline import in_background
from awkjet.io.readers.table import Loader
from awkjet.io.sources import Files, Source, located, open_sources


def read(
    files: Files,
    *,
    tree: str | None = None,
    collection: str | None = None,
    columns: Meanings | None = None,
    mass: float | None = None,
    fields: Sequence[str] | None = None,
    weights: str | None = None,
    select: str | None = None,
    unit: str | None = None,
) -> ak.Array:
    """Read a list of particles for each entry of some ROOT, Parquet or HepMC3 files.

    Parameters
    ----------
    files
        A path, a pattern such as ``"data/*.root"``, or a list of them.
    tree, collection
        Such as ``"Events"`` and ``"GenCands"``. They are needed only where the format has no
        usual collection and the file has several, which the error then lists.
    columns, mass
        What the branches mean, and one mass for all particles, as in `awkjet.as_particles`.
        Branches may be named with or without their prefix.
    fields
        Names or patterns of the fields to read besides the momentum. By default, all.
    weights
        A field, such as ``"puppiWeight"``, to scale the momenta by as `awkjet.weighted` does.
    select
        For generator records: the ``"visible"`` final state (the default), the whole
        ``"final"`` state, or ``"all"`` particles.
    unit
        ``"GeV"`` or ``"MeV"``. Files in another known unit are converted, and those in no
        known unit are taken to be in this one. Without it, all must be in the same.

    Returns
    -------
    ``entries * var * Momentum4D``, in the coordinates of the files, with the unit in
    ``attrs["unit"]`` if it is known.

    Examples
    --------
    >>> particles = read("data/dijet.root")
    >>> len(particles), particles.fields
    (150, ['pt', 'phi', 'eta', 'mass', 'pdgId', 'charge'])
    """
    chunks = list(
        iterate(
            files,
            tree=tree,
            collection=collection,
            columns=columns,
            mass=mass,
            fields=fields,
            weights=weights,
            select=select,
            unit=unit,
        )
    )
    return chunks[0] if len(chunks) == 1 else ak.concatenate(chunks)


def iterate(
    files: Files,
    *,
    step_size: int | None = None,
    tree: str | None = None,
    collection: str | None = None,
    columns: Meanings | None = None,
    mass: float | None = None,
    fields: Sequence[str] | None = None,
    weights: str | None = None,
    select: str | None = None,
    unit: str | None = None,
) -> Iterator[ak.Array]:
    """Yield what `read` gives in chunks, reading the next while you work on one.

    A chunk has at most ``step_size`` entries, or by default about half a million particles,
    and never spans two files. Every file is opened and checked before the first chunk.

    Examples
    --------
    >>> [len(chunk) for chunk in iterate("data/dijet.root", step_size=60)]
    [60, 60, 30]
    """
    step = None if step_size is None else check_count("step_size", step_size, least=1)
    sources = open_sources(
        files,
        tree=tree,
        collection=collection,
        columns=columns,
        mass=mass,
        fields=fields,
        weights=weights,
        select=select,
        unit=unit,
    )
    tasks = (
        functools.partial(_particles, source, loader)
        for source in sources
        for loader in source.table.loaders(source.recipe.columns, step)
    )
    return in_background(tasks, threads=1)


def _particles(source: Source, loader: Loader) -> ak.Array:
    columns = loader.load()
    with located(source.path, loader.first_entry):
        particles = source.recipe.particles(columns)
        if (selected := source.recipe.selected(columns)) is not None:
            particles = ak.to_packed(particles[selected])
    chosen = source.recipe.collection
    if source.table.holds_our_jets or names_jets(chosen.name, fields=chosen.fields):
        particles = marked(particles, JET)
    return ak.Array(
        particles,
        with_name=RECORD_NAME,
        behavior=jet_behavior(None),
        attrs={"unit": source.unit} if source.unit else None,
    )
