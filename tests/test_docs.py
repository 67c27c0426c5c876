"""The manual's examples run. Blocks marked ``py`` are fragments, and are left out."""

import re
import shutil

import pytest
from support.events import ROOT

BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = {
    page.name: "".join(BLOCK.findall(page.read_text("utf-8")))
    for page in (ROOT / "docs").glob("*.md")
}


@pytest.mark.parametrize("page", sorted(name for name, code in PAGES.items() if code))
def test_examples_run(page, tmp_path, monkeypatch):
    if "matplotlib" in PAGES[page] or "awkjet.plot" in PAGES[page]:
        pytest.importorskip("matplotlib")
    shutil.copytree(ROOT / "data", tmp_path / "data")  # Windows restricts links
    monkeypatch.chdir(tmp_path)
    exec(compile(PAGES[page], page, "exec"), {})  # noqa: S102
