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
    "cluster",
    "definition",
    "jet_index",
    "weighted",
]
