#!/usr/bin/env python3
# /// script
# dependencies = ["nox>=2025.2.9"]
# ///
"""Development tasks; ``nox --list`` names them."""

import nox

nox.needs_version = ">=2025.2.9"
nox.options.default_venv_backend = "uv|virtualenv"

PROJECT = nox.project.load_toml("pyproject.toml")


def install_with(session: nox.Session, group: str) -> None:
    session.install("-e", ".", *nox.project.dependency_groups(PROJECT, group))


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
    session.install("-e", ".[dask]", *nox.project.dependency_groups(PROJECT, "test"))
    session.run("python", "-c", "import dask_awkward")  # or they would all skip
    session.run("pytest", "-k", "dask", *session.posargs)


@nox.session
def boundscheck(session: nox.Session) -> None:
    """Run the tests with every array access in the kernels checked."""
    install_with(session, "test")
    session.run(
        "pytest", "-n", "auto", *session.posargs, env={"NUMBA_BOUNDSCHECK": "1"}
    )


@nox.session(default=False)
def build(session: nox.Session) -> None:
    """Build the source distribution and the wheel into dist/."""
    session.install("build")
    session.run("python", "-m", "build")


if __name__ == "__main__":
    nox.main()
