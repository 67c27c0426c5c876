"""Why an input cannot be read: errors that name the file and the true cause."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from awkjet.errors import InputError, Place, pieces_of

# Libraries do not always raise NotImplementedError for what they lack.
_UNSUPPORTED = re.compile(r"(?i)unsupported|not (yet )?(supported|implemented)")


class UnreadableError(ValueError):
    """An input cannot be read. The arguments are its name and the cause."""

    def __init__(self, file: object, cause: str) -> None:
        super().__init__(str(file), cause)

    def __str__(self) -> str:
        return "cannot read {}: {}".format(*self.args)


def damaged(file: object, detail: str) -> UnreadableError:
    return UnreadableError(file, f"it is damaged or truncated ({detail})")


@contextmanager
def reading(file: object) -> Iterator[None]:
    """Name the file in whatever goes wrong, without blaming it: the fault may be ours."""
    try:
        yield
    except (ImportError, MemoryError, UnreadableError):
        raise
    except Exception as error:
        cause = _other_cause(error) or f"{type(error).__name__}: {_detail(error)}"
        raise UnreadableError(file, cause) from error


@contextmanager
def decoding(file: object) -> Iterator[None]:
    """Around a library's decompressor or deserialiser alone, whose failure means damage."""
    try:
        yield
    except (ImportError, MemoryError, UnreadableError):
        raise
    except Exception as error:
        if cause := _other_cause(error):
            raise UnreadableError(file, cause) from error
        raise damaged(file, _detail(error) or type(error).__name__) from error


@contextmanager
def located(file: object, first_entry: int = 0) -> Iterator[None]:
    """Name the file in errors, and count a chunk's events from the start of the file."""
    try:
        yield
    except UnreadableError:
        raise
    except ValueError as error:
        in_file = (
            Place((first_entry + piece.indices[0], *piece.indices[1:]), "entry")
            if isinstance(piece, Place)
            else piece
            for piece in pieces_of(error)
        )
        raise InputError(f"{file}: ", *in_file) from error


def _other_cause(error: Exception) -> str | None:
    if isinstance(error, OSError) and error.errno:  # from the system, not a decoder
        return error.strerror
    if isinstance(error, NotImplementedError) or _UNSUPPORTED.search(_detail(error)):
        return f"it uses a feature that is not supported ({_detail(error)})"
    return None


def _detail(error: Exception) -> str:
    # uproot ends its messages with the path, which ours already have.
    return textwrap.shorten(str(error).partition("\nin file ")[0], 100)
