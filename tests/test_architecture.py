"""The layers and the names that docs/architecture.md describes."""

import ast
import collections
import re
from pathlib import Path

import pytest
from support.events import ROOT

import awkjet

PACKAGE = Path(awkjet.__file__).parent
LAYERS = [
    ["errors", "_checks", "_version"],
    ["_cores", "_kernels.compiler"],
    ["_kernels", "_recognition"],
    ["_arrays"],
    ["_arrays.inward"],
    ["_arrays.outward"],
    ["definitions"],
    ["_engine"],
    ["clustering", "substructure", "pileup", "inputs", "event_shapes", "frames"],
    ["io", "fastjet"],
    ["plot"],
    ["cli"],
    ["__main__"],
]
HEIGHTS = {name: height for height, names in enumerate(LAYERS) for name in names}
TREES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(
        path.read_bytes()
    )
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def part_of(module):
    return max(
        (name for name in HEIGHTS if f"{module}.".startswith(f"{name}.")), key=len
    )


def imports(tree):
    """Whole dotted names, of modules or of what is taken from them."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("module", TREES)
def test_imports_go_down_the_layers(module):
    own = part_of(module)
    for name in imports(TREES[module]):
        if name == "awkjet":  # all the public functions
            assert HEIGHTS[own] > HEIGHTS["clustering"]
        elif name.startswith("awkjet."):
            other = part_of(name.removeprefix("awkjet."))
            assert other == own or HEIGHTS[other] < HEIGHTS[own], name


def test_only_the_driver_knows_about_chunks_and_threads():
    users = {
        module
        for module, tree in TREES.items()
        if any(name.startswith("awkjet._engine.threads") for name in imports(tree))
    }
    assert users == {"_engine.driver"}


def test_a_class_name_has_one_meaning():
    """Measures are named after their definitions, and the drop-in after the package."""
    homes = collections.defaultdict(list)
    for module, tree in TREES.items():
        if not module.startswith(
            ("_kernels.measures", "fastjet.sequence", "fastjet.constants")
        ):
            for node in tree.body:
                if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                    homes[node.name].append(module)
    assert {name: found for name, found in homes.items() if len(found) > 1} == {}


def test_only_the_command_names_its_options():
    for module, tree in TREES.items():
        texts = [n.value for n in ast.walk(tree) if isinstance(n, ast.Constant)]
        flags = [text for text in texts if re.search(r"(^| )--[a-z]", str(text))]
        assert not flags or part_of(module) == "cli"


def test_tests_import_nothing_from_benchmarks():
    for path in (ROOT / "tests").rglob("*.py"):
        names = imports(ast.parse(path.read_bytes()))
        assert not [name for name in names if name.startswith("benchmarks")], path
