"""Jet substructure: each function takes lists of particles and gives one result per list."""

from awkjet.substructure.binned import eec
from awkjet.substructure.charge import jet_charge
from awkjet.substructure.correlators import energy_correlator
from awkjet.substructure.custom import per_list
from awkjet.substructure.declustering import mass_drop, soft_drop
from awkjet.substructure.grooming import filter_subjets, prune, trim
from awkjet.substructure.lund_planes import ee_lund, lund, lund_tree
from awkjet.substructure.padding import Padded, padded
from awkjet.substructure.recursive import (
    dynamical_grooming,
    iterated_soft_drop,
    recursive_soft_drop,
)
from awkjet.substructure.shapes import angularity, njettiness, nsubjettiness
from awkjet.substructure.subjets import exclusive_subjets, splitting_scale
from awkjet.substructure.table import observables

__all__ = [
    "Padded",
    "angularity",
    "dynamical_grooming",
    "ee_lund",
    "eec",
    "energy_correlator",
    "exclusive_subjets",
    "filter_subjets",
    "iterated_soft_drop",
    "jet_charge",
    "lund",
    "lund_tree",
    "mass_drop",
    "njettiness",
    "nsubjettiness",
    "observables",
    "padded",
    "per_list",
    "prune",
    "recursive_soft_drop",
    "soft_drop",
    "splitting_scale",
    "trim",
]
