"""Fill the cache of compiled code, so that later programs and batch workers start at once."""

from __future__ import annotations

import argparse
import multiprocessing
import time
from collections.abc import Callable
from typing import Any

import awkward as ak
import numpy as np

import awkjet
from awkjet._cores import thread_count
from awkjet._engine.strategies import LONGEST_ABREAST
from awkjet._kernels.compiler import cache_folder

_Call = Callable[[Any], object]


def _each(
    function: Callable[..., object], name: str, *values: object, **more: Any
) -> _Call:
    return lambda p: [function(p, **{name: value}, **more) for value in values]


def _history(particles: Any) -> object:
    sequence = awkjet.ClusterSequence(particles, "cambridge")
    jets = sequence.exclusive_jets(2, constituents=True)
    return (
        sequence.history,
        sequence.exclusive_subjets(jets, 2),
        sequence.n_exclusive_jets(1),
    )


def _pile_up(particles: Any) -> object:
    rho = awkjet.grid_median(particles, max_rapidity=2).rho
    return (
        awkjet.subtract_area(awkjet.cluster(particles, area="active"), rho),
        awkjet.soft_killer(particles, max_rapidity=2),
        awkjet.subtract_constituents(particles, rho, max_eta=2),
    )


# Each is a task for one process, and the slowest come first. Numbers never decide what is
# compiled, so one call serves every radius, and anti-kt serves kt and Cambridge/Aachen.
COMMON: dict[str, _Call] = {
    "anti-kt, kt and Cambridge/Aachen": lambda p: awkjet.cluster(p, constituents=True),
    "events with a dense spot": lambda p: awkjet.cluster(p, strategy="delaunay"),
    "e+e- algorithms": lambda p: awkjet.cluster(p, "durham", n_jets=2),
    "energy correlators": _each(awkjet.energy_correlator, "name", "D2", "N2", "N3"),
    "pruning": awkjet.prune,
    "winner-takes-all axes": lambda p: [
        awkjet.angularity(p, axis=x) for x in ("wta", "jet")
    ],
    "areas and pile-up": _pile_up,
    "N-subjettiness": lambda p: (awkjet.nsubjettiness(p, 2), awkjet.splitting_scale(p)),
    "grooming": lambda p: (awkjet.soft_drop(p), awkjet.trim(p), awkjet.lund(p)),
    "histories": _history,
    "tables and training sets": lambda p: (
        awkjet.observables(p, ["D2", "N2"]),
        awkjet.padded(p, 10),
    ),
}
FURTHER: dict[str, _Call] = {
    "SISCone": _each(awkjet.cluster, "algorithm", "siscone", "siscone_spherical"),
    "other schemes": _each(awkjet.cluster, "recombination", "pt", "WTA_modp", "E0"),
    "variable R": lambda p: awkjet.cluster(p, awkjet.VariableR(30, 0.1, 1)),
    "other areas": _each(
        awkjet.jet_median, "area", "active", "voronoi", max_rapidity=2
    ),
    "jet-by-jet subtraction": lambda p: awkjet.subtract_jet_constituents(p, 1.0),
    "ghost association": lambda p: awkjet.cluster(p, ghosts={"ghosts": p}),
    "event shapes": lambda p: (awkjet.hemispheres(p), awkjet.sphericity(p)),
    "recursive groomers": lambda p: [
        find(p)
        for find in (
            awkjet.recursive_soft_drop,
            awkjet.iterated_soft_drop,
            awkjet.dynamical_grooming,
        )
    ],
    "Lund trees and e+e- planes": lambda p: (awkjet.lund_tree(p), awkjet.ee_lund(p)),
    "binned correlators and charges": lambda p: (
        _each(awkjet.eec, "measure", "pt_R", "E_theta", bins=[0, 1])(p),
        awkjet.jet_charge(p, charge="pdgId"),
    ),
    "JADE": lambda p: awkjet.cluster(p, "jade", n_jets=2),
    "Valencia": lambda p: awkjet.cluster(p, awkjet.Valencia(1, 1)),
    "e+e- Cambridge": lambda p: awkjet.cluster(p, awkjet.EECambridge(0.01)),
    "Centauro": lambda p: awkjet.cluster(p, awkjet.Centauro(1)),
    "N-jettiness": lambda p: awkjet.njettiness(p, 2),
    "flavoured jets": _each(
        awkjet.cluster,
        "flavour",
        *(kind("b") for kind in (awkjet.IFN, awkjet.CMP, awkjet.GHS, awkjet.SDF)),
    ),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help=f"also {', '.join(FURTHER)}")
    parser.add_argument("--threads", type=int, help="default: the available cores")


def run(arguments: argparse.Namespace) -> None:
    start, folder = time.perf_counter(), cache_folder()
    if folder is None:
        msg = "there is no folder to write the cache to: name one in NUMBA_CACHE_DIR"
        raise OSError(msg)
    names = [*COMMON, *(FURTHER if arguments.all else ())]
    # Numba compiles under one lock, so it takes processes to use several cores.
    workers = min(thread_count(arguments.threads), len(names))
    with multiprocessing.get_context("spawn").Pool(workers) as pool:
        for name in pool.imap_unordered(_compile, names):
            print(f"Compiled {name}", flush=True)
    print(f"The cache in {folder} is ready, after {time.perf_counter() - start:.0f} s")


def _compile(name: str) -> str:
    # Short lists and long ones have kernels of their own.
    counts = [20, LONGEST_ABREAST + 1]
    pt, eta, phi = np.random.default_rng(0).uniform(0.1, 1, (3, sum(counts)))
    particles = ak.zip({"pt": pt, "eta": eta, "phi": phi, "mass": 0.0})
    particles["pdgId"] = np.resize([21, 5, -5], len(pt))
    (COMMON | FURTHER)[name](ak.unflatten(particles, counts))
    return name
