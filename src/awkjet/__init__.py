"""Fast jet clustering on Awkward Arrays."""

from awkjet._version import __version__
from awkjet.clustering import ClusterSequence, cluster, jet_index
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
    Valencia,
    VariableR,
    definition,
)
from awkjet.errors import InvalidMomentumError
from awkjet.substructure import (
    angularity,
    energy_correlator,
    exclusive_subjets,
    filter_subjets,
    lund,
    mass_drop,
    njettiness,
    nsubjettiness,
    prune,
    soft_drop,
    splitting_scale,
    trim,
)
from awkjet.weights import weighted

__all__ = [
    "AntiKt",
    "Cambridge",
    "Centauro",
    "ClusterSequence",
    "Definition",
    "Durham",
    "EECambridge",
    "EEGenKt",
    "GenKt",
    "InvalidMomentumError",
    "Jade",
    "Kt",
    "Valencia",
    "VariableR",
    "__version__",
    "angularity",
    "cluster",
    "definition",
    "energy_correlator",
    "exclusive_subjets",
    "filter_subjets",
    "jet_index",
    "lund",
    "mass_drop",
    "njettiness",
    "nsubjettiness",
    "prune",
    "soft_drop",
    "splitting_scale",
    "trim",
    "weighted",
]
