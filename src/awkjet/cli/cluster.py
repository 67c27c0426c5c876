"""Cluster the particles of ROOT, Parquet or HepMC3 files, and write their jets."""

from __future__ import annotations

import argparse
import collections
import gc
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np
from tqdm import tqdm

import awkjet
from awkjet._checks import check_count
from awkjet._recognition.stated import check_columns
from awkjet.cli import choices
from awkjet.cli.jobs import Job, run_here, run_on_dask
from awkjet.cli.outputs import Output, plan_outputs, template_of
from awkjet.io.sources import Source, open_sources
from awkjet.io.writers import Rows, writer_for
from awkjet.io.writers.atomic import atomic_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("input").add_argument
    add("inputs", nargs="+", metavar="INPUT", help="files, or patterns in quotes")
    add("--tree", help="the tree to read, if several hold particles")
    add("--collection", help="the particles to read; 'awkjet inspect' lists them")
    add(
        "--columns",
        nargs="+",
        action="extend",
        metavar="MEANING[=BRANCH]",
        help="what the branches mean, as in px,py,pz,energy or pt=trk_pt,E=calo_e",
    )
    add("--mass", type=float, help="of every particle, in place of any energy or mass")
    add("--weights", help="scale the momenta by this field, such as puppiWeight")
    add("--select", help="of generator records: visible (default), final or all")
    add("--unit", help="GeV or MeV: convert known units, and declare unknown ones")

    add = parser.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        required=True,
        help="a .parquet or .root file; or, for one output for each input, a folder/ "
        "or a name with {stem} in it",
    )
    add(
        "--keep",
        nargs="+",
        action="extend",
        default=[],
        metavar="BRANCH",
        help="branches to copy: names or patterns, between spaces or commas",
    )
    add("--name", help="of the jets (default: jets in Parquet, Jet in ROOT)")
    add("--overwrite", action="store_true", help="replace outputs that exist")
    add(
        "--resume",
        action="store_true",
        help="skip outputs that an earlier run finished",
    )

    choices.add_arguments(parser)

    running = parser.add_argument_group("running")
    running.add_argument("--threads", type=int, help="default: the available cores")
    add = running.add_mutually_exclusive_group().add_argument
    add("--workers", type=int, metavar="N", help="start this many local dask workers")
    add("--scheduler", metavar="ADDRESS", help="use the workers of this dask scheduler")


def run(arguments: argparse.Namespace) -> None:
    start = time.perf_counter()
    definition, options = choices.chosen_jets(arguments)
    settings = {"definition": definition.to_dict(), **options}
    options["threads"] = arguments.threads
    _try_options(definition, options)
    if arguments.workers is not None:
        check_count("workers", arguments.workers, least=1)
    arguments.keep = _split(arguments.keep)
    stated = {
        "columns": _columns(_split(arguments.columns or [])),
        "mass": arguments.mass,
    }
    settings |= {name: value for name, value in stated.items() if value is not None}

    sources = open_sources(
        arguments.inputs,
        tree=arguments.tree,
        collection=arguments.collection,
        columns=stated["columns"],
        mass=stated["mass"],
        fields=(),
        weights=arguments.weights,
        select=arguments.select,
        unit=arguments.unit,
    )
    outputs, finished = plan_outputs(arguments, sources, settings)
    _say_what_was_found(sources, definition)
    if finished:
        print(f"Skipping {_count(finished, 'finished output')}", flush=True)
    if not outputs:
        return

    jobs = _jobs(outputs, definition, options)
    results = (
        run_here(jobs, arguments.threads)
        if arguments.workers is None and arguments.scheduler is None
        else run_on_dask(jobs, arguments.workers, arguments.scheduler)
    )
    with closing(results):
        totals = _write(
            outputs, results, arguments, [source.path for source in sources]
        )
    where = outputs[0].path if len(outputs) == 1 else _count(len(outputs), "file")
    print(
        f"Wrote {_count(totals['jets'], 'jet')} in {_count(totals['events'], 'event')} "
        f"to {where} in {time.perf_counter() - start:.1f} s"
    )


def _split(words: list[str]) -> list[str]:
    """Names between spaces or commas."""
    return [
        name for word in words for part in word.split(",") if (name := part.strip())
    ]


def _columns(words: list[str]) -> list[str] | dict[str, str] | None:
    if not any("=" in word for word in words):
        return words or None
    pairs = [[name.strip() for name in word.split("=", 1)] for word in words]
    check_columns([pair[0] for pair in pairs])
    return {pair[0]: pair[-1] for pair in pairs}


def _try_options(definition: awkjet.Definition, options: dict[str, Any]) -> None:
    """Mistakes in them show here, where they are not blamed on a file."""
    gc.disable()  # Numba starts now, and a third of that time would go on collections
    try:
        awkjet.cluster(np.empty((0, 0, 4)), definition, **options)
    finally:
        gc.enable()


def _jobs(
    outputs: list[Output], definition: awkjet.Definition, options: dict[str, Any]
) -> Iterator[Job | None]:
    for output in outputs:
        for source in output.sources:
            names = list(dict.fromkeys([*source.recipe.columns, *output.keep]))
            for loader in source.table.loaders(names, None):
                yield Job(source.recipe, loader, output.keep, definition, options)
        yield None


def _write(
    outputs: list[Output],
    results: Iterator[Rows | None],
    arguments: argparse.Namespace,
    inputs: list[Path],
) -> collections.Counter[str]:
    entries = [source.table.entries for output in outputs for source in output.sources]
    total = None if None in entries else sum(filter(None, entries))
    totals: collections.Counter[str] = collections.Counter()

    def rows_of_one_output() -> Iterator[Rows]:
        while (rows := next(results)) is not None:
            yield rows
            totals.update(events=len(rows.jets), jets=int(ak.sum(ak.num(rows.jets))))
            bar.update(len(rows.jets))

    # With disable=None, it shows only on a terminal.
    with tqdm(total=total, unit=" events", leave=False, disable=None) as bar:
        for output in outputs:
            if template_of(arguments.output):
                output.path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_output(
                output.path, inputs=inputs, overwrite=arguments.overwrite
            ) as scratch:
                writer_for(output.path).write_jets(
                    scratch, rows_of_one_output(), output.name, output.metadata
                )
    return totals


def _say_what_was_found(sources: list[Source], definition: awkjet.Definition) -> None:
    for found, files in collections.Counter(map(_describe, sources)).items():
        print(f"Found {found}: {_count(files, 'file')}")
    print(f"Clustering with {definition}", flush=True)


def _describe(source: Source) -> str:
    recipe, collection = source.recipe, source.recipe.collection
    facts = [
        collection.format,
        f"converted from {collection.unit}" if recipe.scale != 1 else None,
        source.unit and f"in {source.unit}",
        recipe.weights and f"weighted by {recipe.weights}",
        f"{recipe.select} particles" if recipe.select not in (None, "all") else None,
        collection.limitation,
    ]
    tree = f" in tree {collection.tree}" if collection.tree else ""
    notes = ", ".join(filter(None, facts))
    return f"{collection}{tree}" + (f" ({notes})" if notes else "")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
