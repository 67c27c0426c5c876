"""The ``awkjet`` command."""

import argparse
import gc
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import awkjet
from awkjet.cli import cluster, inspect
from awkjet.cli.choices import as_option
from awkjet.errors import InputError


def command() -> int:
    """`main` for a process that ends with it."""
    status = main()
    gc.freeze()  # searching all of Numba's objects for garbage would delay the exit
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    arguments = _parser().parse_args(argv)
    try:
        with _interrupt_on_termination():
            arguments.run(arguments)
    except KeyboardInterrupt:
        print("awkjet: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    except (ImportError, MemoryError, OSError, TypeError, ValueError) as error:
        message = (
            error.worded(as_option) if isinstance(error, InputError) else str(error)
        )
        cause = message.partition("\n")[0] or type(error).__name__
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
    for name, module in {"cluster": cluster, "inspect": inspect}.items():
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser
