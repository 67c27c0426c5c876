"""`read` and `iterate`: the particles in files."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import awkward as ak

from awkjet._arrays.marks import JET, marked
from awkjet._checks import check_count
from awkjet._recognition.stated import Meanings
from awkjet.io.entries import entry_range, loaders_in
from awkjet.io.failures import located
from awkjet.io.particles import with_methods
from awkjet.io.pipeline import in_background
from awkjet.io.readers.table import Loader, tightened
from awkjet.io.sources import Source, Wanted, choose_sources, kept_columns, open_inputs
from awkjet.io.storage.locations import StorageOptions

_PARTICLES = "particles"


def read(
    files: Any,
    *,
    tree: str | None = None,
    collection: str | None = None,
    columns: Meanings | None = None,
    mass: float | None = None,
    counter: str | None = None,
    fields: Sequence[str] | None = None,
    weights: str | None = None,
    select: str | None = None,
    unit: str | None = None,
    keep: Sequence[str] | None = None,
    entry_start: int | None = None,
    entry_stop: int | None = None,
    storage_options: StorageOptions = None,
) -> ak.Array:
    """Read a list of particles for each entry of ROOT, Parquet, HepMC or Les Houches files.

    Parameters
    ----------
    files
        A path or a URL, perhaps with a tree, as in ``"root://host//file.root:Events"``; a
        pattern such as ``"data/*.root"``; ``"@list.txt"``; an open binary file, or one of
        uproot's files or trees; or a list of any of them.
    tree, collection
        Such as ``"Events"`` and ``"GenCands"``. They are needed only where the format has no
        usual collection and the file has several, which the error then lists.
    columns, mass
        What the branches mean, and one mass for all particles, as in `awkjet.as_particles`.
        Branches may be named with or without their prefix.
    counter
        For arrays of a fixed size: the branch that says how much of them is in use, or
        ``"none"``. By default, one such as ``nTrack`` for ``Track_pt``.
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
    keep
        Names or patterns of further branches, such as event weights and labels.
    entry_start, entry_stop
        Read only these entries, counted through all the files.
    storage_options
        For fsspec to open URLs with, such as credentials.

    Returns
    -------
    ``entries * var * Momentum4D``, in the coordinates of the files, with the unit in
    ``attrs["unit"]`` if it is known. With ``keep``, a record for each entry: the field
    ``particles`` has those lists, and each kept branch is a further one.

    Examples
    --------
    >>> particles = read("data/dijet.root")
    >>> len(particles), particles.fields
    (150, ['pt', 'phi', 'eta', 'mass', 'pdgId', 'charge'])
    >>> read("data/dijet.root:Events", keep=["event"], entry_stop=10).fields
    ['particles', 'event']
    """
    wanted = Wanted(collection, columns, mass, counter, fields, weights, select, unit)
    entries = entry_range(entry_start, entry_stop)
    sources = choose_sources(open_inputs(files, tree, storage_options), wanted)
    return _joined([chunk.array for chunk in _chunks(sources, keep, entries)])


def iterate(
    files: Any,
    *,
    step_size: int | None = None,
    tree: str | None = None,
    collection: str | None = None,
    columns: Meanings | None = None,
    mass: float | None = None,
    counter: str | None = None,
    fields: Sequence[str] | None = None,
    weights: str | None = None,
    select: str | None = None,
    unit: str | None = None,
    keep: Sequence[str] | None = None,
    entry_start: int | None = None,
    entry_stop: int | None = None,
    storage_options: StorageOptions = None,
) -> Iterator[ak.Array]:
    """Yield what `read` gives in chunks, reading the next while you work on one.

    A chunk has at most ``step_size`` entries, or by default about half a million particles,
    and never spans two files. Its ``attrs`` have its ``file``, and its ``entry_start`` and
    ``entry_stop`` in that file. Every file is opened and checked before the first chunk.

    Examples
    --------
    >>> for chunk in iterate("data/dijet.root", step_size=100):
    ...     print(len(chunk), chunk.attrs["file"], chunk.attrs["entry_start"])
    100 data/dijet.root 0
    50 data/dijet.root 100
    """
    step = None if step_size is None else check_count("step_size", step_size, least=1)
    wanted = Wanted(collection, columns, mass, counter, fields, weights, select, unit)
    entries = entry_range(entry_start, entry_stop)
    sources = choose_sources(open_inputs(files, tree, storage_options), wanted)
    return _labelled(_chunks(sources, keep, entries), step)


class _Chunk(NamedTuple):
    source: Source
    start: int
    array: ak.Array


def _chunks(
    sources: list[Source], keep: Sequence[str] | None, entries: range
) -> Generator[_Chunk, None, None]:
    kept = None if keep is None else kept_columns(sources, keep)
    if _PARTICLES in (kept or ()):
        raise ValueError(
            f"cannot keep {_PARTICLES}: the particles' own field has that name"
        )
    tables = [
        (source.table, [*source.recipe.columns, *(kept or ())]) for source in sources
    ]
    tasks = (
        functools.partial(_load, sources[number], loader, kept)
        for number, loader in loaders_in(tables, entries)
    )
    return in_background(tasks, threads=1)


def _load(source: Source, loader: Loader, kept: list[str] | None) -> _Chunk:
    columns = loader.load()
    with located(source.file, loader.entries.start):
        particles, selected = source.recipe.make(columns)
    if selected is not None:
        particles = ak.to_packed(particles[selected])
    array = with_methods(marked(particles, JET) if source.is_jets else particles)
    if kept is not None:
        fields = {
            _PARTICLES: array,
            **{name: tightened(columns[name]) for name in kept},
        }
        array = ak.zip(fields, depth_limit=1)
    attrs = {"unit": source.unit} if source.unit else None
    return _Chunk(source, loader.entries.start, ak.Array(array, attrs=attrs))


def _joined(arrays: list[ak.Array]) -> ak.Array:
    return arrays[0] if len(arrays) == 1 else ak.concatenate(arrays)


def _labelled(
    chunks: Generator[_Chunk, None, None], step: int | None
) -> Iterator[ak.Array]:
    with closing(chunks):
        for source, start, array in _in_steps(chunks, step) if step else chunks:
            place = {
                "file": str(source.file),
                "entry_start": start,
                "entry_stop": start + len(array),
            }
            yield ak.Array(array, attrs={**array.attrs, **place})


def _in_steps(chunks: Iterable[_Chunk], step: int) -> Iterator[_Chunk]:
    """Cut after reading, so that no basket is fetched or decompressed twice."""
    for _, of_one_file in itertools.groupby(chunks, lambda chunk: id(chunk.source)):
        held, count = list[ak.Array](), 0
        for source, start, array in of_one_file:
            done = 0
            while count + len(array) - done >= step:
                stop = done + step - count
                whole = _joined([*held, ak.to_packed(array[done:stop])])
                yield _Chunk(source, start + stop - step, whole)
                held, count, done = [], 0, stop
            if done < len(array) or not done:
                held.append(ak.to_packed(array[done:]))
                count += len(array) - done
        if held:
            yield _Chunk(source, start + len(array) - count, _joined(held))
