"""Output files that appear whole or not at all."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from awkjet.errors import Argument, InputError


@contextmanager
def atomic_output(
    path: Path, *, inputs: Sequence[Path], overwrite: bool
) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path` if the block succeeds."""
    check_replaceable(path, inputs, overwrite)
    with _writing(path):
        target = Path(os.path.realpath(path))
        # A rename is atomic only within one file system, so stay beside the target.
        with tempfile.TemporaryDirectory(
            prefix=".awkjet-", dir=target.parent
        ) as folder:
            scratch = Path(folder, "partial")
            yield scratch
            with scratch.open("r+b") as written:
                os.fsync(written.fileno())
            # Another job may have taken the name while this one ran.
            _check(path, inputs, overwrite)
            scratch.replace(target)


def check_replaceable(path: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    with _writing(path):
        _check(path, inputs, overwrite)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from error


def _check(path: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    if not path.exists():
        return
    if any(path.samefile(source) for source in inputs):
        raise FileExistsError("it is an input")
    if not path.is_file():
        raise FileExistsError("it is not a regular file")
    if not overwrite:
        raise InputError(
            f"cannot write {path}: it exists; pass ",
            Argument("overwrite", True),
            " to replace it",
        )
