"""Compiling kernels for warps, in processes of their own, and keeping the results on disk."""

from __future__ import annotations

import atexit
import os
import pickle
import subprocess
import sys
import threading
import traceback
from typing import Any

from numba import types

from awkjet._kernels.compiler import cache
from awkjet._kernels.compiler.cuda import emulator, ptx
from awkjet._kernels.compiler.cuda.entry import entry_of
from awkjet._kernels.compiler.jit import cache_key
from awkjet._kernels.compiler.warp import WIDTH_VARIABLE

_lock = threading.Lock()
# By the parent's process number, since a forked child must not share the pipes, and by width.
_compilers: dict[tuple[int, int], subprocess.Popen[bytes]] = {}


def code_for(
    kernel: Any, signature: tuple[types.Type, ...], width: int, architecture: str
) -> bytes:
    """PTX, or an object file for the emulator."""
    key = cache_key(kernel.__wrapped__, signature)
    key = key and key._replace(variant=f"{key.variant}_{architecture}_{width}")
    if key and (stored := cache.read(key)):
        return stored
    with _lock:
        code, problem = _ask(width, (kernel, signature, architecture))
    if problem:
        msg = f"{kernel.__name__} cannot be compiled for a GPU:\n{problem}"
        raise RuntimeError(msg)
    if key:
        cache.write(key, code)
    return code


def _ask(width: int, request: Any) -> tuple[bytes, str]:
    key = os.getpid(), width
    compiler = _compilers[key] = _compilers.get(key) or _start(width)
    assert compiler.stdin
    assert compiler.stdout
    try:
        compiler.stdin.write(pickle.dumps(request))
        compiler.stdin.flush()
        reply: tuple[bytes, str] = pickle.load(compiler.stdout)
    except BaseException as error:  # after Ctrl-C too, the next reply would be this one
        _stop(key)
        if isinstance(error, EOFError | BrokenPipeError):
            return b"", "the compiler's process has ended"
        raise
    return reply


def _start(width: int) -> subprocess.Popen[bytes]:
    """Not through multiprocessing, which dask's workers and torch's loaders may not use."""
    settings = {
        WIDTH_VARIABLE: str(width),
        "NUMBA_OPT": "0",  # the host's optimisations would not suit
        "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
    }
    return subprocess.Popen(
        # With -P, no script in the working directory is taken for a module, such as signal.py.
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | settings,
        start_new_session=True,  # out of reach of Ctrl-C
    )


def _stop(key: tuple[int, int]) -> None:
    compiler = _compilers.pop(key)
    compiler.kill()
    compiler.communicate()


@atexit.register
def _stop_all() -> None:
    for key in [key for key in _compilers if key[0] == os.getpid()]:
        _stop(key)


def serve() -> None:
    """Answer each request with the code, or else a traceback, until the parent ends."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # for whatever else is printed
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        kernel, signature, architecture = pickle.load(sys.stdin.buffer)
        try:
            entry = entry_of(kernel, signature)
            if architecture == emulator.ARCHITECTURE:
                reply = emulator.to_object_file(entry), ""
            else:
                reply = ptx.to_ptx(entry, architecture), ""
        except Exception:  # noqa: BLE001
            reply = b"", traceback.format_exc()
        pickle.dump(reply, replies)
        replies.flush()
