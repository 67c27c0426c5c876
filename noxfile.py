#!/usr/bin/env python3
# /// script
# dependencies = ["nox>=2025.2.9"]
# ///
"""Development tasks; ``nox --list`` names them."""

from pathlib import Path

import nox

nox.needs_version = ">=2025.2.9"
nox.options.default_venv_backend = "uv|virtualenv"

PROJECT = nox.project.load_toml("pyproject.toml")
OLDEST_PYTHON = nox.project.python_versions(PROJECT)[0]


def install_with(session: nox.Session, group: str, *others: str) -> None:
    session.install("-e", ".", *nox.project.dependency_groups(PROJECT, group), *others)


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, formatting and types."""
    install_with(session, "dev")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests."""
    install_with(session, "test")
    session.run("pytest", "-n", "auto", *session.posargs)


@nox.session
def dask(session: nox.Session) -> None:
    """Run the tests that need dask-awkward, which holds dask at an older version."""
    install_with(session, "test", "-e", ".[dask]", "dask-histogram")
    session.run("python", "-c", "import dask_awkward")  # or they would all skip
    session.run("pytest", "-k", "dask", *session.posargs)


@nox.session
def boundscheck(session: nox.Session) -> None:
    """Run the tests with every array access in the kernels checked."""
    install_with(session, "test")
    session.run(
        "pytest", "-n", "auto", *session.posargs, env={"NUMBA_BOUNDSCHECK": "1"}
    )


def floors(*requirements: str) -> list[str]:
    """Exact pins, so that no other package's floor can raise ours unnoticed."""
    return [requirement.replace(">=", "==") for requirement in requirements]


@nox.session(default=False, python=OLDEST_PYTHON)
def minimums(session: nox.Session) -> None:
    """Run the tests with the lowest versions that pyproject.toml allows."""
    extras = PROJECT["project"]["optional-dependencies"]
    pins = floors(*PROJECT["project"]["dependencies"])
    pins += floors(*extras["distributed"], *extras["hepmc"], *extras["plot"])
    pins += floors(*extras["http"], *extras["lhe"])
    # A newer pyparsing warns about the old matplotlib, and warnings are errors.
    install_with(session, "test-core", *pins, "pyparsing<3.3")
    session.run("pytest", "-n", "auto", *session.posargs)

    # These two get a run of their own, since they may raise the others' versions.
    pins = floors(*extras["coffea"], *extras["dask"])
    session.install(*pins, "distributed")  # which has to match their dask
    session.run("python", "-c", "import coffea, dask_awkward")  # or they would skip
    session.run("pytest", "-n", "auto", *session.posargs)


@nox.session(default=False)
def prerelease(session: nox.Session) -> None:
    """Run the tests with Numba's pre-release, since the kernels use its internals."""
    install_with(session, "test-core")
    session.install("--pre", "--upgrade", "numba", "llvmlite")
    session.run("python", "-c", "import numba; print(numba.__version__)")
    session.run("pytest", "-n", "auto", *session.posargs)


@nox.session(
    default=False,
    venv_backend="micromamba|mamba|conda",
    # Installed together with Python, whose newest version ROOT may not support yet.
    venv_params=["--channel=conda-forge", "root_base"],
)
def root(session: nox.Session) -> None:
    """Read our ROOT files with ROOT itself, from conda-forge."""
    install_with(session, "test")
    session.run("root-config", "--version")  # or the tests would skip
    session.run("pytest", "tests/test_root_output.py", *session.posargs)


@nox.session
def docs(session: nox.Session) -> None:
    """Build the manual into build/html; a warning is an error."""
    install_with(session, "docs")
    session.run(
        "sphinx-build",
        "--fail-on-warning",
        "--fresh-env",  # or a second run would not repeat the warnings
        "--conf-dir=docs",
        *session.posargs,
        ".",
        "build/html",
    )


@nox.session
def notebooks(session: nox.Session) -> None:
    """Run the notebooks. With ``-- --inplace``, store their new outputs."""
    install_with(session, "notebooks")
    session.run(
        "jupyter-nbconvert",
        "--to=notebook",
        "--execute",
        "--ClearMetadataPreprocessor.enabled=True",  # timings and progress bars
        "--ClearMetadataPreprocessor.preserve_nb_metadata_mask=kernelspec",
        *(session.posargs or [f"--output-dir={session.create_tmp()}"]),
        *sorted(Path("notebooks").glob("*.ipynb")),
    )


@nox.session(default=False)
def build(session: nox.Session) -> None:
    """Build the source distribution and the wheel into dist/."""
    session.install("build")
    session.run("python", "-m", "build")


if __name__ == "__main__":
    nox.main()
