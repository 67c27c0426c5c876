"""Cluster the particles of ROOT, Parquet, HepMC or Les Houches files, and write an ntuple."""

from __future__ import annotations

import argparse
import collections
import gc
import time
from collections.abc import Iterator
from contextlib import closing, nullcontext

import awkward as ak
from tqdm import tqdm

from awkjet._arrays.tracing import tracing
from awkjet._checks import check_count
from awkjet.cli import options
from awkjet.cli.config import read_config
from awkjet.cli.jobs import Job, run_here, run_on_dask
from awkjet.cli.ntuple import JetOptions, Running, makers_for
from awkjet.cli.outputs import Output, Share, plan_outputs, template_of
from awkjet.errors import Argument, InputError, pieces_of
from awkjet.io.entries import entry_range, loaders_in
from awkjet.io.readers.table import existing
from awkjet.io.sources import Input, Source, open_inputs
from awkjet.io.storage.atomic import atomic_output, make_folder_for
from awkjet.io.writers import Rows, writer_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("input").add_argument
    add(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="files or URLs, perhaps as file.root:Events; patterns in quotes; or @list.txt",
    )
    add("--tree", help="the tree to read, if several hold particles")
    add("--unit", help="GeV or MeV: convert known units, and declare unknown ones")
    add("--entry-start", type=int, metavar="N", help="the first entry of each output")
    add("--entry-stop", type=int, metavar="N", help="the entry after its last")

    add = parser.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        required=True,
        help="a .parquet or .root file or URL; or, for one output for each input, a "
        "folder/ or a name with {stem} in it",
    )
    add(
        "--keep",
        **options.SEVERAL,
        default=[],
        metavar="BRANCH",
        help="branches to copy: names or patterns, between spaces or commas",
    )
    add("--name", help="of the jets (default: jets in Parquet, Jet in ROOT)")
    add("--config", metavar="FILE", help="a TOML file with several collections of jets")
    add("--overwrite", action="store_true", help="replace outputs that exist")
    add(
        "--resume",
        action="store_true",
        help="skip outputs that an earlier run finished",
    )

    options.add_arguments(parser)

    running = parser.add_argument_group("running")
    running.add_argument("--threads", type=int, help="default: the available cores")
    running.add_argument(
        "--device", help="cpu (the default), cuda, or one GPU, as cuda:1"
    )
    add = running.add_mutually_exclusive_group().add_argument
    add("--workers", type=int, metavar="N", help="start this many local dask workers")
    add("--scheduler", metavar="ADDRESS", help="use the workers of this dask scheduler")


def run(arguments: argparse.Namespace) -> None:
    start = time.perf_counter()
    choices, keep = _choose(arguments)
    entries = entry_range(arguments.entry_start, arguments.entry_stop)
    if arguments.workers is not None:
        check_count("workers", arguments.workers, least=1)

    shares = _shares(open_inputs(arguments.inputs, arguments.tree), choices)
    outputs, finished = plan_outputs(arguments, shares, keep)
    _say_what_was_found(shares, choices)
    if finished:
        print(f"Skipping {_count(finished, 'finished output')}", flush=True)
    if not outputs:
        return

    jobs = _jobs(outputs, entries, Running(arguments.threads, arguments.device))
    results = (
        run_here(jobs, arguments.threads)
        if arguments.workers is None and arguments.scheduler is None
        else run_on_dask(jobs, arguments.workers, arguments.scheduler)
    )
    with closing(results):
        totals = _write(outputs, results, arguments, shares, entries)
    where = outputs[0].location if len(outputs) == 1 else _count(len(outputs), "file")
    print(
        f"Wrote {_count(totals['jets'], 'jet')} in {_count(totals['events'], 'event')} "
        f"to {where} in {time.perf_counter() - start:.1f} s"
    )


def _choose(arguments: argparse.Namespace) -> tuple[list[JetOptions], list[str]]:
    """The collections of jets, and the patterns of the branches to keep."""
    given, keep = options.given_in(arguments), arguments.keep
    if arguments.config is None:
        return [_tried(arguments.name, given, arguments)], options.split(keep)
    if arguments.name is not None:
        raise InputError(
            Argument("name"), f" has no effect: {arguments.config} names the jets"
        )
    config, choices = read_config(arguments.config, given), []
    for name, own in config.jets.items():
        try:
            choices.append(_tried(name, own, arguments))
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{arguments.config}, [jets.{name}]: ", *pieces_of(error)
            ) from error
    return choices, options.split([*config.keep, *keep])


def _tried(
    name: str | None, given: dict[str, object], arguments: argparse.Namespace
) -> JetOptions:
    choice = options.choice_of(name, given, arguments.unit)
    gc.disable()  # Numba starts now, and a third of that time would go on collections
    try:
        # A scheduler's workers may have GPUs where this machine has none.
        with tracing() if arguments.scheduler else nullcontext():
            choice.try_out(Running(arguments.threads, arguments.device))
    finally:
        gc.enable()
    return choice


def _shares(inputs: list[Input], choices: list[JetOptions]) -> list[Share]:
    sources, makers = zip(
        *(makers_for(choice, inputs) for choice in choices), strict=True
    )
    shares = list(map(Share, zip(*sources, strict=True), zip(*makers, strict=True)))
    for share in shares:
        if len(trees := {source.table.name for source in share.sources}) > 1:
            raise ValueError(
                f"{share.file}: the collections are in different trees, "
                f"{' and '.join(sorted(trees))}, whose entries need not match"
            )
    return shares


def _jobs(
    outputs: list[Output], entries: range, running: Running
) -> Iterator[Job | None]:
    for output in outputs:
        tables = [
            (share.table, [*share.columns, *output.keep]) for share in output.shares
        ]
        for number, loader in loaders_in(tables, entries):
            makers = dict(zip(output.names, output.shares[number].makers, strict=True))
            yield Job(makers, loader, output.keep, running)
        yield None


def _write(
    outputs: list[Output],
    results: Iterator[Rows | None],
    arguments: argparse.Namespace,
    shares: list[Share],
    entries: range,
) -> collections.Counter[str]:
    sizes = [[share.table.entries for share in output.shares] for output in outputs]
    is_known = not any(None in some for some in sizes)
    total = sum(len(existing(entries, sum(filter(None, some)))) for some in sizes)
    totals: collections.Counter[str] = collections.Counter()

    def rows_of_one_output() -> Iterator[Rows]:
        while (rows := next(results)) is not None:
            yield rows
            jets = sum(int(ak.sum(ak.num(x))) for x in rows.collections.values())
            totals.update(events=rows.length, jets=jets)
            bar.update(rows.length)

    inputs = [share.file.location for share in shares]
    # With disable=None, it shows only on a terminal.
    with tqdm(
        total=total if is_known else None, unit=" events", leave=False, disable=None
    ) as bar:
        for output in outputs:
            if template_of(arguments.output):
                make_folder_for(output.location)
            with atomic_output(
                output.location, inputs=inputs, overwrite=arguments.overwrite
            ) as scratch:
                writer = writer_for(output.location)
                writer.write_rows(scratch, rows_of_one_output(), output.metadata)
    return totals


def _say_what_was_found(shares: list[Share], choices: list[JetOptions]) -> None:
    found = (dict.fromkeys(map(_describe, share.sources)) for share in shares)
    for what, files in collections.Counter(x for some in found for x in some).items():
        print(f"Found {what}: {_count(files, 'file')}")
    for choice in choices:
        name = f"{choice.name} " * (len(choices) > 1)
        radius = f", and observables with R0={choice.R0:g}" if choice.R0 else ""
        print(f"Clustering {name}with {choice.definition}{radius}", flush=True)


def _describe(source: Source) -> str:
    recipe, collection = source.recipe, source.recipe.collection
    facts = [
        collection.format,
        f"converted from {collection.unit}" if recipe.scale != 1 else None,
        source.unit and f"in {source.unit}",
        recipe.counter and f"counted by {recipe.counter}",
        recipe.weights and f"weighted by {recipe.weights}",
        f"{recipe.select} particles" if recipe.select not in (None, "all") else None,
        collection.limitation,
    ]
    tree = f" in tree {collection.tree}" if collection.tree else ""
    notes = ", ".join(filter(None, facts))
    return f"{collection}{tree}" + (f" ({notes})" if notes else "")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
