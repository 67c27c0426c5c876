"""The heavy-ion cases whose results from FastJet and its contribs are stored."""

import functools

import awkward as ak
import numpy as np

import awkjet
from awkjet import ActiveArea, AntiKt, Kt
from awkjet.pileup import RhoShape

from .areas import central, ghosts_of, piled_up
from .events import ROOT, sample

STORED = ROOT / "tests" / "reference" / "heavy_ions.parquet"
ALICE = (-0.9, 0.9)

# One shape, in the contrib's words and in ours. Its heights are at the centres of bins,
# and its results show that it squares each v.
_EDGES, _HEIGHTS = np.linspace(-4, 4, 9), (0.5, 0.7, 0.9, 1.2, 1.0, 1.1, 0.8, 0.6)
CONTRIB_SHAPE = {
    "edges": _EDGES.tolist(),
    "heights": _HEIGHTS,
    "v2": 0.12**0.5,
    "v3": 0.05**0.5,
    "psi": 0.7,
}
SHAPE = RhoShape(
    rapidities=_EDGES[1:] - 0.5,
    heights=_HEIGHTS,
    v={2: 0.12, 3: 0.05},
    psi={2: 0.7, 3: 0.7},
)


@functools.cache
def lead():
    """A third of a Pb-Pb collision's particles, within |η| < 0.9."""
    return ak.to_packed(central(sample("pbpb")[:1], 0.9)[:, ::3])


def protons():
    return piled_up(2)


_RANGE = {"min_rapidity": -0.7, "max_rapidity": 2.2}
_TWO = {"max_distance": (0.2, 0.1), "alpha": (1.0, 1.0)}
_THREE = {"max_distance": (0.1, 0.15, 0.3), "alpha": (0.0, 2.0, -1.0)}
_KEEP = {"remove_ghosts": False}

# For each case the function, its events and its arguments.
CASES = {
    "grid_range": ("grid_median", protons, {**_RANGE, "tile_size": 0.55}),
    "grid_shape": (
        "grid_median",
        protons,
        {"max_rapidity": 2.5, "tile_size": 0.55, "shape": SHAPE},
    ),
    "median_range_shape": (
        "jet_median",
        protons,
        {**_RANGE, "algorithm": Kt(), "area": awkjet.VoronoiArea(), "shape": SHAPE},
    ),
    "killer_range": ("soft_killer", protons, {**_RANGE, "tile_size": 0.4}),
    **{
        name: ("subtract_constituents", events, options)
        for name, events, options in [
            ("event_range", protons, {"rho": 6.0, "min_eta": -0.72, "max_eta": 2.0}),
            ("event_backward", protons, {"rho": 6.0, "min_eta": -3, "max_eta": -1.53}),
            ("event_shape", protons, {"rho": 6.0, "max_eta": 2.0, "shape": SHAPE}),
            ("two_rounds", lead, {"rho": 70.0, "max_eta": 0.9, **_TWO}),
            ("three_rounds", protons, {"rho": 6.0, "max_eta": 2.0, **_THREE}),
            ("all_kept", protons, {"rho": 6.0, "max_eta": 2.0, **_THREE, **_KEEP}),
            (
                "rounds_range_shape",
                protons,
                {"rho": 6.0, "min_eta": -0.72, "max_eta": 2.0, **_TWO, "shape": SHAPE},
            ),
        ]
    },
    **{
        name: (
            "subtract_jet_constituents",
            events,
            {"algorithm": jets, "area": ActiveArea(rapidity_range=limits), **options},
        )
        for name, events, jets, limits, options in [
            ("jets", protons, AntiKt(), None, {"rho": 6.0, "min_pt": 10}),
            ("jets_lead", lead, AntiKt(), ALICE, {"rho": 70.0, "alpha": 1.0}),
            (
                "jets_kt",
                protons,
                Kt(0.6),
                (-1.0, 2.0),
                {"rho": 6.0, "min_pt": 15, "max_distance": 0.2, "alpha": -0.5},
            ),
            (
                "jets_shape",
                protons,
                AntiKt(0.8),
                None,
                {"rho": 6.0, "min_pt": 30, "shape": SHAPE},
            ),
        ]
    },
}


def for_fastjet(options):
    """The same arguments as the harness takes them."""
    words = dict(options)
    for name in ("algorithm", "area"):
        if name in words:
            words |= words.pop(name).to_dict()
    if words.pop("shape", None):
        words |= CONTRIB_SHAPE
    return words


def with_our_ghosts(particles, options):
    """Other ghosts give other results, so FastJet must be given the same."""
    ghosts, share = ghosts_of(particles, options["algorithm"], options["area"])
    return ak.concatenate([particles, ghosts], axis=1), {"given_ghosts": share}
