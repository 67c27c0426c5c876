"""Fast jet clustering on Awkward Arrays."""

from awkjet._version import __version__
from awkjet.clustering import cluster
from awkjet.definitions import AntiKt, Cambridge, Definition, GenKt, Kt, definition
from awkjet.errors import InvalidMomentumError
from awkjet.weights import weighted

__all__ = [
    "AntiKt",
    "Cambridge",
    "Definition",
    "GenKt",
    "InvalidMomentumError",
    "Kt",
    "__version__",
    "cluster",
    "definition",
    "weighted",
]
