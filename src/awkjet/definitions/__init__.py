"""Jet definitions: an algorithm with its parameters, checked when it is made."""

from awkjet.definitions.base import RECOMBINATION_SCHEMES, Definition
from awkjet.definitions.cone import Cone, SISCone, SphericalSISCone
from awkjet.definitions.names import definition
from awkjet.definitions.sequential import (
    AntiKt,
    Cambridge,
    Centauro,
    Durham,
    EECambridge,
    EEGenKt,
    GenKt,
    Jade,
    Kt,
    Valencia,
    VariableR,
)

__all__ = [
    "RECOMBINATION_SCHEMES",
    "AntiKt",
    "Cambridge",
    "Centauro",
    "Cone",
    "Definition",
    "Durham",
    "EECambridge",
    "EEGenKt",
    "GenKt",
    "Jade",
    "Kt",
    "SISCone",
    "SphericalSISCone",
    "Valencia",
    "VariableR",
    "definition",
]
