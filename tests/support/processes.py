"""Running Python afresh."""

import os
import subprocess
import sys

from support.events import ROOT


def python(*arguments, **variables):
    """What a process prints. A variable that is None is removed from its environment."""
    environment = {**os.environ, **variables}
    done = subprocess.run(
        [sys.executable, *arguments],
        env={name: value for name, value in environment.items() if value is not None},
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()
