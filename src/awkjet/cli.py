"""The ``awkjet`` command."""

import argparse
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import awkward as ak

import awkjet
from awkjet.io.atomic import atomic_output
from awkjet.io.parquet import write_jets
from awkjet.io.root import open_particles


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    arguments = _parser().parse_args(argv)
    try:
        with _interrupt_on_termination():
            arguments.run(arguments)
    except KeyboardInterrupt:
        print("awkjet: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    except (MemoryError, OSError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        print(f"awkjet: error: {cause}", file=sys.stderr)
        return 1
    return 0


@contextmanager
def _interrupt_on_termination() -> Iterator[None]:
    # Batch systems stop jobs with SIGTERM, which would otherwise skip the clean-up.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="awkjet", description="Fast jet clustering.")
    parser.add_argument(
        "--version", action="version", version=f"awkjet {awkjet.__version__}"
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    cluster = commands.add_parser(
        "cluster",
        help="cluster the particles of a ROOT file into jets",
        description="Cluster the particles of a ROOT file and write the jets as Parquet.",
        allow_abbrev=False,
    )
    cluster.set_defaults(run=_cluster)
    add = cluster.add_argument
    add("input", type=Path, help="ROOT file with branches such as Particle_pt")
    add("-o", "--output", type=Path, required=True, help="the .parquet file to write")
    add("--overwrite", action="store_true", help="replace the output if it exists")
    add("--tree", help="the tree to read, if several hold particles")
    add("--collection", help="the prefix of the branches to read, if there are several")
    add(
        "--algorithm", default="antikt", help="antikt (default), kt, cambridge or genkt"
    )
    add("-R", type=float, help="jet radius (default: 0.4)")
    add("-p", type=float, help="the power of pt in genkt")
    add("--min-pt", type=float, default=0.0, help="drop softer jets (default: 0)")
    add("--threads", type=int, help="number of threads (default: the available cores)")
    return parser


def _cluster(arguments: argparse.Namespace) -> None:
    source, output = arguments.input, arguments.output
    definition = awkjet.definition(arguments.algorithm, R=arguments.R, p=arguments.p)

    def find_jets(first_entry: int, particles: ak.Array) -> ak.Array:
        try:
            return awkjet.cluster(
                particles,
                definition,
                min_pt=arguments.min_pt,
                constituents=True,
                threads=arguments.threads,
            )
        except awkjet.InvalidMomentumError as error:
            event, particle = error.location
            raise ValueError(
                f"{source}: entry {first_entry + event}, particle {particle} "
                f"{error.problem}"
            ) from error
        except ValueError as error:
            if first_entry == 0:
                raise
            # The arguments passed with the first chunk, so this is about an event.
            raise ValueError(
                f"{source}, counting events from entry {first_entry}: {error}"
            ) from error

    with (
        open_particles(source, arguments.tree, arguments.collection) as reader,
        atomic_output(output, inputs=[source], overwrite=arguments.overwrite) as path,
    ):
        if output.suffix != ".parquet":
            raise ValueError(f"cannot write {output}: the name must end in .parquet")
        collection = reader.collection
        print(f"Clustering {collection} from tree {collection.tree}", flush=True)
        settings = {
            "definition": definition.to_dict(),
            "min_pt": arguments.min_pt,
            "tree": collection.tree,
            "collection": collection.name,
        }
        chunks = (find_jets(*chunk) for chunk in reader.chunks())
        jet_count = write_jets(path, chunks, settings)
    print(f"Wrote {jet_count:,} jets in {reader.entries:,} events to {output}")
