"""The command line: ``python -m benchmarks NAME``."""

from __future__ import annotations

import argparse

from support.fastjet_cpp import BuildError

from . import (
    drop_in,
    family,
    files,
    flavour,
    gpu,
    ladder,
    memory,
    observables,
    overheads,
    phases,
    pileup,
    shapes,
    short_lists,
    siscone,
    standard,
    substructure,
    sweep,
    texts,
)

# A benchmark is a module with add_arguments(parser) and run(arguments), which
# returns whether its checks passed.
BENCHMARKS = (
    standard,
    short_lists,
    family,
    ladder,
    sweep,
    shapes,
    siscone,
    substructure,
    observables,
    pileup,
    files,
    flavour,
    gpu,
    texts,
    drop_in,
    overheads,
    phases,
    memory,
)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description="Measure awkjet and print Markdown tables. "
        "Exits with 1 if any jets differ from FastJet's.",
    )
    subparsers = parser.add_subparsers(required=True, metavar="BENCHMARK")
    for module in BENCHMARKS:
        name = module.__name__.rpartition(".")[2]
        subparser = subparsers.add_parser(
            name, help=module.__doc__, description=module.__doc__
        )
        module.add_arguments(subparser)
        subparser.set_defaults(run=module.run)
    arguments = parser.parse_args()
    try:
        return 0 if arguments.run(arguments) else 1
    except BuildError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    raise SystemExit(main())
