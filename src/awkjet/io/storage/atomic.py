"""Output files that appear whole or not at all."""

import os
import posixpath
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from awkjet.errors import Argument, InputError
from awkjet.io.storage.locations import Location, cause_of

_HIDDEN = ".awkjet-"
_BLOCK_BYTES = 1 << 22


@contextmanager
def atomic_output(
    output: Location, *, inputs: Sequence[Location] = (), overwrite: bool
) -> Iterator[Path]:
    """Yield a scratch path, whose content becomes the output if the block succeeds."""
    check_replaceable(output, inputs, overwrite)
    # A rename is atomic only within one file system, so stay beside a local target.
    target = Path(os.path.realpath(output.path)) if output.is_local else None
    with (
        _writing(output, OSError),
        tempfile.TemporaryDirectory(
            prefix=_HIDDEN, dir=target and target.parent
        ) as folder,
    ):
        scratch = Path(folder, "partial")
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        # Another job may have taken the name while this one ran.
        check_replaceable(output, inputs, overwrite)
        if target:
            scratch.replace(target)
        else:
            with _writing(output):
                _upload(scratch, output)


def check_replaceable(
    output: Location, inputs: Sequence[Location], overwrite: bool
) -> None:
    with _writing(output):
        output.refresh()
        if (info := output.info()) is None:
            return
        if any(map(output.is_same, inputs)):
            raise FileExistsError("it is an input")
        if not (
            Path(output.path).is_file() if output.is_local else info["type"] == "file"
        ):
            raise FileExistsError("it is not a regular file")
    if not overwrite:
        raise InputError(
            f"cannot write {output}: it exists; pass ",
            Argument("overwrite", True),
            " to replace it",
        )


def make_folder_for(output: Location) -> None:
    with _writing(output):
        output.system.makedirs(output.system._parent(output.path), exist_ok=True)


def _upload(scratch: Path, output: Location) -> None:
    system = output.system
    # HTTP has no rename, but a PUT counts only when it is complete.
    if output.path.startswith(("http://", "https://")):
        with scratch.open("rb") as content:
            size = {"Content-Length": str(scratch.stat().st_size)}
            headers = {**system.kwargs.get("headers", {}), **size}
            system.put_file(content, output.path, method="put", headers=headers)
        _check_size(output, scratch)
        return
    path = posixpath.join(posixpath.dirname(output.path), _HIDDEN + uuid.uuid4().hex)
    try:
        with scratch.open("rb") as content, system.open(path, "wb") as copy:
            shutil.copyfileobj(content, copy, _BLOCK_BYTES)
        _check_size(Location(output.name, system, path), scratch)
        system.mv(path, output.path)
    except BaseException:
        with suppress(Exception):  # the server may be gone
            system.rm_file(path)
        raise


def _check_size(uploaded: Location, scratch: Path) -> None:
    uploaded.refresh()
    if (uploaded.info() or {}).get("size") != scratch.stat().st_size:
        raise OSError("the server did not store all of it")


class _UnwritableError(OSError):
    pass


@contextmanager
def _writing(output: Location, kind: type[Exception] = Exception) -> Iterator[None]:
    try:
        yield
    except _UnwritableError:
        raise
    except kind as error:
        raise _UnwritableError(f"cannot write {output}: {cause_of(error)}") from error
