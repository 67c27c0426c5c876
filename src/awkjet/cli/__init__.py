"""The ``awkjet`` command."""

import argparse
import gc
import os
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import awkjet
from awkjet._checks import hint
from awkjet.cli import cluster, compile, inspect
from awkjet.cli.options import as_option
from awkjet.errors import DeviceError, InputError
from awkjet.io.storage.locations import without_secrets

# Batch systems stop jobs with the first, and a terminal that closes sends the second.
_STOPS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_CLOSED_PIPE = 141  # as a shell reports SIGPIPE


def command() -> int:
    """`main` for a process that ends with it."""
    try:
        status = main()
    finally:
        _drop_unwritable_output()
    gc.freeze()  # searching all of Numba's objects for garbage would delay the exit
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    arguments = _parse(argv)
    try:
        with _interrupt_on_termination():
            arguments.run(arguments)
            print(end="", flush=True)  # so that a failure to print shows here
    except KeyboardInterrupt:
        _report("interrupted")
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return _CLOSED_PIPE
    except (
        DeviceError,
        ImportError,
        MemoryError,
        OSError,
        TypeError,
        ValueError,
    ) as error:
        message = (
            error.worded(as_option) if isinstance(error, InputError) else str(error)
        )
        cause = message.partition("\n")[0] or type(error).__name__
        _report(f"error: {cause}")
        return 1
    return 0


def _report(message: str) -> None:
    with suppress(OSError):  # the terminal may be gone
        print(f"awkjet: {without_secrets(message)}", file=sys.stderr)


def _drop_unwritable_output() -> None:
    """Python would try again as it exits, complain, and change the exit status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def _interrupt_on_termination() -> Iterator[None]:
    """These signals would otherwise skip the clean-up. One that nohup ignores stays so."""
    stops = [stop for stop in _STOPS if signal.getsignal(stop) != signal.SIG_IGN]

    def interrupt(*_: object) -> None:
        # A hang-up comes from both the shell and the terminal. The second must not
        # interrupt the clean-up.
        for stop in stops:
            signal.signal(stop, lambda *_: None)
        raise KeyboardInterrupt

    previous = {stop: signal.signal(stop, interrupt) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in previous.items():
            signal.signal(stop, handler)


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="awkjet", description="Fast jet clustering.")
    parser.add_argument(
        "--version", action="version", version=f"awkjet {awkjet.__version__}"
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, module in {
        "cluster": cluster,
        "inspect": inspect,
        "compile": compile,
    }.items():
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run, parser=command)
    arguments, unknown = parser.parse_known_args(argv)
    if unknown:
        known = re.findall(
            r"(?<![\w-])--?[A-Za-z][\w-]*", arguments.parser.format_usage()
        )
        typed = next((word for word in unknown if word.startswith("-")), "")
        close = hint(typed.partition("=")[0], [*known, "--output"]) if typed else ""
        # The whole usage would bury the message.
        _report(f"error: unrecognized arguments: {' '.join(unknown)}{close}")
        arguments.parser.exit(2)
    return arguments
