"""Every public function has an example, which pytest then runs as a doctest."""

import importlib.util
import inspect

import pytest

import awkjet

NAMES = ["fastjet", "plot"] if importlib.util.find_spec("matplotlib") else ["fastjet"]
PACKAGES = [importlib.import_module(f"awkjet.{name}") for name in NAMES]
REFUSALS = {"PseudoJet", "PtYPhiM"}  # they only explain what to use instead
FUNCTIONS = {
    f"{package.__name__}.{name}": member
    for package in (awkjet, *PACKAGES)
    for name in set(package.__all__) - REFUSALS
    if inspect.isfunction(member := getattr(package, name))
}


@pytest.mark.parametrize("name", sorted(FUNCTIONS))
def test_has_an_example(name):
    assert ">>> " in inspect.getdoc(FUNCTIONS[name])
