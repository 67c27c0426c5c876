"""Every public function has an example, which pytest then runs as a doctest."""

import importlib
import inspect
import pkgutil

import pytest

import awkjet

PACKAGES = [
    importlib.import_module(f"awkjet.{module.name}")
    for module in pkgutil.iter_modules(awkjet.__path__)
    if module.name in {"fastjet", "plot"}
]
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
