"""Jet substructure: each function takes lists of particles and gives one result per list."""

from awkjet.substructure.correlators import energy_correlator
from awkjet.substructure.custom import per_list
from awkjet.substructure.declustering import lund, mass_drop, soft_drop
from awkjet.substructure.grooming import filter_subjets, prune, trim
from awkjet.substructure.padding import Padded, padded
from awkjet.substructure.shapes import angularity, njettiness, nsubjettiness
from awkjet.substructure.subjets import exclusive_subjets, splitting_scale
from awkjet.substructure.table import observables

__all__ = [
    "Padded",
    "angularity",
    "energy_correlator",
    "exclusive_subjets",
    "filter_subjets",
    "lund",
    "mass_drop",
    "njettiness",
    "nsubjettiness",
    "observables",
    "padded",
    "per_list",
    "prune",
    "soft_drop",
    "splitting_scale",
    "trim",
]
