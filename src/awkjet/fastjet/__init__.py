"""The Awkward interface of the ``fastjet`` package: ``from awkjet import fastjet``.

>>> import awkward as ak
>>> particles = ak.zip({"pt": [[30, 10, 20]], "eta": [[0, 0.1, 2]], "phi": 0, "mass": 0})
>>> sequence = ClusterSequence(particles, JetDefinition(antikt_algorithm, 0.4))
>>> sequence.constituent_index().tolist()
[[[2], [0, 1]]]
"""

import math

from awkjet.fastjet.constants import JetAlgorithm, RecombinationScheme, Strategy
from awkjet.fastjet.definitions import (
    JetDefinition,
    JetDefinition0Param,
    JetDefinition1Param,
    JetDefinition2Param,
    JetDefinitionNoCast,
)
from awkjet.fastjet.sequence import ClusterSequence
from awkjet.fastjet.sorting import (
    sorted_by_E,
    sorted_by_pt,
    sorted_by_pz,
    sorted_by_rapidity,
)
from awkjet.fastjet.unsupported import PseudoJet, PtYPhiM, explain_missing

kt_algorithm = JetAlgorithm.kt_algorithm
cambridge_algorithm = JetAlgorithm.cambridge_algorithm
antikt_algorithm = JetAlgorithm.antikt_algorithm
genkt_algorithm = JetAlgorithm.genkt_algorithm
cambridge_for_passive_algorithm = JetAlgorithm.cambridge_for_passive_algorithm
genkt_for_passive_algorithm = JetAlgorithm.genkt_for_passive_algorithm
ee_kt_algorithm = JetAlgorithm.ee_kt_algorithm
ee_genkt_algorithm = JetAlgorithm.ee_genkt_algorithm
plugin_algorithm = JetAlgorithm.plugin_algorithm
undefined_jet_algorithm = JetAlgorithm.undefined_jet_algorithm
cambridge_aachen_algorithm = cambridge_algorithm

E_scheme = RecombinationScheme.E_scheme
pt_scheme = RecombinationScheme.pt_scheme
pt2_scheme = RecombinationScheme.pt2_scheme
Et_scheme = RecombinationScheme.Et_scheme
Et2_scheme = RecombinationScheme.Et2_scheme
BIpt_scheme = RecombinationScheme.BIpt_scheme
BIpt2_scheme = RecombinationScheme.BIpt2_scheme
WTA_pt_scheme = RecombinationScheme.WTA_pt_scheme
WTA_modp_scheme = RecombinationScheme.WTA_modp_scheme
external_scheme = RecombinationScheme.external_scheme

N2MHTLazy9AntiKtSeparateGhosts = Strategy.N2MHTLazy9AntiKtSeparateGhosts
N2MHTLazy9 = Strategy.N2MHTLazy9
N2MHTLazy25 = Strategy.N2MHTLazy25
N2MHTLazy9Alt = Strategy.N2MHTLazy9Alt
N2MinHeapTiled = Strategy.N2MinHeapTiled
N2Tiled = Strategy.N2Tiled
N2PoorTiled = Strategy.N2PoorTiled
N2Plain = Strategy.N2Plain
N3Dumb = Strategy.N3Dumb
Best = Strategy.Best
NlnN = Strategy.NlnN
NlnN3pi = Strategy.NlnN3pi
NlnN4pi = Strategy.NlnN4pi
NlnNCam = Strategy.NlnNCam
NlnNCam2pi2R = Strategy.NlnNCam2pi2R
NlnNCam4pi = Strategy.NlnNCam4pi
BestFJ30 = Strategy.BestFJ30
plugin_strategy = Strategy.plugin_strategy

MaxRap = 1e5
pi = math.pi
twopi = math.tau

__getattr__ = explain_missing

__all__ = [
    "BIpt2_scheme",
    "BIpt_scheme",
    "Best",
    "BestFJ30",
    "ClusterSequence",
    "E_scheme",
    "Et2_scheme",
    "Et_scheme",
    "JetDefinition",
    "JetDefinition0Param",
    "JetDefinition1Param",
    "JetDefinition2Param",
    "JetDefinitionNoCast",
    "MaxRap",
    "N2MHTLazy9",
    "N2MHTLazy9Alt",
    "N2MHTLazy9AntiKtSeparateGhosts",
    "N2MHTLazy25",
    "N2MinHeapTiled",
    "N2Plain",
    "N2PoorTiled",
    "N2Tiled",
    "N3Dumb",
    "NlnN",
    "NlnN3pi",
    "NlnN4pi",
    "NlnNCam",
    "NlnNCam2pi2R",
    "NlnNCam4pi",
    "PseudoJet",
    "PtYPhiM",
    "WTA_modp_scheme",
    "WTA_pt_scheme",
    "antikt_algorithm",
    "cambridge_aachen_algorithm",
    "cambridge_algorithm",
    "cambridge_for_passive_algorithm",
    "ee_genkt_algorithm",
    "ee_kt_algorithm",
    "external_scheme",
    "genkt_algorithm",
    "genkt_for_passive_algorithm",
    "kt_algorithm",
    "pi",
    "plugin_algorithm",
    "plugin_strategy",
    "pt2_scheme",
    "pt_scheme",
    "sorted_by_E",
    "sorted_by_pt",
    "sorted_by_pz",
    "sorted_by_rapidity",
    "twopi",
    "undefined_jet_algorithm",
]
