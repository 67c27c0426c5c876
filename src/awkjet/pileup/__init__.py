"""Estimating the background from pile-up, and removing it from jets or from particles."""

from awkjet.pileup.density import grid_median, jet_median
from awkjet.pileup.jet_constituents import subtract_jet_constituents
from awkjet.pileup.jets import subtract_area
from awkjet.pileup.particles import soft_killer, subtract_constituents
from awkjet.pileup.shape import RhoShape

__all__ = [
    "RhoShape",
    "grid_median",
    "jet_median",
    "soft_killer",
    "subtract_area",
    "subtract_constituents",
    "subtract_jet_constituents",
]
