"""`awkjet compile` leaves nothing for the common calls to compile."""

from support.processes import python

from awkjet.cli import compile as command
from awkjet.cli import main

ANALYSIS = """
import awkjet
particles = awkjet.read("data/ttbar.root")[:20]
for algorithm in ("antikt", "kt", "cambridge"):
    jets = awkjet.cluster(particles, algorithm, R=0.8, min_pt=200, constituents=True)
groomed = awkjet.soft_drop(jets.constituents, beta=1, constituents=True)
awkjet.trim(jets.constituents), awkjet.prune(jets.constituents)
awkjet.nsubjettiness(jets.constituents, [1, 2])
awkjet.energy_correlator(groomed.constituents, "N2")
awkjet.lund(jets.constituents, secondary=True)
awkjet.cluster(awkjet.read("data/ee.root"), "durham", n_jets=4)
"""


def test_a_new_process_compiles_nothing(tmp_path):
    settings = {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DEBUG_CACHE": "1"}
    assert f"{tmp_path / 'awkjet'} is ready" in python(
        "-m", "awkjet", "compile", **settings
    )
    log = python("-c", ANALYSIS, **settings)
    assert "loaded" in log
    assert "saved" not in log


def test_the_further_calls_run():
    assert [command._compile(name) for name in command.FURTHER] == list(command.FURTHER)


def test_without_a_folder_it_says_so(monkeypatch, capsys):
    monkeypatch.setattr(command, "cache_folder", lambda: None)
    assert main(["compile"]) == 1
    assert "NUMBA_CACHE_DIR" in capsys.readouterr().err
