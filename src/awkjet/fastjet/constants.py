"""FastJet's enumerations. They equal its integers, but know which kind they are."""

from __future__ import annotations

from enum import IntEnum


class JetAlgorithm(IntEnum):
    kt_algorithm = 0
    cambridge_algorithm = 1
    antikt_algorithm = 2
    genkt_algorithm = 3
    cambridge_for_passive_algorithm = 11
    genkt_for_passive_algorithm = 13
    ee_kt_algorithm = 50
    ee_genkt_algorithm = 53
    plugin_algorithm = 99
    undefined_jet_algorithm = 999


class RecombinationScheme(IntEnum):
    E_scheme = 0
    pt_scheme = 1
    pt2_scheme = 2
    Et_scheme = 3
    Et2_scheme = 4
    BIpt_scheme = 5
    BIpt2_scheme = 6
    WTA_pt_scheme = 7
    WTA_modp_scheme = 8
    external_scheme = 99


class Strategy(IntEnum):
    N2MHTLazy9AntiKtSeparateGhosts = -10
    N2MHTLazy9 = -7
    N2MHTLazy25 = -6
    N2MHTLazy9Alt = -5
    N2MinHeapTiled = -4
    N2Tiled = -3
    N2PoorTiled = -2
    N2Plain = -1
    N3Dumb = 0
    Best = 1
    NlnN = 2
    NlnN3pi = 3
    NlnN4pi = 4
    NlnNCam = 12
    NlnNCam2pi2R = 13
    NlnNCam4pi = 14
    BestFJ30 = 21
    plugin_strategy = 999
