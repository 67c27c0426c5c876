"""The recipes of docs/architecture.md work, followed in a copy of the package."""

import re
import shutil
from pathlib import Path

from support.events import ROOT
from support.processes import python

import awkjet

BLOCK = re.compile(r"^```py\n# (\S+\.py)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def test_recipes(tmp_path):
    shutil.copytree(Path(awkjet.__file__).parent, tmp_path / "awkjet")
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    for name, code in BLOCK.findall(page):
        with (tmp_path / name).open("a", encoding="utf-8") as file:
            file.write(f"\n\n{code}")
    tests = sorted(map(str, tmp_path.glob("test_*.py")))
    assert "3 passed" in python("-m", "pytest", "-q", *tests, PYTHONPATH=str(tmp_path))
