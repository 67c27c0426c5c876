"""Compile the harness against the headers and libraries in the ``fastjet`` wheel."""

from __future__ import annotations

import hashlib
import importlib.metadata
import importlib.util
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).with_name("harness.cpp")
CACHE = Path(__file__).with_name("_cache")
FLAGS = ("-O3", "-std=c++17", "-shared", "-fPIC")
LIBRARIES = ("fastjetcontribfragile", "fastjetplugins", "fastjettools", "fastjet")


class BuildError(RuntimeError):
    """The harness cannot be built here."""


def built_library() -> Path:
    """Return the harness's shared library, compiling it if it is missing or stale."""
    arguments = [*FLAGS, str(SOURCE), *_wheel_arguments()]
    recipe = [*arguments, importlib.metadata.version("fastjet"), SOURCE.read_text()]
    recipe += [path.read_text() for path in sorted(SOURCE.parent.glob("*.hh"))]
    digest = hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]
    library = CACHE / f"harness-{digest}.so"
    if not library.exists():
        _compile(arguments, library)
    return library


def _wheel_arguments() -> list[str]:
    spec = importlib.util.find_spec("fastjet")
    if spec is None or spec.origin is None:
        message = "Comparing with FastJet needs its package: pip install fastjet"
        raise BuildError(message)
    wheel = Path(spec.origin).parent
    core_library = next(wheel.glob("lib*/libfastjet.*"), None)
    if core_library is None:
        message = f"The fastjet package in {wheel} ships no C++ libraries."
        raise BuildError(message)
    return [
        f"-I{wheel / 'include'}",
        f"-L{core_library.parent}",
        f"-Wl,-rpath,{core_library.parent}",
        *(f"-l{name}" for name in LIBRARIES),
    ]


def _compile(arguments: list[str], library: Path) -> None:
    compiler = shlex.split(os.environ.get("CXX") or "g++")
    if shutil.which(compiler[0]) is None:
        message = (
            f"Comparing with FastJet needs a C++ compiler, and {compiler[0]!r} was "
            "not found. Install g++, or name another compiler in CXX."
        )
        raise BuildError(message)
    CACHE.mkdir(exist_ok=True)
    # Renamed into place, so that a parallel process never loads half a file.
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        output = Path(scratch) / library.name
        command = [*compiler, *arguments, "-o", str(output)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            message = f"{shlex.join(command)} failed:\n{result.stderr}"
            raise BuildError(message)
        output.replace(library)
