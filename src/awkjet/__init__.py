"""Fast jet clustering on Awkward Arrays."""

import importlib
from types import ModuleType

from awkjet._version import __version__
from awkjet.clustering import ClusterSequence, cluster, jet_index, stable_cones
from awkjet.definitions import (
    AntiKt,
    Cambridge,
    Centauro,
    Definition,
    Durham,
    EECambridge,
    EEGenKt,
    GenKt,
    Jade,
    Kt,
    SISCone,
    SphericalSISCone,
    Valencia,
    VariableR,
    definition,
)
from awkjet.definitions.areas import ActiveArea, Area, PassiveArea, VoronoiArea
from awkjet.definitions.flavour import CMP, GHS, IFN, SDF, Flavour, NetFlavour
from awkjet.errors import DeviceError, InvalidMomentumError
from awkjet.event_shapes import (
    hemispheres,
    sphericity,
    thrust,
    transverse_sphericity,
    transverse_thrust,
)
from awkjet.frames import breit_frame, from_breit_frame, to_breit_frame
from awkjet.inputs import (
    as_particles,
    as_polar,
    constituents_of,
    final_state,
    group_candidates,
    weighted,
)
from awkjet.io import iterate, read, write
from awkjet.pileup import (
    RhoShape,
    grid_median,
    jet_median,
    soft_killer,
    subtract_area,
    subtract_constituents,
    subtract_jet_constituents,
)
from awkjet.substructure import (
    Padded,
    angularity,
    dynamical_grooming,
    ee_lund,
    eec,
    energy_correlator,
    exclusive_subjets,
    filter_subjets,
    iterated_soft_drop,
    jet_charge,
    lund,
    lund_tree,
    mass_drop,
    njettiness,
    nsubjettiness,
    observables,
    padded,
    per_list,
    prune,
    recursive_soft_drop,
    soft_drop,
    splitting_scale,
    trim,
)

__all__ = [
    "CMP",
    "GHS",
    "IFN",
    "SDF",
    "ActiveArea",
    "AntiKt",
    "Area",
    "Cambridge",
    "Centauro",
    "ClusterSequence",
    "Definition",
    "DeviceError",
    "Durham",
    "EECambridge",
    "EEGenKt",
    "Flavour",
    "GenKt",
    "InvalidMomentumError",
    "Jade",
    "Kt",
    "NetFlavour",
    "Padded",
    "PassiveArea",
    "RhoShape",
    "SISCone",
    "SphericalSISCone",
    "Valencia",
    "VariableR",
    "VoronoiArea",
    "__version__",
    "angularity",
    "as_particles",
    "as_polar",
    "breit_frame",
    "cluster",
    "constituents_of",
    "definition",
    "dynamical_grooming",
    "ee_lund",
    "eec",
    "energy_correlator",
    "exclusive_subjets",
    "filter_subjets",
    "final_state",
    "from_breit_frame",
    "grid_median",
    "group_candidates",
    "hemispheres",
    "iterate",
    "iterated_soft_drop",
    "jet_charge",
    "jet_index",
    "jet_median",
    "lund",
    "lund_tree",
    "mass_drop",
    "njettiness",
    "nsubjettiness",
    "observables",
    "padded",
    "per_list",
    "prune",
    "read",
    "recursive_soft_drop",
    "soft_drop",
    "soft_killer",
    "sphericity",
    "splitting_scale",
    "stable_cones",
    "subtract_area",
    "subtract_constituents",
    "subtract_jet_constituents",
    "thrust",
    "to_breit_frame",
    "transverse_sphericity",
    "transverse_thrust",
    "trim",
    "weighted",
    "write",
]


def __getattr__(name: str) -> ModuleType:
    # On first use, since matplotlib is optional and slow to import.
    if name == "plot":
        return importlib.import_module("awkjet.plot")
    msg = f"module 'awkjet' has no attribute {name!r}"
    raise AttributeError(msg)
